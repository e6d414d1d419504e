/* problem_rules.c - which instances a problem's constraints, shortlist and device allow. */
#include "generator/problem_private.h"

/* In a larger space, a shortlist is taken to leave every shape something. */
#define MOST_TRIED_ON_SHORTLIST 50000

/* NULL if there is none. What cannot be evaluated is left for ks_problem_call to report. */
static const char *broken_limit(const struct ks_problem *problem, struct ks_variables variables)
{
    const struct ks_family *family = problem->family;
    const struct ks_target *target = &family->facts.target;
    const char *limit = ks_launches_broken_limit(&family->launches, variables, target);

    for (size_t i = 0; i < family->argument_count && !limit; i++) {
        const struct ks_argument_rule *rule = &family->arguments[i];
        struct ks_argument buffer;
        struct ks_tensor_map map;

        if (rule->fixed.signature.role == KS_TENSOR_MAP &&
            ks_problem_argument(problem, rule->map.of, variables, &buffer, NULL) == 0 &&
            ks_map_eval(&rule->map, variables, &buffer, &map, NULL) == 0)
            limit = ks_map_broken_limit(rule->fixed.signature.name, &map, &buffer, target);
    }
    return limit;
}

struct ruling {
    const char *rule; /* the one that failed */
    bool is_of_shortlist;
};

static int judge(const struct ks_problem *problem, int64_t instance, bool with_shortlist,
                 struct ruling *ruling, struct ks_error *err)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    int result = 1;

    if (!(problem = ks_problem_resolve(problem, &instance, err)))
        return -1;

    /* Nothing walks a baseline's space, so its other constraints are still to be tested. */
    const GPtrArray *constraints = problem->family->shape_constraints;
    const struct ks_expr *broken =
        problem->family->is_baseline ? ks_space_broken_constraint(problem->family->space, instance)
                                     : NULL;
    guint binding_count = problem->family->binding_count;
    if (broken) {
        ruling->rule = ks_expr_node(broken)->text;
        return 0;
    }
    if ((constraints->len || problem->family->launches.count) &&
        ks_family_values(problem->family, instance, values, err) < 0)
        return -1;
    /* As in a space, a constraint need not be evaluable where another is false. */
    for (size_t i = 0; i < (with_shortlist ? constraints->len : binding_count); i++) {
        int verdict =
            ks_expr_test(constraints->pdata[i], (struct ks_variables){values, problem->inputs},
                         result < 0 ? NULL : err);

        if (verdict == 0) {
            *ruling =
                (struct ruling){ks_expr_node(constraints->pdata[i])->text, i >= binding_count};
            return 0;
        }
        result = MIN(result, verdict);
    }
    ruling->rule = broken_limit(problem, (struct ks_variables){values, problem->inputs});
    return ruling->rule ? 0 : result;
}

static bool list_instance(void *instances, int64_t index)
{
    return g_array_append_val((GArray *)instances, index)->len < MOST_TRIED_ON_SHORTLIST;
}

static bool shortlist_leaves_any(const struct ks_problem *problem)
{
    struct ks_family *family = (struct ks_family *)problem->family;

    if (!family->instances) {
        family->instances = g_array_new(FALSE, FALSE, sizeof(int64_t));
        family->has_more_instances =
            ks_space_walk_any(family->space, list_instance, family->instances, NULL) ==
                KS_WALK_GAVE_UP ||
            family->instances->len == MOST_TRIED_ON_SHORTLIST;
    }
    if (family->has_more_instances)
        return true;
    for (guint i = 0; i < family->instances->len; i++)
        if (judge(problem, g_array_index(family->instances, int64_t, i), true, &(struct ruling){0},
                  NULL) != 0)
            return true;
    return false;
}

/* A shortlist only spares work, so it gives way where it would leave the shape with nothing. */
static bool shortlist_binds(const struct ks_problem *problem)
{
    if (problem->shortlist == SHORTLIST_UNTRIED)
        ((struct ks_problem *)problem)->shortlist =
            problem->family->binding_count == problem->family->shape_constraints->len ||
                    shortlist_leaves_any(problem)
                ? SHORTLIST_BINDS
                : SHORTLIST_WAIVED;
    return problem->shortlist == SHORTLIST_BINDS;
}

static int judge_by_rule(const struct ks_problem *problem, int64_t instance, bool with_shortlist,
                         const char **constraint, struct ks_error *err)
{
    struct ruling ruling = {0};
    int result = judge(problem, instance, with_shortlist, &ruling, err);

    if (result == 0 && constraint)
        *constraint = ruling.rule;
    return result;
}

int ks_problem_allows(const struct ks_problem *problem, int64_t instance, const char **constraint,
                      struct ks_error *err)
{
    return judge_by_rule(problem, instance, shortlist_binds(problem), constraint, err);
}

int ks_problem_supports(const struct ks_problem *problem, int64_t instance, const char **constraint,
                        struct ks_error *err)
{
    return judge_by_rule(problem, instance, false, constraint, err);
}

int ks_problem_admits(const struct ks_problem *problem, int64_t instance, char **cause,
                      struct ks_error *err)
{
    struct ruling ruling = {0};
    int result = judge(problem, instance, shortlist_binds(problem), &ruling, err);

    if (result == 0)
        *cause = g_strconcat(ruling.is_of_shortlist ? KS_CAUSE_OFF_SHORTLIST : KS_CAUSE_RULED_OUT,
                             ruling.rule, NULL);
    return result;
}

bool ks_problem_may_allow(const struct ks_problem *problem, int64_t instance)
{
    const GPtrArray *constraints = problem->family->shape_constraints;
    struct ks_value values[KS_MAX_PARAMETERS];

    if (ks_family_values(problem->family, instance, values, NULL) < 0)
        return true;
    size_t count = shortlist_binds(problem) ? constraints->len : problem->family->binding_count;
    for (size_t i = 0; i < count; i++) {
        const struct ks_expr *constraint = constraints->pdata[i];

        if (!(ks_expr_uses(constraint).inputs >> KS_SLOT_UNITS & 1) &&
            ks_expr_test(constraint, (struct ks_variables){values, problem->inputs}, NULL) == 0)
            return false;
    }
    return true;
}
