/* With no reference, one instance is the anchor that the others are compared with. It may be a
 * wrong one, so the answer that counts is the one that the most instances give: while those that
 * disagree could outnumber the largest group so far, one of them gets a round as the anchor. */
#include "coordinator/agreement.h"

#include "coordinator/backlog.h"
#include "coordinator/leases.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"

#define MAX_ROUNDS 12

int64_t ks_anchor_position(const struct ranking *ranking)
{
    const struct plan *plan = ranking->series->plan;

    return plan->has_reference ? -1 : ks_plan_position(plan, ranking->standing.anchor);
}

/* Results against the old anchor no longer count when they arrive. */
static int set_anchor(struct ks_scheduler *scheduler, struct ranking *ranking, int64_t anchor,
                      struct ks_error *err)
{
    ranking->standing.anchor = anchor;
    ks_leases_revoke_all(scheduler, ranking);
    return ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err);
}

int ks_anchor_propose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      struct ks_error *err)
{
    const struct plan *plan = ranking->series->plan;

    if (plan->has_reference || ks_anchor_position(ranking) >= 0)
        return 0;
    return set_anchor(scheduler, ranking, plan->instances[position].index, err);
}

static bool was_compared(const struct ranking *ranking, const struct ks_measurement *result,
                         int64_t unused)
{
    return result->outcome.status == KS_OK ||
           g_str_equal(result->outcome.cause, KS_CAUSE_DISAGREES);
}

static int start_round(struct ks_scheduler *scheduler, struct ranking *ranking, int64_t anchor,
                       struct ks_error *err)
{
    if (set_anchor(scheduler, ranking, anchor, err) < 0)
        return -1;
    return ks_ranking_withdraw(scheduler, ranking, was_compared, 0,
                               "compared again, with another instance", err);
}

void ks_agreement_reset(struct ranking *ranking)
{
    ranking->election = (struct election){0};
    for (uint32_t position = 0; position < ranking->series->plan->count; position++)
        ranking->cells[position].has_agreed = false;
}

static bool has_failed(const struct ranking *ranking, int64_t position)
{
    return ranking->cells[position].state > CELL_OK ||
           ks_plan_unit_at(ranking->series->plan, position)->state == UNIT_FAILED;
}

/* Only one that agreed with it can take over the verdicts so far. */
int ks_anchor_review(struct ks_scheduler *scheduler, struct ranking *ranking, struct ks_error *err)
{
    const struct plan *plan = ranking->series->plan;
    int64_t anchor = ks_anchor_position(ranking);

    if (anchor < 0 || !has_failed(ranking, anchor))
        return 0;
    ks_backlog_give_back(ranking, (uint32_t)anchor);
    if (!ranking->election.is_closed)
        ks_agreement_reset(ranking);
    for (uint32_t heir = 0; heir < plan->count; heir++)
        if (ranking->cells[heir].state == CELL_OK && !has_failed(ranking, heir))
            return set_anchor(scheduler, ranking, plan->instances[heir].index, err);
    ks_agreement_reset(ranking);
    return start_round(scheduler, ranking, -1, err);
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
        /* Those that a time limit has kept out of a later round must not count as assent. */
        bool dissents =
            cell->state == CELL_DISAGREES || (cell->state == CELL_TODO && election->rounds);

        size += cell->state == CELL_OK;
        dissenters += dissents;
        cell->has_agreed |= cell->state == CELL_OK;
        if (dissents && !cell->has_agreed && !unheard++)
            challenger = plan->instances[position].index;
    }
    /* The anchor may have failed since the last review. */
    if (ks_anchor_position(ranking) >= 0 && has_failed(ranking, ks_anchor_position(ranking)))
        return ks_anchor_review(scheduler, ranking, err);
    /* Closed, so that finalists that crash do not cost their answer its majority. */
    election->is_closed |= size > dissenters || !dissenters;
    if (election->is_closed)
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
