/* forecast.h - what an instance can be expected to gain over the best so far, on all shapes. */
#ifndef KS_FORECAST_H
#define KS_FORECAST_H
#include "coordinator/search/gaussian.h"
#include "coordinator/search/shapes.h"
#include "coordinator/search/traits.h"

#define KS_MAX_EXPECTED 64 /* between two lessons; more may be ignored */

struct ks_forecast;

/* `earlier` may be NULL. Otherwise it has learned from other rankings, at most KS_MAX_HINTS, and
 * speeds are expected to follow theirs. All three must outlive the result. */
struct ks_forecast *ks_forecast_create(const struct ks_traits *traits,
                                       const struct ks_shapes *shapes,
                                       const struct ks_forecast *earlier);
void ks_forecast_destroy(struct ks_forecast *forecast);

/* Take note of an instance's time on each shape: 0 where it failed, and NAN where it was not run.
 * It counts from the next lesson. */
void ks_forecast_note(struct ks_forecast *forecast, int64_t index, const double *times);

/* Learn from all that was noted, and forget what was expected. Fills `leaders` with up to `most`
 * instances that are the fastest on some shape or close to it, best first, and returns how many. */
size_t ks_forecast_learn(struct ks_forecast *forecast, int64_t *leaders, size_t most);

/* The instance is being tried, so those like it promise less. */
void ks_forecast_expect(struct ks_forecast *forecast, int64_t index);

/* The expected improvements of 1 to KS_BLOCK instances, summed over the shapes that support
 * them. With weights, a shape counts by its weight times its best time. */
void ks_forecast_gains(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                       double *gains);
#endif
