/* plan.h - a sweep for one target: its instances in the order that they are tried, and its pin. */
#ifndef KS_COORDINATOR_PLAN_H
#define KS_COORDINATOR_PLAN_H
#include "coordinator/state.h"

struct plan *ks_plan_for(struct ks_scheduler *scheduler, size_t place,
                         const struct ks_target *target, struct ks_error *err);
void ks_plan_destroy(struct plan *plan);
void ks_plan_announce(struct ks_scheduler *scheduler, struct plan *plan, struct ks_member *member);
int ks_plan_pin(struct ks_scheduler *scheduler, struct plan *plan, const struct ks_pin *pin,
                struct ks_error *err);
int ks_plan_take_offer(struct ks_scheduler *scheduler, struct ks_member *member,
                       const struct ks_offer *offer, struct ks_error *err);
/* Returns its position. */
uint32_t ks_plan_add(struct ks_scheduler *scheduler, struct plan *plan, int64_t index);
/* Whether the instance is of its domain, and has not been added. */
bool ks_plan_lacks(const struct plan *plan, int64_t index);
/* -1 for what is not of the plan. */
int64_t ks_plan_position(const struct plan *plan, int64_t index);
struct unit *ks_plan_unit_at(const struct plan *plan, int64_t position);
#endif
