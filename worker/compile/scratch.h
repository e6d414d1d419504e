/* scratch.h - a pool's private folder under $TMPDIR, and what a plan keeps in it:
 *
 *     PLAN/bundle   the family's files; its compilers run here
 *     PLAN/ksweep   our own files; the support unit's compiler runs here
 *     PLAN/tmp      the compilers' TMPDIR and output
 */
#ifndef KS_SCRATCH_H
#define KS_SCRATCH_H
#include <glib.h>

#include "record/record.h"
#include "util/error.h"

struct ks_scratch {
    char *path; /* absolute */
    int lock;   /* held for as long as the folder is in use */
};

/* Also removes the folders that killed pools have left on this host. */
int ks_scratch_open(struct ks_scratch *scratch, struct ks_error *err);
void ks_scratch_close(struct ks_scratch *scratch);

/* Make a plan's folder. The spec's paths must have been checked. */
int ks_scratch_fill(const char *folder, const struct ks_spec *spec, struct ks_error *err);

/* Whether NVRTC and hiprtc are given a header of this name from the standard library. */
bool ks_scratch_has_header(const char *name);

/* The embedded files of support/, each a struct ks_file. */
GArray *ks_support_files(void);
#endif
