/* targets.h - each parser, as a function of one input. What it accepts is then put to use.
 *
 * A target aborts if it finds a promise broken, such as a refusal that gives no cause. */
#ifndef KS_FUZZ_TARGETS_H
#define KS_FUZZ_TARGETS_H
#include "record/record.h"
#include "util/error.h"

struct fuzz_input {
    struct ks_bytes bytes;
    const char *text;   /* the bytes up to the first NUL */
    const char *path;   /* of a file that holds the bytes */
    const char *folder; /* that it lies in, which is for scratch */
};

struct fuzz_target {
    const char *name;
    bool (*accepts)(const struct fuzz_input *input, struct ks_error *err);
    const char *file; /* the file's name, if that matters */
};

/* Each ends with a NULL name. */
extern const struct fuzz_target fuzz_workload_targets[], fuzz_state_targets[];

/* Aborts if there is none. */
const struct fuzz_target *fuzz_find(const char *name);

/* Returns the file's path, for g_free. */
char *fuzz_write(const char *folder, const char *name, struct ks_bytes bytes);

/* Whether the target accepts the bytes. The user's cache must be a scratch folder too. */
bool fuzz_try(const struct fuzz_target *target, struct ks_bytes bytes, const char *folder,
              struct ks_error *err);
#endif
