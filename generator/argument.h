/* argument.h - an argument's expressions, and what they give on a shape. */
#ifndef KS_ARGUMENT_H
#define KS_ARGUMENT_H
#include "generator/tensor_map.h"

/* The input slots of a family's expressions. */
enum { KS_SLOT_UNITS, KS_SLOT_OFFSET, KS_SLOT_DIMS };

/* So that the sum over all arguments fits 63 bits. */
#define KS_MAX_BUFFER_BYTES (INT64_C(1) << 56)

/* A buffer's values, one by one. Neither the formula nor the file is set where there are none. */
struct ks_given_rule {
    const struct ks_expr *formula;
    const struct ks_node *file;
    struct ks_bytes content; /* of the file, once the family has taken it from its spec */
};

struct ks_argument_rule {
    const struct ks_node *node;
    struct ks_argument fixed; /* the signature, the rank, `zeroed`, and a fill with no expression */
    bool varies;              /* with the instance */
    bool uses_hardware;       /* the target's facts or the device's */
    /* Each is NULL unless the family gives it. */
    const struct ks_expr *value;
    const struct ks_expr *sizes[KS_MAX_RANK], *strides[KS_MAX_RANK];
    const struct ks_expr *fill_min, *fill_max;
    struct ks_given_rule given[KS_GIVEN_COUNT];
    struct ks_map_rule map;
};

/* `node` is in normal form (schema.h). Of a tensor map these two give only the name and role. */
int ks_argument_compile(struct ks_scope *scope, const struct ks_node *node,
                        struct ks_argument_rule *rule, struct ks_error *err);

int ks_argument_eval(const struct ks_argument_rule *rule, struct ks_variables variables,
                     struct ks_argument *argument, struct ks_error *err);

static inline bool ks_role_is_input(enum ks_role role)
{
    return role == KS_IN || role == KS_INOUT;
}

static inline bool ks_expr_uses_hardware(const struct ks_expr *expr)
{
    return ks_expr_uses(expr).target || (ks_expr_uses(expr).inputs >> KS_SLOT_UNITS & 1);
}
#endif
