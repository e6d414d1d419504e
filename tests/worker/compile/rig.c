#include "tests/worker/compile/rig.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "generator/unit.h"
#include "util/blobs.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/intern.h"

#define PATIENCE_S 180

static void on_plan(void *owner, int64_t plan, const struct ks_pin *pin, const char *problem)
{
    struct rig *rig = owner;

    assert_int_equal(plan, RIG_PLAN);
    assert_false(rig->is_answered);
    assert_true(!pin != !problem);
    rig->is_answered = true;
    rig->problem = ks_intern(problem);
    if (pin)
        rig->pin = (struct ks_pin){ks_intern(pin->compiler), ks_intern(pin->flags),
                                   ks_intern(pin->headers)};
}

static void on_build(void *owner, const struct ks_built *build)
{
    struct rig *rig = owner;

    assert_int_equal(build->plan, RIG_PLAN);
    assert_true(rig->build_count < RIG_MOST_BUILDS);
    struct ks_built *kept = &rig->builds[rig->build_count++];
    const char **texts[] = {&kept->artifact.blob, &kept->artifact.id, &kept->artifact.symbol,
                            &kept->cause, &kept->log};

    *kept = *build;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = ks_intern(*texts[i]);
}

static void on_notice(void *owner, const char *text)
{
    ((struct rig *)owner)->notice = ks_intern(text);
}

static void on_failure(void *owner, const struct ks_error *err)
{
    ((struct rig *)owner)->failure = ks_intern(err->text);
}

void rig_serve_if_compiler(int argc, char **argv)
{
    if (argc > 1 && g_str_equal(argv[1], KS_COMPILER_ROLE))
        exit(ks_compiler_main());
}

void rig_restart(struct rig *rig, int jobs)
{
    static const struct ks_pool_events events = {on_plan, on_build, on_notice, on_failure};
    struct ks_error err;

    ks_pool_destroy(rig->pool);
    rig->notice = rig->failure = NULL;
    rig->pool = ks_pool_create(jobs, &events, rig, &err);
    if (!rig->pool)
        fail_msg("%s", err.text);
}

int rig_create(void **state)
{
    struct rig *rig = g_new0(struct rig, 1);

    *state = rig;
    rig->folder = test_folder();
    ks_file_remove_tree(test_format("%s/cache", test_root()));
    g_setenv("TMPDIR", rig->folder, TRUE);
    g_unsetenv("KSWEEP_COMPILE_TIMEOUT");
    rig_restart(rig, 2);
    return 0;
}

int rig_destroy(void **state)
{
    struct rig *rig = *state;

    ks_pool_destroy(rig->pool);
    ks_campaign_destroy(rig->campaign);
    g_free(rig);
    return 0;
}

double rig_step(double start_s)
{
    if (start_s > 0 && ks_now_s() > start_s + PATIENCE_S)
        fail_msg("nothing came in %d s", PATIENCE_S);
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(1000);
    return ks_now_s();
}

const char *rig_try_plan(struct rig *rig, const char *yaml, const char *arch)
{
    struct ks_error err;

    ks_campaign_destroy(rig->campaign);
    rig->campaign = ks_campaign_load(test_write(rig->folder, "family.yaml", yaml), &err);
    if (!rig->campaign) {
        fail_msg("%s", err.text);
        return NULL;
    }
    rig->is_answered = false;
    ks_pool_add_plan(rig->pool, RIG_PLAN, &rig->campaign->sweeps[0].spec, arch);
    rig_wait(rig->is_answered || rig->failure);
    return rig->failure ? rig->failure : rig->problem;
}

void rig_plan(struct rig *rig, const char *yaml, const char *arch)
{
    const char *problem = rig_try_plan(rig, yaml, arch);

    if (problem)
        fail_msg("%s", problem);
}

void rig_submit(struct rig *rig, int64_t first, int64_t last)
{
    rig->build_count = 0;
    for (int64_t unit = first; unit <= last; unit++)
        ks_pool_submit(rig->pool, RIG_PLAN, unit);
    rig_wait(rig->build_count > last - first || rig->failure);
}

const struct ks_built *rig_find(const struct rig *rig, int64_t unit)
{
    for (int i = 0; i < rig->build_count; i++)
        if (rig->builds[i].unit == unit)
            return &rig->builds[i];
    fail_msg("unit %d was not reported: %s", (int)unit, rig->failure ? rig->failure : "");
    return rig->builds;
}

int rig_compiled(const struct rig *rig)
{
    int count = 0;

    for (int i = 0; i < rig->build_count; i++)
        count += !rig->builds[i].cached;
    return count;
}

static void assert_built(const struct ks_built *build)
{
    if (build->status != KS_OK)
        fail_msg("%s", build->log);
    assert_true(ks_blob_exists(build->artifact.blob));
}

struct ks_built rig_build(struct rig *rig, int64_t unit)
{
    rig_submit(rig, unit, unit);
    assert_built(rig_find(rig, unit));
    return rig->builds[0];
}

struct ks_built rig_reject(struct rig *rig, int64_t unit, const char *cause)
{
    rig_submit(rig, unit, unit);
    assert_int_equal(rig_find(rig, unit)->status, KS_COMPILE_ERROR);
    assert_contains(rig->builds[0].cause, cause);
    return rig->builds[0];
}

int rig_call(const struct ks_built *build, void *const *arguments, void *stream)
{
    assert_built(build);
    g_autofree char *path = ks_blob_path(build->artifact.blob);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        fail_msg("%s", dlerror());
        return -1;
    }
    const char *(*id)(void) = dlsym(
        library, test_format(KS_ID_SYMBOL "%s", build->artifact.symbol + strlen(KS_CALL_SYMBOL)));
    int (*call)(void *const *, void *) = dlsym(library, build->artifact.symbol);
    assert_string_equal(id(), build->artifact.id);
    int result = call(arguments, stream);
    dlclose(library);
    return result;
}

const char *rig_output(const char *command)
{
    g_autofree char *output = NULL;
    int wait_status = -1;

    assert_true(g_spawn_command_line_sync(command, &output, NULL, &wait_status, NULL));
    assert_int_equal(wait_status, 0);
    return ks_intern(output);
}
