/* pool.h - compiler processes, and the cache that keeps them from compiling anything twice.
 *
 * The pool runs on GLib's default main context. Its callbacks come from there, never from within
 * a call to the pool, and may call the pool but not destroy it. */
#ifndef KS_POOL_H
#define KS_POOL_H
#include <stdio.h>

#include "generator/target.h"
#include "proto/message.h"
#include "util/error.h"

struct ks_pool;

struct ks_pool_events {
    /* The plan can be built, like this; or `pin` is NULL and `problem` says what is missing and
     * how to get it. */
    void (*on_plan)(void *owner, int64_t plan, const struct ks_pin *pin, const char *problem);
    void (*on_build)(void *owner, const struct ks_built *build);
    /* Something that the user should hear, such as that fewer jobs are run for lack of memory. */
    void (*on_notice)(void *owner, const char *text);
    /* Building cannot go on, through no fault of an instance: a full disk, say. */
    void (*on_failure)(void *owner, const struct ks_error *err);
};

/* Processes start as they are needed, up to `jobs`. */
struct ks_pool *ks_pool_create(int jobs, const struct ks_pool_events *events, void *owner,
                               struct ks_error *err);

/* Kills the compilers and removes their scratch files. */
void ks_pool_destroy(struct ks_pool *pool);

/* Start the processes now, and ready them for a plan of this back end that is still to come. */
void ks_pool_warm(struct ks_pool *pool, enum ks_backend backend);

/* A plan is a sweep for one target, under a number of the caller's. Answered by `on_plan`. Adding
 * a number again replaces its plan, and what was under way for the old one is never reported. */
void ks_pool_add_plan(struct ks_pool *pool, int64_t plan, const struct ks_spec *spec,
                      const char *arch);

/* Queue a unit (record.h) of a plan that has its pin. Each call is answered by one `on_build`.
 * Units start in the order given, but for those that join a batch. One that is not of the plan's
 * space is a compile error. */
void ks_pool_submit(struct ks_pool *pool, int64_t plan, int64_t unit);

/* Forget all units that were submitted. Those under way still reach the cache. */
void ks_pool_cancel(struct ks_pool *pool);

/* While held the pool starts nothing, so that a CPU can be timed in quiet. */
void ks_pool_hold(struct ks_pool *pool, bool held);

/* How many processes are at work, and how many units wait for one. */
int ks_pool_running(const struct ks_pool *pool);
int ks_pool_waiting(const struct ks_pool *pool);

/* The main function of a compiler process, which the program must run when its argv[1] is this. */
#define KS_COMPILER_ROLE "_compiler"
int ks_compiler_main(void);

/* For `doctor`: a line for each compiler that ksweep could use, with its version and place or
 * with how to get it. Returns 1 << enum ks_backend for each back end that has one. */
unsigned ks_compilers_describe(FILE *out);
#endif
