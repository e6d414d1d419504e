#include "coordinator/retirement.h"

#include <stdlib.h>

#include "coordinator/agreement.h"
#include "coordinator/fleet.h"
#include "coordinator/leases.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"
#include "util/order.h"

/* Healthy cards of one model differ by up to about a tenth. */
#define TOO_SLOW 1.3
#define REASON "its device was retired"

static bool is_from(const struct ranking *ranking, const struct ks_measurement *result,
                    int64_t device)
{
    return result->device == device;
}

static bool is_skipped_without_cause(const struct ranking *ranking,
                                     const struct ks_measurement *result, int64_t unused)
{
    const struct series *series = ranking->series;

    return result->outcome.status == KS_SKIPPED &&
           series->strikes[ks_plan_position(series->plan, result->outcome.instance)] < STRIKES;
}

static uint32_t count_struck_out(const struct series *series)
{
    uint32_t count = 0;

    for (uint32_t position = 0; position < series->plan->count; position++)
        count += series->strikes[position] >= STRIKES;
    return count;
}

static int withdraw_results(struct ks_scheduler *scheduler, struct series *series, int64_t device,
                            struct ks_error *err)
{
    uint32_t struck_out = count_struck_out(series);

    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (!g_hash_table_contains(ranking->device_best, GSIZE_TO_POINTER(device)))
            continue;
        /* It may have failed a good reference, or turned an election. */
        ks_agreement_reset(ranking);
        if ((*ranking->standing.failure && ks_ranking_forgive(scheduler, ranking, err) < 0) ||
            ks_ranking_withdraw(scheduler, ranking, is_from, device, REASON, err) < 0)
            return -1;
    }
    if (count_struck_out(series) == struck_out)
        return 0;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (!*ranking->standing.failure &&
            ks_ranking_withdraw(scheduler, ranking, is_skipped_without_cause, 0, REASON, err) < 0)
            return -1;
    }
    return 0;
}

/* Two workers on one host may both have the device. */
static int take_out_of_use(struct ks_scheduler *scheduler, struct model *model, int64_t id,
                           const char *reason, struct ks_error *err)
{
    g_hash_table_insert(scheduler->retired, GSIZE_TO_POINTER(id), (char *)reason);
    for (guint at = model->devices->len; at-- > 0;) {
        struct device *device = model->devices->pdata[at];

        if (device->id != id)
            continue;
        device->retired = reason;
        for (int i = 0; i < device->lease_count; i++)
            ks_lease_revoke(scheduler, device->leases[i]);
        ks_fleet_release(scheduler, device);
    }
    return ks_store_retire_device(STORE(scheduler), id, reason, err);
}

static int retire(struct ks_scheduler *scheduler, struct device *device, const char *reason,
                  bool suspect, struct ks_error *err)
{
    struct model *model = device->model;
    g_autofree char *text =
        g_strdup_printf("%s of %s is retired%s: %s", device->address, device->member->name,
                        suspect ? ", and its results will be measured again" : "", reason);

    if (take_out_of_use(scheduler, model, device->id, ks_keep(scheduler, reason), err) < 0)
        return -1;
    FOR_EACH(struct series, series, model->series) {
        if (suspect && withdraw_results(scheduler, series, device->id, err) < 0)
            return -1;
    }
    if (scheduler->options.has_one_worker && !model->devices->len) {
        /* A failed scheduler is not committed, and a resume must not trust these results. */
        if (ks_store_commit(STORE(scheduler), err) < 0)
            return -1;
        return ks_fail(err, ENODEV, "no %s is left to use; %s: %s", model->facts.name,
                       device->address, reason);
    }
    ks_say(scheduler, "%s", text);
    if (!scheduler->options.has_one_worker)
        ks_tell(scheduler, device->member, KS_NOTICE, &(struct ks_note){.text = text});
    return 0;
}

int ks_retire_the_slow(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err)
{
    if (!model->has_new_health)
        return 0;
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    g_autofree double *times = g_new(double, model->devices->len);

    model->has_new_health = false;
    FOR_EACH(struct device, device, model->devices) {
        if (device->health_us > 0) {
            times[timed->len] = device->health_us;
            g_ptr_array_add(timed, device);
        }
    }
    if (timed->len < 2)
        return 0;
    qsort(times, timed->len, sizeof *times, ks_order_reals);
    double usual_us = times[(timed->len - 1) / 2];
    FOR_EACH(struct device, device, timed) {
        if (device->retired || device->health_us <= TOO_SLOW * usual_us)
            continue;
        g_autofree char *reason =
            g_strdup_printf("it takes %.4g us for a known-good kernel, and its peers %.4g us",
                            device->health_us, usual_us);
        if (retire(scheduler, device, reason, true, err) < 0)
            return -1;
    }
    return 0;
}

int ks_take_health(struct ks_scheduler *scheduler, struct ks_member *member,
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
    device->model->has_new_health = true;
    return 0;
}
