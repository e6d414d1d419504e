/* retirement.h - devices that fail a known-good kernel or are slow at it, and what becomes of their
 * results. */
#ifndef KS_COORDINATOR_RETIREMENT_H
#define KS_COORDINATOR_RETIREMENT_H
#include "coordinator/state.h"

int ks_take_health(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_health *health, struct ks_error *err);
int ks_retire_the_slow(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err);
#endif
