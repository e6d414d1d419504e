/* fleet.h - workers, their devices, and the device models that each get the whole campaign. */
#ifndef KS_COORDINATOR_FLEET_H
#define KS_COORDINATOR_FLEET_H
#include "coordinator/state.h"

struct model *ks_fleet_model(struct ks_scheduler *scheduler, const struct ks_model *facts,
                             struct ks_error *err);
/* End the device's leases, and give it no more. */
void ks_fleet_release(struct ks_scheduler *scheduler, struct device *device);
void ks_model_destroy(struct model *model);
void ks_member_destroy(struct ks_member *member);
#endif
