#include "coordinator/finals.h"

#include <math.h>

#include "coordinator/agreement.h"
#include "coordinator/baselines.h"
#include "coordinator/builds.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"
#include "util/order.h"

#define LEADERS 16       /* the most that are taken for being near the best time */
#define FEWEST_LEADERS 3 /* are taken if within FAR */
/* Under its power cap, an H100 timed a kernel up to 11% slow, depending on what ran before. */
#define NEAR 1.2
#define FAR 1.5
#define MAX_REPEATS 2
/* Finals take some tenths of a second, so only compiles as long as this leave time for them. */
#define EARLY_COMPILE_S 0.5
#define EARLY_SHARE 0.7 /* of the instances must have their result */

struct contender {
    uint32_t position;
    double us;
    int64_t device;
    bool was_finalist, is_picked;
};

struct field {
    const struct ranking *ranking;
    GArray *contenders;
};

static int add_contender(void *context, const struct ks_measurement *result)
{
    struct field *field = context;
    const struct ranking *ranking = field->ranking;
    int64_t position = ks_plan_position(ranking->series->plan, result->outcome.instance);
    struct contender contender = {(uint32_t)position, result->outcome.timing.median_us,
                                  result->device, ks_is_finalist(result, &ranking->standing)};

    if (position >= 0 && result->outcome.status == KS_OK)
        g_array_append_val(field->contenders, contender);
    return 0;
}

static int by_time(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;

    return a->us != b->us ? KS_ORDER(a->us, b->us) : b->was_finalist - a->was_finalist;
}

static GArray *list_contenders(struct ks_scheduler *scheduler, const struct ranking *ranking,
                               struct ks_error *err)
{
    g_autoptr(GArray) contenders = g_array_new(FALSE, FALSE, sizeof(struct contender));

    if (ks_store_each_result(STORE(scheduler), ranking->id, add_contender,
                             &(struct field){ranking, contenders}, err) < 0)
        return NULL;
    g_array_sort(contenders, by_time);
    return g_steal_pointer(&contenders);
}

/* Cards of one model differ by a few percent, so the true best may be far down the list if a slow
 * card timed it. But it is at the top of that card's own times: each card's leader is taken first,
 * with the winner of the last finals, and the runners-up get the places that are left. */
static int pick(GArray *contenders, uint32_t *positions)
{
    struct contender *all = (struct contender *)(void *)contenders->data;
    guint champion = 0;
    int count = 0;

    while (champion < contenders->len && !all[champion].was_finalist)
        champion++;
    if (champion < contenders->len)
        count += all[champion].is_picked = true;
    for (int runners_up = 0; runners_up < 2; runners_up++) {
        g_autoptr(GHashTable) seen_on = g_hash_table_new(NULL, NULL);

        for (guint i = 0;
             i < contenders->len && all[i].us <= FAR * all[0].us && count < MAX_FINALISTS; i++) {
            gpointer device = GSIZE_TO_POINTER(all[i].device);
            size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(seen_on, device));
            bool is_near = all[i].us <= NEAR * all[0].us;
            bool is_runner_up =
                i < FEWEST_LEADERS || (is_near && (i < LEADERS || place < FEWEST_LEADERS));

            if (!all[i].is_picked && (runners_up ? is_runner_up : place == 0))
                count += all[i].is_picked = true;
            g_hash_table_insert(seen_on, device, GSIZE_TO_POINTER(place + 1));
        }
    }
    for (guint i = 0, taken = 0; (int)taken < count; i++)
        if (all[i].is_picked)
            positions[taken++] = all[i].position;
    return count;
}

/* The last to be compiled are the smallest, which seldom win. */
bool ks_finals_may_be_early(const struct ks_scheduler *scheduler, const struct ranking *ranking)
{
    const struct plan *plan = ranking->series->plan;

    return plan->needs_support && plan->has_reference && plan->count == plan->goal &&
           !plan->queue.length && !scheduler->is_winding_down &&
           scheduler->compile_s > EARLY_COMPILE_S * (double)MAX(scheduler->compiled, 1) &&
           !ranking->early.were_tried && !ranking->finals_hold && !ranking->leases &&
           ranking->done > ranking->failures && ranking->done < plan->goal &&
           ranking->done >= EARLY_SHARE * plan->goal;
}

