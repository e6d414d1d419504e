/* Workers, their devices, and the device models that each get the whole campaign. */
#include <stdlib.h>

#include "coordinator/state.h"

/* Healthy cards of one model differ by up to about a tenth. */
#define TOO_SLOW 1.3

void ks_model_destroy(struct model *model)
{
    g_ptr_array_unref(model->series);
    g_ptr_array_unref(model->devices);
    g_ptr_array_unref(model->open);
    g_free(model);
}

static int create_series(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err)
{
    const struct ks_campaign *campaign = scheduler->options.campaign;
    struct ks_target target;

    if (ks_target_parse(model->facts.arch, &target, err) < 0)
        return -1;
    for (size_t i = 0; i < campaign->sweep_count; i++) {
        if (!(campaign->sweeps[i].backends & 1U << target.backend))
            continue;
        struct plan *plan = ks_plan_for(scheduler, i, &target, err);
        struct series *series = plan ? ks_series_create(plan, model, err) : NULL;
        if (!series)
            return -1;
        g_ptr_array_add(model->series, series);
    }
    if (!model->series->len)
        return ks_fail(err, EINVAL, "%s has no source for the %s back end", campaign->path,
                       model->facts.backend);
    return 0;
}

static int enrol_series(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err)
{
    struct plan *plan = series->plan;

    g_ptr_array_add(plan->series, series);
    if (plan->series->len == 1) {
        FOR_EACH(struct ks_member, member, scheduler->members)
            ks_plan_announce(scheduler, plan, member);
    }
    return plan->is_pinned ? ks_series_open(scheduler, series, err) : 0;
}

struct model *ks_fleet_model(struct ks_scheduler *scheduler, const struct ks_model *facts,
                             struct ks_error *err)
{
    FOR_EACH(struct model, known, scheduler->models) {
        if (ks_model_equal(&known->facts, facts))
            return known;
    }
    struct model *model = g_new(struct model, 1);
    *model =
        (struct model){.facts = *facts,
                       .series = g_ptr_array_new_with_free_func((GDestroyNotify)ks_series_destroy),
                       .devices = g_ptr_array_new(),
                       .open = g_ptr_array_new()};
    model->facts.name = ks_keep(scheduler, facts->name);
    model->facts.backend = ks_keep(scheduler, facts->backend);
    model->facts.arch = ks_keep(scheduler, facts->arch);
    if (create_series(scheduler, model, err) < 0) {
        ks_model_destroy(model);
        if (!scheduler->options.has_one_worker)
            err->code = EPROTO;
        return NULL;
    }
    g_ptr_array_add(scheduler->models, model);
    if ((model->id = ks_store_add_model(STORE(scheduler), facts, err)) < 0)
        return NULL;
    FOR_EACH(struct series, series, model->series) {
        ks_say(scheduler, "%s on %s (%s): %u instance%s, %zu shape%s", series->plan->sweep->name,
               facts->name, facts->arch, series->plan->count, series->plan->count == 1 ? "" : "s",
               series->plan->sweep->shape_count, series->plan->sweep->shape_count == 1 ? "" : "s");
        if (enrol_series(scheduler, series, err) < 0)
            return NULL;
    }
    return model;
}

void ks_member_destroy(struct ks_member *member)
{
    for (size_t i = 0; i < member->device_count; i++)
        for (int at = 0; at < member->devices[i].lease_count; at++)
            g_free(member->devices[i].leases[at]);
    g_free(member->devices);
    g_hash_table_unref(member->builds_for);
    g_array_unref(member->units);
    g_free(member);
}

static int add_device(struct ks_scheduler *scheduler, struct ks_member *member,
                      const struct ks_device_info *info, struct ks_error *err)
{
    struct device *device = &member->devices[member->device_count];
    struct model *model = ks_fleet_model(scheduler, &info->model, err);
    struct ks_stored_device stored = {.model = model->id,
                                      .worker = member->name,
                                      .address = info->address,
                                      .driver = info->driver};

    *device = (struct device){.member = member,
                              .model = model,
                              .index = (int64_t)member->device_count,
                              .id = ks_store_add_device(STORE(scheduler), &stored, err),
                              .address = ks_keep(scheduler, info->address)};
    if (device->id < 0)
        return -1;
    member->device_count++;
    /* A device stays retired for as long as this coordinator runs; the next gives it a new chance.
     */
    device->retired = g_hash_table_lookup(scheduler->retired, GSIZE_TO_POINTER(device->id));
    if (device->retired)
        return 0;
    g_ptr_array_add(model->devices, device);
    return ks_store_retire_device(STORE(scheduler), device->id, "", err);
}

