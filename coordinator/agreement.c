/* With no reference, one instance is the anchor that the others are compared with. It may be a
 * wrong one, so the answer that counts is the one that the most instances give: while those that
 * disagree could outnumber the largest group so far, one of them gets a round as the anchor. */
#include "coordinator/state.h"

#define MAX_ROUNDS 12

static bool was_compared(const struct ks_measurement *result, int64_t unused)
{
    return result->outcome.status == KS_OK ||
           g_str_equal(result->outcome.cause, KS_CAUSE_DISAGREES);
}

static int start_round(struct ks_scheduler *scheduler, struct ranking *ranking, int64_t anchor,
                       struct ks_error *err)
{
    ranking->standing.anchor = anchor;
    ks_leases_revoke_all(scheduler, ranking);
    return ks_ranking_withdraw(scheduler, ranking, was_compared, 0,
                               "compared again, with another instance", err);
}

static void count_round(struct ranking *ranking, uint32_t size)
{
    struct election *election = &ranking->election;
    int64_t best =
        election->best_size ? ks_plan_position(ranking->series->plan, election->best_anchor) : -1;

    election->rounds++;
    if (size > election->best_size)
        *election = (struct election){election->rounds, ranking->standing.anchor, size};
    /* Answers within tolerance of both anchors make them one group, not rivals. */
    else if (size && size == election->best_size && ranking->cells[best].state != CELL_OK)
        election->is_tied = true;
}

int ks_agreement_judge(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err)
{
    const struct plan *plan = ranking->series->plan;
    struct election *election = &ranking->election;
    uint32_t size = 0, dissenters = 0, unheard = 0;
    int64_t challenger = -1;

    for (uint32_t position = 0; position < plan->count; position++) {
        struct cell *cell = &ranking->cells[position];

        size += cell->state == CELL_OK;
        dissenters += cell->state == CELL_DISAGREES;
        cell->has_agreed |= cell->state == CELL_OK;
        if (cell->state == CELL_DISAGREES && !cell->has_agreed && !unheard++)
            challenger = plan->instances[position].index;
    }
    if (election->is_closed || size > dissenters || !dissenters)
        return 1;
    count_round(ranking, size);

    bool can_go_on = election->rounds < MAX_ROUNDS && !scheduler->is_winding_down;
    bool is_open = unheard >= MAX(election->best_size, 1);
    bool is_best = size == election->best_size;
    if (is_open && can_go_on)
        return start_round(scheduler, ranking, challenger, err);
    if (is_open || election->is_tied || (!is_best && scheduler->is_winding_down))
        return ks_ranking_fail(scheduler, ranking,
                               "the instances disagree, and no answer is the most common",
                               "give the family a reference", err);
    election->is_closed = true;
    return is_best ? 1 : start_round(scheduler, ranking, election->best_anchor, err);
}
