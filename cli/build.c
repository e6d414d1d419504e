/* `build`: compile a campaign into the cache, with no device and no coordinator. */
#include <glib-unix.h>

#include "cli/build_report.h"
#include "cli/campaign.h"
#include "cli/command.h"
#include "cli/display.h"
#include "proto/message.h"
#include "util/clock.h"
#include "worker/compile/build_plan.h"

#define DISPLAY_EVERY_MS 200

struct builder {
    struct ks_pool *pool;
    GArray *plans;
    struct ks_display display;
    struct ks_progress progress;
    bool has_failed;
    struct ks_error err;
};

static void on_failure(void *data, const struct ks_error *err)
{
    struct builder *builder = data;

    if (!builder->has_failed)
        builder->err = *err;
    builder->has_failed = true;
}

static void on_plan(void *data, int64_t number, const struct ks_pin *pin, const char *problem)
{
    struct builder *builder = data;
    struct ks_build_plan *plan = &g_array_index(builder->plans, struct ks_build_plan, number);
    struct ks_error err;

    if (!pin) {
        ks_error_set(&err, ENOENT, "%s: %s cannot be compiled: %s", plan->sweep->place,
                     plan->sweep->name, problem);
        on_failure(builder, &err);
        return;
    }
    ks_build_plan_submit(plan, pin, builder->pool, number);
}

static void on_build(void *data, const struct ks_built *build)
{
    struct builder *builder = data;
    struct ks_progress *progress = &builder->progress;

    ks_build_plan_note(&g_array_index(builder->plans, struct ks_build_plan, build->plan), build);
    progress->results = ++progress->built;
    progress->failures += build->status != KS_OK;
    progress->compiled += !build->cached;
    progress->compile_s += build->compile_s;
    progress->building_s = ks_now_s() - builder->display.started_s;
    if (progress->compiled)
        progress->left_s = (double)(progress->planned - progress->built) * progress->building_s /
                           (double)progress->compiled;
}

static void on_notice(void *data, const char *text)
{
    ks_display_clear(&((struct builder *)data)->display);
    ks_print_notice(text);
}

static gboolean on_tick(void *data)
{
    struct builder *builder = data;

    ks_display_update(&builder->display, &builder->progress);
    return G_SOURCE_CONTINUE;
}

static gboolean on_signal(void *data)
{
    on_failure(data, &(struct ks_error){
                         EINTR, "stopped by a signal; what was compiled stays in the cache"});
    return G_SOURCE_CONTINUE;
}

static int compile_all(struct builder *builder, int jobs, const char *arch)
{
    static const struct ks_pool_events events = {on_plan, on_build, on_notice, on_failure};
    guint sources[] = {g_unix_signal_add_full(G_PRIORITY_HIGH, SIGINT, on_signal, builder, NULL),
                       g_unix_signal_add_full(G_PRIORITY_HIGH, SIGTERM, on_signal, builder, NULL),
                       g_timeout_add(DISPLAY_EVERY_MS, on_tick, builder)};

    ks_display_init(&builder->display, false);
    builder->pool = ks_pool_create(jobs, &events, builder, &builder->err);
    builder->has_failed = !builder->pool;
    for (guint i = 0; builder->pool && i < builder->plans->len; i++) {
        const struct ks_build_plan *plan = &g_array_index(builder->plans, struct ks_build_plan, i);

        builder->progress.planned += g_hash_table_size(plan->units);
        ks_pool_add_plan(builder->pool, i, &plan->sweep->spec, arch);
    }
    while (!builder->has_failed && builder->progress.built < builder->progress.planned)
        g_main_context_iteration(NULL, TRUE);
    ks_pool_destroy(builder->pool);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    ks_display_clear(&builder->display);
    return builder->has_failed ? -1 : 0;
}

static int report(struct builder *builder, const struct ks_target *target, bool as_json)
{
    bool can_run = true;

    ks_display_summary(&builder->display, &builder->progress);
    if (as_json)
        ks_build_print_json(builder->plans, target, &builder->progress);
    for (guint i = 0; i < builder->plans->len; i++) {
        const struct ks_build_plan *plan = &g_array_index(builder->plans, struct ks_build_plan, i);

        if (!as_json)
            ks_build_print_text(plan, target);
        can_run = can_run && ks_build_plan_count(plan).can_run;
    }
    return ks_finish_output(can_run ? KS_EXIT_DONE : KS_EXIT_FAILED);
}

int ks_build_command(int argc, char **argv)
{
    const char *arch = NULL, *format = "text";
    int64_t jobs = ks_usual_jobs();
    struct ks_target target;
    struct ks_error err;
    bool as_json;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Compile a campaign into the cache, with no GPU, and print each instance's resources\n"
            "and the failures by cause. A later run on that cache compiles nothing.\n\n"
            "The exit status is 0 even if some instances fail. It is 1 if there is no compiler,\n"
            "if none of a sweep's instances compiles, or if its reference does not.",
            "  ksweep build examples/gemm.yaml --target gfx942\n"
            "  ksweep build examples/gemm.yaml --target sm_90a --format json > built.json\n",
            (const struct ks_flag[]){
                {"target", KS_FLAG_TEXT, &arch, "ARCH", "such as gfx942, sm_90a or cpu",
                 .is_required = true},
                {"jobs", KS_FLAG_INTEGER, &jobs, "N",
                 "compilers at once (default: one for each core)", 1, KS_MAX_WORKER_JOBS},
                {"format", KS_FLAG_TEXT, &format, "text|json", "(default: text)"},
                {0}}});

    if (ks_parse_format(format, "text", &as_json, &err) < 0)
        return ks_complain(&err);
    g_autoptr(ks_campaign) campaign =
        ks_target_parse(arch, &target, &err) < 0 ? NULL : ks_load_campaign(path, false, &err);
    if (!campaign)
        return ks_complain(&err);
    g_autoptr(GArray) plans = g_array_new(FALSE, FALSE, sizeof(struct ks_build_plan));
    g_array_set_clear_func(plans, ks_build_plan_clear);
    for (size_t i = 0; i < campaign->sweep_count; i++) {
        g_array_append_val(plans, (struct ks_build_plan){&campaign->sweeps[i]});
        if (ks_build_plan_open(&g_array_index(plans, struct ks_build_plan, i), &target, &err) < 0)
            return ks_complain(&err);
    }
    struct builder builder = {.plans = plans, .progress.left_s = -1};
    if (compile_all(&builder, (int)jobs, target.arch) < 0)
        return ks_complain(&builder.err);
    return report(&builder, &target, as_json);
}
