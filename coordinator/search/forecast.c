#include "coordinator/search/forecast.h"

#include <math.h>

#define MAX_TRAINED (KS_MAX_POINTS - KS_MAX_EXPECTED)
#define MAX_TRIALS 2048 /* beyond which the slower ones are thinned out */
#define FITTING_STEPS 4 /* each fit goes on from the last, so a few are enough */

/* What is modelled is speed as a share of the shape's best. These two are quantiles of that, among
 * the instances that passed. Supposing that what is unknown is nearly as fast as the leaders draws
 * the search to regions that it has not seen. A failure says little about its neighbours' speed. */
#define UNKNOWN_QUANTILE 0.85
#define FAILED_QUANTILE 0.3

#define BOLDNESS 1.4 /* fitted deviations are too small, as the points are not a fair sample */
#define HOPE 2.0     /* deviations above its mean that an instance under way is counted on for */

struct trial {
    int64_t index;
    size_t row;   /* of `speeds` */
    double merit; /* its best share of a shape's best speed */
};

struct ks_forecast {
    const struct ks_traits *traits;
    size_t trait_count, shapes;
    struct ks_gaussian *process;
    GArray *trials;
    GArray *speeds;       /* float, trials x shapes; 0 for a failure */
    double *fastest;      /* by shape */
    double *bars;         /* by shape: the value to beat */
    size_t noted, fitted; /* trials in all, and when the weights were last fitted */
};

struct ks_forecast *ks_forecast_create(const struct ks_traits *traits, size_t shapes)
{
    struct ks_forecast *forecast = g_new0(struct ks_forecast, 1);
    const double *weights = ks_traits_weights(traits, &forecast->trait_count);

    forecast->traits = traits;
    forecast->shapes = shapes;
    forecast->process = ks_gaussian_create(weights, forecast->trait_count, shapes);
    forecast->trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
    forecast->speeds = g_array_new(FALSE, FALSE, sizeof(float));
    forecast->fastest = g_new0(double, shapes);
    forecast->bars = g_new0(double, shapes);
    return forecast;
}

void ks_forecast_destroy(struct ks_forecast *forecast)
{
    ks_gaussian_destroy(forecast->process);
    g_array_unref(forecast->trials);
    g_array_unref(forecast->speeds);
    g_free(forecast->fastest);
    g_free(forecast->bars);
    g_free(forecast);
}

void ks_forecast_note(struct ks_forecast *forecast, int64_t index, const double *times)
{
    struct trial trial = {index, forecast->noted++};

    g_array_append_val(forecast->trials, trial);
    for (size_t shape = 0; shape < forecast->shapes; shape++) {
        float speed = times[shape] > 0 ? (float)(1 / times[shape]) : 0;

        g_array_append_val(forecast->speeds, speed);
        forecast->fastest[shape] = fmax(forecast->fastest[shape], speed);
    }
}

/* Of the shape's best speed. */
static double share(const struct ks_forecast *forecast, const struct trial *trial, size_t shape)
{
    float speed = g_array_index(forecast->speeds, float, trial->row * forecast->shapes + shape);

    return speed > 0 ? speed / forecast->fastest[shape] : 0;
}

