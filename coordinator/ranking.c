/* One ranking's results: recording and withdrawing them, and which instances are still to lease. */
#include "coordinator/state.h"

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
    return ks_store_set_standing(STORE(scheduler), ranking->id, &ranking->standing, err);
}

double ks_ranking_device_best(const struct ranking *ranking, int64_t device)
{
    const double *us = g_hash_table_lookup(ranking->device_best, GSIZE_TO_POINTER(device));

    return us ? *us : 0;
}

static void note_time(struct ranking *ranking, int64_t device, double us)
{
    if (ks_least_known(ks_ranking_device_best(ranking, device), us) == us)
        g_hash_table_insert(ranking->device_best, GSIZE_TO_POINTER(device),
                            g_memdup2(&us, sizeof us));
    ranking->best_us = ks_least_known(ranking->best_us, us);
}

static void set_state(struct ranking *ranking, uint32_t position, enum cell_state state)
{
    struct cell *cell = &ranking->cells[position];

    ranking->done += (state >= CELL_OK) - (cell->state >= CELL_OK);
    ranking->failures += (state > CELL_OK) - (cell->state > CELL_OK);
    cell->state = state;
}

static bool is_strike(int64_t status)
{
    return status == KS_CRASH || status == KS_TIMEOUT;
}

void ks_ranking_note(struct ranking *ranking, uint32_t position,
                     const struct ks_measurement *result)
{
    const struct ks_outcome *outcome = &result->outcome;
    uint8_t *strikes = &ranking->series->strikes[position];

    set_state(ranking, position,
              outcome->status == KS_OK                          ? CELL_OK
              : g_str_equal(outcome->cause, KS_CAUSE_DISAGREES) ? CELL_DISAGREES
                                                                : CELL_FAILED);
    if (outcome->status == KS_OK)
        note_time(ranking, result->device, outcome->timing.median_us);
    if (is_strike(outcome->status) && *strikes < UINT8_MAX)
        ++*strikes;
}

int ks_ranking_record(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      const struct ks_outcome *outcome, const struct device *device, int64_t finals,
                      struct ks_error *err)
{
    struct ks_measurement measurement = {.outcome = *outcome,
                                         .device = device ? device->id : 0,
                                         .order = position + 1,
                                         .finals = finals,
                                         .limit_s = scheduler->options.limits.timeout_s};

    ks_ranking_note(ranking, position, &measurement);
    if (outcome->status == KS_OK)
        ranking->finals_hold = false;
    /* An anchor that has failed is no measure for the others. */
    if (outcome->status != KS_OK && outcome->instance == ranking->standing.anchor) {
        ranking->standing.anchor = -1;
        if (ks_ranking_save(scheduler, ranking, ranking->standing.stage, err) < 0)
            return -1;
    }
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
    bool (*doubts)(const struct ks_measurement *result, int64_t context);
    int64_t context;
    GArray *doubted;
};

static int sift(void *context, const struct ks_measurement *result)
{
    struct sifting *sifting = context;
    struct ranking *ranking = sifting->ranking;
    int64_t position = ks_plan_position(plan_of(ranking), result->outcome.instance);

    if (position >= 0 && sifting->doubts(result, sifting->context)) {
        uint8_t *strikes = &ranking->series->strikes[position];

        g_array_append_val(sifting->doubted, position);
        *strikes -= *strikes && is_strike(result->outcome.status);
    } else if (result->outcome.status == KS_OK) {
        note_time(ranking, result->device, result->outcome.timing.median_us);
    }
    return 0;
}

