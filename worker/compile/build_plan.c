#include "worker/compile/build_plan.h"

#include "generator/problem.h"
#include "util/intern.h"

/* Each is held in memory, with its job in the pool. */
#define MOST_INSTANCES 10000000

static int64_t unit_of(const struct ks_build_plan *plan, int64_t member)
{
    return member < 0 ? member : ks_space_unit(ks_family_space(plan->family), member);
}

struct ks_build_outcome *ks_build_plan_outcome(const struct ks_build_plan *plan, int64_t member)
{
    return g_hash_table_lookup(plan->units, GSIZE_TO_POINTER(unit_of(plan, member)));
}

static void add_member(struct ks_build_plan *plan, int64_t member)
{
    g_array_append_val(plan->members, member);
    if (!ks_build_plan_outcome(plan, member))
        g_hash_table_insert(plan->units, GSIZE_TO_POINTER(unit_of(plan, member)),
                            g_new0(struct ks_build_outcome, 1));
}

struct walk {
    struct ks_build_plan *plan;
    GPtrArray *problems; /* empty if every instance is wanted */
};

static bool add_instance(void *data, int64_t instance)
{
    struct walk *walk = data;
    bool is_wanted = !walk->problems->len;

    for (guint i = 0; i < walk->problems->len && !is_wanted; i++)
        is_wanted = ks_problem_may_allow(walk->problems->pdata[i], instance);
    if (is_wanted)
        add_member(walk->plan, instance);
    return true;
}

/* None if a shape cannot be opened, as the real device's units may be what it lacks. */
static GPtrArray *open_problems(const struct ks_build_plan *plan)
{
    GPtrArray *problems = g_ptr_array_new_with_free_func((GDestroyNotify)ks_problem_destroy);

    for (size_t i = 0; i < plan->sweep->shape_count; i++) {
        struct ks_problem *problem =
            ks_problem_open(plan->family, plan->sweep->shapes[i].json, 1, NULL);

        if (!problem) {
            g_ptr_array_set_size(problems, 0);
            break;
        }
        g_ptr_array_add(problems, problem);
    }
    return problems;
}

void ks_build_plan_clear(void *plan)
{
    struct ks_build_plan *ended = plan;

    ks_family_destroy(ended->family);
    g_array_unref(ended->members);
    g_hash_table_unref(ended->units);
}

int ks_build_plan_open(struct ks_build_plan *plan, const struct ks_target *target,
                       struct ks_error *err)
{
    plan->members = g_array_new(FALSE, FALSE, sizeof(int64_t));
    plan->units = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    plan->family = ks_sweep_open(plan->sweep, target, err);
    if (!plan->family)
        return -1;
    if (target->backend != KS_BACKEND_CPU)
        add_member(plan, KS_UNIT_SUPPORT);
    if (ks_family_facts(plan->family)->recipe.reference_entry)
        add_member(plan, KS_UNIT_REFERENCE);

    const struct ks_space *space = ks_family_space(plan->family);
    int64_t count = ks_space_count(space, MOST_INSTANCES, err);
    if (count > MOST_INSTANCES)
        return ks_fail(err, EINVAL,
                       "%s: %s has over %d instances, too many to build; narrow its parameters",
                       plan->sweep->place, plan->sweep->name, MOST_INSTANCES);
    g_autoptr(GPtrArray) problems = open_problems(plan);
    return count < 0 || ks_space_walk(space, add_instance, &(struct walk){plan, problems}, err) < 0
               ? -1
               : 0;
}

void ks_build_plan_submit(struct ks_build_plan *plan, const struct ks_pin *pin,
                          struct ks_pool *pool, int64_t number)
{
    plan->compiler = ks_intern(pin->compiler);
    plan->flags = ks_intern(pin->flags);
    for (guint i = 0; i < plan->members->len; i++) {
        int64_t unit = unit_of(plan, KS_MEMBER(plan, i));

        if (i == 0 || unit != unit_of(plan, KS_MEMBER(plan, i - 1)))
            ks_pool_submit(pool, number, unit);
    }
}

void ks_build_plan_note(struct ks_build_plan *plan, const struct ks_built *build)
{
    bool is_ok = build->status == KS_OK;

    *ks_build_plan_outcome(plan, build->unit) = (struct ks_build_outcome){
        is_ok ? NULL : ks_intern(build->cause), is_ok ? NULL : ks_intern(build->log),
        build->artifact.resources, build->cached};
}

struct ks_build_counts ks_build_plan_count(const struct ks_build_plan *plan)
{
    struct ks_build_counts counts = {.can_run = true};

    for (guint i = 0; i < plan->members->len; i++) {
        bool is_ok = !ks_build_plan_outcome(plan, KS_MEMBER(plan, i))->cause;

        if (KS_MEMBER(plan, i) >= 0)
            ++*(is_ok ? &counts.ok : &counts.failed);
        else if (!is_ok)
            counts.can_run = false;
    }
    counts.can_run = counts.can_run && counts.ok;
    return counts;
}
