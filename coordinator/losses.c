/* Finding the instance that takes workers down. Most workers are lost for other reasons, and each
 * loss hits many instances, so suspicion narrows in steps: see MAX_LOSSES. */
#include "coordinator/losses.h"

#include "coordinator/ranking.h"

int ks_losses_tolerated(const struct ks_member *member)
{
    int most = 0;

    for (size_t i = 0; i < member->device_count; i++)
        for (int at = 0; at < member->devices[i].lease_count; at++)
            most = MAX(most, member->devices[i].leases[at]->losses);
    for (guint i = 0; i < member->units->len; i++)
        most = MAX(most, g_array_index(member->units, struct held_unit, i).unit->losses);
    return most >= ISOLATING_LOSSES ? 0 : most ? ISOLATING_LOSSES - 1 : INT_MAX;
}

int ks_losses_blame(struct ks_scheduler *scheduler, const struct lease *lease, struct ks_error *err)
{
    struct ranking *ranking = lease->ranking;

    if (ranking->standing.stage != KS_STAGE_OPEN)
        return 0;
    /* Failing a whole shape costs more than setting one instance aside, so it takes longer. */
    if (lease->finals) {
        ranking->finals_losses = MAX(ranking->finals_losses, lease->losses + 1);
        return ranking->finals_losses < 2 * MAX_LOSSES
                   ? 0
                   : ks_ranking_fail(scheduler, ranking,
                                     "the workers that hold its finals are lost", "", err);
    }
    for (uint32_t i = 0; i < lease->count; i++) {
        uint32_t position = lease->positions[i];
        uint8_t *losses = &ranking->series->losses[position];

        if (ks_cell_is_done(ranking->cells[position]))
            continue;
        /* Leases that were out together make one step, however many of them are lost. */
        if (lease->losses + 1 < MAX_LOSSES)
            *losses = MAX(*losses, lease->losses + 1);
        else if (ks_ranking_record_failure(scheduler, ranking, position, KS_CRASH,
                                           CAUSE_SET_ASIDE "the workers that run it are lost", "",
                                           err) < 0)
            return -1;
    }
    return 0;
}