int ks_ranking_withdraw(struct ks_scheduler *scheduler, struct ranking *ranking,
                        bool (*doubts)(const struct ks_measurement *result, int64_t context),
                        int64_t context, const char *reason, struct ks_error *err)
{
    g_autoptr(GArray) doubted = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct sifting sifting = {ranking, doubts, context, doubted};

    ranking->best_us = 0;
    g_hash_table_remove_all(ranking->device_best);
    if (ks_store_each_result(STORE(scheduler), ranking->id, sift, &sifting, err) < 0)
        return -1;
    if (!doubted->len)
        return 0;
    for (guint i = 0; i < doubted->len; i++) {
        uint32_t position = (uint32_t)g_array_index(doubted, int64_t, i);
        struct ks_measurement withdrawal = {
            .outcome = {.instance = plan_of(ranking)->instances[position].index,
                        .status = KS_WITHDRAWN,
                        .cause = reason,
                        .detail = ""}};

        if (ks_store_append(STORE(scheduler), ranking->id, &withdrawal, err) < 0)
            return -1;
        set_state(ranking, position, CELL_LEASED);
        ks_ranking_give_back(ranking, position);
    }
    ranking->finals_hold = false;
    ranking->finals_lease = ranking->finals_repeats = 0;
    return ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err);
}

int ks_ranking_fail(struct ks_scheduler *scheduler, struct ranking *ranking, const char *cause,
                    const char *detail, struct ks_error *err)
{
    g_autofree char *failure = g_strconcat(cause, *detail ? "\n" : "", detail, NULL);

    for (uint32_t position = 0; position < plan_of(ranking)->count; position++)
        if (!ks_cell_is_done(ranking->cells[position]) &&
            ks_ranking_record_failure(scheduler, ranking, position, KS_SKIPPED, cause, "", err) < 0)
            return -1;
    ranking->standing.failure = ks_keep(scheduler, failure);
    return ks_ranking_save(scheduler, ranking, KS_STAGE_SETTLED, err);
}

void ks_ranking_give_back(struct ranking *ranking, uint32_t position)
{
    if (ranking->cells[position].state == CELL_LEASED) {
        ranking->cells[position].state = CELL_TODO;
        g_array_append_val(ranking->returned, position);
    }
}

uint32_t ks_ranking_available(const struct ranking *ranking)
{
    return plan_of(ranking)->ready->len - ranking->cursor + ranking->returned->len;
}

static uint32_t next_position(struct ranking *ranking)
{
    GArray *returned = ranking->returned;

    if (!returned->len)
        return g_array_index(plan_of(ranking)->ready, uint32_t, ranking->cursor++);
    uint32_t position = g_array_index(returned, uint32_t, returned->len - 1);
    g_array_set_size(returned, returned->len - 1);
    return position;
}

/* Returns 1 if the instance is to be leased now. */
static int screen(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                  struct ks_error *err)
{
    struct series *series = ranking->series;
    struct unit *unit = ks_plan_unit_at(series->plan, position);
    int strikes = series->strikes[position];

    if (ranking->cells[position].state != CELL_TODO)
        return 0;
    if (unit->state == UNIT_FAILED)
        return ks_ranking_record_failure(scheduler, ranking, position, unit->status, unit->cause,
                                         unit->log, err);
    if (strikes >= STRIKES)
        return ks_ranking_record_failure(
            scheduler, ranking, position, KS_SKIPPED,
            "it crashed or hung on " G_STRINGIFY(STRIKES) " other shapes", "", err);
    if (strikes && strikes + series->in_flight[position] >= STRIKES) {
        g_array_append_val(ranking->deferred, position);
        return 0;
    }
    /* One whose artifact was lost is made ready again by its new build. */
    return ks_builds_require(series->plan, unit);
}

int ks_ranking_take(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t *positions,
                    uint32_t most, struct ks_error *err)
{
    int count = 0;

    while ((uint32_t)count < most && ks_ranking_available(ranking)) {
        uint32_t position = next_position(ranking);
        int wanted = screen(scheduler, ranking, position, err);

        if (wanted < 0)
            return -1;
        if (!wanted)
            continue;
        if (ranking->cells[position].losses && count) {
            g_array_append_val(ranking->returned, position);
            break;
        }
        ranking->cells[position].state = CELL_LEASED;
        positions[count++] = position;
        if (ranking->cells[position].losses)
            break;
    }
    return count;
}
