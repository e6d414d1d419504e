/* local.h - a worker in a child of its coordinator's process. */
#ifndef KS_LOCAL_WORKER_H
#define KS_LOCAL_WORKER_H
#include "proto/key.h"
#include "util/child.h"

/* The two end with each other, so neither need time the other out. */
#define KS_LOCAL_PATIENCE_S 1e9

/* As in struct ks_worker_options. */
struct ks_local_worker {
    const char *endpoint;
    const struct ks_key *key;
    unsigned backends;
    int64_t jobs;
};

/* Each frame from the child is a KS_NOTICE: something to tell the user, or why it has failed. */
struct ks_child *ks_local_worker_spawn(const struct ks_local_worker *worker,
                                       const struct ks_child_events *events, void *owner,
                                       struct ks_error *err);

/* The child's main function, which the program must run when its argv[1] is this. */
#define KS_LOCAL_WORKER_ROLE "_worker"
int ks_local_worker_main(void);
#endif
