/* losses.h - what is made of leases whose workers vanish. */
#ifndef KS_COORDINATOR_LOSSES_H
#define KS_COORDINATOR_LOSSES_H
#include "coordinator/state.h"

/* Its worker vanished while it ran. */
int ks_losses_blame(struct ks_scheduler *scheduler, const struct lease *lease,
                    struct ks_error *err);
/* The most losses that work may have to its name, to be leased beside what the worker has. */
int ks_losses_tolerated(const struct ks_member *member);
#endif
