/* The instances of a ranking that are still to be leased: those that came back, and then its plan's
 * in the order that they were built. An entry may be out of date, and is checked when it is taken.
 */
#include "coordinator/backlog.h"

#include "coordinator/agreement.h"
#include "coordinator/builds.h"
#include "coordinator/plan.h"
#include "coordinator/ranking.h"

static bool is_free(struct cell cell)
{
    return !ks_cell_is_done(cell) && !cell.holders;
}

void ks_backlog_give_back(struct ranking *ranking, uint32_t position)
{
    if (is_free(ranking->cells[position]))
        g_array_append_val(ranking->returned, position);
}

void ks_backlog_resume(struct ranking *ranking)
{
    if (!ranking->deferred->len)
        return;
    g_array_append_vals(ranking->returned, ranking->deferred->data, ranking->deferred->len);
    g_array_set_size(ranking->deferred, 0);
}

uint32_t ks_backlog_size(const struct ranking *ranking)
{
    return ranking->series->plan->ready->len - ranking->cursor + ranking->returned->len;
}

static uint32_t next_position(struct ranking *ranking)
{
    GArray *returned = ranking->returned;

    if (!returned->len)
        return g_array_index(ranking->series->plan->ready, uint32_t, ranking->cursor++);
    uint32_t position = g_array_index(returned, uint32_t, returned->len - 1);
    g_array_set_size(returned, returned->len - 1);
    return position;
}

/* Returns 1 if the instance needs a device. Gives it its result if that needs none. */
static int screen(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                  struct ks_error *err)
{
    struct series *series = ranking->series;
    struct unit *unit = ks_plan_unit_at(series->plan, position);

    if (!is_free(ranking->cells[position]))
        return 0;
    if (unit->state == UNIT_FAILED)
        return ks_ranking_record_failure(scheduler, ranking, position, unit->status, unit->cause,
                                         unit->log, err);
    if (series->strikes[position] >= STRIKES)
        return ks_ranking_record_failure(
            scheduler, ranking, position, KS_SKIPPED,
            series->strikes[position] == SET_ASIDE
                ? "it was set aside on another shape"
                : "it crashed or hung on " G_STRINGIFY(STRIKES) " other shapes",
            "", err);
    /* One whose artifact was lost is made ready again by its new build. */
    return ks_builds_require(series->plan, unit);
}

static bool must_wait(const struct series *series, uint32_t position, int tolerated)
{
    int strikes = series->strikes[position];

    return (strikes && strikes + series->in_flight[position] >= STRIKES) ||
           series->losses[position] > tolerated;
}

int ks_backlog_take(struct ks_scheduler *scheduler, struct ranking *ranking, int tolerated,
                    uint32_t *positions, uint32_t most, struct ks_error *err)
{
    const struct series *series = ranking->series;
    int64_t anchor = ks_anchor_position(ranking);
    int count = 0, wanted = 0;

    /* Every lease runs the anchor, so it must first show alone that it does no harm. */
    if (anchor >= 0 && ranking->cells[anchor].state != CELL_OK) {
        positions[0] = (uint32_t)anchor;
        wanted = screen(scheduler, ranking, positions[0], err);
        return wanted > 0 ? !must_wait(series, positions[0], tolerated) : wanted;
    }
    if (anchor < 0 && !series->plan->has_reference)
        most = 1;
    while ((uint32_t)count < most && ks_backlog_size(ranking)) {
        uint32_t position = next_position(ranking);

        if ((wanted = screen(scheduler, ranking, position, err)) < 0)
            break;
        if (!wanted)
            continue;
        if (must_wait(series, position, tolerated)) {
            g_array_append_val(ranking->deferred, position);
            continue;
        }
        if (series->losses[position] && count) {
            g_array_append_val(ranking->returned, position);
            break;
        }
        /* Held for the length of this loop, as the backlog may name it twice. */
        ranking->cells[position].holders++;
        positions[count++] = position;
        if (series->losses[position])
            break;
    }
    for (int i = 0; i < count; i++)
        ranking->cells[positions[i]].holders--;
    return wanted < 0 ? -1 : count;
}
