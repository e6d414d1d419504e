/* station.h - a device as its worker sees it: a runner process that is watched, and replaced when
 * it crashes or hangs. Runs on GLib's default main context. */
#ifndef KS_STATION_H
#define KS_STATION_H
#include "generator/target.h"
#include "worker/measure/talk.h"

struct ks_station;

struct ks_station_events {
    /* Once, first. This callback alone may destroy the station. */
    void (*on_found)(void *owner, const struct ks_found *found);
    /* As in KS_TALK_RESULTS. With `last`, the station is free for another lease. */
    void (*on_results)(void *owner, const struct ks_results *results);
    /* With a fault, the station has given up: its lease has ended, and it takes no other. */
    void (*on_health)(void *owner, const struct ks_health *health);
};

/* Starts a runner for the back end's device of this index; with -1, only to list the devices. */
struct ks_station *ks_station_create(enum ks_backend backend, int index,
                                     const struct ks_station_events *events, void *owner,
                                     struct ks_error *err);
void ks_station_destroy(struct ks_station *station);

void ks_station_add_plan(struct ks_station *station, const struct ks_plan_notice *plan);

/* One at a time. The lease is not copied: it must last until its end is reported. */
void ks_station_measure(struct ks_station *station, const struct ks_measure_lease *lease);

/* End the lease after the instance that is being measured. */
void ks_station_cut_short(struct ks_station *station);

/* Forget the lease, without reporting its end, and all plans. */
void ks_station_reset(struct ks_station *station);
#endif
