/* process.h - the insides of gaussian.h, which gaussian.c conditions on its points, fitting.c fits
 * and prediction.c predicts from. */
#ifndef KS_SEARCH_PROCESS_H
#define KS_SEARCH_PROCESS_H
#include <glib.h>

#include "coordinator/search/cholesky.h"

#define MAX_GROUPS 32

/* The points at which some outputs have values. */
struct group {
    size_t known, count; /* points with values, and with the expected ones */
    size_t rows[KS_MAX_POINTS];
    ks_triangle factor; /* Cholesky's L of their kernel */
};

struct output {
    struct group *group; /* which holds all of its points, and no others if there was room */
    double whitened[KS_MAX_POINTS]; /* the solution z of L z = values */
    double scale;
};

struct ks_gaussian {
    size_t traits, width; /* a point's width is its traits and its hints */
    const double *priors;
    float *weights;
    size_t count;  /* points, with the expected ones */
    float *points; /* count x width */
    ks_triangle kernel;
    struct group *groups[MAX_GROUPS]; /* those beyond group_count are kept for reuse */
    struct group spare;               /* for one output at a time */
    size_t group_count, output_count;
    struct output outputs[];
};

/* Squared, since speed changes smoothly with a size. With the plain gap, searches took a tenth
 * longer. */
static inline float difference(float a, float b)
{
    float square = (a - b) * (a - b);

    return square < 1 ? square : 1;
}

/* A mixture of exp(-distance) at all scales, so that even distant points share something. */
static inline float likeness(float distance)
{
    return 1 / (1 + distance);
}

static inline const float *point_at(const struct ks_gaussian *process, size_t row)
{
    return process->points + row * process->width;
}

static inline float distance_between(const struct ks_gaussian *process, const float *a,
                                     const float *b)
{
    float sum = 0;

    for (size_t trait = 0; trait < process->traits; trait++)
        sum += process->weights[trait] * difference(a[trait], b[trait]);
    return sum;
}

static inline float product_of_hints(const struct ks_gaussian *process, const float *a,
                                     const float *b)
{
    float sum = 0;

    for (size_t hint = process->traits; hint < process->width; hint++)
        sum += a[hint] * b[hint];
    return sum;
}

/* Work the kernel and the groups' factors out again, for these points and today's weights. */
void ks_process_refresh(struct ks_gaussian *process, const float *points);

/* Set the output's `whitened` and `scale`. */
void ks_process_condition(struct ks_gaussian *process, const double *values, size_t at);

/* Move the weights, and refresh. The outputs must be conditioned afterwards. */
void ks_process_fit(struct ks_gaussian *process, const float *points, const double *values,
                    int steps);
#endif
