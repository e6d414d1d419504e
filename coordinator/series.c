#include "coordinator/series.h"

#include "coordinator/agreement.h"
#include "coordinator/baselines.h"
#include "coordinator/builds.h"
#include "coordinator/choice.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"

static struct ks_problem *open_problem(const struct series *series,
                                       const struct ks_sweep_shape *shape, struct ks_error *err)
{
    const struct ks_model *model = &series->model->facts;
    g_autoptr(ks_problem) problem =
        ks_problem_open(series->plan->family, shape->json, model->units, err);

    if (!problem)
        return NULL;
    if (ks_problem_check_memory(problem, model->name, model->memory_bytes, err) == 0)
        return g_steal_pointer(&problem);
    ks_error_prefix(err, "%s", shape->place);
    return NULL;
}

static void destroy_ranking(struct ranking *ranking)
{
    ks_problem_destroy(ranking->problem);
    g_free(ranking->cells);
    g_array_unref(ranking->returned);
    g_array_unref(ranking->deferred);
    g_hash_table_unref(ranking->device_best);
    g_free(ranking);
}

struct series *ks_series_create(struct plan *plan, struct model *model, struct ks_error *err)
{
    struct series *series = g_new(struct series, 1);

    *series =
        (struct series){.plan = plan,
                        .model = model,
                        .rankings = g_ptr_array_new_with_free_func((GDestroyNotify)destroy_ranking),
                        .strikes = g_new0(uint8_t, plan->capacity),
                        .losses = g_new0(uint8_t, plan->capacity),
                        .in_flight = g_new0(uint16_t, plan->capacity),
                        .orders = g_new0(uint32_t, plan->capacity)};
    for (size_t i = 0; i < plan->sweep->shape_count; i++) {
        struct ks_problem *problem = open_problem(series, &plan->sweep->shapes[i], err);

        if (!problem) {
            ks_series_destroy(series);
            return NULL;
        }
        struct ranking *ranking = g_new(struct ranking, 1);
        *ranking = (struct ranking){.series = series,
                                    .shape = &plan->sweep->shapes[i],
                                    .problem = problem,
                                    .standing = {.failure = ""},
                                    .cells = g_new0(struct cell, plan->capacity),
                                    .returned = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                    .deferred = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                    .device_best = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_ptr_array_add(series->rankings, ranking);
    }
    return series;
}

void ks_series_destroy(struct series *series)
{
    g_ptr_array_unref(series->rankings);
    ks_choice_destroy(series->choice);
    g_free(series->strikes);
    g_free(series->losses);
    g_free(series->in_flight);
    g_free(series->orders);
    g_free(series);
}

struct recall {
    struct ks_scheduler *scheduler;
    struct ranking *ranking;
};

/* These failures may have come from the surroundings, such as a missing header or a short
 * --timeout. Trying again is cheap: a true compile error is in the cache. */
static bool deserves_another_try(const struct recall *recall, const struct ks_measurement *result)
{
    int64_t status = result->outcome.status;
    bool has_more_time = result->limit_s < recall->scheduler->options.limits.timeout_s;

    return status == KS_COMPILE_ERROR ||
           (has_more_time && (status == KS_TIMEOUT || status == KS_SKIPPED));
}

static int recall_result(void *context, const struct ks_measurement *result)
{
    struct recall *recall = context;
    struct series *series = recall->ranking->series;
    int64_t position = ks_plan_position(series->plan, result->outcome.instance);

    series->last_order = MAX(series->last_order, (uint32_t)result->order);
    if (position >= 0)
        series->orders[position] = (uint32_t)result->order;
    if (position >= 0 && !deserves_another_try(recall, result)) {
        ks_ranking_note(recall->scheduler, recall->ranking, (uint32_t)position, result);
        recall->scheduler->resumed += !ks_outcome_is_left_out(&result->outcome);
    }
    return 0;
}

static int rule_out(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                    struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;
    g_autofree char *cause = NULL;
    int allowed = ks_problem_admits(ranking->problem, plan->instances[position].index, &cause, err);

    if (allowed > 0)
        ks_builds_require(plan, ks_plan_unit_at(plan, position));
    if (allowed)
        return allowed;
    return ks_ranking_record_failure(scheduler, ranking, position, KS_UNSUPPORTED, cause, "", err);
}

static int open_ranking(struct ks_scheduler *scheduler, struct ranking *ranking,
                        struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;
    struct ks_standing *standing = &ranking->standing;

    g_hash_table_insert(scheduler->rankings, GSIZE_TO_POINTER(ranking->id), ranking);

    bool had_failed = *standing->failure;
    bool was_settled = standing->stage == KS_STAGE_SETTLED && !had_failed;
    standing->stage = KS_STAGE_SETTLED; /* so that it is not yet among the model's open ones */
    standing->planned = plan->goal;
    ranking->finals_hold = was_settled;
    if (had_failed) {
        scheduler->resumed -= ranking->done;
        if (ks_ranking_forgive(scheduler, ranking, err) < 0)
            return -1;
        scheduler->resumed += ranking->done;
    }
    for (uint32_t position = 0; position < plan->count; position++)
        if (!ks_cell_is_done(ranking->cells[position]) &&
            rule_out(scheduler, ranking, position, err) < 0)
            return -1;
    if (was_settled && ks_baselines_recall(scheduler, ranking, err) < 0)
        return -1;
    /* An earlier run may have planned more. */
    if (was_settled && ranking->done == plan->goal && !ranking->missed_baselines)
        return ks_store_set_standing(STORE(scheduler), ranking->id, standing, err);
    ks_baselines_require(plan);
    if (plan->has_reference)
        ks_builds_require(plan, &plan->units[REFERENCE_UNIT]);
    if (plan->needs_support)
        ks_builds_require(plan, &plan->units[SUPPORT_UNIT]);
    return ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err);
}

