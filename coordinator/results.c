/* What comes back from measure leases, and what is made of those that never do. */
#include <math.h>

#include "coordinator/state.h"

static bool is_sound(const struct ks_results *results)
{
    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];

        if (outcome->status < 0 || outcome->status >= KS_STATUS_COUNT ||
            (outcome->status == KS_OK && outcome->timing.median_us <= 0))
            return false;
    }
    return results->outcome_count || !results->reference_failed;
}

static int take_reference_failure(struct ks_scheduler *scheduler, struct ranking *ranking,
                                  const struct ks_outcome *outcome, const struct device *device,
                                  struct ks_error *err)
{
    int64_t anchor = ks_plan_position(ranking->series->plan, outcome->instance);

    if (anchor >= 0)
        return ks_ranking_record(scheduler, ranking, (uint32_t)anchor, outcome, device, 0, err);
    g_autofree char *cause = g_strdup_printf("the reference failed (%s): %s",
                                             ks_status_name(outcome->status), outcome->cause);
    ranking->failed_on = device->id;
    return ks_ranking_fail(scheduler, ranking, cause, outcome->detail, err);
}

/* A result is named by its ranking and instance, not by its lease. So one that arrives late, even
 * after a restart, still counts unless another came first. */
static int take_heats(struct ks_scheduler *scheduler, struct ranking *ranking,
                      struct device *device, const struct ks_results *results, struct ks_error *err)
{
    for (size_t i = 0; i < results->outcome_count - results->reference_failed; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];
        int64_t position = ks_plan_position(ranking->series->plan, outcome->instance);

        if (position < 0 || ks_cell_is_done(ranking->cells[position]))
            continue;
        if (ks_ranking_record(scheduler, ranking, (uint32_t)position, outcome, device, 0, err) < 0)
            return -1;
        device->results++;
    }
    return 0;
}

static double blend(double average, double value)
{
    return average > 0 ? (average + value) / 2 : value;
}

static void learn_pace(struct ks_scheduler *scheduler, const struct lease *lease)
{
    struct ranking *ranking = lease->ranking;
    struct device *device = lease->device;
    double taken_s = fmax(scheduler->now_s - lease->begun_s, 1e-6);

    if (lease->finals || !lease->reported || lease != device->leases[0])
        return;
    scheduler->measured += lease->reported;
    scheduler->measuring_s += taken_s;
    if (lease->is_first)
        ranking->setup_s =
            blend(ranking->setup_s, fmax(0, taken_s - lease->reported * ranking->item_s));
    if (lease->is_first && ranking->item_s > 0)
        return;
    ranking->item_s = blend(ranking->item_s, taken_s / lease->reported);
    if (device->ranking == ranking)
        device->item_s = blend(device->item_s, taken_s / lease->reported);
}

static struct lease *find_lease(const struct device *device, int64_t id)
{
    for (int i = 0; i < device->lease_count; i++)
        if (device->leases[i]->id == id)
            return device->leases[i];
    return NULL;
}

static bool still_counts(const struct ranking *ranking, const struct device *device,
                         const struct ks_results *results)
{
    return ranking && ranking->series->model == device->model && !device->retired &&
           ranking->standing.stage == KS_STAGE_OPEN && is_sound(results) &&
           results->anchor == (ranking->series->plan->has_reference ? KS_UNIT_REFERENCE
                                                                    : ranking->standing.anchor);
}

int ks_results_take(struct ks_scheduler *scheduler, struct ks_member *member,
                    const struct ks_results *results, struct ks_error *err)
{
    if (results->device < 0 || (size_t)results->device >= member->device_count)
        return 0;
    struct device *device = &member->devices[results->device];
    struct lease *lease = find_lease(device, results->lease);
    struct ranking *ranking =
        g_hash_table_lookup(scheduler->rankings, GSIZE_TO_POINTER(results->ranking));

    if (still_counts(ranking, device, results)) {
        bool is_finals = results->finals && lease && lease->finals && lease->ranking == ranking;

        /* Finals that were leased before the last instance came in have lost their meaning. */
        if (!results->finals && results->outcome_count &&
            ranking->done < ranking->series->plan->count)
            ranking->finals_lease = 0;
        if ((!results->finals && take_heats(scheduler, ranking, device, results, err) < 0) ||
            (is_finals && !results->reference_failed &&
             ks_finals_take(scheduler, lease, results, err) < 0) ||
            (results->reference_failed &&
             take_reference_failure(scheduler, ranking,
                                    &results->outcomes[results->outcome_count - 1], device,
                                    err) < 0))
            return -1;
    }
    if (!lease)
        return 0;
    lease->reported += results->outcome_count;
    if (*results->lost_blob)
        ks_builds_lose_blob(scheduler, lease->ranking->series->plan, results->lost_blob);
    if (results->last) {
        learn_pace(scheduler, lease);
        ks_lease_end(scheduler, lease);
    }
    return 0;
}

static int blame_for_loss(struct ks_scheduler *scheduler, const struct lease *lease,
                          struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;

    if (ranking->standing.stage != KS_STAGE_OPEN)
        return 0;
    if (lease->finals)
        return ++ranking->finals_losses < 2 * MAX_LOSSES
                   ? 0
                   : ks_ranking_fail(scheduler, ranking,
                                     "the workers that hold its finals are lost", "", err);
    for (uint32_t i = 0; i < lease->count; i++) {
        struct cell *cell = &ranking->cells[lease->positions[i]];

        if (ks_cell_is_done(*cell) || (lease->count > 1 && cell->losses))
            continue;
        if (cell->losses < MAX_LOSSES - 1) {
            cell->losses++;
            continue;
        }
        if (ks_ranking_record_failure(scheduler, ranking, lease->positions[i], KS_CRASH,
                                      "set aside: the workers that run it are lost", "", err) < 0)
            return -1;
        /* It has cost enough nodes not to be tried on other shapes. */
        ranking->series->strikes[lease->positions[i]] = STRIKES;
    }
    return 0;
}

int ks_results_abandon(struct ks_scheduler *scheduler, struct device *device, bool vanished,
                       struct ks_error *err)
{
    int result =
        vanished && device->lease_count ? blame_for_loss(scheduler, device->leases[0], err) : 0;

    while (device->lease_count)
        ks_lease_end(scheduler, device->leases[device->lease_count - 1]);
    if (device->ranking)
        device->ranking->devices--;
    device->ranking = NULL;
    return result;
}
