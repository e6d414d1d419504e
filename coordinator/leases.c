/* Measure leases: which device gets which instances, how many, and how the tail is shared out. */
#include <math.h>

#include "coordinator/state.h"

#define LEASE_S 1.0 /* long against a message's round trip, short against a node's loss */
#define FIRST_LEASE_SIZE 4
#define MAX_LEASE_SIZE 512
#define LATE_S 2.0        /* a lease is late by this much, and twice its expected time */
#define MAX_GENERATIONS 2 /* so that an instance that hangs cannot tie up every idle device */

static struct ks_entry entry_of(const struct plan *plan, int64_t position)
{
    return (struct ks_entry){plan->instances[position].index,
                             ks_plan_unit_at(plan, position)->artifact};
}

static void move_to(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking)
{
    const struct model *model = device->model;
    double limit_s = scheduler->options.limits.time_limit_s;

    if (device->ranking)
        device->ranking->devices--;
    device->ranking = ranking;
    device->item_s = ranking->item_s;
    ranking->devices++;
    /* Under a time limit, every shape gets its share of what is left. */
    device->stays_until_s =
        limit_s > 0 ? scheduler->now_s + (scheduler->started_s + limit_s - scheduler->now_s) *
                                             model->devices->len / model->open->len / 2
                    : INFINITY;
}

static struct lease *grant(struct ks_scheduler *scheduler, struct device *device,
                           struct ranking *ranking, const uint32_t *positions, int count,
                           bool is_finals)
{
    const struct plan *plan = ranking->series->plan;
    struct lease *lease = g_malloc(sizeof *lease + count * sizeof *positions);
    g_autofree struct ks_entry *entries = g_new(struct ks_entry, count);
    int64_t seed = scheduler->options.limits.seed;

    *lease =
        (struct lease){.id = scheduler->next_lease++,
                       .device = device,
                       .ranking = ranking,
                       .finals = is_finals ? ranking->standing.finals + 1 : 0,
                       .anchor = plan->has_reference ? KS_UNIT_REFERENCE : ranking->standing.anchor,
                       .begun_s = scheduler->now_s,
                       .is_first = device->ranking != ranking,
                       .count = (uint32_t)count};
    if (is_finals && !ranking->finals_lease)
        ranking->finals_lease = lease->id;
    lease->finals_lease = is_finals ? ranking->finals_lease : 0;
    for (int i = 0; i < count; i++) {
        lease->positions[i] = positions[i];
        entries[i] = entry_of(plan, positions[i]);
        ranking->series->in_flight[positions[i]]++;
    }
    if (lease->is_first)
        move_to(scheduler, device, ranking);
    device->leases[device->lease_count++] = lease;
    ranking->leases++;
    ks_tell(scheduler, device->member, KS_MEASURE,
            &(struct ks_measure_lease){
                .lease = lease->id,
                .device = device->index,
                .plan = plan->number,
                .ranking = ranking->id,
                .shape = ranking->shape->json,
                /* The finals check the leaders on inputs that they have not seen. */
                .seed = seed ^ lease->finals << 40,
                .finals = lease->finals,
                .reference =
                    plan->has_reference
                        ? (struct ks_entry){KS_UNIT_REFERENCE, plan->units[REFERENCE_UNIT].artifact}
                        : entry_of(plan, ks_plan_position(plan, lease->anchor)),
                .support = plan->units[SUPPORT_UNIT].artifact,
                .timeout_s = scheduler->options.limits.timeout_s,
                .best_us = ranking->best_us,
                .device_best_us = ks_ranking_device_best(ranking, device->id),
                .entries = entries,
                .entry_count = (size_t)count});
    return lease;
}

/* Returns 1 if the ranking has all that a lease needs beside its instances. */
static int has_tools(struct ks_scheduler *scheduler, struct ranking *ranking, struct ks_error *err)
{
    struct plan *plan = ranking->series->plan;
    int64_t anchor = ks_plan_position(plan, ranking->standing.anchor);
    struct unit *support = plan->needs_support ? &plan->units[SUPPORT_UNIT] : NULL;
    struct unit *reference = plan->has_reference ? &plan->units[REFERENCE_UNIT]
                             : anchor >= 0       ? ks_plan_unit_at(plan, anchor)
                                                 : NULL;
    struct unit *failed = support && support->state == UNIT_FAILED       ? support
                          : reference && reference->state == UNIT_FAILED ? reference
                                                                         : NULL;

    if (failed && failed->count) {
        ranking->standing.anchor = -1;
        return 0;
    }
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
    return !ranking->finals_lease && (ranking->done == ranking->series->plan->count ||
                                      (scheduler->is_winding_down && !ranking->leases));
}

