/* With a budget or a time limit, a plan begins with what the store has and grows as a search
 * chooses its instances. Each series has a search of its own, which learns from all of the plan's.
 */
#include "coordinator/choice.h"

#include <math.h>

#include "coordinator/adoption.h"
#include "coordinator/builds.h"
#include "coordinator/plan.h"
#include "coordinator/search/search.h"
#include "coordinator/series.h"

#define FEWEST_ROUNDS 4 /* a budget is spent in this many or more, so that the search can learn */
#define NARROWEST 4     /* but a round is never smaller than this for that reason */
#define GROWTH 8        /* a round may be this many times smaller than all that went before */
#define LATENESS 3      /* an instance is late after this many times the usual time */
/* A round should take this many times as long as setting its shapes up. */
#define WORK_PER_SET_UP 4
/* In one round of dispatching, so that messages are not held up: choices, and those that are over
 * at once as no shape supports them. */
#define MAX_AT_ONCE 256
#define MAX_RULED_OUT_AT_ONCE 16384

/* An instance that lacks its result on some of the series' shapes. */
struct trial {
    GList link;
    double begun_s; /* NAN if it was not chosen in this run */
    size_t missing;
    double times_us[]; /* NAN until known */
};

struct choice {
    struct ks_search *search;
    GHashTable *trials; /* by position */
    GQueue by_age;
    int64_t finished;
    double usual_s; /* from being chosen to the last result; 0 until known */
};

void ks_choice_destroy(struct choice *choice)
{
    if (!choice)
        return;
    ks_search_destroy(choice->search);
    g_hash_table_unref(choice->trials);
    g_free(choice);
}

static void begin_trial(struct series *series, uint32_t position, double begun_s)
{
    size_t shapes = series->rankings->len;
    struct trial *trial = g_malloc(sizeof *trial + shapes * sizeof trial->times_us[0]);

    *trial = (struct trial){{trial}, begun_s, shapes};
    for (size_t i = 0; i < shapes; i++)
        trial->times_us[i] = NAN;
    g_hash_table_insert(series->choice->trials, GUINT_TO_POINTER(position), trial);
    g_queue_push_tail_link(&series->choice->by_age, &trial->link);
    ks_search_begin(series->choice->search, series->plan->instances[position].index);
}

void ks_choice_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                    uint32_t position, const struct ks_outcome *outcome)
{
    struct choice *choice = ranking->series->choice;
    struct trial *trial =
        choice ? g_hash_table_lookup(choice->trials, GUINT_TO_POINTER(position)) : NULL;

    if (!trial)
        return;
    double *us = &trial->times_us[ranking->shape - ranking->series->plan->sweep->shapes];
    trial->missing -= isnan(*us) != 0;
    *us = outcome->status == KS_OK ? outcome->timing.median_us : 0;
    if (trial->missing)
        return;
    double taken_s = scheduler->now_s - trial->begun_s;
    if (taken_s > 0)
        choice->usual_s += (taken_s - choice->usual_s) / (choice->usual_s ? 8 : 1);
    choice->finished++;
    ks_search_report(choice->search, outcome->instance, trial->times_us);
    g_queue_unlink(&choice->by_age, &trial->link);
    g_hash_table_remove(choice->trials, GUINT_TO_POINTER(position));
}

int ks_choice_admit(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err)
{
    uint32_t position = ks_plan_add(scheduler, plan, index);

    FOR_EACH(struct series, series, plan->series) {
        if (series->choice)
            begin_trial(series, position, scheduler->now_s);
        if (series->is_open && ks_series_admit(scheduler, series, position, err) < 0)
            return -1;
    }
    return 0;
}

int ks_choice_adopt(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err)
{
    return plan->count < plan->goal && ks_plan_lacks(plan, index)
               ? ks_choice_admit(scheduler, plan, index, err)
               : 0;
}

/* No order is better than another if all will be tried, with no hurry. */
static bool takes_all(const struct ks_scheduler *scheduler, const struct plan *plan)
{
    return plan->goal == plan->domain.count && scheduler->options.limits.time_limit_s <= 0;
}

/* A constraint that cannot be evaluated is reported when the instance is admitted. */
static bool supports(const void *series, size_t shape, int64_t index)
{
    const struct ranking *ranking = ((const struct series *)series)->rankings->pdata[shape];

    return ks_problem_allows(ranking->problem, index, NULL, NULL) != 0;
}

