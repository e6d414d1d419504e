#include "coordinator/builds.h"

#include "coordinator/losses.h"
#include "generator/unit.h"

#define FEWEST_TO_ORDER 20
#define MOST_TO_ORDER 100000 /* only the end of a longer queue matters */

/* How many of the plan's units one job may compile at once. */
static int64_t most_batched(const struct plan *plan)
{
    return ks_family_facts(plan->family)->recipe.prelude ? KS_MOST_BATCHED : 1;
}

bool ks_builds_require(struct plan *plan, struct unit *unit)
{
    if (unit->state == UNIT_IDLE) {
        unit->state = UNIT_QUEUED;
        /* Nothing can be measured without the two units that are no instances. */
        (unit->count ? g_queue_push_tail : g_queue_push_head)(&plan->queue, unit);
    }
    return unit->state == UNIT_BUILT;
}

int64_t ks_builds_jobs(const struct ks_scheduler *scheduler, const struct plan *plan)
{
    int64_t jobs = 0;

    FOR_EACH(struct ks_member, member, scheduler->members) {
        if (g_hash_table_contains(member->builds_for, plan))
            jobs += member->jobs;
    }
    return jobs;
}

void ks_builds_clear_queue(struct plan *plan)
{
    for (struct unit *unit; (unit = g_queue_pop_head(&plan->queue));)
        unit->state = UNIT_IDLE;
}

static void queue_again(struct plan *plan, struct unit *unit)
{
    unit->state = UNIT_QUEUED;
    g_queue_push_head(&plan->queue, unit);
}

struct ks_artifact ks_builds_keep(struct ks_scheduler *scheduler,
                                  const struct ks_artifact *artifact)
{
    return (struct ks_artifact){ks_keep(scheduler, artifact->blob),
                                ks_keep(scheduler, artifact->id),
                                ks_keep(scheduler, artifact->symbol), artifact->resources};
}

void ks_builds_finish(struct ks_scheduler *scheduler, struct plan *plan, struct unit *unit,
                      const struct ks_built *built)
{
    if (built->status == KS_OK) {
        unit->state = UNIT_BUILT;
        unit->artifact = ks_builds_keep(scheduler, &built->artifact);
    } else {
        unit->state = UNIT_FAILED;
        unit->status = (uint8_t)built->status;
        unit->cause = ks_keep(scheduler, built->cause);
        unit->log = ks_keep(scheduler, built->log);
    }
    for (uint32_t i = 0, position = unit->first; i < unit->count; i++) {
        g_array_append_val(plan->ready, position);
        position = plan->instances[position].sibling;
    }
}

static bool let_go(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_built *built, struct held_unit *held)
{
    for (guint i = 0; i < member->units->len; i++) {
        *held = g_array_index(member->units, struct held_unit, i);
        if (held->plan->number == built->plan && held->unit->id == built->unit) {
            g_array_remove_index(member->units, i);
            scheduler->leased_units--;
            return true;
        }
    }
    return false;
}

int ks_builds_take(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_built *built, struct ks_error *err)
{
    struct held_unit held;

    if ((built->status != KS_OK && built->status != KS_COMPILE_ERROR) ||
        !let_go(scheduler, member, built, &held))
        return 0;
    ks_builds_finish(scheduler, held.plan, held.unit, built);
    member->built++;
    scheduler->built++;
    scheduler->compiled += !built->cached;
    scheduler->compile_s += built->compile_s;
    if (!built->cached && held.unit->count &&
        ks_effort_learn(held.plan->effort, built->unit, built->compile_s))
        held.plan->is_in_order = false;
    if (built->status != KS_OK)
        return 0;
    return ks_store_add_build(
        STORE(scheduler),
        &(struct ks_stored_build){held.plan->stored_sweep, held.plan->arch, held.plan->pin,
                                  built->unit, built->artifact, built->compile_s, member->name},
        err);
}

void ks_scheduler_refuse_build(struct ks_scheduler *scheduler, struct ks_member *member,
                               const struct ks_built *built)
{
    struct held_unit held;

    if (let_go(scheduler, member, built, &held))
        queue_again(held.plan, held.unit);
}

void ks_builds_lose_blob(struct ks_scheduler *scheduler, struct plan *plan, const char *blob)
{
    if (scheduler->options.has_blob(blob))
        return;
    for (struct unit *unit = plan->units; unit < plan->units + plan->unit_count; unit++)
        if (unit->state == UNIT_BUILT && g_str_equal(unit->artifact.blob, blob))
            queue_again(plan, unit);
}

