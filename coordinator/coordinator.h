/* coordinator.h - a scheduler on a socket: sessions with workers, their artifacts, and commits.
 * Runs on GLib's default main context. */
#ifndef KS_COORDINATOR_H
#define KS_COORDINATOR_H
#include "coordinator/scheduler.h"
#include "proto/key.h"

struct ks_coordinator;

struct ks_coordinator_options {
    const struct ks_campaign *campaign;
    struct ks_store *store;
    struct ks_limits limits;
    bool has_one_worker; /* as in struct ks_scheduler_options */
    const char *endpoint;
    struct ks_key key;
    double lease_s; /* a worker that is silent for this long loses its leases */
    void (*say)(void *owner, const char *text);
    void *owner;
};

struct ks_coordinator *ks_coordinator_create(const struct ks_coordinator_options *options,
                                             struct ks_error *err);
void ks_coordinator_destroy(struct ks_coordinator *coordinator);

const char *ks_coordinator_endpoint(const struct ks_coordinator *coordinator);
const struct ks_scheduler *ks_coordinator_scheduler(const struct ks_coordinator *coordinator);

/* After each turn of the main context: 0 while the campaign goes on; 1 when it is done, all is on
 * disk and the workers know; -1 if it has failed, with the store as of its last commit. */
int ks_coordinator_poll(struct ks_coordinator *coordinator, struct ks_error *err);

/* Take in what has arrived and commit it, before stopping early. Workers are not dismissed: they
 * wait for a coordinator to go on with the campaign. */
int ks_coordinator_flush(struct ks_coordinator *coordinator, struct ks_error *err);
#endif
