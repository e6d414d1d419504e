/* rig.h - a real pool with real compilers, and a record of all that it reports. */
#ifndef KS_TEST_RIG_H
#define KS_TEST_RIG_H
#include "generator/campaign.h"
#include "tests/support/testing.h"
#include "worker/compile/pool.h"

#define RIG_PLAN 7
#define RIG_MOST_BUILDS 32

struct rig {
    const char *folder; /* for the test's files; also the pool's TMPDIR */
    struct ks_pool *pool;
    struct ks_campaign *campaign;
    bool is_answered;
    struct ks_pin pin;
    const char *problem, *notice, *failure;
    struct ks_built builds[RIG_MOST_BUILDS]; /* in the order reported */
    int build_count;
};

/* Each test gets a rig as its state, with an empty cache and a pool of two jobs. */
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_create, rig_destroy)
int rig_create(void **state);
int rig_destroy(void **state);

/* Begin `main` with this: the pool runs the test program as its compiler process. */
void rig_serve_if_compiler(int argc, char **argv);

/* A new pool, which sees the environment as it is now. */
void rig_restart(struct rig *rig, int jobs);

/* Run the main loop until `condition` holds. */
#define rig_wait(condition)                             \
    for (double rig_start = rig_step(0); !(condition);) \
    rig_step(rig_start)
double rig_step(double start_s);

/* Add the campaign or family in `yaml` as RIG_PLAN. Returns its problem, or NULL. */
const char *rig_try_plan(struct rig *rig, const char *yaml, const char *arch);
void rig_plan(struct rig *rig, const char *yaml, const char *arch);

/* Forget earlier builds, submit the units from `first` to `last` together, and wait for them all or
 * for the pool to fail. */
void rig_submit(struct rig *rig, int64_t first, int64_t last);
const struct ks_built *rig_find(const struct rig *rig, int64_t unit);
/* How many of the builds ran a compiler. */
int rig_compiled(const struct rig *rig);

/* Build one unit, which must succeed; or must fail with `cause` in its cause. */
struct ks_built rig_build(struct rig *rig, int64_t unit);
struct ks_built rig_reject(struct rig *rig, int64_t unit, const char *cause);

/* Load a library, check its id, and call it. */
int rig_call(const struct ks_built *build, void *const *arguments, void *stream);

/* The standard output of a command that must succeed. */
const char *rig_output(const char *command);
#endif
