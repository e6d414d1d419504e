#include <math.h>
#include <stdarg.h>

#include "coordinator/builds.h"
#include "coordinator/choice.h"
#include "coordinator/dispatch.h"
#include "coordinator/finals.h"
#include "coordinator/fleet.h"
#include "coordinator/leases.h"
#include "coordinator/plan.h"
#include "coordinator/results.h"
#include "coordinator/retirement.h"

#define CUT_SHORT_S 1.0 /* for revoked leases to end, near the time limit */

const char *ks_keep(struct ks_scheduler *scheduler, const char *text)
{
    return g_string_chunk_insert_const(scheduler->texts, text);
}

void ks_say(struct ks_scheduler *scheduler, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    scheduler->options.say(scheduler->options.owner, text);
}

void ks_tell(struct ks_scheduler *scheduler, struct ks_member *member, enum ks_kind kind,
             const void *body)
{
    scheduler->options.send(scheduler->options.owner, member->session, kind, body);
}

int ks_pause(struct ks_scheduler *scheduler, struct ks_error *err)
{
    if (ks_store_is_brimming(STORE(scheduler)) && ks_store_commit(STORE(scheduler), err) < 0)
        return -1;
    return ks_store_keep(STORE(scheduler), err);
}

struct recalled {
    int64_t model, sweep;
    struct ks_pin pin;
};

struct recall {
    struct ks_scheduler *scheduler;
    GArray *series;
};

static int recall_series(void *context, const struct ks_stored_ranking *ranking)
{
    struct recall *recall = context;
    struct ks_scheduler *scheduler = recall->scheduler;
    struct recalled recalled = {ranking->model,
                                ranking->sweep,
                                {ks_keep(scheduler, ranking->pin.compiler),
                                 ks_keep(scheduler, ranking->pin.flags),
                                 ks_keep(scheduler, ranking->pin.headers)}};

    g_array_append_val(recall->series, recalled);
    return 0;
}

/* A campaign that goes on has the models and pins that it had, whichever workers come first. */
static int recall_fleet(struct ks_scheduler *scheduler, int64_t campaign, struct ks_error *err)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct recalled));

    if (ks_store_each_ranking(STORE(scheduler), campaign, recall_series,
                              &(struct recall){scheduler, found}, err) < 0)
        return -1;
    for (guint i = 0; i < found->len; i++) {
        const struct recalled *recalled = &g_array_index(found, struct recalled, i);
        const struct ks_model *facts = ks_store_model(STORE(scheduler), recalled->model, err);
        struct model *model = facts ? ks_fleet_model(scheduler, facts, err) : NULL;

        if (!model)
            return -1;
        FOR_EACH(struct series, series, model->series) {
            if (series->plan->stored_sweep == recalled->sweep && !series->plan->is_pinned &&
                ks_plan_pin(scheduler, series->plan, &recalled->pin, err) < 0)
                return -1;
        }
    }
    return 0;
}

static int begin(struct ks_scheduler *scheduler, struct ks_error *err)
{
    const struct ks_campaign *campaign = scheduler->options.campaign;
    int64_t id = ks_store_begin_campaign(STORE(scheduler), campaign->hash.hex, campaign->path,
                                         scheduler->options.limits.seed, err);

    for (size_t i = 0; i < campaign->sweep_count && id >= 0; i++) {
        const struct ks_sweep *sweep = &campaign->sweeps[i];

        scheduler->stored_sweeps[i] =
            ks_store_add_sweep(STORE(scheduler), sweep->hash.hex, &sweep->spec, err);
        if (scheduler->stored_sweeps[i] < 0)
            return -1;
    }
    if (id < 0)
        return -1;
    return scheduler->options.has_one_worker ? 0 : recall_fleet(scheduler, id, err);
}

struct ks_scheduler *ks_scheduler_create(const struct ks_scheduler_options *options, double now_s,
                                         struct ks_error *err)
{
    struct ks_scheduler *scheduler = g_new(struct ks_scheduler, 1);

    *scheduler = (struct ks_scheduler){
        .options = *options,
        .texts = g_string_chunk_new(1 << 16),
        .plans = g_ptr_array_new_with_free_func((GDestroyNotify)ks_plan_destroy),
        .models = g_ptr_array_new_with_free_func((GDestroyNotify)ks_model_destroy),
        .members = g_ptr_array_new_with_free_func((GDestroyNotify)ks_member_destroy),
        .rankings = g_hash_table_new(NULL, NULL),
        .retired = g_hash_table_new(NULL, NULL),
        .stored_sweeps = g_new(int64_t, options->campaign->sweep_count),
        .next_lease = options->first_lease,
        .now_s = now_s,
        .started_s = now_s};
    if (begin(scheduler, err) < 0)
        g_clear_pointer(&scheduler, ks_scheduler_destroy);
    return scheduler;
}