int ks_series_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err)
{
    const struct ks_sweep *sweep = series->plan->sweep;
    int64_t place = 0;

    for (const struct ks_sweep *earlier = scheduler->options.campaign->sweeps; earlier < sweep;
         earlier++)
        place += (int64_t)earlier->shape_count;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        struct ks_stored_ranking stored = {.sweep = series->plan->stored_sweep,
                                           .model = series->model->id,
                                           .shape = ranking->shape->json,
                                           .pin = series->plan->pin,
                                           .weight = ranking->shape->weight};

        if ((ranking->id = ks_store_add_ranking(STORE(scheduler), &stored, place++, err)) < 0 ||
            ks_store_standing(STORE(scheduler), ranking->id, &ranking->standing, err) < 0)
            return -1;
    }
    if (series->plan->is_searched && ks_choice_open(scheduler, series, err) < 0)
        return -1;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (ks_store_each_result(STORE(scheduler), ranking->id, recall_result,
                                 &(struct recall){scheduler, ranking}, err) < 0 ||
            ks_pause(scheduler, err) < 0)
            return -1;
    }
    for (uint32_t position = 0; position < series->plan->count; position++)
        if (!series->orders[position])
            series->orders[position] = ++series->last_order;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (open_ranking(scheduler, ranking, err) < 0 || ks_pause(scheduler, err) < 0)
            return -1;
    }
    series->is_open = true;
    /* Workers name rankings by id, also to the next coordinator, which must not reuse the ids. */
    return ks_store_commit(STORE(scheduler), err);
}

static int admit(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                 struct ks_error *err)
{
    const char *failure = ranking->standing.failure;
    uint32_t goal = ranking->series->plan->goal;

    /* The store had more instances for another device model than the budget allows. */
    if (ranking->standing.planned != goal) {
        ranking->standing.planned = goal;
        ranking->finals_lease = 0;
        ks_agreement_reset(ranking);
        if (ks_ranking_save(scheduler, ranking, *failure ? KS_STAGE_SETTLED : KS_STAGE_OPEN, err) <
            0)
            return -1;
    }
    if (rule_out(scheduler, ranking, position, err) < 0)
        return -1;
    return *failure ? ks_ranking_waive(scheduler, ranking, position, err) : 0;
}

int ks_series_admit(struct ks_scheduler *scheduler, struct series *series, uint32_t position,
                    struct ks_error *err)
{
    series->orders[position] = ++series->last_order;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (admit(scheduler, ranking, position, err) < 0)
            return -1;
    }
    return 0;
}
