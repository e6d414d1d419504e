/* contest.h - how instances are measured: one at a time in the heats, together in the finals. */
#ifndef KS_CONTEST_H
#define KS_CONTEST_H
#include "worker/measure/entrant.h"

/* Verify, time and verify again, leaving the samples in the entrant. After the first call, each
 * has `limit_s`. `best_us` is the shape's best on this device, or 0. */
int ks_contest_heat(struct ks_entrant *entrant, double limit_s, double best_us,
                    struct ks_verdict *verdict);

/* Likewise, with the finalists' samples interleaved. Returns `count`; or the position of one that
 * failed, whose failure ends the finals. Each has a verdict. Baselines come last. */
size_t ks_contest_finals(struct ks_entrant *const *finalists, size_t count, double limit_s,
                         struct ks_verdict *verdicts);
#endif
