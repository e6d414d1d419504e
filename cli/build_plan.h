/* build_plan.h - a sweep as `build` sees it: its instances, and what became of their units. */
#ifndef KS_BUILD_PLAN_H
#define KS_BUILD_PLAN_H
#include "generator/campaign.h"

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
    GArray *members;   /* int64_t: the support unit and the reference if needed, then the instances
   that   some shape may support */
    GHashTable *units; /* struct ks_build_outcome, by unit */
    const char *compiler, *flags;
};

#define KS_MEMBER(plan, i) g_array_index((plan)->members, int64_t, i)

/* Open a plan that has only its `sweep`. Clear it afterwards, even on failure. */
int ks_build_plan_open(struct ks_build_plan *plan, const struct ks_target *target,
                       struct ks_error *err);
void ks_build_plan_clear(void *plan);

int64_t ks_build_plan_unit(const struct ks_build_plan *plan, int64_t member);
struct ks_build_outcome *ks_build_plan_outcome(const struct ks_build_plan *plan, int64_t member);

struct ks_build_counts {
    int ok, failed; /* instances */
    bool can_run;   /* some instance has compiled, and so has all that checks it */
};

struct ks_build_counts ks_build_plan_count(const struct ks_build_plan *plan);
#endif
