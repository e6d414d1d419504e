/* A sweep for one target: its instances in the order that they are tried, and its pin. */
#include "coordinator/state.h"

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

struct unit *ks_plan_unit(const struct plan *plan, int64_t id)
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

/* Here each unit's `first` is still a place in `indexes`. */
static void find_units(struct plan *plan, const GArray *indexes)
{
    const struct ks_space *space = ks_family_space(plan->family);
    GArray *units = g_array_new(FALSE, TRUE, sizeof(struct unit));

    g_array_set_size(units, FIRST_INSTANCE_UNIT);
    g_array_index(units, struct unit, SUPPORT_UNIT).id = KS_UNIT_SUPPORT;
    g_array_index(units, struct unit, REFERENCE_UNIT).id = KS_UNIT_REFERENCE;
    for (guint i = 0; i < indexes->len; i++) {
        struct unit unit = {.id = ks_space_unit(space, g_array_index(indexes, int64_t, i)),
                            .first = i};

        if (g_array_index(units, struct unit, units->len - 1).id != unit.id)
            g_array_append_val(units, unit);
        g_array_index(units, struct unit, units->len - 1).count++;
    }
    plan->unit_count = units->len;
    plan->units = (struct unit *)(void *)g_array_free(units, FALSE);
}

/* So that a run that is cut short has sampled the whole space, and not one corner of it. */
static void shuffle_units(struct plan *plan, int64_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);

    for (uint32_t i = plan->unit_count - 1; i > FIRST_INSTANCE_UNIT; i--) {
        gint32 other = g_rand_int_range(random, FIRST_INSTANCE_UNIT, (gint32)i + 1);
        struct unit unit = plan->units[i];

        plan->units[i] = plan->units[other];
        plan->units[other] = unit;
    }
}

static int list_instances(struct plan *plan, const struct ks_limits *limits, struct ks_error *err)
{
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(int64_t));

    if (ks_space_walk(ks_family_space(plan->family), collect, indexes, err) < 0)
        return -1;
    if (indexes->len > KS_MAX_INSTANCES)
        return ks_fail(err, EINVAL,
                       "%s: %s has more than %d instances, the most that one sweep may try; "
                       "narrow its parameters",
                       plan->sweep->place, plan->sweep->name, KS_MAX_INSTANCES);
    find_units(plan, indexes);
    if (limits->time_limit_s > 0)
        shuffle_units(plan, limits->seed);
    plan->instances = g_new(struct instance, indexes->len);
    for (uint32_t place = 0; place < plan->unit_count; place++) {
        struct unit *unit = &plan->units[place];
        const int64_t *own = &g_array_index(indexes, int64_t, unit->first);

        set_place(plan->unit_places, unit->id, place);
        unit->first = plan->count;
        for (uint32_t i = 0; i < unit->count; i++) {
            set_place(plan->positions, own[i], plan->count);
            plan->instances[plan->count++] = (struct instance){own[i], place};
        }
    }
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
                          .ready = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .series = g_ptr_array_new()};
    if (!plan->family || list_instances(plan, &scheduler->options.limits, err) < 0) {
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
    g_free(plan->instances);
    g_free(plan->units);
    g_hash_table_unref(plan->positions);
    g_hash_table_unref(plan->unit_places);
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
    struct unit *unit = ks_plan_unit(recall->plan, build->unit);

    if (unit && recall->scheduler->options.has_blob(build->artifact.blob))
        ks_builds_finish(recall->scheduler, recall->plan, unit,
                         &(struct ks_built){.artifact = build->artifact});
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
