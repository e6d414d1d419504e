/* backlog.h - the jobs that wait for a process, and which of them go together. No I/O. */
#ifndef KS_BACKLOG_H
#define KS_BACKLOG_H
#include "worker/compile/job.h"

/* Starts zeroed, and owns its jobs. */
struct ks_backlog {
    GQueue probes, units;
    GQueue keyed;     /* units that are not in the cache, and wait for a batch */
    unsigned cancels; /* only units added since the last one are wanted */
};

void ks_backlog_clear(struct ks_backlog *backlog);

void ks_backlog_add(struct ks_backlog *backlog, struct ks_job *job);

/* Put a job back at the head of its queue, without its key and with its twins behind it. */
void ks_backlog_return(struct ks_backlog *backlog, struct ks_job *job);

bool ks_backlog_wants(const struct ks_backlog *backlog, const struct ks_job *job);

/* Call after a cancel, or when a plan has been replaced. */
void ks_backlog_drop_unwanted(struct ks_backlog *backlog);

int ks_backlog_units(const struct ks_backlog *backlog);

/* The job that should start next, or NULL. `limit` processes may work. */
struct ks_job *ks_backlog_peek(struct ks_backlog *backlog, int limit);

/* What the pool's processes are doing. */
struct ks_load {
    int limit;           /* how many may work */
    int compiling;       /* how many have been told to compile */
    int compiled_units;  /* the units that those hold */
    int keying_units;    /* the units that the others hold */
    int64_t share_bytes; /* the memory for each */
};

/* Move that job to `jobs`, with those that are to be compiled together with it. */
void ks_backlog_pop(struct ks_backlog *backlog, const struct ks_load *load, GQueue *jobs);

/* Learn from a batch of `size` units that was built in `peak_bytes`. */
void ks_backlog_note_memory(struct ks_plan *plan, int size, int64_t peak_bytes,
                            int64_t share_bytes);

/* Return a job whose batch of `size` units failed with a blame that is not final. Each failure
 * takes a suspect out of the batch or halves it, so every unit comes to a verdict of its own. */
void ks_backlog_split(struct ks_backlog *backlog, struct ks_job *job, int size,
                      const struct ks_compile_result *result);
#endif
