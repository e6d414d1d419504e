#include "coordinator/plan.h"

#include "coordinator/builds.h"
#include "coordinator/series.h"

/* A budgeted plan has room for this many at least, as the store may hold more than the budget. */
#define ROOM_FOR_STORED 1000000

static int64_t find_place(GHashTable *places, int64_t key)
{
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(places, GSIZE_TO_POINTER(key))) - 1;
}

static void set_place(GHashTable *places, int64_t key, size_t place)
{
    g_hash_table_insert(places, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(place + 1));
}

int64_t ks_plan_position(const struct plan *plan, int64_t index)
{
    return find_place(plan->positions, index);
}

bool ks_plan_lacks(const struct plan *plan, int64_t index)
{
    return ks_plan_position(plan, index) < 0 && ks_domain_has(&plan->domain, index);
}

static struct unit *find_unit(const struct plan *plan, int64_t id)
{
    int64_t place = find_place(plan->unit_places, id);

    return place < 0 ? NULL : &plan->units[place];
}

struct unit *ks_plan_unit_at(const struct plan *plan, int64_t position)
{
    return &plan->units[plan->instances[position].unit];
}

static bool collect(void *indexes, int64_t index)
{
    g_array_append_val((GArray *)indexes, index);
    return ((GArray *)indexes)->len <= KS_MAX_INSTANCES;
}

static struct unit *add_unit(struct plan *plan, int64_t id)
{
    set_place(plan->unit_places, id, plan->unit_count);
    plan->units[plan->unit_count].id = id;
    return &plan->units[plan->unit_count++];
}

uint32_t ks_plan_add(struct ks_scheduler *scheduler, struct plan *plan, int64_t index)
{
    int64_t id = ks_space_unit(plan->domain.space, index);
    struct unit *unit = find_unit(plan, id);
    uint32_t position = plan->count++;

    g_assert(plan->units && position < plan->capacity);
    if (!unit) {
        const struct ks_artifact *stored =
            g_hash_table_lookup(plan->stored_builds, GSIZE_TO_POINTER(id));

        unit = add_unit(plan, id);
        if (stored)
            ks_builds_finish(scheduler, plan, unit, &(struct ks_built){.artifact = *stored});
    }
    plan->goal = MAX(plan->goal, plan->count);
    plan->instances[position] =
        (struct instance){.index = index, .unit = (uint32_t)(unit - plan->units)};
    set_place(plan->positions, index, position);
    *(unit->count++ ? &plan->instances[unit->last].sibling : &unit->first) = position;
    unit->last = position;
    if (unit->state == UNIT_BUILT || unit->state == UNIT_FAILED)
        g_array_append_val(plan->ready, position);
    return position;
}

static int list_instances(struct ks_scheduler *scheduler, struct plan *plan, struct ks_error *err)
{
    const struct ks_limits *limits = &scheduler->options.limits;
    const struct ks_space *space = ks_family_space(plan->family);
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(int64_t));

    int64_t found = ks_space_walk(space, collect, indexes, err);
    plan->is_searched = limits->budget || limits->time_limit_s > 0;
    /* A search needs only the first instances, and draws the others. */
    if (found < 0 && !(found == KS_WALK_GAVE_UP && indexes->len))
        return -1;
    if (found < 0 && !plan->is_searched)
        return ks_fail(err, EINVAL, "%s, or search it with --budget or --time-limit", err->text);
    plan->domain = (struct ks_domain){space, NULL, MIN(indexes->len, KS_MAX_INSTANCES),
                                      .has_more = found < 0 || found > KS_MAX_INSTANCES};
    if (plan->domain.has_more && !plan->is_searched)
        return ks_fail(err, EINVAL,
                       "%s: %s has more than %d instances, the most that one sweep may try; "
                       "narrow its parameters, or search it with --budget or --time-limit",
                       plan->sweep->place, plan->sweep->name, KS_MAX_INSTANCES);
    plan->goal = plan->capacity = (uint32_t)plan->domain.count;
    if (limits->budget) {
        plan->goal = (uint32_t)MIN(plan->goal, limits->budget);
        plan->capacity = MIN(plan->capacity, MAX(plan->goal, ROOM_FOR_STORED));
    }
    /* Others point into these, so they cannot move. Pages that stay untouched cost nothing. */
    plan->instances = g_new(struct instance, plan->capacity);
    plan->units = g_new0(struct unit, FIRST_INSTANCE_UNIT + plan->capacity);
    add_unit(plan, KS_UNIT_SUPPORT);
    add_unit(plan, KS_UNIT_REFERENCE);
    for (size_t place = 0; place < KS_MAX_BASELINES; place++)
        add_unit(plan, ks_baseline_index(place, 0));
    for (guint i = 0; i < indexes->len && !plan->is_searched; i++)
        ks_plan_add(scheduler, plan, g_array_index(indexes, int64_t, i));
    if (plan->is_searched)
        plan->domain.listed = g_array_steal(indexes, NULL);
    return 0;
}

