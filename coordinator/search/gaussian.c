#include "coordinator/search/gaussian.h"

#include <math.h>
#include <string.h>

#include "coordinator/search/traits.h"

#define NOISE 0.001      /* its variance, as a share of the signal's */
#define PRIOR_WIDTH 1.1  /* the standard deviation of a weight's logarithm */
#define FIRST_STRIDE 0.3 /* likewise in the logarithm */
#define MAX_FITTED_OUTPUTS 24

/* An output's scale is taken to be this, with the weight of so many values. One that has a single
 * value would otherwise seem certain everywhere. */
#define PRIOR_SCALE 0.25
#define PRIOR_VALUES 3

typedef double triangle[KS_MAX_POINTS][KS_MAX_POINTS];

struct ks_gaussian {
    size_t traits, width, outputs; /* a point's width is its traits and its hints */
    const double *priors;
    float *weights;
    size_t known, count; /* points with values, and with the expected ones */
    float *points;       /* count x width */
    triangle kernel;
    triangle factor;  /* Cholesky's L of that */
    triangle partial; /* likewise, for the points where one output has values */
    double *whitened; /* outputs x KS_MAX_POINTS: the solutions z of L z = values */
    double *scales;
};

struct ks_gaussian *ks_gaussian_create(const double *weights, size_t traits, size_t hints,
                                       size_t outputs)
{
    struct ks_gaussian *process = g_new0(struct ks_gaussian, 1);

    process->traits = traits;
    process->width = traits + hints;
    process->outputs = outputs;
    process->priors = weights;
    process->weights = g_new(float, traits);
    process->points = g_new(float, process->width *KS_MAX_POINTS + 1);
    process->whitened = g_new(double, outputs *KS_MAX_POINTS);
    process->scales = g_new0(double, outputs);
    for (size_t i = 0; i < traits; i++)
        process->weights[i] = (float)weights[i];
    return process;
}

void ks_gaussian_destroy(struct ks_gaussian *process)
{
    g_free(process->weights);
    g_free(process->points);
    g_free(process->whitened);
    g_free(process->scales);
    g_free(process);
}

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

static const float *point_at(const struct ks_gaussian *process, size_t row)
{
    return process->points + row * process->width;
}

static float distance_between(const struct ks_gaussian *process, const float *a, const float *b)
{
    float sum = 0;

    for (size_t trait = 0; trait < process->traits; trait++)
        sum += process->weights[trait] * difference(a[trait], b[trait]);
    return sum;
}

static float product_of_hints(const struct ks_gaussian *process, const float *a, const float *b)
{
    float sum = 0;

    for (size_t hint = process->traits; hint < process->width; hint++)
        sum += a[hint] * b[hint];
    return sum;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;

    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Solve L x = b in place, where b is 0 before `first`. */
static void solve(triangle factor, double *b, size_t first, size_t count)
{
    for (size_t i = first; i < count; i++)
        b[i] = (b[i] - dot(factor[i] + first, b + first, i - first)) / factor[i][i];
}

/* Turn a row that holds the kernel's values into the factor's. */
static void extend(triangle factor, size_t row)
{
    solve(factor, factor[row], 0, row);
    factor[row][row] = sqrt(fmax(factor[row][row] - dot(factor[row], factor[row], row), 0) + NOISE);
}

void ks_gaussian_expect(struct ks_gaussian *process, const float *point)
{
    size_t row = process->count;

    if (row == KS_MAX_POINTS)
        return;
    memcpy(process->points + row * process->width, point, process->width * sizeof *point);
    for (size_t i = 0; i <= row; i++)
        process->factor[row][i] = process->kernel[row][i] = process->kernel[i][row] =
            likeness(distance_between(process, point, point_at(process, i))) +
            product_of_hints(process, point, point_at(process, i));
    extend(process->factor, process->count++);
}

static void factorise(struct ks_gaussian *process, const float *points)
{
    process->count = 0;
    for (size_t i = 0; i < process->known; i++)
        ks_gaussian_expect(process, points + i * process->width);
}

/* Replace each NAN by what the other values predict there, which moves no mean. Returns how many
 * those are. */
static size_t fill_in(struct ks_gaussian *process, double *values)
{
    size_t given[KS_MAX_POINTS], count = 0;
    double alphas[KS_MAX_POINTS];

    for (size_t i = 0; i < process->known; i++)
        if (!isnan(values[i]))
            given[count++] = i;
    if (count == process->known)
        return count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++)
            process->partial[i][j] = process->kernel[given[i]][given[j]];
        extend(process->partial, i);
        alphas[i] = values[given[i]];
    }
    solve(process->partial, alphas, 0, count);
    for (size_t i = count; i-- > 0;) {
        alphas[i] /= process->partial[i][i];
        for (size_t j = 0; j < i; j++)
            alphas[j] -= process->partial[i][j] * alphas[i];
    }
    for (size_t i = 0; i < process->known; i++) {
        if (!isnan(values[i]))
            continue;
        values[i] = 0;
        for (size_t j = 0; j < count; j++)
            values[i] += process->kernel[i][given[j]] * alphas[j];
    }
    return count;
}

