/* An earlier run may have had another budget, or none. If it had none, it wrote a row for each
 * instance that a shape rules out before it tried any. Those were never chosen, and must not use
 * this run's budget or set its order. */
#include "coordinator/adoption.h"

#include "coordinator/choice.h"
#include "coordinator/plan.h"
#include "util/order.h"

struct stored {
    int64_t index, order;
    bool was_tried; /* on some shape */
};

struct finding {
    const struct plan *plan;
    GHashTable *found; /* struct stored, by index */
    int64_t tried;
    int64_t planned; /* by the earlier run */
};

static void find(struct finding *finding, int64_t index, int64_t order, bool was_tried)
{
    struct stored *stored = g_hash_table_lookup(finding->found, GSIZE_TO_POINTER(index));

    if (!stored && !ks_plan_lacks(finding->plan, index))
        return;
    if (!stored) {
        stored = g_memdup2(&(struct stored){index, order}, sizeof *stored);
        g_hash_table_insert(finding->found, GSIZE_TO_POINTER(index), stored);
    }
    finding->tried += was_tried && !stored->was_tried;
    stored->was_tried |= was_tried;
}

static int find_result(void *finding, const struct ks_measurement *result)
{
    find(finding, result->outcome.instance, result->order,
         !ks_outcome_is_left_out(&result->outcome));
    return 0;
}

static int find_all(struct ks_scheduler *scheduler, const struct series *series,
                    struct finding *finding, struct ks_error *err)
{
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (ks_store_each_result(STORE(scheduler), ranking->id, find_result, finding, err) < 0 ||
            ks_pause(scheduler, err) < 0)
            return -1;
        finding->planned = MAX(finding->planned, ranking->standing.planned);
        /* It may have no result yet, while workers have kept some that were compared with it. */
        if (ranking->standing.anchor >= 0)
            find(finding, ranking->standing.anchor, INT64_MAX, true);
    }
    return 0;
}

static int by_order(const void *left, const void *right)
{
    const struct stored *a = left, *b = right;

    return a->order != b->order ? KS_ORDER(a->order, b->order) : KS_ORDER(a->index, b->index);
}

struct listing {
    const struct plan *plan;
    GArray *unplanned;
};

static int list_unplanned(void *context, const struct ks_measurement *result)
{
    struct listing *listing = context;

    if (ks_outcome_is_left_out(&result->outcome) &&
        ks_plan_position(listing->plan, result->outcome.instance) < 0)
        g_array_append_val(listing->unplanned, result->outcome.instance);
    return 0;
}

/* Reports count a ranking's rows as the instances that were tried. */
static int withdraw_unplanned(struct ks_scheduler *scheduler, const struct ranking *ranking,
                              struct ks_error *err)
{
    g_autoptr(GArray) unplanned = g_array_new(FALSE, FALSE, sizeof(int64_t));

    if (ks_store_each_result(STORE(scheduler), ranking->id, list_unplanned,
                             &(struct listing){ranking->series->plan, unplanned}, err) < 0)
        return -1;
    for (guint i = 0; i < unplanned->len; i++)
        if (ks_store_withdraw(STORE(scheduler), ranking->id, g_array_index(unplanned, int64_t, i),
                              "no search has chosen it", err) < 0)
            return -1;
    return ks_pause(scheduler, err);
}

int ks_adopt_stored(struct ks_scheduler *scheduler, struct series *series,
                    const struct ks_shapes *shapes, struct ks_error *err)
{
    struct plan *plan = series->plan;
    g_autoptr(GHashTable) found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct finding finding = {plan, found};
    guint count = plan->count;

    if (find_all(scheduler, series, &finding, err) < 0)
        return -1;
    /* What no shape supports costs nothing, unless it takes a place in a smaller budget. */
    bool takes_unsupported =
        finding.planned <= plan->goal || plan->count + finding.tried >= plan->goal;
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(found), by_order);
    for (const GList *link = all; link && plan->count < plan->capacity; link = link->next) {
        const struct stored *stored = link->data;

        if ((stored->was_tried ||
             (takes_unsupported && !ks_some_shape_supports(shapes, stored->index))) &&
            ks_choice_admit(scheduler, plan, stored->index, err) < 0)
            return -1;
    }
    if (plan->count - count == g_hash_table_size(found))
        return 0;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (withdraw_unplanned(scheduler, ranking, err) < 0)
            return -1;
    }
    return 0;
}