static bool early_finals_stand(const struct ranking *ranking)
{
    const struct early_finals *early = &ranking->early;
    double margin = g_hash_table_size(ranking->device_best) > 1 ? FAR : NEAR;

    return early->winner_us && (!early->late_us || early->late_us > margin * early->winner_us);
}

int ks_finals_choose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t *positions,
                     struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;

    if (ks_baselines_are_retried(scheduler, ranking))
        return 0;

    int stands = plan->has_reference || ranking->finals_hold
                     ? 1
                     : ks_agreement_judge(scheduler, ranking, err);

    if (stands <= 0)
        return stands;
    if (ranking->finals_hold || early_finals_stand(ranking) || ranking->done == ranking->failures)
        return ks_ranking_save(scheduler, ranking, KS_STAGE_SETTLED, err);
    if (ks_baselines_are_awaited(scheduler, plan))
        return 0;

    g_autoptr(GArray) contenders = list_contenders(scheduler, ranking, err);
    if (!contenders)
        return -1;
    int count = pick(contenders, positions), built = 0;
    for (int i = 0; i < count; i++) {
        struct unit *unit = ks_plan_unit_at(plan, positions[i]);

        /* Its artifact was lost, and now it does not compile. */
        if (unit->state == UNIT_FAILED)
            return ks_ranking_record_failure(scheduler, ranking, positions[i], unit->status,
                                             unit->cause, unit->log, err);
        built += ks_builds_require(plan, unit);
    }
    if (built < count)
        return 0;
    bool is_early = ranking->done < plan->goal && !scheduler->is_winding_down;
    ranking->early = (struct early_finals){.were_tried = true, .is_latest = is_early};
    return count;
}

int ks_finals_take(struct ks_scheduler *scheduler, struct lease *lease,
                   const struct ks_results *results, struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;
    bool all_passed = true;

    if (ranking->finals_lease != lease->finals_lease || !results->outcome_count)
        return 0;
    /* A baseline's failure follows the instances' outcomes, unless it cut the finals short. */
    for (size_t i = 0; i < results->outcome_count; i++)
        if (!i || !ks_is_baseline(results->outcomes[i].instance))
            all_passed = all_passed && results->outcomes[i].status == KS_OK;
    if (ks_baselines_take(scheduler, lease, results, all_passed, err) < 0)
        return -1;
    ranking->finals_lease = ranking->finals_losses = 0;
    /* Finals that one fails are held again under the same number, so none of their times stay. */
    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];
        int64_t position = ks_plan_position(ranking->series->plan, outcome->instance);

        /* On the new inputs it may be the anchor that is wrong. */
        if (position >= 0 && g_str_equal(outcome->cause, KS_CAUSE_DISAGREES))
            ks_agreement_reset(ranking);
        if (position >= 0 && (all_passed || outcome->status != KS_OK) &&
            ks_ranking_record(scheduler, ranking, (uint32_t)position, outcome, lease->device,
                              all_passed ? lease->finals : 0, err) < 0)
            return -1;
    }
    if (!all_passed)
        return 0;
    ranking->standing.finals = lease->finals;

    /* A finalist's first time was among the luckiest of many. If it has now fallen behind that of
     * an instance that was left out, that instance has a claim to be heard. */
    g_autoptr(GArray) contenders = list_contenders(scheduler, ranking, err);
    if (!contenders)
        return -1;
    bool is_contested =
        contenders->len && !g_array_index(contenders, struct contender, 0).was_finalist;
    bool again =
        is_contested && !scheduler->is_winding_down && ranking->finals_repeats++ < MAX_REPEATS;
    if (ranking->early.is_latest && !is_contested && contenders->len)
        ranking->early.winner_us = g_array_index(contenders, struct contender, 0).us;
    return ks_ranking_save(scheduler, ranking,
                           again || ranking->early.is_latest ? KS_STAGE_OPEN : KS_STAGE_SETTLED,
                           err);
}

double ks_finals_estimate_s(const struct ranking *ranking)
{
    /* A GPU rests between samples, for twice their length. */
    double round_s =
        1e-6 * LEADERS * ranking->best_us * (ranking->series->plan->needs_support ? 3 : 1);

    /* The reference once more, half a second of rounds, and twelve rounds at least. */
    return ranking->setup_s + 0.6 + fmin(12 * round_s, 10 + 6 * round_s);
}
