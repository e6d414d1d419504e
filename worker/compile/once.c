#include "worker/compile/once.h"

#include "worker/compile/pool.h"

struct errand {
    struct ks_pool *pool;
    int64_t unit;
    struct ks_artifact *artifact;
    struct ks_error *err;
    int status; /* 1 until it has ended */
};

static void on_plan(void *owner, int64_t plan, const struct ks_pin *pin, const char *problem)
{
    struct errand *errand = owner;

    if (pin)
        ks_pool_submit(errand->pool, plan, errand->unit);
    else
        errand->status = ks_fail(errand->err, ENOENT, "%s", problem);
}

static void on_build(void *owner, const struct ks_built *build)
{
    struct errand *errand = owner;

    if (build->status == KS_OK)
        *errand->artifact = ks_artifact_intern(&build->artifact);
    errand->status = build->status == KS_OK ? 0 : ks_fail(errand->err, EIO, "%s", build->log);
}

static void on_notice(void *owner, const char *text)
{
}

static void on_failure(void *owner, const struct ks_error *err)
{
    struct errand *errand = owner;

    errand->status = ks_fail(errand->err, err->code, "%s", err->text);
}

int ks_compile_once(const struct ks_spec *spec, const char *arch, int64_t unit,
                    struct ks_artifact *artifact, struct ks_error *err)
{
    static const struct ks_pool_events events = {on_plan, on_build, on_notice, on_failure};
    struct errand errand = {NULL, unit, artifact, err, 1};

    if (!(errand.pool = ks_pool_create(1, &events, &errand, err)))
        return -1;
    ks_pool_add_plan(errand.pool, 0, spec, arch);
    while (errand.status > 0)
        g_main_context_iteration(NULL, TRUE);
    ks_pool_destroy(errand.pool);
    return errand.status;
}
