/* Who meets in a ranking's finals, and when it is settled. */
#include <math.h>

#include "coordinator/state.h"

#define LEADERS 16       /* the most that are taken for being near the best time */
#define FEWEST_LEADERS 3 /* are taken if within FAR */
#define NEAR 1.10
#define FAR 1.5
#define MAX_REPEATS 2

struct contender {
    uint32_t position;
    double us;
    int64_t device;
    bool was_finalist;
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
                                  result->device,
                                  result->finals && result->finals == ranking->standing.finals};

    if (position >= 0 && result->outcome.status == KS_OK)
        g_array_append_val(field->contenders, contender);
    return 0;
}

static int by_time(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;

    return a->us != b->us ? (a->us > b->us) - (a->us < b->us) : b->was_finalist - a->was_finalist;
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
 * card timed it. But it is at the top of that card's own times: each card's leaders are taken too.
 */
static int pick(const GArray *contenders, uint32_t *positions)
{
    g_autoptr(GHashTable) taken_from = g_hash_table_new(NULL, NULL);
    const struct contender *all = (const struct contender *)(void *)contenders->data;
    bool has_champion = false;
    int count = 0;

    for (guint i = 0; i < contenders->len && count < MAX_FINALISTS; i++) {
        gpointer device = GSIZE_TO_POINTER(all[i].device);
        size_t from_device = GPOINTER_TO_SIZE(g_hash_table_lookup(taken_from, device));
        bool is_near = all[i].us <= NEAR * all[0].us, is_in_reach = all[i].us <= FAR * all[0].us;

        if ((is_near && i < LEADERS) || (is_in_reach && (i < FEWEST_LEADERS || !from_device)) ||
            (is_near && from_device < FEWEST_LEADERS) || (all[i].was_finalist && !has_champion)) {
            positions[count++] = all[i].position;
            has_champion = has_champion || all[i].was_finalist;
            g_hash_table_insert(taken_from, device, GSIZE_TO_POINTER(from_device + 1));
        }
    }
    return count;
}

int ks_finals_choose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t *positions,
                     struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;
    int stands = plan->has_reference || ranking->finals_hold
                     ? 1
                     : ks_agreement_judge(scheduler, ranking, err);

    if (stands <= 0)
        return stands;
    if (ranking->finals_hold || ranking->done == ranking->failures)
        return ks_ranking_save(scheduler, ranking, KS_STAGE_SETTLED, err);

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
    return built == count ? count : 0;
}

int ks_finals_take(struct ks_scheduler *scheduler, struct lease *lease,
                   const struct ks_results *results, struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;
    bool all_passed = true;

    if (ranking->finals_lease != lease->finals_lease || !results->outcome_count)
        return 0;
    ranking->finals_lease = 0;
    for (size_t i = 0; i < results->outcome_count; i++) {
        const struct ks_outcome *outcome = &results->outcomes[i];
        int64_t position = ks_plan_position(ranking->series->plan, outcome->instance);

        all_passed = all_passed && outcome->status == KS_OK;
        if (position >= 0 &&
            ks_ranking_record(scheduler, ranking, (uint32_t)position, outcome, lease->device,
                              outcome->status == KS_OK ? lease->finals : 0, err) < 0)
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
    return ks_ranking_save(scheduler, ranking, again ? KS_STAGE_OPEN : KS_STAGE_SETTLED, err);
}

double ks_finals_estimate_s(const struct ranking *ranking)
{
    /* The reference once more, half a second of rounds, and twelve calls of each leader at least.
     */
    return ranking->setup_s + 0.6 +
           fmin(12e-6 * LEADERS * ranking->best_us, 10 + 6e-6 * LEADERS * ranking->best_us);
}