static int by_merit(const void *left, const void *right)
{
    const struct trial *a = left, *b = right;

    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : (a->row > b->row) - (a->row < b->row);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static struct trial *trial_at(const struct ks_forecast *forecast, size_t place)
{
    return &g_array_index(forecast->trials, struct trial, place);
}

/* Where the i-th of `kept` lies among `total` that are sorted. Half of the places go to the
 * leaders, and the rest are spread evenly down the ranks, so that the model remembers where not to
 * look. */
static size_t spread(size_t i, size_t kept, size_t total)
{
    size_t head = kept / 2;

    return i < head ? i : head + (i - head) * (total - head) / (kept - head);
}

/* The cost grows with the cube of their number. */
static size_t choose_trained(struct ks_forecast *forecast, const struct trial **trained)
{
    size_t total = forecast->trials->len, count = MIN(total, MAX_TRAINED);

    for (size_t i = 0; i < total; i++) {
        struct trial *trial = trial_at(forecast, i);

        trial->merit = 0;
        for (size_t shape = 0; shape < forecast->shapes; shape++)
            trial->merit = fmax(trial->merit, share(forecast, trial, shape));
    }
    g_array_sort(forecast->trials, by_merit);
    if (total > MAX_TRIALS) {
        for (size_t i = 0; i < MAX_TRIALS / 2; i++)
            *trial_at(forecast, i) = *trial_at(forecast, spread(i, MAX_TRIALS / 2, total));
        g_array_set_size(forecast->trials, total = MAX_TRIALS / 2);
    }
    for (size_t i = 0; i < count; i++)
        trained[i] = trial_at(forecast, spread(i, count, total));
    return count;
}

static double quantile(const double *sorted, size_t count, double fraction)
{
    double at = fraction * (double)(count - 1);
    size_t below = (size_t)at;

    return sorted[below] +
           (at - (double)below) * (sorted[MIN(below + 1, count - 1)] - sorted[below]);
}

/* Fill one shape's column of `values`. */
static void score_shape(struct ks_forecast *forecast, const struct trial **trained, size_t count,
                        size_t shape, double *values)
{
    double sorted[MAX_TRAINED];
    size_t passed = 0;

    for (size_t i = 0; i < count; i++)
        if (share(forecast, trained[i], shape) > 0)
            sorted[passed++] = share(forecast, trained[i], shape);
    if (!passed) {
        forecast->bars[shape] = 0;
        return;
    }
    qsort(sorted, passed, sizeof *sorted, by_value);
    double usual = quantile(sorted, passed, UNKNOWN_QUANTILE),
           failed = quantile(sorted, passed, FAILED_QUANTILE);
    for (size_t i = 0; i < count; i++) {
        double own = share(forecast, trained[i], shape);

        values[i * forecast->shapes + shape] = (own > 0 ? own : failed) - usual;
    }
    forecast->bars[shape] = 1 - usual;
}

size_t ks_forecast_learn(struct ks_forecast *forecast, int64_t *leaders, size_t most)
{
    const struct trial *trained[MAX_TRAINED];
    size_t count = choose_trained(forecast, trained), total = forecast->noted;
    g_autofree float *points = g_new(float, count * forecast->trait_count + 1);
    g_autofree double *values = g_new0(double, count * forecast->shapes);
    bool is_due = total > forecast->fitted + forecast->fitted / 8;

    for (size_t i = 0; i < count; i++)
        ks_traits_of(forecast->traits, trained[i]->index, points + i * forecast->trait_count);
    for (size_t shape = 0; shape < forecast->shapes; shape++)
        score_shape(forecast, trained, count, shape, values);
    ks_gaussian_train(forecast->process, points, values, count, is_due ? FITTING_STEPS : 0);
    if (is_due)
        forecast->fitted = total;

    size_t found = 0;
    for (; found < MIN(count, most) && trained[found]->merit > 0; found++)
        leaders[found] = trained[found]->index;
    return found;
}

static void predict(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                    float *means, float *spreads)
{
    float points[KS_BLOCK * KS_MAX_TRAITS];

    for (size_t lane = 0; lane < KS_BLOCK; lane++)
        ks_traits_of(forecast->traits, indexes[MIN(lane, count - 1)],
                     points + lane * forecast->trait_count);
    ks_gaussian_predict(forecast->process, points, means, spreads);
}

void ks_forecast_expect(struct ks_forecast *forecast, int64_t index)
{
    g_autofree float *means = g_new(float, forecast->shapes *KS_BLOCK);
    float point[KS_MAX_TRAITS], spreads[KS_BLOCK];

    /* What it is likely to gain is not there to be gained again. */
    predict(forecast, &index, 1, means, spreads);
    for (size_t shape = 0; shape < forecast->shapes; shape++)
        forecast->bars[shape] =
            fmax(forecast->bars[shape],
                 means[shape * KS_BLOCK] +
                     HOPE * spreads[0] * ks_gaussian_scale(forecast->process, shape));
    ks_traits_of(forecast->traits, index, point);
    ks_gaussian_expect(forecast->process, point);
}

void ks_forecast_gains(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                       double *gains)
{
    g_autofree float *means = g_new(float, forecast->shapes *KS_BLOCK);
    float spreads[KS_BLOCK];

    predict(forecast, indexes, count, means, spreads);
    for (size_t lane = 0; lane < count; lane++) {
        gains[lane] = 0;
        for (size_t shape = 0; shape < forecast->shapes; shape++) {
            double deviation =
                BOLDNESS * spreads[lane] * ks_gaussian_scale(forecast->process, shape);
            double z = (means[shape * KS_BLOCK + lane] - forecast->bars[shape]) / deviation;

            gains[lane] +=
                deviation * (z * erfc(-z / G_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * G_PI));
        }
    }
}
