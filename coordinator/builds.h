/* builds.h - build leases. A unit is with one worker at a time, so it is compiled again only if
 * that is lost. */
#ifndef KS_COORDINATOR_BUILDS_H
#define KS_COORDINATOR_BUILDS_H
#include "coordinator/state.h"

/* Of the workers that can build the plan. */
int64_t ks_builds_jobs(const struct ks_scheduler *scheduler, const struct plan *plan);
/* Whether the unit is built. If it is not, and has not failed, it will be. */
bool ks_builds_require(struct plan *plan, struct unit *unit);
/* A copy that lasts as long as the scheduler. */
struct ks_artifact ks_builds_keep(struct ks_scheduler *scheduler,
                                  const struct ks_artifact *artifact);
void ks_builds_finish(struct ks_scheduler *scheduler, struct plan *plan, struct unit *unit,
                      const struct ks_built *built);
int ks_builds_take(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_built *built, struct ks_error *err);
void ks_builds_lose_blob(struct ks_scheduler *scheduler, struct plan *plan, const char *blob);
void ks_builds_release(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished);
/* From now on, only what is required again is built. */
void ks_builds_clear_queue(struct plan *plan);
void ks_builds_dispatch(struct ks_scheduler *scheduler);
#endif
