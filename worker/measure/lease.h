/* lease.h - one measure lease, carried out in the runner. */
#ifndef KS_LEASE_H
#define KS_LEASE_H
#include "worker/measure/shelf.h"

/* `report` is given each outcome as soon as it is known; a lease's finals come as one. Returns the
 * hash of a blob whose absence ended the lease early, or "". */
const char *ks_lease_measure(struct ks_device *device, struct ks_shelf *shelf,
                             const struct ks_measure_lease *lease,
                             void (*report)(const struct ks_results *results));
#endif
