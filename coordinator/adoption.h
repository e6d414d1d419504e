/* adoption.h - what a searched plan takes over from the store. */
#ifndef KS_COORDINATOR_ADOPTION_H
#define KS_COORDINATOR_ADOPTION_H
#include "coordinator/state.h"

/* Admit the instances that the series' rankings have tried, whatever the budget. */
int ks_adopt_stored(struct ks_scheduler *scheduler, struct series *series,
                    const struct ks_shapes *shapes, struct ks_error *err);
#endif