struct plan *ks_plan_for(struct ks_scheduler *scheduler, size_t place,
                         const struct ks_target *target, struct ks_error *err)
{
    const struct ks_sweep *sweep = &scheduler->options.campaign->sweeps[place];

    FOR_EACH(struct plan, known, scheduler->plans) {
        if (known->sweep == sweep && g_str_equal(known->arch, target->arch))
            return known;
    }
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){.number = scheduler->plans->len,
                          .sweep = sweep,
                          .stored_sweep = scheduler->stored_sweeps[place],
                          .family = ks_sweep_open(sweep, target, err),
                          .arch = ks_keep(scheduler, target->arch),
                          .needs_support = target->backend != KS_BACKEND_CPU,
                          .positions = g_hash_table_new(NULL, NULL),
                          .unit_places = g_hash_table_new(NULL, NULL),
                          .stored_builds = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .ready = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .series = g_ptr_array_new()};
    if (!plan->family || list_instances(scheduler, plan, err) < 0) {
        ks_plan_destroy(plan);
        return NULL;
    }
    plan->has_reference = ks_family_facts(plan->family)->recipe.reference_entry != NULL;
    plan->effort = ks_effort_create(ks_family_space(plan->family));
    g_ptr_array_add(scheduler->plans, plan);
    return plan;
}

void ks_plan_destroy(struct plan *plan)
{
    ks_effort_destroy(plan->effort);
    ks_family_destroy(plan->family);
    g_free((void *)plan->domain.listed);
    g_free(plan->instances);
    g_free(plan->units);
    g_hash_table_unref(plan->positions);
    g_hash_table_unref(plan->unit_places);
    g_hash_table_unref(plan->stored_builds);
    g_queue_clear(&plan->queue);
    g_array_unref(plan->ready);
    g_ptr_array_unref(plan->series);
    g_free(plan);
}

void ks_plan_announce(struct ks_scheduler *scheduler, struct plan *plan, struct ks_member *member)
{
    ks_tell(scheduler, member, KS_PLAN,
            &(struct ks_plan_notice){plan->number, plan->arch, plan->sweep->spec});
}

struct recall {
    struct ks_scheduler *scheduler;
    struct plan *plan;
};

static int recall_build(void *context, const struct ks_stored_build *build)
{
    struct recall *recall = context;
    struct unit *unit = find_unit(recall->plan, build->unit);

    if (!recall->scheduler->options.has_blob(build->artifact.blob))
        return 0;
    if (unit) {
        ks_builds_finish(recall->scheduler, recall->plan, unit,
                         &(struct ks_built){.artifact = build->artifact});
    } else {
        struct ks_artifact kept = ks_builds_keep(recall->scheduler, &build->artifact);

        g_hash_table_insert(recall->plan->stored_builds, GSIZE_TO_POINTER(build->unit),
                            g_memdup2(&kept, sizeof kept));
    }
    return 0;
}

int ks_plan_pin(struct ks_scheduler *scheduler, struct plan *plan, const struct ks_pin *pin,
                struct ks_error *err)
{
    plan->is_pinned = true;
    plan->pin = (struct ks_pin){ks_keep(scheduler, pin->compiler), ks_keep(scheduler, pin->flags),
                                ks_keep(scheduler, pin->headers)};

    struct ks_stored_build like = {
        .sweep = plan->stored_sweep, .arch = plan->arch, .pin = plan->pin};
    if (ks_store_each_build(STORE(scheduler), &like, recall_build,
                            &(struct recall){scheduler, plan}, err) < 0)
        return -1;
    FOR_EACH(struct series, series, plan->series) {
        if (ks_series_open(scheduler, series, err) < 0)
            return -1;
    }
    return 0;
}

int ks_plan_take_offer(struct ks_scheduler *scheduler, struct ks_member *member,
                       const struct ks_offer *offer, struct ks_error *err)
{
    if (offer->plan < 0 || offer->plan >= scheduler->plans->len)
        return 0;
    struct plan *plan = scheduler->plans->pdata[offer->plan];
    if (!plan->series->len)
        return 0;
    if (!*offer->problem && !plan->is_pinned && ks_plan_pin(scheduler, plan, &offer->pin, err) < 0)
        return -1;
    g_autofree char *problem =
        *offer->problem ? g_strdup(offer->problem) : ks_pin_difference(&plan->pin, &offer->pin);
    if (!problem) {
        g_hash_table_add(member->builds_for, plan);
        return 0;
    }
    if (scheduler->options.has_one_worker)
        return ks_fail(err, ENOENT, "%s: %s cannot be compiled for %s: %s", plan->sweep->place,
                       plan->sweep->name, plan->arch, problem);

    g_autofree char *text = g_strdup_printf("%s builds nothing of %s for %s: %s", member->name,
                                            plan->sweep->name, plan->arch, problem);
    plan->problem = ks_keep(scheduler, problem);
    ks_say(scheduler, "%s", text);
    ks_tell(scheduler, member, KS_NOTICE, &(struct ks_note){.text = text});
    return 0;
}
