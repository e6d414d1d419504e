/* gaussian.h - a Gaussian process with several outputs that share their points and their kernel, so
 * that one factorisation serves all that have values at the same points. Where that would cost too
 * much, an output shares one with more points, and is then too sure of itself around those.
 *
 * A point is its traits (traits.h) and then its hints. The kernel falls with the weighted sum of
 * two points' differences in the traits. The product of their hints is added, so each output
 * follows each hint by a slope of its own. Each output has a scale of its own, and a prior mean of
 * 0. */
#ifndef KS_GAUSSIAN_H
#define KS_GAUSSIAN_H
#include <stdbool.h>
#include <stddef.h>

#define KS_MAX_POINTS 192
#define KS_MAX_HINTS 16
#define KS_BLOCK 16 /* points that are predicted at once, in the lanes of vectors */

struct ks_gaussian;

/* `weights` is the prior for each trait's weight, and must outlive the result. It must be trained
 * before any other use, if only on no points. */
struct ks_gaussian *ks_gaussian_create(const double *weights, size_t traits, size_t hints,
                                       size_t outputs);
void ks_gaussian_destroy(struct ks_gaussian *process);

/* Replace all points. `values` is count x outputs, with NAN where an output has none. The weights
 * first take that many `steps` towards the most probable. */
void ks_gaussian_train(struct ks_gaussian *process, const float *points, const double *values,
                       size_t count, int steps);

/* Add a point whose values are still to come, for the outputs where `is_coming`: the uncertainty
 * around it shrinks, and no mean moves. Beyond KS_MAX_POINTS in all it is ignored. */
void ks_gaussian_expect(struct ks_gaussian *process, const float *point, const bool *is_coming);

struct ks_belief {
    float means[KS_BLOCK], deviations[KS_BLOCK];
};

/* For KS_BLOCK points, with a belief for each output. */
void ks_gaussian_predict(const struct ks_gaussian *process, const float *points,
                         struct ks_belief *beliefs);
#endif