void ks_scheduler_destroy(struct ks_scheduler *scheduler)
{
    if (!scheduler)
        return;
    g_ptr_array_unref(scheduler->members);
    g_ptr_array_unref(scheduler->models);
    g_ptr_array_unref(scheduler->plans);
    g_hash_table_unref(scheduler->rankings);
    g_hash_table_unref(scheduler->retired);
    g_string_chunk_free(scheduler->texts);
    g_free(scheduler->stored_sweeps);
    g_free(scheduler);
}

static void advance(struct ks_scheduler *scheduler, double now_s)
{
    if (scheduler->leased_units)
        scheduler->building_s += now_s - scheduler->now_s;
    scheduler->now_s = now_s;
}

int ks_scheduler_take(struct ks_scheduler *scheduler, struct ks_member *member, enum ks_kind kind,
                      const void *body, double now_s, struct ks_error *err)
{
    advance(scheduler, now_s);
    switch (kind) {
    case KS_OFFER:
        return ks_plan_take_offer(scheduler, member, body, err);
    case KS_BUILT:
        return ks_builds_take(scheduler, member, body, err);
    case KS_RESULTS:
        return ks_results_take(scheduler, member, body, err);
    case KS_HEALTH:
        return ks_take_health(scheduler, member, body, err);
    default:
        return 0;
    }
}

double ks_time_left_s(const struct ks_scheduler *scheduler)
{
    double limit_s = scheduler->options.limits.time_limit_s;

    return limit_s > 0 ? scheduler->started_s + limit_s - scheduler->now_s : INFINITY;
}

double ks_finals_ahead_s(const struct ks_scheduler *scheduler)
{
    double longest_s = 0;

    FOR_EACH(struct model, model, scheduler->models) {
        double total_s = 0, largest_s = 0;

        FOR_EACH(struct ranking, ranking, model->open) {
            double own_s = ranking->done > ranking->failures ? ks_finals_estimate_s(ranking) : 0;

            total_s += own_s;
            largest_s = fmax(largest_s, own_s);
        }
        longest_s = fmax(longest_s, fmax(largest_s, total_s / MAX(model->devices->len, 1)));
    }
    return longest_s;
}

static void wind_down(struct ks_scheduler *scheduler)
{
    /* Half as much again as the finals should take, and a moment for leases to be cut short. */
    double reserve_s = fmin(1.5 * ks_finals_ahead_s(scheduler) + CUT_SHORT_S,
                            scheduler->options.limits.time_limit_s / 2);

    if (ks_time_left_s(scheduler) > reserve_s)
        return;
    scheduler->is_winding_down = true;
    scheduler->heats_end_s = scheduler->now_s + fmin(CUT_SHORT_S, reserve_s / 3);
    ks_say(scheduler, "the time limit is near: holding the finals with what is measured");
    FOR_EACH(struct ks_member, member, scheduler->members) {
        for (size_t i = 0; i < member->device_count; i++)
            for (int at = 0; at < member->devices[i].lease_count; at++)
                if (!member->devices[i].leases[at]->finals)
                    ks_lease_revoke(scheduler, member->devices[i].leases[at]);
    }
    FOR_EACH(struct plan, plan, scheduler->plans)
        ks_builds_clear_queue(plan);
}

int ks_scheduler_dispatch(struct ks_scheduler *scheduler, double now_s, struct ks_error *err)
{
    advance(scheduler, now_s);
    if (scheduler->options.limits.time_limit_s > 0 && !scheduler->is_winding_down)
        wind_down(scheduler);
    FOR_EACH(struct plan, plan, scheduler->plans) {
        if (ks_choice_dispatch(scheduler, plan, err) < 0)
            return -1;
    }
    FOR_EACH(struct model, model, scheduler->models) {
        if (ks_retire_the_slow(scheduler, model, err) < 0 || ks_dispatch(scheduler, model, err) < 0)
            return -1;
    }
    ks_builds_dispatch(scheduler);
    return 0;
}

const struct ks_sweep *ks_sweep_without_device(const struct ks_scheduler *scheduler)
{
    const struct ks_campaign *campaign = scheduler->options.campaign;

    for (const struct ks_sweep *sweep = campaign->sweeps;
         sweep < campaign->sweeps + campaign->sweep_count; sweep++) {
        bool has_device = false;

        FOR_EACH(struct plan, plan, scheduler->plans)
            has_device = has_device || (plan->sweep == sweep && plan->series->len);
        if (!has_device)
            return sweep;
    }
    return NULL;
}

bool ks_scheduler_is_done(const struct ks_scheduler *scheduler)
{
    if (ks_time_left_s(scheduler) <= 0)
        return true;
    FOR_EACH(struct model, model, scheduler->models) {
        if (model->open->len)
            return false;
    }
    FOR_EACH(struct plan, plan, scheduler->plans) {
        if (plan->series->len && !plan->is_pinned)
            return false;
    }
    return !ks_sweep_without_device(scheduler);
}
