/* choice.h - which of a plan's instances a search tries, and how many at a time. */
#ifndef KS_COORDINATOR_CHOICE_H
#define KS_COORDINATOR_CHOICE_H
#include "coordinator/state.h"

/* For a searched plan's series, whose rankings have their ids but not yet their results. */
int ks_choice_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err);
/* Add the instance to the plan, and to each of its series that is open. */
int ks_choice_admit(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err);
/* Take in an instance that no search chose, such as one whose result a worker has kept from an
 * earlier coordinator, if it is new and the budget allows. */
int ks_choice_adopt(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err);
void ks_choice_destroy(struct choice *choice);
void ks_choice_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                    uint32_t position, const struct ks_outcome *outcome);
int ks_choice_dispatch(struct ks_scheduler *scheduler, struct plan *plan, struct ks_error *err);
#endif
