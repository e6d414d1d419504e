#include "coordinator/dispatch.h"

#include <math.h>

#include "coordinator/agreement.h"
#include "coordinator/backlog.h"
#include "coordinator/baselines.h"
#include "coordinator/builds.h"
#include "coordinator/finals.h"
#include "coordinator/leases.h"
#include "coordinator/losses.h"
#include "coordinator/pace.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"
#include "util/order.h"

G_STATIC_ASSERT(MAX_FINALISTS <= MAX_LEASE_SIZE);

/* Returns 1 if the ranking has all that a lease needs beside its instances. */
static int has_tools(struct ks_scheduler *scheduler, struct ranking *ranking, struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;

    if (ks_anchor_review(scheduler, ranking, err) < 0)
        return -1;
    int64_t anchor = ks_anchor_position(ranking);
    struct unit *support = plan->needs_support ? &plan->units[SUPPORT_UNIT] : NULL;
    struct unit *reference = plan->has_reference ? &plan->units[REFERENCE_UNIT]
                             : anchor >= 0       ? ks_plan_unit_at(plan, anchor)
                                                 : NULL;
    struct unit *failed = support && support->state == UNIT_FAILED       ? support
                          : reference && reference->state == UNIT_FAILED ? reference
                                                                         : NULL;

    if (failed) {
        g_autofree char *cause = g_strdup_printf(
            "%s does not compile: %s",
            failed == support ? "ksweep's own checking kernel" : "the reference", failed->cause);
        return ks_ranking_fail(scheduler, ranking, cause, failed->log, err);
    }
    return (!support || ks_builds_require(plan, support)) &&
           (!reference || ks_builds_require(plan, reference));
}

static bool awaits_finals(const struct ks_scheduler *scheduler, const struct ranking *ranking)
{
    if (ranking->finals_lease)
        return false;
    return ranking->done == ranking->series->plan->goal ||
           (scheduler->is_winding_down &&
            (!ranking->leases || scheduler->now_s >= scheduler->heats_end_s));
}

/* Returns 1 if the device was given a lease. */
static int offer(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking,
                 struct ks_error *err)
{
    uint32_t positions[MAX_LEASE_SIZE];
    int count = 0, ready = has_tools(scheduler, ranking, err);
    int tolerated = ks_losses_tolerated(device->member);

    if (ready <= 0)
        return ready;
    if (!scheduler->is_winding_down)
        count = ks_backlog_take(scheduler, ranking, tolerated, positions,
                                ks_pace_lease_size(device, ranking), err);
    bool is_finals = count == 0 && ranking->finals_losses <= tolerated &&
                     (awaits_finals(scheduler, ranking) ||
                      (!device->lease_count && ks_finals_may_be_early(scheduler, ranking)));
    if (is_finals)
        count = ks_finals_choose(scheduler, ranking, positions, err);
    if (count <= 0)
        return count;
    if (ks_anchor_propose(scheduler, ranking, positions[0], err) < 0)
        return -1;
    ks_lease_grant(scheduler, device, ranking, positions, count, is_finals);
    return 1;
}

/* Under a time limit, no shape gets more until each has something to show. */
static bool is_unserved(const struct ks_scheduler *scheduler, const struct ranking *ranking)
{
    return scheduler->options.limits.time_limit_s > 0 && !ranking->leases &&
           ranking->done == ranking->failures && ks_backlog_size(ranking);
}

/* Setting a shape up costs its inputs and its reference, so a device stays with the shape that it
 * has, and otherwise moves to where the most work waits for the fewest devices. */
static double appeal(const struct ks_scheduler *scheduler, const struct device *device,
                     const struct ranking *ranking)
{
    double available = scheduler->is_winding_down ? 0 : ks_backlog_size(ranking);

    if (awaits_finals(scheduler, ranking))
        return G_MAXFLOAT;
    if (available == 0 && !device->lease_count && ks_finals_may_be_early(scheduler, ranking))
        return G_MINDOUBLE;
    if (available > 0 && is_unserved(scheduler, ranking))
        return G_MAXFLOAT / 2;
    if (device->ranking == ranking && scheduler->now_s > device->stays_until_s)
        return available / G_MAXFLOAT;
    return available / (ranking->devices + 1);
}

struct bid {
    struct ranking *ranking;
    double appeal;
};

static int by_appeal(const void *left, const void *right)
{
    return KS_ORDER(((const struct bid *)right)->appeal, ((const struct bid *)left)->appeal);
}

static int find_work(struct ks_scheduler *scheduler, struct device *device, struct ks_error *err)
{
    struct ranking *own = device->ranking;
    int given = 0;

    if (own && own->standing.stage == KS_STAGE_OPEN && !device->model->has_unserved &&
        scheduler->now_s <= device->stays_until_s && (given = offer(scheduler, device, own, err)))
        return given;

    /* Sorted once, since all may turn out barren, as they do while the reference is compiled. */
    g_autoptr(GArray) bids = g_array_new(FALSE, FALSE, sizeof(struct bid));
    FOR_EACH(struct ranking, ranking, device->model->open) {
        struct bid bid = {ranking, appeal(scheduler, device, ranking)};

        if (bid.appeal > 0 && ranking->barren_round != scheduler->rounds)
            g_array_append_val(bids, bid);
    }
    g_array_sort(bids, by_appeal);
    for (guint i = 0; i < bids->len && !given; i++) {
        struct ranking *ranking = g_array_index(bids, struct bid, i).ranking;

        if (!(given = offer(scheduler, device, ranking, err)))
            ranking->barren_round = scheduler->rounds;
    }
    return given;
}

