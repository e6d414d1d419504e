/* backlog.h - the instances that a ranking has still to lease. */
#ifndef KS_COORDINATOR_BACKLOG_H
#define KS_COORDINATOR_BACKLOG_H
#include "coordinator/state.h"

/* Does nothing for an instance that has a result or a holder. */
void ks_backlog_give_back(struct ranking *ranking, uint32_t position);
/* What was deferred gets another look. */
void ks_backlog_resume(struct ranking *ranking);
/* An upper bound on the instances that could be leased now. */
uint32_t ks_backlog_size(const struct ranking *ranking);
/* Take up to `most` of them, with no more than `tolerated` losses, recording on the way those that
 * need no device. Returns how many; the caller leases them or gives them back. */
int ks_backlog_take(struct ks_scheduler *scheduler, struct ranking *ranking, int tolerated,
                    uint32_t *positions, uint32_t most, struct ks_error *err);
#endif