static uint32_t lease_size(const struct device *device, const struct ranking *ranking)
{
    double item_s = device->ranking == ranking ? device->item_s : ranking->item_s;
    double size = item_s > 0 ? LEASE_S / item_s : FIRST_LEASE_SIZE;

    /* Leases shrink towards a ranking's end, so that its devices finish together. */
    if (device->model->devices->len > 1)
        size = fmin(size, ceil(ks_ranking_available(ranking) / 2.0 / (ranking->devices + 1)));
    return (uint32_t)fmax(1, fmin(size, MAX_LEASE_SIZE));
}

/* Returns 1 if the device was given a lease. */
static int offer(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking,
                 struct ks_error *err)
{
    const struct plan *plan = ranking->series->plan;
    uint32_t positions[MAX(MAX_LEASE_SIZE, MAX_FINALISTS)];
    int count = 0, ready = has_tools(scheduler, ranking, err);

    if (ready <= 0)
        return ready;
    if (!scheduler->is_winding_down)
        count = ks_ranking_take(scheduler, ranking, positions, lease_size(device, ranking), err);
    bool is_finals = count == 0 && awaits_finals(scheduler, ranking);
    if (is_finals)
        count = ks_finals_choose(scheduler, ranking, positions, err);
    if (count <= 0)
        return count;
    if (!plan->has_reference && ranking->standing.anchor < 0) {
        ranking->standing.anchor = plan->instances[positions[0]].index;
        if (ks_ranking_save(scheduler, ranking, KS_STAGE_OPEN, err) < 0)
            return -1;
    }
    grant(scheduler, device, ranking, positions, count, is_finals);
    return 1;
}

/* Setting a shape up costs its inputs and its reference, so a device stays with the shape that it
 * has, and otherwise moves to where the most work waits for the fewest devices. */
static double appeal(const struct ks_scheduler *scheduler, const struct device *device,
                     const struct ranking *ranking)
{
    double available = scheduler->is_winding_down ? 0 : ks_ranking_available(ranking);

    if (awaits_finals(scheduler, ranking))
        return G_MAXFLOAT;
    if (device->ranking == ranking && scheduler->now_s > device->stays_until_s)
        return available / G_MAXFLOAT;
    return available / (ranking->devices + 1);
}

static int find_work(struct ks_scheduler *scheduler, struct device *device, int64_t round,
                     struct ks_error *err)
{
    struct ranking *own = device->ranking;
    int given = 0;

    if (own && own->standing.stage == KS_STAGE_OPEN && scheduler->now_s <= device->stays_until_s)
        given = offer(scheduler, device, own, err);
    while (!given) {
        struct ranking *best = NULL;
        double best_appeal = 0;

        FOR_EACH(struct ranking, ranking, device->model->open) {
            double value = ranking->barren_round == round ? 0 : appeal(scheduler, device, ranking);

            if (value > best_appeal) {
                best = ranking;
                best_appeal = value;
            }
        }
        if (!best)
            break;
        given = offer(scheduler, device, best, err);
        if (!given)
            best->barren_round = round;
    }
    return given;
}

static bool is_late(const struct ks_scheduler *scheduler, const struct lease *lease)
{
    const struct ranking *ranking = lease->ranking;
    double expected_s = lease->finals
                            ? ks_finals_estimate_s(ranking)
                            : lease->count * ranking->item_s + lease->is_first * ranking->setup_s;

    return scheduler->now_s - lease->begun_s > LATE_S + 2 * expected_s;
}

/* A lease that its device has not begun is moved if a device is idle for long enough to set its
 * shape up. One that is late is copied: whichever result comes first counts. */
static bool is_worth_sharing(const struct ks_scheduler *scheduler, const struct lease *lease)
{
    const struct lease *front = lease->device->leases[0];

    if (lease->is_shared || lease->is_revoked || lease->generation == MAX_GENERATIONS ||
        (lease->finals && lease->finals_lease != lease->ranking->finals_lease))
        return false;
    return is_late(scheduler, front) ||
           (lease != front && (lease->is_first || lease->ranking->setup_s < LEASE_S));
}

