/* ranking.h - one ranking's results: recording and withdrawing them. */
#ifndef KS_COORDINATOR_RANKING_H
#define KS_COORDINATOR_RANKING_H
#include "coordinator/state.h"

static inline bool ks_cell_is_done(struct cell cell)
{
    return cell.state != CELL_TODO;
}
static inline bool ks_is_strike(int64_t status)
{
    return status == KS_CRASH || status == KS_TIMEOUT;
}
int ks_ranking_save(struct ks_scheduler *scheduler, struct ranking *ranking, enum ks_stage stage,
                    struct ks_error *err);
/* Take account of a result that is in the store. */
void ks_ranking_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                     uint32_t position, const struct ks_measurement *result);
/* Append a measurement, which becomes the instance's result. `device` may be NULL. */
int ks_ranking_record(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      const struct ks_outcome *outcome, const struct device *device, int64_t finals,
                      struct ks_error *err);
int ks_ranking_record_failure(struct ks_scheduler *scheduler, struct ranking *ranking,
                              uint32_t position, enum ks_status status, const char *cause,
                              const char *detail, struct ks_error *err);
/* Withdraw the results that `doubts` picks, so that those instances are measured again. */
typedef bool ks_doubt(const struct ranking *ranking, const struct ks_measurement *result,
                      int64_t context);
int ks_ranking_withdraw(struct ks_scheduler *scheduler, struct ranking *ranking, ks_doubt *doubts,
                        int64_t context, const char *reason, struct ks_error *err);
/* End the shape with no winner; what has no result yet is skipped. */
int ks_ranking_fail(struct ks_scheduler *scheduler, struct ranking *ranking, const char *cause,
                    const char *detail, struct ks_error *err);
/* Skip an instance of such a shape, unless it has a result. */
int ks_ranking_waive(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                     struct ks_error *err);
/* Open a failed shape again. */
int ks_ranking_forgive(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err);
/* `us` is 0 for a verdict without a time. */
void ks_ranking_note_device(struct ranking *ranking, int64_t device, double us);
double ks_ranking_device_best(const struct ranking *ranking, int64_t device);
#endif
