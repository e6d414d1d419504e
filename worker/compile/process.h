/* process.h - a pool's hold on one compiler process: its jobs, its deadline and its frames. */
#ifndef KS_PROCESS_H
#define KS_PROCESS_H
#include "worker/compile/job.h"

struct ks_process;

/* Each is about the first of the process's jobs, and may destroy the process. */
struct ks_process_events {
    void (*on_keyed)(void *owner, struct ks_process *process, const char *key);
    void (*on_done)(void *owner, struct ks_process *process,
                    const struct ks_compile_result *result);
    /* The process died or passed its deadline. `result` is for all of its jobs, if it has any. */
    void (*on_lost)(void *owner, struct ks_process *process,
                    const struct ks_compile_result *result);
};

struct ks_process {
    GQueue jobs;        /* those not yet answered, which it owns */
    int batch_size;     /* how many it was last told to compile; 0 for other work */
    GBytes *plan_frame; /* the last that it was sent */

    const struct ks_process_events *events;
    void *owner;
    struct ks_child *child;
    double timeout_s;
    guint deadline;
};

struct ks_process *ks_process_create(double timeout_s, const struct ks_process_events *events,
                                     void *owner, struct ks_error *err);
void ks_process_destroy(void *process);

void ks_process_warm(struct ks_process *process, const struct ks_compile_warm *warm);

/* Begin on its jobs: a probe, a unit that has no key yet, or the compile of those that have. */
void ks_process_start(struct ks_process *process);

/* Remove its first job, which the caller then owns. */
struct ks_job *ks_process_take(struct ks_process *process);
#endif