struct ks_member *ks_scheduler_join(struct ks_scheduler *scheduler, const struct ks_hello *hello,
                                    void *session, struct ks_error *err)
{
    if (hello->jobs < 0 || hello->jobs > KS_MAX_WORKER_JOBS ||
        hello->device_count > KS_MAX_WORKER_DEVICES) {
        ks_error_set(err, EPROTO, "a worker may have at most %d jobs and %d devices",
                     KS_MAX_WORKER_JOBS, KS_MAX_WORKER_DEVICES);
        return NULL;
    }
    for (size_t i = 0; i < hello->device_count; i++)
        if (!ks_fleet_model(scheduler, &hello->devices[i].model, err))
            return NULL;

    struct ks_member *member = g_new(struct ks_member, 1);
    *member = (struct ks_member){.session = session,
                                 .name = ks_keep(scheduler, hello->name),
                                 .jobs = hello->jobs,
                                 .devices = g_new(struct device, hello->device_count),
                                 .builds_for = g_hash_table_new(NULL, NULL),
                                 .units = g_array_new(FALSE, FALSE, sizeof(struct held_unit))};
    g_ptr_array_add(scheduler->members, member);
    for (size_t i = 0; i < hello->device_count; i++)
        if (add_device(scheduler, member, &hello->devices[i], err) < 0)
            return NULL;
    FOR_EACH(struct plan, plan, scheduler->plans) {
        if (plan->series->len)
            ks_plan_announce(scheduler, plan, member);
    }
    return member;
}

int ks_scheduler_leave(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished,
                       struct ks_error *err)
{
    ks_builds_release(scheduler, member, vanished);
    for (struct device *device = member->devices; device < member->devices + member->device_count;
         device++) {
        g_ptr_array_remove(device->model->devices, device);
        if (ks_results_abandon(scheduler, device, vanished, err) < 0)
            return -1;
    }
    g_ptr_array_remove(scheduler->members, member);
    return 0;
}

static bool is_from(const struct ks_measurement *result, int64_t device)
{
    return result->device == device;
}

static bool is_skipped_or_from(const struct ks_measurement *result, int64_t device)
{
    return result->outcome.status == KS_SKIPPED || result->device == device;
}

static int withdraw_results(struct ks_scheduler *scheduler, const struct device *device,
                            struct ks_error *err)
{
    FOR_EACH(struct series, series, device->model->series) {
        FOR_EACH(struct ranking, ranking, series->rankings) {
            /* A reference that failed on this device may be a good one. */
            if (ranking->failed_on == device->id) {
                ranking->failed_on = 0;
                ranking->standing.failure = "";
                if (ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err) < 0)
                    return -1;
            }
            /* So may the instances that were skipped for crashing on it. */
            if (series->plan->is_pinned &&
                ks_ranking_withdraw(scheduler, ranking,
                                    *ranking->standing.failure ? is_from : is_skipped_or_from,
                                    device->id, "its device was retired", err) < 0)
                return -1;
        }
    }
    return 0;
}

static int retire(struct ks_scheduler *scheduler, struct device *device, const char *reason,
                  bool suspect, struct ks_error *err)
{
    g_autofree char *text =
        g_strdup_printf("%s of %s is retired%s: %s", device->address, device->member->name,
                        suspect ? ", and its results will be measured again" : "", reason);

    device->retired = ks_keep(scheduler, reason);
    g_hash_table_insert(scheduler->retired, GSIZE_TO_POINTER(device->id), (char *)device->retired);
    g_ptr_array_remove(device->model->devices, device);
    for (int i = 0; i < device->lease_count; i++)
        ks_lease_revoke(scheduler, device->leases[i]);
    if (ks_results_abandon(scheduler, device, false, err) < 0 ||
        ks_store_retire_device(STORE(scheduler), device->id, reason, err) < 0 ||
        (suspect && withdraw_results(scheduler, device, err) < 0))
        return -1;
    if (scheduler->options.has_one_worker && !device->model->devices->len)
        return ks_fail(err, ENODEV, "no %s is left to use; %s: %s", device->model->facts.name,
                       device->address, reason);
    ks_say(scheduler, "%s", text);
    if (!scheduler->options.has_one_worker)
        ks_tell(scheduler, device->member, KS_NOTICE, &(struct ks_note){.text = text});
    return 0;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static int retire_the_slow(struct ks_scheduler *scheduler, struct model *model,
                           struct ks_error *err)
{
    g_autofree double *times = g_new(double, model->devices->len);
    size_t count = 0;

    FOR_EACH(struct device, device, model->devices) {
        if (device->health_us > 0)
            times[count++] = device->health_us;
    }
    if (count < 2)
        return 0;
    qsort(times, count, sizeof *times, ascending);
    double usual_us = times[(count - 1) / 2];
    for (guint i = model->devices->len; i-- > 0;) {
        struct device *device = model->devices->pdata[i];

        if (device->health_us <= TOO_SLOW * usual_us)
            continue;
        g_autofree char *reason =
            g_strdup_printf("it takes %.4g us for a known-good kernel, and its peers %.4g us",
                            device->health_us, usual_us);
        if (retire(scheduler, device, reason, true, err) < 0)
            return -1;
    }
    return 0;
}

int ks_fleet_take_health(struct ks_scheduler *scheduler, struct ks_member *member,
                         const struct ks_health *health, struct ks_error *err)
{
    if (health->device < 0 || (size_t)health->device >= member->device_count)
        return 0;
    struct device *device = &member->devices[health->device];
    if (device->retired)
        return 0;
    if (*health->fault)
        return retire(scheduler, device, health->fault, health->suspect, err);
    device->health_us = health->time_us;
    return retire_the_slow(scheduler, device->model, err);
}
