/* ck_fmha.h - the files of Composable Kernel's FMHA generator, from the data in kernels/ck-fmha. */
#ifndef KS_CK_FMHA_H
#define KS_CK_FMHA_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

/* The values of CK's flags; docs/ck-fmha.md has their meaning. */
struct ks_ck_fmha_request {
    const char *apis, *filter, *mask;
    int64_t receipt;
    bool wants_names_only;
};

struct ks_ck_fmha_sink {
    /* `text` is NULL if only names are wanted. Returns 0 or -1. */
    int (*take_file)(void *context, const char *name, const GString *text, struct ks_error *err);
    void (*take_warning)(void *context, const char *text);
    void *context;
};

/* Give the sink each file once, in the order of CK's list. An unknown API or mask fails before the
 * first. */
int ks_ck_fmha_generate(const struct ks_ck_fmha_request *request,
                        const struct ks_ck_fmha_sink *sink, struct ks_error *err);
#endif
