/* agreement.h - the choice of an anchor, for a family with no reference. */
#ifndef KS_COORDINATOR_AGREEMENT_H
#define KS_COORDINATOR_AGREEMENT_H
#include "coordinator/state.h"

/* -1 with a reference, and while there is no anchor. */
int64_t ks_anchor_position(const struct ranking *ranking);
/* The instance becomes the anchor if one is needed. */
int ks_anchor_propose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      struct ks_error *err);
/* Replace or drop an anchor that has failed. */
int ks_anchor_review(struct ks_scheduler *scheduler, struct ranking *ranking, struct ks_error *err);
/* Forget the rounds so far. */
void ks_agreement_reset(struct ranking *ranking);
/* With all measured: returns 1 if the anchor stands, 0 if the ranking is measured again or failed.
 */
int ks_agreement_judge(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err);
#endif
