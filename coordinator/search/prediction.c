/* What a Gaussian process believes of new points, in the lanes of vectors. */
#include <math.h>
#include <string.h>

#include "coordinator/search/process.h"
#include "coordinator/search/traits.h"

/* The kernel between each of the process's points and each lane. */
static void compare(const struct ks_gaussian *process, const float *points,
                    float kernel[][KS_BLOCK])
{
    float lanes[KS_MAX_TRAITS + KS_MAX_HINTS][KS_BLOCK];

    g_assert(process->traits <= process->width);
    for (size_t at = 0; at < process->width; at++)
        for (int lane = 0; lane < KS_BLOCK; lane++)
            lanes[at][lane] = points[lane * process->width + at];
    for (size_t i = 0; i < process->count; i++) {
        const float *point = point_at(process, i);
        float sums[KS_BLOCK] = {0};

        for (size_t trait = 0; trait < process->traits; trait++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                sums[lane] +=
                    process->weights[trait] * difference(point[trait], lanes[trait][lane]);
        for (int lane = 0; lane < KS_BLOCK; lane++)
            sums[lane] = likeness(sums[lane]);
        for (size_t hint = process->traits; hint < process->width; hint++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                sums[lane] += point[hint] * lanes[hint][lane];
        memcpy(kernel[i], sums, sizeof sums);
    }
}

static void predict_group(const struct ks_gaussian *process, const struct group *group,
                          float kernel[][KS_BLOCK], const float *variances,
                          struct ks_belief *beliefs)
{
    float solved[KS_MAX_POINTS][KS_BLOCK], explained[KS_BLOCK] = {0}, spreads[KS_BLOCK];

    for (size_t i = 0; i < group->count; i++) {
        const double *row = group->factor[i];
        float sums[KS_BLOCK];

        memcpy(sums, kernel[group->rows[i]], sizeof sums);
        for (size_t j = 0; j < i; j++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                sums[lane] -= (float)row[j] * solved[j][lane];
        for (int lane = 0; lane < KS_BLOCK; lane++)
            solved[i][lane] = sums[lane] / (float)row[i];
        for (int lane = 0; lane < KS_BLOCK; lane++)
            explained[lane] += solved[i][lane] * solved[i][lane];
    }
    for (int lane = 0; lane < KS_BLOCK; lane++)
        spreads[lane] = sqrtf(fmaxf(variances[lane] - explained[lane], 1e-6f));
    for (size_t at = 0; at < process->output_count; at++) {
        const struct output *output = &process->outputs[at];
        struct ks_belief belief = {0};

        if (output->group != group)
            continue;
        for (size_t i = 0; i < group->known; i++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                belief.means[lane] += (float)output->whitened[i] * solved[i][lane];
        for (int lane = 0; lane < KS_BLOCK; lane++)
            belief.deviations[lane] = spreads[lane] * (float)output->scale;
        beliefs[at] = belief;
    }
}

void ks_gaussian_predict(const struct ks_gaussian *process, const float *points,
                         struct ks_belief *beliefs)
{
    float kernel[KS_MAX_POINTS][KS_BLOCK], variances[KS_BLOCK];

    compare(process, points, kernel);
    for (int lane = 0; lane < KS_BLOCK; lane++) {
        const float *point = points + lane * process->width;

        variances[lane] = 1 + product_of_hints(process, point, point);
    }
    for (size_t i = 0; i < process->group_count; i++)
        predict_group(process, process->groups[i], kernel, variances, beliefs);
}
