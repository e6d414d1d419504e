/* space_private.h - what a space and its walk share. */
#ifndef KS_SPACE_PRIVATE_H
#define KS_SPACE_PRIVATE_H
#include "generator/expr.h"
#include "generator/space.h"

struct ks_space {
    /* A space with no parameter has one here all the same, with one value, beyond `count`. */
    struct ks_parameter parameters[KS_MAX_PARAMETERS];
    int64_t strides[KS_MAX_PARAMETERS]; /* what a step in each parameter adds to the index */
    size_t count;
    int64_t size, unit_size;
    int64_t first; /* -1 until it is known */
    size_t constraint_count;
    const struct ks_expr *constraints[];
};

/* The position of its last parameter, after which it can be tested. */
static inline size_t ks_constraint_level(const struct ks_expr *constraint)
{
    return 63 - (size_t)__builtin_clzll(ks_expr_uses(constraint).parameters | 1);
}
#endif