/* Of the two, whichever result comes first counts. */
static int copy(struct ks_scheduler *scheduler, struct device *idle, struct lease *lease,
                struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;
    uint32_t positions[MAX_LEASE_SIZE];
    int count = 0, ready = has_tools(scheduler, ranking, err);
    /* A suspect is only ever leased alone. In a copied block it could go on taking down workers
     * that restart faster than leases expire, and never be singled out. */
    int tolerated = lease->finals || lease->count == 1 ? ks_losses_tolerated(idle->member) : 0;

    if (ready <= 0 || lease->is_revoked)
        return MIN(ready, 0);
    if (lease->finals &&
        (lease->finals_lease != ranking->finals_lease || ranking->finals_holders == MAX_HOLDERS ||
         ranking->finals_losses > tolerated))
        return 0;
    for (uint32_t i = 0; i < lease->count; i++) {
        /* From the far end, so that the two devices meet in the middle. */
        uint32_t position = lease->positions[lease->finals ? i : lease->count - 1 - i];
        struct cell cell = ranking->cells[position];

        if (ks_plan_unit_at(ranking->series->plan, position)->state != UNIT_BUILT)
            return 0;
        if (lease->finals || (!ks_cell_is_done(cell) && cell.holders < MAX_HOLDERS &&
                              ranking->series->losses[position] <= tolerated))
            positions[count++] = position;
    }
    if (!count)
        return 0;
    lease->copied_s = scheduler->now_s;
    ks_lease_grant(scheduler, idle, ranking, positions, count, lease->finals);
    return 1;
}

/* A lease that its device has not begun is moved, and one that is late is copied. */
static int relieve(struct ks_scheduler *scheduler, struct device *busy, struct device *idle,
                   struct ks_error *err)
{
    struct lease *front = busy->leases[0], *next = busy->lease_count > 1 ? busy->leases[1] : NULL;
    int given = 0;

    if (next && !next->is_revoked &&
        (ks_pace_is_cheap_to_move(next) || ks_pace_is_late(scheduler, front, front->begun_s))) {
        ks_lease_revoke(scheduler, next);
        next->ranking->barren_round = 0;
        given = find_work(scheduler, idle, err);
    }
    if (given || front->is_revoked ||
        !ks_pace_is_late(scheduler, front, fmax(front->begun_s, front->copied_s)))
        return given;
    return copy(scheduler, idle, front, err);
}

static int share_tail(struct ks_scheduler *scheduler, struct device *idle, struct ks_error *err)
{
    FOR_EACH(struct device, busy, idle->model->devices) {
        int given = busy->lease_count ? relieve(scheduler, busy, idle, err) : 0;

        if (given)
            return given;
    }
    return 0;
}

/* A resume opens a settled ranking again to retry its compile errors. If they all fail again, it
 * must not wait for a device of its model, whose workers may have gone for good. */
static int settle_without_devices(struct ks_scheduler *scheduler, struct model *model,
                                  struct ks_error *err)
{
    for (guint i = model->open->len; i-- > 0;) {
        struct ranking *ranking = model->open->pdata[i];
        uint32_t position;
        int count = ranking->finals_hold
                        ? ks_backlog_take(scheduler, ranking, MAX_LOSSES, &position, 1, err)
                        : 0;

        if (count < 0)
            return -1;
        if (count)
            ks_backlog_give_back(ranking, position);
        if (!ks_baselines_are_retried(scheduler, ranking) && ranking->finals_hold &&
            ranking->done == ranking->series->plan->goal &&
            ks_ranking_save(scheduler, ranking, KS_STAGE_SETTLED, err) < 0)
            return -1;
    }
    return 0;
}

int ks_dispatch(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err)
{
    int given = 1;

    scheduler->rounds++;
    model->available = 0;
    model->has_unserved = false;
    FOR_EACH(struct ranking, ranking, model->open) {
        ks_backlog_resume(ranking);
        model->available += ks_backlog_size(ranking);
        model->has_unserved |= is_unserved(scheduler, ranking);
    }
    if (!model->devices->len)
        return settle_without_devices(scheduler, model, err);

    /* Idle devices first. Once one finds nothing, there is nothing for the others either. */
    FOR_EACH(struct device, device, model->devices) {
        if (!device->lease_count && !(given = find_work(scheduler, device, err)))
            given = share_tail(scheduler, device, err);
        if (given <= 0)
            return given;
    }
    /* Near the time limit, no finals may wait behind a device that turns out to be frozen. */
    if (scheduler->is_winding_down)
        return 0;
    FOR_EACH(struct device, device, model->devices) {
        if (device->lease_count == 1 &&
            !ks_pace_is_late(scheduler, device->leases[0], device->leases[0]->begun_s) &&
            (given = find_work(scheduler, device, err)) <= 0)
            return given;
    }
    return 0;
}
