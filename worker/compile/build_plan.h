/* build_plan.h - a sweep that is compiled with no coordinator, and what became of its units. */
#ifndef KS_BUILD_PLAN_H
#define KS_BUILD_PLAN_H
#include "generator/campaign.h"
#include "worker/compile/pool.h"

/* What became of a unit. The strings are interned. */
struct ks_build_outcome {
    const char *cause, *log; /* NULL when it compiled */
    struct ks_resources resources;
    bool cached;
};

/* A sweep. Its number in the pool is its place in the campaign. */
struct ks_build_plan {
    const struct ks_sweep *sweep;
    struct ks_family *family;
    /* int64_t: the support unit and the reference if needed, then the instances that some shape
     * may support. */
    GArray *members;
    GHashTable *units; /* struct ks_build_outcome, by unit */
    const char *compiler, *flags;
};

#define KS_MEMBER(plan, i) g_array_index((plan)->members, int64_t, i)

/* Open a plan that has only its `sweep`. Clear it afterwards, even on failure. */
int ks_build_plan_open(struct ks_build_plan *plan, const struct ks_target *target,
                       struct ks_error *err);
void ks_build_plan_clear(void *plan);

/* For the pool's `on_plan` and `on_build`: queue each unit once, and keep what became of one. */
void ks_build_plan_submit(struct ks_build_plan *plan, const struct ks_pin *pin,
                          struct ks_pool *pool, int64_t number);
void ks_build_plan_note(struct ks_build_plan *plan, const struct ks_built *build);

struct ks_build_outcome *ks_build_plan_outcome(const struct ks_build_plan *plan, int64_t member);

struct ks_build_counts {
    int ok, failed; /* instances */
    bool can_run;   /* some instance has compiled, and so has all that checks it */
};

struct ks_build_counts ks_build_plan_count(const struct ks_build_plan *plan);
#endif
