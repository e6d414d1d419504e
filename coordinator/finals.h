/* finals.h - who meets in a ranking's finals, and when it is settled. */
#ifndef KS_COORDINATOR_FINALS_H
#define KS_COORDINATOR_FINALS_H
#include "coordinator/state.h"

#define MAX_FINALISTS 96
/* Whether an idle device should hold them now, though some instances are still being compiled. */
bool ks_finals_may_be_early(const struct ks_scheduler *scheduler, const struct ranking *ranking);
/* Then, or with all measured, or no time left: choose the finalists, best first, and return how
 * many. With none, the ranking has been settled or reopened, or waits for a build. */
int ks_finals_choose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t *positions,
                     struct ks_error *err);
int ks_finals_take(struct ks_scheduler *scheduler, struct lease *lease,
                   const struct ks_results *results, struct ks_error *err);
double ks_finals_estimate_s(const struct ranking *ranking);
#endif
