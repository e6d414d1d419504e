#include "generator/tensor_map.h"

#include "generator/schema.h"
#include "util/intern.h"

static int compile_axes(struct ks_scope *scope, const struct ks_node *list, int rank,
                        const struct ks_expr **axes, struct ks_error *err)
{
    if (list && list->count != (size_t)rank)
        return ks_node_fail(list, err,
                            "give one value for each of the map's dimensions: %d, not %zu", rank,
                            list->count);
    return ks_expr_compile_list(scope, list, axes, err);
}

int ks_map_compile(struct ks_scope *scope, const struct ks_node *node, int buffer_rank,
                   const struct ks_target *target, struct ks_map_rule *rule, struct ks_error *err)
{
    const struct ks_node *shape = ks_node_get(node, "shape");
    const struct ks_node *box = ks_schema_require(node, "box", "a tensor map", err);
    size_t rank = shape ? shape->count : (size_t)buffer_rank;

    if (!box)
        return -1;
    if (rank > KS_MAX_MAP_RANK)
        return ks_node_fail(shape ? shape : node, err,
                            "a tensor map's shape has at most %d dimensions, not %zu",
                            KS_MAX_MAP_RANK, rank);
    rule->rank = (int)rank;
    if (compile_axes(scope, box, rule->rank, rule->box, err) < 0 ||
        compile_axes(scope, shape, rule->rank, rule->sizes, err) < 0 ||
        compile_axes(scope, ks_node_get(node, "strides"), rule->rank, rule->strides, err) < 0 ||
        ks_expr_compile_key(scope, node, "offset", &rule->offset, err) < 0 ||
        ks_expr_compile_key(scope, node, "swizzle", &rule->swizzle, err) < 0 ||
        ks_expr_compile_key(scope, node, "l2_promotion", &rule->l2_promotion, err) < 0 ||
        ks_expr_compile_key(scope, node, "when", &rule->when, err) < 0)
        return -1;
    if (target->backend != KS_BACKEND_CUDA && !rule->when)
        return ks_node_fail(node, err,
                            "only CUDA has tensor maps; put these arguments in a 'cuda' section, "
                            "or add \"when: backend == 'cuda'\"");
    return 0;
}

/* Leaves `value` as it is where there is no expression. */
static int eval_amount(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                       int64_t *value, struct ks_error *err)
{
    return expr ? ks_expr_integer(expr, variables, what, 0, INT64_MAX, value, err) : 0;
}

/* 0, `least`, twice that or four times that. */
static int eval_span(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                     int least, int64_t *bytes, struct ks_error *err)
{
    if (eval_amount(expr, variables, what, bytes, err) < 0)
        return -1;
    for (int allowed = least; allowed <= 4 * least; allowed *= 2)
        if (*bytes == 0 || *bytes == allowed)
            return 0;
    return ks_expr_fail(expr, variables, err, "%s must be 0, %d, %d or %d", what, least, 2 * least,
                        4 * least);
}

static int eval_layout(const struct ks_map_rule *rule, struct ks_variables variables,
                       const struct ks_argument *buffer, struct ks_tensor_map *map,
                       struct ks_error *err)
{
    int64_t dense = 1;

    for (int i = rule->rank; i-- > 0;) {
        map->sizes[i] = buffer->sizes[i];
        map->strides[i] = rule->rank == buffer->rank ? buffer->strides[i] : dense;
        if (eval_amount(rule->sizes[i], variables, "a size", &map->sizes[i], err) < 0 ||
            eval_amount(rule->strides[i], variables, "a stride", &map->strides[i], err) < 0 ||
            eval_amount(rule->box[i], variables, "a box's size", &map->box[i], err) < 0)
            return -1;
        if (__builtin_mul_overflow(dense, map->sizes[i], &dense))
            dense = INT64_MAX;
    }
    ks_map_settle_strides(map);
    return 0;
}

int ks_map_eval(const struct ks_map_rule *rule, struct ks_variables variables,
                const struct ks_argument *buffer, struct ks_tensor_map *map, struct ks_error *err)
{
    int is_used = rule->when ? ks_expr_test(rule->when, variables, err) : 1;

    *map = (struct ks_tensor_map){.of = rule->of};
    if (is_used <= 0)
        return is_used;
    map->rank = rule->rank;
    if (eval_layout(rule, variables, buffer, map, err) < 0 ||
        eval_amount(rule->offset, variables, "an offset", &map->offset, err) < 0 ||
        eval_span(rule->swizzle, variables, "swizzle", 32, &map->swizzle_bytes, err) < 0)
        return -1;
    return eval_span(rule->l2_promotion, variables, "l2_promotion", 64, &map->l2_promotion_bytes,
                     err);
}

const char *ks_map_broken_limit(const char *name, const struct ks_tensor_map *map,
                                const struct ks_argument *buffer, const struct ks_target *target)
{
    if (!map->rank)
        return NULL;
    if (!ks_target_is_sm90_or_later(target))
        return "that tensor maps need CUDA and sm_90 or later";

    const char *rule = ks_map_broken_rule(map, buffer->signature.type->format.bytes, buffer->extent,
                                          buffer->signature.role);
    g_autofree char *limit = rule ? g_strdup_printf("that the map %s %s", name, rule) : NULL;
    return rule ? ks_intern(limit) : NULL;
}
