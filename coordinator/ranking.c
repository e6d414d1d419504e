#include "coordinator/ranking.h"

#include "coordinator/backlog.h"
#include "coordinator/choice.h"
#include "coordinator/leases.h"
#include "coordinator/plan.h"

static struct plan *plan_of(const struct ranking *ranking)
{
    return ranking->series->plan;
}

int ks_ranking_save(struct ks_scheduler *scheduler, struct ranking *ranking, enum ks_stage stage,
                    struct ks_error *err)
{
    GPtrArray *open = ranking->series->model->open;

    if (stage == KS_STAGE_OPEN && ranking->standing.stage != stage)
        g_ptr_array_add(open, ranking);
    if (stage == KS_STAGE_SETTLED && ranking->standing.stage != stage) {
        g_ptr_array_remove(open, ranking);
        ks_leases_revoke_all(scheduler, ranking);
    }
    ranking->standing.stage = stage;
    if (ks_store_set_standing(STORE(scheduler), ranking->id, &ranking->standing, err) < 0)
        return -1;
    return stage == KS_STAGE_SETTLED ? ks_pause(scheduler, err) : 0;
}

double ks_ranking_device_best(const struct ranking *ranking, int64_t device)
{
    const double *us = g_hash_table_lookup(ranking->device_best, GSIZE_TO_POINTER(device));

    return us ? *us : 0;
}

void ks_ranking_note_device(struct ranking *ranking, int64_t device, double us)
{
    double *best_us = g_hash_table_lookup(ranking->device_best, GSIZE_TO_POINTER(device));

    if (!best_us) {
        best_us = g_new0(double, 1);
        g_hash_table_insert(ranking->device_best, GSIZE_TO_POINTER(device), best_us);
    }
    if (us > 0) {
        *best_us = ks_least_known(*best_us, us);
        ranking->best_us = ks_least_known(ranking->best_us, us);
    }
}

static void note_source(struct ranking *ranking, const struct ks_measurement *result)
{
    if (result->device)
        ks_ranking_note_device(ranking, result->device,
                               result->outcome.status == KS_OK ? result->outcome.timing.median_us
                                                               : 0);
}

static void set_state(struct ranking *ranking, uint32_t position, enum cell_state state)
{
    struct cell *cell = &ranking->cells[position];

    ranking->done += (state >= CELL_OK) - (cell->state >= CELL_OK);
    ranking->failures += (state > CELL_OK) - (cell->state > CELL_OK);
    ranking->left_out += (state == CELL_LEFT_OUT) - (cell->state == CELL_LEFT_OUT);
    cell->state = state;
    cell->is_waived = false;
}

void ks_ranking_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                     uint32_t position, const struct ks_measurement *result)
{
    const struct ks_outcome *outcome = &result->outcome;
    uint8_t *strikes = &ranking->series->strikes[position];

    set_state(ranking, position,
              outcome->status == KS_OK                          ? CELL_OK
              : ks_outcome_is_left_out(outcome)                 ? CELL_LEFT_OUT
              : g_str_equal(outcome->cause, KS_CAUSE_DISAGREES) ? CELL_DISAGREES
                                                                : CELL_FAILED);
    note_source(ranking, result);
    ks_choice_note(scheduler, ranking, position, outcome);
    if (g_str_has_prefix(outcome->cause, CAUSE_SET_ASIDE))
        *strikes = SET_ASIDE;
    else if (ks_is_strike(outcome->status) && *strikes < SET_ASIDE - 1)
        ++*strikes;
}

int ks_ranking_record(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      const struct ks_outcome *outcome, const struct device *device, int64_t finals,
                      struct ks_error *err)
{
    struct ks_measurement measurement = {.outcome = *outcome,
                                         .device = device ? device->id : 0,
                                         .order = ranking->series->orders[position],
                                         .finals = finals,
                                         .limit_s = scheduler->options.limits.timeout_s};

    /* No other anchor would change this verdict, so it must not be taken for a dissent. */
    if (outcome->instance == ranking->standing.anchor &&
        g_str_equal(outcome->cause, KS_CAUSE_DISAGREES))
        measurement.outcome.cause = "gives another answer each time";
    ks_ranking_note(scheduler, ranking, position, &measurement);
    if (outcome->status == KS_OK || ranking->cells[position].state == CELL_DISAGREES)
        ranking->finals_hold = false;
    if (outcome->status == KS_OK && !finals)
        ranking->early.late_us = ks_least_known(ranking->early.late_us, outcome->timing.median_us);
    return ks_store_append(STORE(scheduler), ranking->id, &measurement, err);
}

