/* The most probable weights of a Gaussian process's traits. */
#include <math.h>

#include "coordinator/search/process.h"

#define PRIOR_WIDTH 1.1  /* the standard deviation of a weight's logarithm */
#define FIRST_STRIDE 0.3 /* likewise in the logarithm */
#define MAX_FITTED_OUTPUTS 24

/* With K the kernel matrix of the group and a = K^-1 y / scale, add a a' - K^-1 for those of its
 * outputs that are fitted to the lower half of `surprises`, which is over all points. */
static void add_surprises(struct ks_gaussian *process, struct group *group, const double *values,
                          size_t fitted, double *surprises)
{
    size_t count = group->known, members = 0;

    for (size_t at = 0; at < fitted; at++) {
        size_t place = at * process->output_count / fitted;
        struct output *output = &process->outputs[place];
        double *alphas = output->whitened;

        if (output->group != group)
            continue;
        members++;
        ks_process_condition(process, values, place);
        ks_cholesky_solve_back(group->factor, alphas, count);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                surprises[group->rows[i] * process->count + group->rows[j]] +=
                    alphas[i] * alphas[j] / (output->scale * output->scale);
    }

    g_autofree double *columns = g_new0(double, count *count); /* of L^-1, one in each row */
    for (size_t i = 0; members && i < count; i++) {
        columns[i * count + i] = 1;
        ks_cholesky_solve(group->factor, columns + i * count, i, count);
        for (size_t j = 0; j < i; j++)
            surprises[group->rows[i] * process->count + group->rows[j]] -=
                (double)members *
                ks_dot(columns + i * count + i, columns + j * count + i, count - i);
    }
}

/* The gradient of the log marginal likelihood by the logarithm of each weight: half the sum of the
 * surprises times the kernel's derivative. */
static void find_gradient(struct ks_gaussian *process, const double *values, double *gradient)
{
    size_t count = process->count, fitted = MIN(process->output_count, MAX_FITTED_OUTPUTS);
    g_autofree double *surprises = g_new0(double, count *count);

    for (size_t i = 0; i < process->group_count; i++)
        add_surprises(process, process->groups[i], values, fitted, surprises);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            const float *a = point_at(process, i), *b = point_at(process, j);
            float distance = distance_between(process, a, b);
            double slope = -surprises[i * count + j] * likeness(distance) * likeness(distance);

            for (size_t trait = 0; trait < process->traits; trait++)
                gradient[trait] += slope * difference(a[trait], b[trait]);
        }
    }
    /* Outputs are far from independent, so they count as fewer than they are. */
    for (size_t trait = 0; trait < process->traits; trait++)
        gradient[trait] *= process->weights[trait] / sqrt((double)fitted);
}

/* Rprop: a weight's stride grows while its gradient keeps its sign, and halves when that turns. The
 * prior is log-normal. */
void ks_process_fit(struct ks_gaussian *process, const float *points, const double *values,
                    int steps)
{
    g_autofree double *strides = g_new0(double, process->traits);

    for (int step = 0; step < steps; step++) {
        g_autofree double *gradient = g_new0(double, process->traits);

        find_gradient(process, values, gradient);
        for (size_t i = 0; i < process->traits; i++) {
            double slope = gradient[i] - log(process->weights[i] / process->priors[i]) /
                                             (PRIOR_WIDTH * PRIOR_WIDTH);
            double stride = fabs(strides[i]) * (slope * strides[i] > 0 ? 1.2 : 0.5);

            strides[i] = copysign(step ? stride : FIRST_STRIDE, slope);
            process->weights[i] *= (float)exp(strides[i]);
        }
        ks_process_refresh(process, points);
    }
}
