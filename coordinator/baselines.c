/* A plan's baselines. They have no cells and no heats: each of a ranking's finals is given those
 * that are built, and the worker brings the best variant of each. Nothing depends on them, so one
 * that fails in any way is left out. */
#include "coordinator/baselines.h"

#include "coordinator/builds.h"
#include "coordinator/ranking.h"

#define CAUSE_UNBUILT "no worker had built it when the finals were held"
#define CAUSE_LATE "it was not ready when the finals began"

static size_t count_of(const struct plan *plan)
{
    return ks_family_facts(plan->family)->baseline_count;
}

static int64_t count_variants(const struct plan *plan, size_t place)
{
    return ks_space_size(ks_family_space(ks_family_facts(plan->family)->baselines[place]));
}

void ks_baselines_require(struct plan *plan)
{
    for (size_t place = 0; place < count_of(plan); place++)
        ks_builds_require(plan, &plan->units[FIRST_BASELINE_UNIT + place]);
}

bool ks_baselines_are_awaited(const struct ks_scheduler *scheduler, struct plan *plan)
{
    if (scheduler->is_winding_down)
        return false;
    ks_baselines_require(plan);
    for (size_t place = 0; place < count_of(plan); place++) {
        enum unit_state state = plan->units[FIRST_BASELINE_UNIT + place].state;

        if (state == UNIT_LEASED || (state == UNIT_QUEUED && ks_builds_jobs(scheduler, plan)))
            return true;
    }
    return false;
}

static int recall(void *context, const struct ks_measurement *result)
{
    struct ranking *ranking = context;
    const struct ks_outcome *outcome = &result->outcome;
    size_t place = ks_baseline_place(outcome->instance);

    if (place < count_of(ranking->series->plan) && result->finals == ranking->standing.finals &&
        (outcome->status == KS_COMPILE_ERROR || g_str_equal(outcome->cause, CAUSE_UNBUILT) ||
         g_str_equal(outcome->cause, CAUSE_LATE)))
        ranking->missed_baselines |= 1U << place;
    return 0;
}

int ks_baselines_recall(struct ks_scheduler *scheduler, struct ranking *ranking,
                        struct ks_error *err)
{
    return ks_store_each_baseline(STORE(scheduler), ranking->id, recall, ranking, err);
}

bool ks_baselines_are_retried(const struct ks_scheduler *scheduler, struct ranking *ranking)
{
    struct plan *plan = ranking->series->plan;

    if (!ranking->finals_hold || !ranking->missed_baselines || scheduler->is_winding_down)
        return false;
    for (size_t place = 0; place < count_of(plan); place++)
        if (ranking->missed_baselines >> place & 1 &&
            plan->units[FIRST_BASELINE_UNIT + place].state == UNIT_BUILT)
            ranking->finals_hold = false;
    return ranking->finals_hold && ks_baselines_are_awaited(scheduler, plan);
}

/* Why it cannot be in this ranking's finals, whatever its variant; or NULL. */
static const char *hindrance(const struct ranking *ranking, size_t place)
{
    if (ranking->series->plan->units[FIRST_BASELINE_UNIT + place].state != UNIT_BUILT)
        return CAUSE_UNBUILT;
    if (ranking->series->baseline_strikes[place] >= STRIKES)
        return "it crashed or hung on " G_STRINGIFY(STRIKES) " other shapes";
    return ranking->finals_losses >= MAX_LOSSES ? "the workers that held finals with it were lost"
                                                : NULL;
}

void ks_baselines_enter(const struct ranking *ranking, GArray *entries)
{
    const struct plan *plan = ranking->series->plan;

    for (size_t place = 0; place < count_of(plan); place++) {
        if (ranking->fallen_baselines >> place & 1 || hindrance(ranking, place))
            continue;
        for (int64_t variant = 0; variant < count_variants(plan, place); variant++) {
            struct ks_entry entry = {ks_baseline_index(place, variant),
                                     plan->units[FIRST_BASELINE_UNIT + place].artifact};

            if (ks_problem_allows(ranking->problem, entry.instance, NULL, NULL) > 0)
                g_array_append_val(entries, entry);
        }
    }
}

static int record(struct ks_scheduler *scheduler, const struct lease *lease,
                  const struct ks_outcome *outcome, int64_t device, struct ks_error *err)
{
    return ks_store_append(STORE(scheduler), lease->ranking->id,
                           &(struct ks_measurement){.outcome = *outcome,
                                                    .device = device,
                                                    .finals = lease->finals,
                                                    .limit_s = scheduler->options.limits.timeout_s},
                           err);
}

static int record_absence(struct ks_scheduler *scheduler, const struct lease *lease, size_t place,
                          struct ks_error *err)
{
    const struct ranking *ranking = lease->ranking;
    const struct unit *unit = &ranking->series->plan->units[FIRST_BASELINE_UNIT + place];
    struct ks_outcome outcome = {unit->id, KS_UNSUPPORTED, .detail = "", .resources = {-1, -1, -1}};
    g_autofree char *broken = NULL;
    struct ks_error fault;
    int allowed = ks_problem_admits(ranking->problem, unit->id, &broken, &fault);

    if (allowed < 0) {
        outcome.cause = fault.text;
    } else if (!allowed) {
        outcome.cause = broken;
    } else if (unit->state == UNIT_FAILED) {
        outcome.status = unit->status;
        outcome.cause = unit->cause;
        outcome.detail = unit->log;
    } else {
        outcome.status = KS_SKIPPED;
        outcome.cause = hindrance(ranking, place);
        if (!outcome.cause)
            outcome.cause = CAUSE_LATE;
    }
    return record(scheduler, lease, &outcome, 0, err);
}

int ks_baselines_take(struct ks_scheduler *scheduler, const struct lease *lease,
                      const struct ks_results *results, bool were_held, struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;
    const struct plan *plan = ranking->series->plan;
    unsigned heard = ranking->fallen_baselines;

    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];
        int64_t variant = outcome->instance;

        if (ks_family_resolve(plan->family, &variant) == plan->family)
            continue;

        size_t place = ks_baseline_place(outcome->instance);
        heard |= 1U << place;
        /* It cut the finals short, and must not do so again. */
        if (!were_held) {
            ranking->fallen_baselines |= 1U << place;
            ranking->series->baseline_strikes[place] += ks_is_strike(outcome->status);
        }
        if (record(scheduler, lease, outcome, lease->device->id, err) < 0)
            return -1;
    }
    for (size_t place = 0; place < count_of(plan) && were_held; place++)
        if (!(heard >> place & 1) && record_absence(scheduler, lease, place, err) < 0)
            return -1;
    return 0;
}