int ks_ranking_record_failure(struct ks_scheduler *scheduler, struct ranking *ranking,
                              uint32_t position, enum ks_status status, const char *cause,
                              const char *detail, struct ks_error *err)
{
    struct ks_outcome outcome = {.instance = plan_of(ranking)->instances[position].index,
                                 .status = status,
                                 .cause = cause,
                                 .detail = detail,
                                 .resources = {-1, -1, -1}};

    return ks_ranking_record(scheduler, ranking, position, &outcome, NULL, 0, err);
}

struct sifting {
    struct ranking *ranking;
    ks_doubt *doubts;
    int64_t context;
    GArray *doubted;
};

static int sift(void *context, const struct ks_measurement *result)
{
    struct sifting *sifting = context;
    struct ranking *ranking = sifting->ranking;
    int64_t position = ks_plan_position(plan_of(ranking), result->outcome.instance);

    if (position >= 0 && sifting->doubts(ranking, result, sifting->context)) {
        uint8_t *strikes = &ranking->series->strikes[position];

        g_array_append_val(sifting->doubted, position);
        /* A result that a resume is trying again was never counted. */
        if (ks_cell_is_done(ranking->cells[position]) && *strikes && *strikes != SET_ASIDE)
            *strikes -= ks_is_strike(result->outcome.status);
    } else {
        note_source(ranking, result);
    }
    return 0;
}

static void forget_time(void *device, void *best_us, void *unused)
{
    *(double *)best_us = 0;
}

int ks_ranking_withdraw(struct ks_scheduler *scheduler, struct ranking *ranking, ks_doubt *doubts,
                        int64_t context, const char *reason, struct ks_error *err)
{
    g_autoptr(GArray) doubted = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct sifting sifting = {ranking, doubts, context, doubted};

    ranking->best_us = 0;
    g_hash_table_foreach(ranking->device_best, forget_time, NULL);
    if (ks_store_each_result(STORE(scheduler), ranking->id, sift, &sifting, err) < 0 ||
        ks_store_keep(STORE(scheduler), err) < 0)
        return -1;
    if (!doubted->len)
        return 0;
    for (guint i = 0; i < doubted->len; i++) {
        uint32_t position = (uint32_t)g_array_index(doubted, int64_t, i);

        if (ks_store_withdraw(STORE(scheduler), ranking->id,
                              plan_of(ranking)->instances[position].index, reason, err) < 0)
            return -1;
        set_state(ranking, position, CELL_TODO);
        ks_backlog_give_back(ranking, position);
    }
    ranking->finals_hold = false;
    ranking->finals_lease = ranking->finals_repeats = 0;
    ranking->early.winner_us = 0;
    return ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err);
}

int ks_ranking_waive(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                     struct ks_error *err)
{
    const char *failure = ranking->standing.failure;

    if (ks_cell_is_done(ranking->cells[position]))
        return 0;
    g_autofree char *cause = g_strndup(failure, strcspn(failure, "\n"));
    if (ks_ranking_record_failure(scheduler, ranking, position, KS_SKIPPED, cause, "", err) < 0)
        return -1;
    ranking->cells[position].is_waived = true;
    return 0;
}

int ks_ranking_fail(struct ks_scheduler *scheduler, struct ranking *ranking, const char *cause,
                    const char *detail, struct ks_error *err)
{
    g_autofree char *failure = g_strconcat(cause, *detail ? "\n" : "", detail, NULL);

    ranking->standing.failure = ks_keep(scheduler, failure);
    for (uint32_t position = 0; position < plan_of(ranking)->count; position++)
        if (ks_ranking_waive(scheduler, ranking, position, err) < 0)
            return -1;
    return ks_ranking_save(scheduler, ranking, KS_STAGE_SETTLED, err);
}

static bool is_skipped(const struct ranking *ranking, const struct ks_measurement *result,
                       int64_t unused)
{
    return result->outcome.status == KS_SKIPPED;
}

int ks_ranking_forgive(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err)
{
    ranking->standing.failure = "";
    ranking->finals_hold = false;
    ranking->finals_losses = 0;
    if (ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err) < 0)
        return -1;
    return ks_ranking_withdraw(scheduler, ranking, is_skipped, 0, "the shape is tried again", err);
}
