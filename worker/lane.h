/* lane.h - one device's queue of measure leases, and its outcomes on their way out. */
#ifndef KS_LANE_H
#define KS_LANE_H
#include "proto/transfer.h"
#include "worker/measure/station.h"

struct ks_lane;

struct ks_lane_events {
    /* Once, first. This callback alone may destroy the lane. */
    void (*on_found)(void *owner, int index, const struct ks_found *found);
    void (*on_results)(void *owner, struct ks_results *results); /* all but the serial is set */
    void (*on_health)(void *owner, const struct ks_health *health);
};

struct ks_lane *ks_lane_create(enum ks_backend backend, int index,
                               const struct ks_lane_events *events, void *owner,
                               struct ks_error *err);
void ks_lane_destroy(struct ks_lane *lane);

void ks_lane_add_plan(struct ks_lane *lane, const struct ks_plan_notice *plan);

/* Queue the lease, and ask `downloads` for the artifacts that this host lacks. */
void ks_lane_add_lease(struct ks_lane *lane, const struct ks_measure_lease *lease,
                       struct ks_downloads *downloads);

/* A download has ended. The leases that need a blob that did not arrive end too. */
void ks_lane_note_blob(struct ks_lane *lane, const char *blob, bool arrived);

void ks_lane_revoke(struct ks_lane *lane, int64_t lease);

bool ks_lane_is_busy(const struct ks_lane *lane);
bool ks_lane_can_start(const struct ks_lane *lane);
void ks_lane_start(struct ks_lane *lane);

/* Pass on the outcomes that have gathered. */
void ks_lane_flush(struct ks_lane *lane);

/* For a new session: flush, forget all leases and plans, and repeat the device's last health. */
void ks_lane_reset(struct ks_lane *lane);
#endif
