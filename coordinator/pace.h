/* pace.h - how long leases take: learning it, sizing them by it, and telling when one is late. */
#ifndef KS_COORDINATOR_PACE_H
#define KS_COORDINATOR_PACE_H
#include "coordinator/state.h"

/* From a lease that is about to end. */
void ks_pace_learn(struct ks_scheduler *scheduler, const struct lease *lease);
uint32_t ks_pace_lease_size(const struct device *device, const struct ranking *ranking);
bool ks_pace_is_late(const struct ks_scheduler *scheduler, const struct lease *lease,
                     double since_s);
/* Whether another device could set its shape up sooner than its own would come to it. */
bool ks_pace_is_cheap_to_move(const struct lease *lease);
#endif