static int share(struct ks_scheduler *scheduler, struct device *idle, struct lease *lease,
                 struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;
    const struct plan *plan = ranking->series->plan;
    uint32_t positions[MAX(MAX_LEASE_SIZE, MAX_FINALISTS)];
    bool has_begun = lease == lease->device->leases[0];
    int count = 0, ready = has_tools(scheduler, ranking, err);

    lease->is_shared = true;
    if (ready <= 0 || (!plan->has_reference && lease->anchor != ranking->standing.anchor))
        return MIN(ready, 0);
    for (uint32_t i = 0; i < lease->count; i++) {
        /* From the far end, so that the two devices meet in the middle. */
        uint32_t position =
            lease->positions[has_begun && !lease->finals ? lease->count - 1 - i : i];

        if (ks_plan_unit_at(plan, position)->state != UNIT_BUILT)
            return 0;
        if (lease->finals || ranking->cells[position].state == CELL_LEASED)
            positions[count++] = position;
    }
    if (!count)
        return 0;
    struct lease *copy = grant(scheduler, idle, ranking, positions, count, lease->finals);
    copy->generation = lease->generation + has_begun;
    if (!has_begun)
        ks_lease_revoke(scheduler, lease);
    return 1;
}

static int share_tail(struct ks_scheduler *scheduler, struct device *idle, struct ks_error *err)
{
    FOR_EACH(struct device, device, idle->model->devices) {
        for (int i = device->lease_count; i-- > 0;) {
            int shared = is_worth_sharing(scheduler, device->leases[i])
                             ? share(scheduler, idle, device->leases[i], err)
                             : 0;
            if (shared)
                return shared;
        }
    }
    return 0;
}

int ks_leases_dispatch(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err)
{
    int64_t round = ++scheduler->rounds;

    FOR_EACH(struct ranking, ranking, model->open) {
        g_array_append_vals(ranking->returned, ranking->deferred->data, ranking->deferred->len);
        g_array_set_size(ranking->deferred, 0);
    }
    /* Idle devices first. Once one finds nothing, there is nothing for the others either. */
    for (int depth = 0; depth < LEASES_PER_DEVICE; depth++) {
        FOR_EACH(struct device, device, model->devices) {
            int given = device->lease_count == depth ? find_work(scheduler, device, round, err) : 1;

            if (!given && depth == 0)
                given = share_tail(scheduler, device, err);
            if (given <= 0)
                return given;
        }
    }
    return 0;
}

void ks_lease_revoke(struct ks_scheduler *scheduler, struct lease *lease)
{
    if (!lease->is_revoked)
        ks_tell(scheduler, lease->device->member, KS_REVOKE, &(struct ks_revoke){lease->id});
    lease->is_revoked = true;
}

void ks_leases_revoke_all(struct ks_scheduler *scheduler, struct ranking *ranking)
{
    FOR_EACH(struct device, device, ranking->series->model->devices) {
        for (int i = 0; i < device->lease_count && ranking->leases; i++)
            if (device->leases[i]->ranking == ranking)
                ks_lease_revoke(scheduler, device->leases[i]);
    }
}

/* Whether another live lease has this instance in hand, or with -1 these finals. */
static bool is_covered(const struct lease *lease, int64_t position)
{
    FOR_EACH(struct device, device, lease->ranking->series->model->devices) {
        for (int i = 0; i < device->lease_count; i++) {
            const struct lease *other = device->leases[i];

            if (other->ranking != lease->ranking || other->is_revoked ||
                other->finals_lease != lease->finals_lease || other->anchor != lease->anchor)
                continue;
            for (uint32_t at = 0; at < other->count; at++)
                if (position < 0 || other->positions[at] == position)
                    return true;
        }
    }
    return false;
}

void ks_lease_end(struct ks_scheduler *scheduler, struct lease *lease)
{
    struct device *device = lease->device;
    struct ranking *ranking = lease->ranking;
    bool has_twin = lease->is_shared || lease->generation;

    if (device->leases[0] == lease && device->lease_count > 1) {
        device->leases[0] = device->leases[1];
        device->leases[0]->begun_s = scheduler->now_s;
    }
    G_STATIC_ASSERT(LEASES_PER_DEVICE == 2);
    device->lease_count--;
    ranking->leases--;
    if (lease->finals && ranking->finals_lease == lease->finals_lease &&
        !(has_twin && is_covered(lease, -1)))
        ranking->finals_lease = 0;
    for (uint32_t i = lease->count; i-- > 0;) {
        uint32_t position = lease->positions[i];

        ranking->series->in_flight[position]--;
        if (!lease->finals && ranking->cells[position].state == CELL_LEASED &&
            !(has_twin && is_covered(lease, position)))
            ks_ranking_give_back(ranking, position);
    }
    g_free(lease);
}
