#include "generator/launch.h"

#include "generator/schema.h"

struct ks_launch_limits ks_launch_limits_of(const struct ks_target *target)
{
    return (struct ks_launch_limits){target->has_exact_limits ? target->max_shared_bytes
                                                              : INT64_MAX,
                                     ks_target_is_sm90_or_later(target)};
}

static int compile_axes(struct ks_scope *scope, const struct ks_node *launch, const char *key,
                        const struct ks_expr *axes[3], struct ks_error *err)
{
    const struct ks_node *list = ks_schema_require(launch, key, "a launch", err);

    if (!list)
        return -1;
    if (list->count > 3)
        return ks_node_fail(list, err, "a %s has at most 3 sizes, not %zu", key, list->count);
    return ks_expr_compile_list(scope, list, axes, err);
}

/* A size that varies may still be 1 wherever it matters, so only constants are judged here. */
static int refuse_cluster(const struct ks_launch_rule *rule, struct ks_error *err)
{
    for (int axis = 0; axis < 3 && rule->cluster[axis] && !rule->when; axis++) {
        struct ks_uses uses = ks_expr_uses(rule->cluster[axis]);
        int64_t size;

        if (!uses.parameters && !uses.inputs &&
            ks_expr_integer(rule->cluster[axis], (struct ks_variables){0}, "", 1, 1, &size, NULL))
            return ks_node_fail(ks_expr_node(rule->cluster[axis]), err,
                                "only CUDA has clusters; put this launch in a 'cuda' section");
    }
    return 0;
}

static int compile_rule(struct ks_scope *scope, const struct ks_node *node,
                        const struct ks_target *target, struct ks_launch_rule *rule,
                        struct ks_error *err)
{
    if (compile_axes(scope, node, "grid", rule->grid, err) < 0 ||
        compile_axes(scope, node, "block", rule->block, err) < 0 ||
        (ks_node_get(node, "cluster") &&
         compile_axes(scope, node, "cluster", rule->cluster, err) < 0) ||
        ks_expr_compile_key(scope, node, "shared", &rule->shared, err) < 0 ||
        ks_expr_compile_key(scope, node, "overlap", &rule->overlap, err) < 0 ||
        ks_expr_compile_key(scope, node, "when", &rule->when, err) < 0)
        return -1;
    return target->backend == KS_BACKEND_CUDA ? 0 : refuse_cluster(rule, err);
}

static int add_rules(struct ks_scope *scope, const struct ks_node *list,
                     const struct ks_target *target, struct ks_launch_rules *rules,
                     struct ks_error *err)
{
    if (rules->count + ks_node_count(list) > KS_MAX_LAUNCHES)
        return ks_node_fail(list, err, "'first' and 'then' may list at most %d launches in all",
                            KS_MAX_LAUNCHES - 1);
    for (size_t i = 0; i < ks_node_count(list); i++, rules->count++) {
        const struct ks_node *entry =
            ks_schema_require(list->items[i], "entry", "a launch under 'first' or 'then'", err);

        if (!entry ||
            compile_rule(scope, list->items[i], target, &rules->rules[rules->count], err) < 0)
            return -1;
        rules->later_entries[rules->count - 1] = entry->text;
    }
    return 0;
}

int ks_launches_compile(struct ks_scope *scope, const struct ks_node *node,
                        const struct ks_target *target, struct ks_launch_rules *rules,
                        struct ks_error *err)
{
    const struct ks_node *first = ks_node_get(node, "first");

    rules->count = 1;
    rules->first_count = ks_node_count(first);
    if (compile_rule(scope, node, target, &rules->rules[0], err) < 0 ||
        add_rules(scope, first, target, rules, err) < 0)
        return -1;
    return add_rules(scope, ks_node_get(node, "then"), target, rules, err);
}

size_t ks_launches_in_turn(const struct ks_launch_rules *rules, size_t turn)
{
    return turn > rules->first_count ? turn : (turn + 1) % (rules->first_count + 1);
}

static int eval_axes(const struct ks_expr *const axes[3], struct ks_variables variables,
                     const char *what, int64_t sizes[3], struct ks_error *err)
{
    for (int i = 0; i < 3 && axes[i]; i++)
        if (ks_expr_integer(axes[i], variables, what, 1, UINT32_MAX, &sizes[i], err) < 0)
            return -1;
    return 0;
}

/* 1, or 0 if this launch is left out, or -1 with as much as could be evaluated. */
static int eval_rule(const struct ks_launch_rule *rule, struct ks_variables variables,
                     const struct ks_target *target, struct ks_launch *launch, struct ks_error *err)
{
    int is_wanted = rule->when ? ks_expr_test(rule->when, variables, err) : 1;

    *launch = (struct ks_launch){.grid = {1, 1, 1}, .block = {1, 1, 1}, .cluster = {1, 1, 1}};
    if (is_wanted <= 0)
        return is_wanted;
    if (eval_axes(rule->block, variables, "a block's size", launch->block, err) < 0 ||
        (rule->shared && ks_expr_integer(rule->shared, variables, "shared memory", 0, INT64_MAX,
                                         &launch->shared_bytes, err) < 0) ||
        eval_axes(rule->grid, variables, "a grid's size", launch->grid, err) < 0 ||
        eval_axes(rule->cluster, variables, "a cluster's size", launch->cluster, err) < 0)
        return -1;

    int overlap = rule->overlap ? ks_expr_test(rule->overlap, variables, err) : 0;
    launch->overlap = overlap > 0 && ks_target_is_sm90_or_later(target);
    return overlap < 0 ? -1 : 1;
}

int ks_launches_eval(const struct ks_launch_rules *rules, struct ks_variables variables,
                     const struct ks_target *target, struct ks_call *call, struct ks_error *err)
{
    call->launch_count = 0;
    for (size_t turn = 0; turn < rules->count; turn++) {
        struct ks_launch *launch = &call->launches[call->launch_count];
        size_t kernel = ks_launches_in_turn(rules, turn);
        int made = eval_rule(&rules->rules[kernel], variables, target, launch, err);

        if (made < 0)
            return -1;
        launch->kernel = kernel;
        call->launch_count += (size_t)made;
    }
    return 0;
}

const char *ks_launches_broken_limit(const struct ks_launch_rules *rules,
                                     struct ks_variables variables, const struct ks_target *target)
{
    const char *limit = NULL;

    for (size_t i = 0; i < rules->count && !limit; i++) {
        struct ks_launch launch;

        eval_rule(&rules->rules[i], variables, target, &launch, NULL);
        limit = ks_launch_broken_limit(&launch, ks_launch_limits_of(target));
    }
    return limit;
}
