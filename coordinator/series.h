/* series.h - a plan on one device model: checking that its shapes fit, and opening their rankings
 * with what the store already has. */
#ifndef KS_COORDINATOR_SERIES_H
#define KS_COORDINATOR_SERIES_H
#include "coordinator/state.h"

struct series *ks_series_create(struct plan *plan, struct model *model, struct ks_error *err);
int ks_series_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err);
/* Take in an instance that the plan has gained since the series was opened. */
int ks_series_admit(struct ks_scheduler *scheduler, struct series *series, uint32_t position,
                    struct ks_error *err);
void ks_series_destroy(struct series *series);
#endif
