/* worker.h - builds and measures what a coordinator leases to it, until the campaign is over. */
#ifndef KS_WORKER_H
#define KS_WORKER_H
#include <stdbool.h>

#include "proto/key.h"

struct ks_worker_options {
    const char *place; /* the coordinator's endpoint, or a file that holds it */
    struct ks_key key;
    const char *name;
    /* 1 << enum ks_backend for each that may be used; 0 to only build. The first of HIP, CUDA and
     * the CPU that has a device is taken, with all of its devices. */
    unsigned backends;
    int jobs;
    double patience_s; /* how long to go without a coordinator */
    bool is_local;     /* started by the coordinator, so the link is nothing to speak of */
    void (*say)(const char *text);
};

/* Runs GLib's default main context. SIGINT and SIGTERM end it with EINTR, after it has handed
 * over what it has measured. It returns with both blocked, for the process to exit. */
int ks_worker_run(const struct ks_worker_options *options, struct ks_error *err);
#endif
