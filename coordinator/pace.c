#include "coordinator/pace.h"

#include <math.h>

#include "coordinator/finals.h"

#define LEASE_S 1.0 /* long against a message's round trip, short against a node's loss */
#define SHORTEST_SHARE 0.05
/* A lease's time includes its wait for us. If we fell behind, leases would shrink, and their number
 * would put us further behind. So a large fleet gets longer ones, and no more of them. */
#define MOST_LEASES_PER_S 100.0
#define FIRST_LEASE_SIZE 4
/* Leases wait in our memory until they are sent, at about 130 bytes an instance. So in a large
 * fleet they get smaller, down to a size that still keeps the messages few. */
#define MOST_LEASED (1 << 17)
#define CROWDED_LEASE_SIZE 32
#define LATE_S 2.0 /* a lease is late by this much, and twice its expected time */

static double blend(double average, double value)
{
    return average > 0 ? (average + value) / 2 : value;
}

void ks_pace_learn(struct ks_scheduler *scheduler, const struct lease *lease)
{
    struct ranking *ranking = lease->ranking;
    struct device *device = lease->device;

    if (lease->finals || !lease->reported || lease != device->leases[0])
        return;
    /* The ends of two leases may reach us together, as if the second had taken no time. */
    double taken_s = fmax(scheduler->now_s - lease->begun_s, fmax(lease->timed_s, 1e-6));
    double item_s = taken_s / lease->reported;

    scheduler->measured += lease->reported;
    scheduler->measuring_s += taken_s;
    if (lease->is_first) {
        ranking->setup_s =
            blend(ranking->setup_s, fmax(0, taken_s - lease->reported * ranking->item_s));
        if (!ranking->item_s)
            ranking->item_s = item_s;
        return;
    }
    ranking->item_s = ranking->is_paced ? blend(ranking->item_s, item_s) : item_s;
    ranking->is_paced = true;
    if (device->ranking == ranking)
        device->item_s = blend(device->item_s, item_s);
}

uint32_t ks_pace_lease_size(const struct device *device, const struct ranking *ranking)
{
    const struct model *model = device->model;
    double item_s = device->ranking == ranking && device->item_s ? device->item_s : ranking->item_s;
    double lease_s = fmax(LEASE_S, model->devices->len / MOST_LEASES_PER_S);
    double size = item_s ? lease_s / item_s : FIRST_LEASE_SIZE;
    double fair_share = ceil((double)model->available / LEASES_PER_DEVICE / model->devices->len);

    /* Leases shrink towards the end of a model's work, so that its devices finish together. */
    if (model->devices->len > 1)
        size = fmin(size, fmax(fair_share, size * SHORTEST_SHARE));
    size =
        fmin(size, MAX(MOST_LEASED / LEASES_PER_DEVICE / model->devices->len, CROWDED_LEASE_SIZE));
    return (uint32_t)fmax(1, fmin(size, MAX_LEASE_SIZE));
}

bool ks_pace_is_late(const struct ks_scheduler *scheduler, const struct lease *lease,
                     double since_s)
{
    const struct ranking *ranking = lease->ranking;
    double expected_s = lease->finals
                            ? ks_finals_estimate_s(ranking)
                            : lease->count * ranking->item_s + lease->is_first * ranking->setup_s;

    return scheduler->now_s - since_s > LATE_S + 2 * expected_s;
}

bool ks_pace_is_cheap_to_move(const struct lease *lease)
{
    return lease->is_first || lease->ranking->setup_s < LEASE_S;
}
