/* launch.h - the expressions that say how a module's kernels are launched, and what they give. */
#ifndef KS_LAUNCH_H
#define KS_LAUNCH_H
#include "generator/expr.h"
#include "generator/problem.h"

/* An expression that is left out is NULL. */
struct ks_launch_rule {
    const struct ks_expr *grid[3], *block[3], *cluster[3], *shared, *overlap, *when;
};

/* The entry's launch, those under `first`, and those under `then`. A library has none. */
struct ks_launch_rules {
    size_t count, first_count;
    struct ks_launch_rule rules[KS_MAX_LAUNCHES];
    const char *later_entries[KS_MAX_LAUNCHES]; /* of all but rules[0]; ends with NULL */
};

struct ks_launch_limits ks_launch_limits_of(const struct ks_target *target);

/* `node` is in normal form (schema.h). */
int ks_launches_compile(struct ks_scope *scope, const struct ks_node *node,
                        const struct ks_target *target, struct ks_launch_rules *rules,
                        struct ks_error *err);

/* Which rule has this turn, of the turns from 0 to count - 1. */
size_t ks_launches_in_turn(const struct ks_launch_rules *rules, size_t turn);

/* Fill in the call's launches. */
int ks_launches_eval(const struct ks_launch_rules *rules, struct ks_variables variables,
                     const struct ks_target *target, struct ks_call *call, struct ks_error *err);

/* A limit of the target's that a launch breaks, as in ks_problem_allows; or NULL. What cannot be
 * evaluated breaks none. */
const char *ks_launches_broken_limit(const struct ks_launch_rules *rules,
                                     struct ks_variables variables, const struct ks_target *target);
#endif
