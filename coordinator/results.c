#include "coordinator/results.h"

#include "coordinator/builds.h"
#include "coordinator/choice.h"
#include "coordinator/finals.h"
#include "coordinator/leases.h"
#include "coordinator/pace.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"

static bool is_sound(const struct ks_results *results)
{
    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];

        if (outcome->status < 0 || outcome->status >= KS_STATUS_COUNT ||
            (outcome->status == KS_OK && outcome->timing.median_us <= 0))
            return false;
    }
    return !results->reference_failed ||
           (results->outcome_count &&
            results->outcomes[results->outcome_count - 1].status != KS_OK);
}

static int take_reference_failure(struct ks_scheduler *scheduler, struct ranking *ranking,
                                  const struct ks_outcome *outcome, const struct device *device,
                                  struct ks_error *err)
{
    int64_t anchor = ks_plan_position(ranking->series->plan, outcome->instance);

    if (anchor >= 0 && ranking->cells[anchor].state >= CELL_FAILED)
        return 0;
    if (anchor >= 0)
        return ks_ranking_record(scheduler, ranking, (uint32_t)anchor, outcome, device, 0, err);
    g_autofree char *cause = g_strdup_printf("the reference failed (%s): %s",
                                             ks_status_name(outcome->status), outcome->cause);
    ks_ranking_note_device(ranking, device->id, 0);
    return ks_ranking_fail(scheduler, ranking, cause, outcome->detail, err);
}

/* A result is named by its ranking and instance, not by its lease. So one that arrives late, even
 * after a restart, still counts unless another came first or a time limit has closed its shape. It
 * does also if its shape has failed, as that may be tried again. */
static int take_heats(struct ks_scheduler *scheduler, struct ranking *ranking,
                      struct device *device, const struct ks_results *results, struct ks_error *err)
{
    for (size_t i = 0; i < results->outcome_count - results->reference_failed; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];

        if (ks_choice_adopt(scheduler, ranking->series->plan, outcome->instance, err) < 0)
            return -1;
        int64_t position = ks_plan_position(ranking->series->plan, outcome->instance);
        if (position < 0 || (ranking->finals_lease && !ranking->early.is_latest) ||
            (ks_cell_is_done(ranking->cells[position]) && !ranking->cells[position].is_waived))
            continue;
        if (ks_ranking_record(scheduler, ranking, (uint32_t)position, outcome, device, 0, err) < 0)
            return -1;
        ranking->series->losses[position] = 0;
        device->results++;
    }
    return 0;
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
           !device->is_on_probation &&
           (ranking->standing.stage == KS_STAGE_OPEN || *ranking->standing.failure) &&
           is_sound(results) &&
           results->anchor == (ranking->series->plan->has_reference ? KS_UNIT_REFERENCE
                                                                    : ranking->standing.anchor) &&
           (ranking->series->plan->has_reference || results->anchor >= 0);
}

static int take_outcomes(struct ks_scheduler *scheduler, struct device *device, struct lease *lease,
                         const struct ks_results *results, struct ks_error *err)
{
    struct ranking *ranking =
        g_hash_table_lookup(scheduler->rankings, GSIZE_TO_POINTER(results->ranking));

    if (lease && device->is_on_probation && results->outcome_count) {
        device->is_on_probation = false;
        if (ks_store_retire_device(STORE(scheduler), device->id, "", err) < 0)
            return -1;
    }
    if (!still_counts(ranking, device, results))
        return 0;
    if (!results->finals && take_heats(scheduler, ranking, device, results, err) < 0)
        return -1;
    if (*ranking->standing.failure)
        return 0;
    if (results->reference_failed)
        return take_reference_failure(scheduler, ranking,
                                      &results->outcomes[results->outcome_count - 1], device, err);
    if (results->finals && lease && lease->finals && lease->ranking == ranking)
        return ks_finals_take(scheduler, lease, results, err);
    return 0;
}

int ks_results_take(struct ks_scheduler *scheduler, struct ks_member *member,
                    const struct ks_results *results, struct ks_error *err)
{
    if (results->device < 0 || (size_t)results->device >= member->device_count)
        return 0;
    struct device *device = &member->devices[results->device];
    struct lease *lease = find_lease(device, results->lease);

    if (take_outcomes(scheduler, device, lease, results, err) < 0)
        return -1;
    if (!lease)
        return 0;
    lease->reported += results->outcome_count;
    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_timing *timing = &results->outcomes[i].timing;

        lease->timed_s += 1e-6 * timing->median_us * (double)timing->samples;
    }
    if (*results->lost_blob)
        ks_builds_lose_blob(scheduler, lease->ranking->series->plan, results->lost_blob);
    if (results->last) {
        ks_pace_learn(scheduler, lease);
        ks_lease_end(scheduler, lease);
    }
    return 0;
}
