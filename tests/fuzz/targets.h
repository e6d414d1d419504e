/* targets.h - each parser, as a function of one input. What it accepts is then put to use.
 *
 * A target aborts if it finds a promise broken, such as a refusal that gives no cause. */
#ifndef KS_FUZZ_TARGETS_H
#define KS_FUZZ_TARGETS_H
#include "record/record.h"
#include "util/error.h"

struct fuzz_input {
    struct ks_bytes bytes;
    const char *text; /* the bytes up to the first NUL */
    const char *path; /* of a file that holds the bytes */
};

struct fuzz_target {
    const char *name;
    bool (*accepts)(const struct fuzz_input *input, struct ks_error *err);
};

/* Ends with a NULL name. */
extern const struct fuzz_target fuzz_targets[];

/* Whether the target accepts the bytes, which are first written to `path`. */
bool fuzz_try(const struct fuzz_target *target, struct ks_bytes bytes, const char *path,
              struct ks_error *err);
#endif
