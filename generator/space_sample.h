/* space_sample.h - single instances of a space, for spaces that are too large to walk. */
#ifndef KS_SPACE_SAMPLE_H
#define KS_SPACE_SAMPLE_H
#include "generator/space.h"

/* Whether the index is an instance. A constraint that cannot be evaluated counts as false. */
bool ks_space_has(const struct ks_space *space, int64_t index);

/* A random instance, though not all are equally likely; or -1 after a dead end. */
int64_t ks_space_sample(const struct ks_space *space, GRand *random);

/* The position of the index's value in that parameter's list. */
size_t ks_space_digit(const struct ks_space *space, int64_t index, size_t parameter);

/* The index that differs only by having this position for that parameter. */
int64_t ks_space_with_digit(const struct ks_space *space, int64_t index, size_t parameter,
                            size_t digit);
#endif
