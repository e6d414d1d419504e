/* baselines.h - what joins a ranking's finals, to be compared with. */
#ifndef KS_COORDINATOR_BASELINES_H
#define KS_COORDINATOR_BASELINES_H
#include "coordinator/state.h"

void ks_baselines_require(struct plan *plan);
/* Whether one is being built, and finals should wait for that. */
bool ks_baselines_are_awaited(const struct ks_scheduler *scheduler, struct plan *plan);
/* Set the ranking's `missed_baselines` from the store. */
int ks_baselines_recall(struct ks_scheduler *scheduler, struct ranking *ranking,
                        struct ks_error *err);
/* Whether a missed one is being built. Once it is, this ends the ranking's `finals_hold`. */
bool ks_baselines_are_retried(const struct ks_scheduler *scheduler, struct ranking *ranking);
/* Append a struct ks_entry for each variant that can run in the ranking's finals. */
void ks_baselines_enter(const struct ranking *ranking, GArray *entries);
/* Record those among the results of finals; and if these were held to the end, the absent too. */
int ks_baselines_take(struct ks_scheduler *scheduler, const struct lease *lease,
                      const struct ks_results *results, bool were_held, struct ks_error *err);
#endif
