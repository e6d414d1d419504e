/* batch.h - the units of one compiler run. There are several only in a family with a prelude. */
#ifndef KS_BATCH_H
#define KS_BATCH_H
#include "worker/compile/toolchain.h"

struct ks_keyed_unit {
    int64_t unit;
    const char *key;
};

struct ks_batch {
    const struct ks_keyed_unit *units;
    size_t count;
    bool is_precompiled; /* the compiler's flags give it the prelude, or its built-in header */
};

/* Fails if the project has a prelude, and a source that could tell that it is in a batch. */
int ks_batch_check(const struct ks_project *project, struct ks_error *err);

/* Append what is to be compiled. */
int ks_batch_text(const struct ks_batch *batch, const struct ks_family *family,
                  const struct ks_project *project, GString *text, struct ks_error *err);

/* What a run says about one of its units. An error is final only for a unit that was compiled
 * plainly: alone, and with no precompiled header. */
enum ks_blame {
    KS_BLAME_FINAL,   /* the run's verdict is the unit's */
    KS_BLAME_SUSPECT, /* an error names it */
    KS_BLAME_CLEARED, /* the errors name only others */
    KS_BLAME_UNKNOWN
};

/* Sets one of `blames` for each unit. */
void ks_batch_blame(const struct ks_batch *batch, const struct ks_run *run, enum ks_blame *blames);
#endif
