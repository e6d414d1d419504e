/* The life of a measure lease. It holds its instances, or its finals, until it is revoked or ends;
 * what then has no result and no other holder goes back to its ranking. */
#include "coordinator/leases.h"

#include "coordinator/agreement.h"
#include "coordinator/backlog.h"
#include "coordinator/baselines.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"

static struct ks_entry entry_of(const struct plan *plan, int64_t position)
{
    return (struct ks_entry){plan->instances[position].index,
                             ks_plan_unit_at(plan, position)->artifact};
}

static void announce(struct ks_scheduler *scheduler, const struct lease *lease)
{
    const struct ranking *ranking = lease->ranking;
    const struct plan *plan = ranking->series->plan;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct ks_entry));

    for (uint32_t i = 0; i < lease->count; i++) {
        struct ks_entry entry = entry_of(plan, lease->positions[i]);

        g_array_append_val(entries, entry);
    }
    if (lease->finals)
        ks_baselines_enter(ranking, entries);
    ks_tell(scheduler, lease->device->member, KS_MEASURE,
            &(struct ks_measure_lease){
                .lease = lease->id,
                .device = lease->device->index,
                .plan = plan->number,
                .ranking = ranking->id,
                .shape = ranking->shape->json,
                .seed = ks_finals_seed(scheduler->options.limits.seed, lease->finals),
                .finals = lease->finals,
                .reference =
                    plan->has_reference
                        ? (struct ks_entry){KS_UNIT_REFERENCE, plan->units[REFERENCE_UNIT].artifact}
                        : entry_of(plan, ks_anchor_position(ranking)),
                .support = plan->units[SUPPORT_UNIT].artifact,
                .timeout_s = scheduler->options.limits.timeout_s,
                .best_us = ranking->best_us,
                .device_best_us = ks_ranking_device_best(ranking, lease->device->id),
                .entries = &g_array_index(entries, struct ks_entry, 0),
                .entry_count = entries->len});
}

static void move_to(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking)
{
    const struct model *model = device->model;

    if (device->ranking)
        device->ranking->devices--;
    device->ranking = ranking;
    device->item_s = 0;
    ranking->devices++;
    /* Under a time limit, every shape gets its share of what is left. */
    device->stays_until_s =
        scheduler->now_s + ks_time_left_s(scheduler) * model->devices->len / model->open->len / 2;
}

void ks_lease_grant(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking,
                    const uint32_t *positions, int count, bool is_finals)
{
    struct lease *lease = g_malloc(sizeof *lease + count * sizeof *positions);

    *lease = (struct lease){.id = scheduler->next_lease++,
                            .device = device,
                            .ranking = ranking,
                            .finals = is_finals ? ranking->standing.finals + 1 : 0,
                            .begun_s = scheduler->now_s,
                            .is_first = device->ranking != ranking,
                            .losses = is_finals    ? ranking->finals_losses
                                      : count == 1 ? ranking->series->losses[*positions]
                                                   : 0,
                            .count = (uint32_t)count};
    if (is_finals && !ranking->finals_lease) {
        ranking->finals_lease = lease->id;
        ranking->finals_holders = 0;
    }
    lease->finals_lease = is_finals ? ranking->finals_lease : 0;
    ranking->finals_holders += is_finals;
    for (int i = 0; i < count; i++) {
        lease->positions[i] = positions[i];
        ranking->cells[positions[i]].holders += !is_finals;
        ranking->series->in_flight[positions[i]]++;
    }
    if (lease->is_first)
        move_to(scheduler, device, ranking);
    device->leases[device->lease_count++] = lease;
    ranking->leases++;
    announce(scheduler, lease);
}

static void let_go(const struct lease *lease)
{
    struct ranking *ranking = lease->ranking;

    if (lease->finals && lease->finals_lease == ranking->finals_lease && !--ranking->finals_holders)
        ranking->finals_lease = 0;
    for (uint32_t i = lease->count; i-- > 0;) {
        uint32_t position = lease->positions[i];

        ranking->series->in_flight[position]--;
        if (!lease->finals) {
            ranking->cells[position].holders--;
            ks_backlog_give_back(ranking, position);
        }
    }
}

void ks_lease_revoke(struct ks_scheduler *scheduler, struct lease *lease)
{
    if (lease->is_revoked)
        return;
    lease->is_revoked = true;
    let_go(lease);
    ks_tell(scheduler, lease->device->member, KS_REVOKE, &(struct ks_revoke){lease->id});
}

void ks_leases_revoke_all(struct ks_scheduler *scheduler, struct ranking *ranking)
{
    if (!ranking->leases)
        return;
    FOR_EACH(struct device, device, ranking->series->model->devices) {
        for (int i = 0; i < device->lease_count; i++)
            if (device->leases[i]->ranking == ranking)
                ks_lease_revoke(scheduler, device->leases[i]);
    }
}

void ks_lease_end(struct ks_scheduler *scheduler, struct lease *lease)
{
    struct device *device = lease->device;

    G_STATIC_ASSERT(LEASES_PER_DEVICE == 2);
    if (device->leases[0] == lease && device->lease_count > 1) {
        device->leases[0] = device->leases[1];
        device->leases[0]->begun_s = scheduler->now_s;
    }
    device->lease_count--;
    lease->ranking->leases--;
    if (!lease->is_revoked)
        let_go(lease);
    g_free(lease);
}
