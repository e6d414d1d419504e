#include "coordinator/fleet.h"

#include "coordinator/builds.h"
#include "coordinator/leases.h"
#include "coordinator/losses.h"
#include "coordinator/plan.h"
#include "coordinator/series.h"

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
        ks_say(scheduler, "%s on %s (%s): %s%zu instance%s, %zu shape%s", series->plan->sweep->name,
               facts->name, facts->arch, series->plan->domain.has_more ? "over " : "",
               series->plan->domain.count, series->plan->domain.count == 1 ? "" : "s",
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
    const struct ks_stored_device *known = ks_store_device(STORE(scheduler), device->id, err);
    device->is_on_probation = known && *known->retired;
    return known ? 0 : -1;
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

void ks_fleet_release(struct ks_scheduler *scheduler, struct device *device)
{
    g_ptr_array_remove(device->model->devices, device);
    while (device->lease_count)
        ks_lease_end(scheduler, device->leases[device->lease_count - 1]);
    if (device->ranking)
        device->ranking->devices--;
    device->ranking = NULL;
}

int ks_scheduler_leave(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished,
                       struct ks_error *err)
{
    ks_builds_release(scheduler, member, vanished);
    for (struct device *device = member->devices; device < member->devices + member->device_count;
         device++) {
        if (vanished && device->lease_count &&
            ks_losses_blame(scheduler, device->leases[0], err) < 0)
            return -1;
        ks_fleet_release(scheduler, device);
    }
    g_ptr_array_remove(scheduler->members, member);
    return 0;
}