void ks_builds_release(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished)
{
    for (guint i = member->units->len; i-- > 0;) {
        struct held_unit held = g_array_index(member->units, struct held_unit, i);

        /* Units start in order, so those past what its jobs can take had not begun. */
        if (vanished && i < member->jobs * most_batched(held.plan) && held.unit->count &&
            ++held.unit->losses == MAX_LOSSES)
            ks_builds_finish(
                scheduler, held.plan, held.unit,
                &(struct ks_built){.status = KS_CRASH,
                                   .cause = CAUSE_SET_ASIDE "the workers that compile it are lost",
                                   .log = ""});
        else
            queue_again(held.plan, held.unit);
    }
    scheduler->leased_units -= member->units->len;
    g_array_set_size(member->units, 0);
}

static bool is_wanted(const struct plan *plan)
{
    FOR_EACH(struct series, series, plan->series) {
        FOR_EACH(struct ranking, ranking, series->rankings) {
            if (ranking->standing.stage == KS_STAGE_OPEN)
                return true;
        }
    }
    return false;
}

static int longest_first(const void *left, const void *right, void *unused)
{
    const struct unit *a = left, *b = right;

    return (a->effort < b->effort) - (a->effort > b->effort);
}

/* If the longest compiles came last, most cores would idle until they end. A run that may be cut
 * short keeps the order in which its instances were chosen. */
static void put_in_order(const struct ks_scheduler *scheduler, struct plan *plan)
{
    if (plan->is_in_order || plan->unit_count < FEWEST_TO_ORDER ||
        plan->queue.length > MOST_TO_ORDER || scheduler->options.limits.time_limit_s > 0)
        return;
    for (GList *link = plan->queue.head; link; link = link->next) {
        struct unit *unit = link->data;

        unit->effort = unit->count ? (float)ks_effort_guess(plan->effort, unit->id) : G_MAXFLOAT;
    }
    g_queue_sort(&plan->queue, longest_first, NULL);
    plan->is_in_order = true;
}

static void grant(struct ks_scheduler *scheduler, struct ks_member *member, struct plan *plan,
                  int64_t limit)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int tolerated = ks_losses_tolerated(member);

    for (GList *link = plan->queue.head, *next; link && member->units->len < limit; link = next) {
        struct held_unit held = {plan, link->data};

        next = link->next;
        if (held.unit->losses > tolerated)
            continue;
        held.unit->state = UNIT_LEASED;
        g_queue_delete_link(&plan->queue, link);
        g_array_append_val(member->units, held);
        g_array_append_val(ids, held.unit->id);
        if (held.unit->losses)
            tolerated = ks_losses_tolerated(member);
    }
    scheduler->leased_units += ids->len;
    if (ids->len)
        ks_tell(
            scheduler, member, KS_BUILD,
            &(struct ks_build_lease){plan->number, (const int64_t *)(void *)ids->data, ids->len});
}

void ks_builds_dispatch(struct ks_scheduler *scheduler)
{
    int64_t queued = 0, jobs = 0;

    FOR_EACH(struct plan, plan, scheduler->plans)
        queued += plan->queue.length;
    FOR_EACH(struct ks_member, member, scheduler->members)
        jobs += member->jobs;

    /* Plans take turns, so that every device model has something to measure. */
    for (guint i = 0; i < scheduler->plans->len && queued && jobs; i++) {
        struct plan *plan = scheduler->plans->pdata[(i + scheduler->built) % scheduler->plans->len];

        if (!plan->queue.length || !is_wanted(plan))
            continue;
        put_in_order(scheduler, plan);
        /* Batches shrink towards the end, so that one worker does not hoard it. */
        int64_t depth =
            MIN((queued + scheduler->leased_units + jobs - 1) / jobs, most_batched(plan));
        /* Units in hand keep compilers from waiting for us. But at the end of a fleet's work they
         * would wait on a busy worker while another is idle. */
        bool is_tail = scheduler->members->len > 1 && queued < jobs * depth;

        for (int in_hand = 0; in_hand <= !is_tail; in_hand++) {
            FOR_EACH(struct ks_member, member, scheduler->members) {
                int64_t limit = depth * (member->jobs + in_hand * (member->jobs + 1) / 2);

                if (plan->queue.length && member->units->len < limit &&
                    g_hash_table_contains(member->builds_for, plan))
                    grant(scheduler, member, plan, limit);
            }
        }
    }
}