int ks_choice_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err)
{
    const struct ks_limits *limits = &scheduler->options.limits;
    struct plan *plan = series->plan;
    const struct ks_shapes shapes = {plan->sweep->shapes, series->rankings->len, supports, series};

    if (ks_adopt_stored(scheduler, series, &shapes, err) < 0)
        return -1;
    for (size_t i = 0; takes_all(scheduler, plan) && plan->count < plan->goal; i++)
        if (ks_choice_adopt(scheduler, plan, plan->domain.listed[i], err) < 0)
            return -1;
    if (plan->count == plan->goal)
        return 0;

    struct choice *choice = series->choice = g_new0(struct choice, 1);
    struct ks_lore *lore = ks_lore_create(limits->earlier, plan->sweep, &plan->domain, plan->goal);
    if (limits->earlier)
        ks_say(scheduler, "%s on %s: the search learns from %u of the earlier instances",
               plan->sweep->name, series->model->facts.name, lore ? lore->instances->len : 0);
    choice->search = ks_search_create(&plan->domain, &shapes, lore, limits->seed);
    choice->trials = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t position = 0; position < plan->count; position++)
        begin_trial(series, position, NAN);
    return 0;
}

static bool can_choose(const struct series *series)
{
    if (!series->choice || !series->model->devices->len ||
        series->plan->count == series->plan->goal)
        return false;
    FOR_EACH(struct ranking, ranking, series->rankings) {
        if (ranking->standing.stage == KS_STAGE_OPEN)
            return true;
    }
    return false;
}

/* Calls times time, over its shapes. NAN before it has any time. */
static double stake_of(const struct series *series)
{
    double stake = 0, any_us = 0;

    FOR_EACH(struct ranking, ranking, series->rankings) {
        stake += ranking->shape->weight * ranking->best_us;
        any_us = fmax(any_us, ranking->best_us);
    }
    return any_us > 0 ? stake : NAN;
}

/* Sweeps share a time limit in proportion to what they have under way. So with weights, each gets
 * this part of its width: its stake over the largest of those that are still searching. */
static double importance(const struct ks_scheduler *scheduler, const struct series *series)
{
    if (scheduler->options.limits.time_limit_s <= 0)
        return 1;
    double own = stake_of(series), largest = 0;
    bool is_weighted = false;

    FOR_EACH(struct series, other, series->model->series) {
        const struct ks_sweep *sweep = other->plan->sweep;

        is_weighted |= ks_shapes_are_weighted(sweep->shapes, sweep->shape_count);
        if (can_choose(other))
            largest = fmax(largest, stake_of(other));
    }
    return is_weighted && own < largest ? own / largest : 1;
}

/* How many instances may be under way. Fewer learn more from each other, and more keep the fleet
 * busy. */
static double width(const struct ks_scheduler *scheduler, const struct series *series)
{
    double devices = series->model->devices->len, setup_s = 0, item_s = 0;
    double jobs = (double)ks_builds_jobs(scheduler, series->plan);

    FOR_EACH(struct ranking, ranking, series->rankings) {
        setup_s += ranking->setup_s;
        item_s += ranking->item_s;
    }
    double wanted =
        fmax(jobs + LEASES_PER_DEVICE * devices, (double)series->choice->finished / GROWTH);
    if (series->rankings->len > devices && item_s > 0)
        wanted = fmax(wanted, WORK_PER_SET_UP * setup_s / item_s);
    wanted = fmin(wanted, fmax(NARROWEST, (double)series->plan->goal / FEWEST_ROUNDS));
    return fmax(1, wanted * importance(scheduler, series));
}

/* Late instances give up their places. But if all are late the fleet has stalled, and the budget
 * must not be spent blindly, so only one width of them may. */
static int64_t room(const struct ks_scheduler *scheduler, const struct series *series)
{
    const struct choice *choice = series->choice;
    int64_t places = (int64_t)width(scheduler, series), late = 0;

    for (const GList *link = choice->by_age.head; link && choice->usual_s && late < places;
         link = link->next) {
        if (scheduler->now_s - ((struct trial *)link->data)->begun_s <= LATENESS * choice->usual_s)
            break;
        late++;
    }
    return places + late - choice->by_age.length;
}

int ks_choice_dispatch(struct ks_scheduler *scheduler, struct plan *plan, struct ks_error *err)
{
    int64_t wanted = 0;

    if (plan->count == plan->goal || scheduler->is_winding_down)
        return 0;
    g_autoptr(GPtrArray) choosers = g_ptr_array_new();
    FOR_EACH(struct series, series, plan->series) {
        if (can_choose(series)) {
            int64_t own = room(scheduler, series);

            g_ptr_array_add(choosers, series);
            wanted = MAX(wanted, own);
        }
    }
    /* Device models take turns, so that the quickest does not spend the budget on its own needs. */
    wanted = MIN(wanted, MAX_AT_ONCE);
    for (int ruled_out = 0;
         wanted > 0 && ruled_out < MAX_RULED_OUT_AT_ONCE && plan->count < plan->goal;) {
        struct series *series = choosers->pdata[plan->count % choosers->len];
        guint under_way = series->choice->by_age.length;

        if (ks_choice_admit(scheduler, plan, ks_search_next(series->choice->search), err) < 0)
            return -1;
        if (series->choice->by_age.length > under_way)
            wanted--;
        else
            ruled_out++;
    }
    return 0;
}
