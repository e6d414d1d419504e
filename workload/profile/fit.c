#include "workload/profile/fit.h"

#include "generator/problem.h"
#include "generator/sweep.h"

#define SAMPLE_UNITS 100

struct trial {
    const struct ks_problem *problem;
    int allows;
    const char *constraint; /* the last that failed */
    struct ks_error *err;
};

static bool try_instance(void *context, int64_t index)
{
    struct trial *trial = context;

    trial->allows = ks_problem_supports(trial->problem, index, &trial->constraint, trial->err);
    return trial->allows == 0;
}

static int check_fit(const struct ks_sweep *sweep, enum ks_backend backend, const char *shape,
                     int64_t memory_bytes, struct ks_error *err)
{
    struct ks_target target = ks_sweep_sample_target(backend);
    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, err);
    g_autoptr(ks_problem) problem =
        family ? ks_problem_open(family, shape, SAMPLE_UNITS, err) : NULL;
    g_autofree struct ks_call *call = g_new(struct ks_call, 1);
    struct trial trial = {problem, .err = err};

    if (!problem || ks_problem_call(problem, KS_UNIT_REFERENCE, call, err) < 0 ||
        ks_space_walk(ks_family_space(family), try_instance, &trial, err) < 0 || trial.allows < 0)
        return -1;
    if (!trial.allows)
        return ks_fail(err, ENOTSUP, "no instance takes it, as with the constraint %s",
                       trial.constraint);
    return memory_bytes ? ks_problem_check_memory(problem, "the profile's GPU", memory_bytes, err)
                        : 0;
}

unsigned ks_fit_backends(const struct ks_sweep *sweep, unsigned backends, const char *shape,
                         int64_t memory_bytes, struct ks_error *err)
{
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        if ((backends >> backend & 1) && check_fit(sweep, backend, shape, memory_bytes, err) < 0)
            backends &= ~(1U << backend);
    return backends;
}
