/* leases.h - granting, revoking and ending measure leases. */
#ifndef KS_COORDINATOR_LEASES_H
#define KS_COORDINATOR_LEASES_H
#include "coordinator/state.h"

void ks_lease_grant(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking,
                    const uint32_t *positions, int count, bool is_finals);
/* Its work goes back at once. It stays with its device until the worker says that it has ended. */
void ks_lease_revoke(struct ks_scheduler *scheduler, struct lease *lease);
void ks_leases_revoke_all(struct ks_scheduler *scheduler, struct ranking *ranking);
/* The lease is freed. */
void ks_lease_end(struct ks_scheduler *scheduler, struct lease *lease);
#endif
