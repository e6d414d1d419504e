/* results.h - what comes back from measure leases. */
#ifndef KS_COORDINATOR_RESULTS_H
#define KS_COORDINATOR_RESULTS_H
#include "coordinator/state.h"

int ks_results_take(struct ks_scheduler *scheduler, struct ks_member *member,
                    const struct ks_results *results, struct ks_error *err);
#endif
