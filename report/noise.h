/* noise.h - how far a time may move between two runs of the same code. */
#ifndef KS_NOISE_H
#define KS_NOISE_H
#include "record/record.h"

/* The standard deviation of a time's ratio between two runs, beyond what their intervals say. */
#define KS_USUAL_NOISE 0.007

/* What a launch costs also differs from process to process, whatever the kernel's length. This is
 * the variance that it adds to a ratio of two times on the model, which are about `call_us`. */
double ks_noise_launch_variance(const struct ks_model *model, double call_us);

/* The variance of a median, relative to it, going by its interval. */
double ks_noise_variance(const struct ks_timing *timing);

/* The change, as a share, beyond which a ratio of two times counts. `variance` is the sum of
 * theirs, and `count` is how many ratios are judged: chance takes any of them past its limit, in
 * one direction, once in a hundred comparisons. */
double ks_noise_limit(double noise, double variance, size_t count);
#endif