static void whiten(struct ks_gaussian *process, const double *values, size_t output)
{
    double *whitened = process->whitened + output * KS_MAX_POINTS;

    for (size_t i = 0; i < process->known; i++)
        whitened[i] = values[i * process->outputs + output];
    size_t given = fill_in(process, whitened);
    solve(process->factor, whitened, 0, process->known);
    process->scales[output] =
        sqrt((dot(whitened, whitened, process->known) + PRIOR_VALUES * PRIOR_SCALE * PRIOR_SCALE) /
             (double)(given + PRIOR_VALUES));
}

/* The gradient of the log marginal likelihood by the logarithm of each weight. With K the kernel
 * matrix and a = K^-1 y / scale, it is half the sum of (a a' - K^-1) times K's derivative. */
static void find_gradient(struct ks_gaussian *process, const double *values, double *gradient)
{
    size_t count = process->known, fitted = MIN(process->outputs, MAX_FITTED_OUTPUTS);
    g_autofree double *columns = g_new0(double, count *count); /* of L^-1, one in each row */
    g_autofree double *alphas = g_new(double, count *fitted);

    for (size_t at = 0; at < fitted; at++)
        whiten(process, values, at * process->outputs / fitted);
    for (size_t i = 0; i < count; i++) {
        double *column = columns + i * count;

        column[i] = 1;
        solve(process->factor, column, i, count);
        for (size_t at = 0; at < fitted; at++) {
            size_t output = at * process->outputs / fitted;

            alphas[i * fitted + at] =
                dot(column, process->whitened + output * KS_MAX_POINTS, count) /
                process->scales[output];
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            const float *a = point_at(process, i), *b = point_at(process, j);
            float distance = distance_between(process, a, b);
            double surprise =
                dot(alphas + i * fitted, alphas + j * fitted, fitted) / (double)fitted -
                dot(columns + i * count + i, columns + j * count + i, count - i);
            double slope = -surprise * likeness(distance) * likeness(distance);

            for (size_t trait = 0; trait < process->traits; trait++)
                gradient[trait] += slope * difference(a[trait], b[trait]);
        }
    }
    /* Outputs are far from independent, so they count as fewer than they are. */
    for (size_t trait = 0; trait < process->traits; trait++)
        gradient[trait] *= process->weights[trait] * sqrt((double)fitted);
}

/* Rprop: a weight's stride grows while its gradient keeps its sign, and halves when that turns. The
 * prior is log-normal. */
void ks_gaussian_train(struct ks_gaussian *process, const float *points, const double *values,
                       size_t count, int steps)
{
    g_autofree double *strides = g_new0(double, process->traits);

    g_assert(count <= KS_MAX_POINTS);
    process->known = count;
    factorise(process, points);
    for (int step = 0; step < steps && count > 1; step++) {
        g_autofree double *gradient = g_new0(double, process->traits);

        find_gradient(process, values, gradient);
        for (size_t i = 0; i < process->traits; i++) {
            double slope = gradient[i] - log(process->weights[i] / process->priors[i]) /
                                             (PRIOR_WIDTH * PRIOR_WIDTH);
            double stride = fabs(strides[i]) * (slope * strides[i] > 0 ? 1.2 : 0.5);

            strides[i] = copysign(step ? stride : FIRST_STRIDE, slope);
            process->weights[i] *= (float)exp(strides[i]);
        }
        factorise(process, points);
    }
    for (size_t output = 0; output < process->outputs; output++)
        whiten(process, values, output);
}

void ks_gaussian_predict(const struct ks_gaussian *process, const float *points, float *means,
                         float *spreads)
{
    float lanes[KS_MAX_TRAITS + KS_MAX_HINTS][KS_BLOCK], solved[KS_MAX_POINTS][KS_BLOCK],
        explained[KS_BLOCK] = {0};

    g_assert(process->traits <= process->width);
    for (size_t at = 0; at < process->width; at++)
        for (int lane = 0; lane < KS_BLOCK; lane++)
            lanes[at][lane] = points[lane * process->width + at];
    for (size_t i = 0; i < process->count; i++) {
        const float *point = point_at(process, i);
        const double *row = process->factor[i];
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
        for (size_t j = 0; j < i; j++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                sums[lane] -= (float)row[j] * solved[j][lane];
        for (int lane = 0; lane < KS_BLOCK; lane++)
            solved[i][lane] = sums[lane] / (float)row[i];
        for (int lane = 0; lane < KS_BLOCK; lane++)
            explained[lane] += solved[i][lane] * solved[i][lane];
    }
    for (int lane = 0; lane < KS_BLOCK; lane++) {
        const float *point = points + lane * process->width;

        spreads[lane] =
            sqrtf(fmaxf(1 + product_of_hints(process, point, point) - explained[lane], 1e-6f));
    }
    for (size_t output = 0; output < process->outputs; output++) {
        const double *whitened = process->whitened + output * KS_MAX_POINTS;
        float sums[KS_BLOCK] = {0};

        for (size_t i = 0; i < process->known; i++)
            for (int lane = 0; lane < KS_BLOCK; lane++)
                sums[lane] += (float)whitened[i] * solved[i][lane];
        memcpy(means + output * KS_BLOCK, sums, sizeof sums);
    }
}

double ks_gaussian_scale(const struct ks_gaussian *process, size_t output)
{
    return process->scales[output];
}
