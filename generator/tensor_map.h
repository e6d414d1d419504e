/* tensor_map.h - an argument that describes a buffer to the TMA unit of an NVIDIA GPU. */
#ifndef KS_TENSOR_MAP_H
#define KS_TENSOR_MAP_H
#include "generator/expr.h"
#include "generator/problem.h"

/* An expression that is left out is NULL. */
struct ks_map_rule {
    size_t of;
    int rank;
    const struct ks_expr *box[KS_MAX_MAP_RANK], *sizes[KS_MAX_MAP_RANK], *strides[KS_MAX_MAP_RANK];
    const struct ks_expr *offset, *swizzle, *l2_promotion, *when;
};

/* `node` is the value of `tensor_map`, in normal form (schema.h). `rule->of` is left as it is. */
int ks_map_compile(struct ks_scope *scope, const struct ks_node *node, int buffer_rank,
                   const struct ks_target *target, struct ks_map_rule *rule, struct ks_error *err);

int ks_map_eval(const struct ks_map_rule *rule, struct ks_variables variables,
                const struct ks_argument *buffer, struct ks_tensor_map *map, struct ks_error *err);

/* A rule of the encoder's that the map breaks, as in ks_problem_allows; or NULL. */
const char *ks_map_broken_limit(const char *name, const struct ks_tensor_map *map,
                                const struct ks_argument *buffer, const struct ks_target *target);
#endif
