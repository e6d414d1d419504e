/* job.h - a pool's plans, and the jobs that wait or run for them. */
#ifndef KS_JOB_H
#define KS_JOB_H
#include "util/hash.h"
#include "worker/compile/messages.h"

/* Counted, so that a plan's folder lasts until its last job has ended. */
struct ks_plan {
    int64_t number;
    struct ks_message *message;
    const struct ks_compile_plan *body; /* of `message` */
    GBytes *frame;                      /* for a process, with the toolchain once there is one */
    bool is_replaced;
    bool has_prelude; /* so its instances are compiled in batches */
    int fitting;      /* how many of them fit a job's share of memory; 0 until that is measured */
    int most_batched; /* lowered when a batch is killed */
};

/* Copies `body`. */
struct ks_plan *ks_plan_create(int64_t number, const struct ks_compile_plan *body);
void ks_plan_release(void *plan);
void ks_plan_set_toolchain(struct ks_plan *plan, const struct ks_toolchain *toolchain);

struct ks_job {
    struct ks_plan *plan;
    bool is_probe;
    int64_t unit;
    unsigned cancels, cuts; /* the pool's counts when it was submitted, and when it was started */
    int kills, crashes;
    int most_batched;   /* lowered when its batch fails; at 1 it is compiled plainly */
    struct ks_hash key; /* "" unless it is being compiled, or waits for a batch */
    GQueue twins;       /* jobs with the same key, which it owns and which wait for it */
};

struct ks_job *ks_job_create(struct ks_plan *plan, bool is_probe, int64_t unit);
void ks_job_destroy(void *job);

/* Whether it may share a compiler's run. The reference never does. */
bool ks_job_batches(const struct ks_job *job);

/* The job among `jobs` that has this key, or NULL. */
struct ks_job *ks_jobs_find(const GQueue *jobs, const char *key);
#endif
