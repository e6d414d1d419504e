/* How far the campaign is, and what it waits for. */
#include <inttypes.h>
#include <math.h>

#include "coordinator/builds.h"
#include "util/span.h"

#define WAIT_FOR(progress, ...) \
    g_snprintf((progress)->waiting_for, sizeof(progress)->waiting_for, __VA_ARGS__)

static void find_obstacle(const struct ks_scheduler *scheduler, struct ks_progress *progress)
{
    const struct ks_sweep *sweep = ks_sweep_without_device(scheduler);

    FOR_EACH(struct plan, plan, scheduler->plans) {
        if (plan->series->len && (!plan->is_pinned || plan->queue.length) &&
            (plan->problem || !progress->jobs) && !ks_builds_jobs(scheduler, plan))
            WAIT_FOR(progress, "a worker that can compile %s for %s%s%s%s", plan->sweep->name,
                     plan->arch, plan->problem ? ": " : "", plan->problem ? plan->problem : "",
                     plan->problem && plan->is_pinned ? " (a new --out starts afresh)" : "");
    }
    FOR_EACH(struct model, model, scheduler->models) {
        if (model->open->len && !model->devices->len)
            WAIT_FOR(progress, "a worker with a device of the model %s (%s, %" PRId64 " units)",
                     model->facts.name, model->facts.arch, model->facts.units);
    }
    if (sweep)
        WAIT_FOR(progress, "a worker with a device that can run %s", sweep->name);
}

/* Building and measuring overlap, so the slower of the two sets the end. */
static double estimate_left_s(const struct ks_scheduler *scheduler,
                              const struct ks_progress *progress)
{
    double unbuilt = (double)(progress->to_build - progress->built);
    double unmeasured =
        scheduler->is_winding_down ? 0 : (double)(progress->planned - progress->results);

    if (!progress->devices || (unbuilt > 0 && !progress->built) ||
        (unmeasured > 0 && scheduler->measured == 0))
        return -1;
    double building_s = unbuilt > 0 ? unbuilt * scheduler->building_s / (double)progress->built : 0;
    double measuring_s = unmeasured > 0 ? unmeasured * scheduler->measuring_s /
                                              scheduler->measured / (double)progress->devices
                                        : 0;
    double left_s = fmax(building_s, measuring_s) + ks_finals_ahead_s(scheduler);
    return fmin(left_s, fmax(0, ks_time_left_s(scheduler)));
}

void ks_scheduler_progress(const struct ks_scheduler *scheduler, struct ks_progress *progress)
{
    *progress = (struct ks_progress){.resumed = scheduler->resumed,
                                     .built = scheduler->built,
                                     .to_build = scheduler->built + scheduler->leased_units,
                                     .compiled = scheduler->compiled,
                                     .compile_s = scheduler->compile_s,
                                     .building_s = scheduler->building_s,
                                     .workers = scheduler->members->len};
    FOR_EACH(struct plan, plan, scheduler->plans)
        progress->to_build += plan->queue.length;
    FOR_EACH(struct ks_member, member, scheduler->members)
        progress->jobs += member->jobs;
    FOR_EACH(struct model, model, scheduler->models) {
        progress->devices += model->devices->len;
        FOR_EACH(struct device, device, model->devices)
            progress->busy_devices += device->lease_count > 0;
        FOR_EACH(struct series, series, model->series) {
            FOR_EACH(struct ranking, ranking, series->rankings) {
                progress->rankings++;
                progress->settled += ranking->standing.stage == KS_STAGE_SETTLED;
                progress->planned += series->plan->goal - ranking->left_out;
                progress->results += ranking->done - ranking->left_out;
                progress->failures += ranking->failures - ranking->left_out;
                progress->left_out += ranking->left_out;
            }
        }
    }
    progress->left_s = estimate_left_s(scheduler, progress);
    find_obstacle(scheduler, progress);
}

void ks_progress_describe(const struct ks_progress *progress, bool with_fleet, GString *text)
{
    g_string_append_printf(text, "%" PRId64 "/%" PRId64 " results", progress->results,
                           progress->planned);
    if (progress->failures)
        g_string_append_printf(text, " (%" PRId64 " not ok)", progress->failures);
    if (progress->to_build)
        g_string_append_printf(text, ", %" PRId64 "/%" PRId64 " built", progress->built,
                               progress->to_build);
    if (progress->rankings)
        g_string_append_printf(text, ", %" PRId64 "/%" PRId64 " finals", progress->settled,
                               progress->rankings);
    if (with_fleet)
        g_string_append_printf(text, ", %" PRId64 " workers, %" PRId64 "/%" PRId64 " devices busy",
                               progress->workers, progress->busy_devices, progress->devices);
    if (with_fleet && *progress->waiting_for) {
        g_string_append_printf(text, "; waiting for %s", progress->waiting_for);
    } else if (progress->left_s >= 0 &&
               (progress->settled < progress->rankings || !progress->rankings)) {
        g_string_append(text, ", ETA ");
        ks_span_append(text, progress->left_s);
    }
}

GArray *ks_scheduler_fleet(const struct ks_scheduler *scheduler)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct ks_fleet_part));

    FOR_EACH(struct ks_member, member, scheduler->members) {
        struct ks_fleet_part part = {member->name, .done = member->built,
                                     .held = member->units->len, .jobs = member->jobs};

        g_array_append_val(parts, part);
        for (size_t i = 0; i < member->device_count; i++) {
            const struct device *device = &member->devices[i];

            part = (struct ks_fleet_part){member->name,    device->model->facts.name,
                                          device->address, device->retired,
                                          device->results, device->lease_count};
            g_array_append_val(parts, part);
        }
    }
    return parts;
}

void ks_scheduler_describe_fleet(const struct ks_scheduler *scheduler, GString *text)
{
    FOR_EACH(struct ks_member, member, scheduler->members) {
        g_string_append_printf(text, "%s: %" PRId64 " jobs, %u units in hand, %" PRId64 " built\n",
                               member->name, member->jobs, member->units->len, member->built);
        for (const struct device *device = member->devices;
             device < member->devices + member->device_count; device++) {
            const struct lease *lease = device->lease_count ? device->leases[0] : NULL;

            g_string_append_printf(text, "  %s (%s): %" PRId64 " results, ",
                                   device->model->facts.name, device->address, device->results);
            if (device->retired)
                g_string_append_printf(text, "retired: %s\n", device->retired);
            else if (lease)
                g_string_append_printf(text, "%s %s %s\n",
                                       lease->finals ? "finals of" : "measuring",
                                       lease->ranking->series->plan->sweep->name,
                                       ks_problem_facts(lease->ranking->problem)->label);
            else
                g_string_append(text, "idle\n");
        }
    }
}
