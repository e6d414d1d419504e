#include "coordinator/search/forecast.h"

#include <math.h>

#include "util/order.h"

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

/* Until results say otherwise, a share follows the earlier one by this slope. */
#define TRUST 0.4
#define HINT_SCALE 1.5 /* how far that slope may be off, in units of the residuals' deviation */

/* The model's deviations never fall to 0, and noise swells them. So a shape on which all instances
 * are alike would promise the most, and turn the search at random. Once TELLING have passed on it,
 * it counts less if their variance is under FLAT times that of the most varied shape. */
#define TELLING 8
#define FLAT 0.1

struct trial {
    int64_t index;
    size_t row;   /* of `speeds` */
    double merit; /* its best share of a shape's best speed */
};

/* What is known of one shape. */
struct outlook {
    double fastest;
    double stake;          /* what a gain of the whole share is worth */
    double level;          /* the share that is supposed of the unknown, beside what hints say */
    double bar;            /* the share to beat */
    size_t passed, failed; /* of the instances that are trained on */
    double variance;       /* of the shares of those that passed */
    double promise;        /* from 0 to 1: how far its expected gains are believed */
    int twin;              /* the earlier ranking of the same shape, or -1 */
};

struct ks_forecast {
    const struct ks_traits *traits;
    const struct ks_shapes *shapes;
    const struct ks_forecast *earlier;
    size_t trait_count, hint_count;
    struct ks_gaussian *process;
    GArray *trials;
    GHashTable *rows;         /* by index: its row plus 1 */
    GArray *speeds;           /* float, a row of shapes for each trial; 0 for a failure, or NAN */
    struct outlook *outlooks; /* by shape */
    size_t noted, fitted;     /* trials in all, and when the weights were last fitted */
};

static int find_twin(const struct ks_forecast *forecast, size_t shape)
{
    for (size_t hint = 0; hint < forecast->hint_count; hint++)
        if (g_str_equal(forecast->earlier->shapes->items[hint].json,
                        forecast->shapes->items[shape].json))
            return (int)hint;
    return -1;
}

struct ks_forecast *ks_forecast_create(const struct ks_traits *traits,
                                       const struct ks_shapes *shapes,
                                       const struct ks_forecast *earlier)
{
    struct ks_forecast *forecast = g_new(struct ks_forecast, 1);
    size_t trait_count, hint_count = earlier ? earlier->shapes->count : 0;
    const double *weights = ks_traits_weights(traits, &trait_count);

    *forecast = (struct ks_forecast){
        .traits = traits,
        .shapes = shapes,
        .earlier = earlier,
        .trait_count = trait_count,
        .hint_count = hint_count,
        .process = ks_gaussian_create(weights, trait_count, hint_count, shapes->count),
        .trials = g_array_new(FALSE, FALSE, sizeof(struct trial)),
        .rows = g_hash_table_new(NULL, NULL),
        .speeds = g_array_new(FALSE, FALSE, sizeof(float)),
        .outlooks = g_new0(struct outlook, shapes->count)};
    for (size_t shape = 0; shape < shapes->count; shape++)
        forecast->outlooks[shape].twin = find_twin(forecast, shape);
    return forecast;
}

void ks_forecast_destroy(struct ks_forecast *forecast)
{
    if (!forecast)
        return;
    ks_gaussian_destroy(forecast->process);
    g_array_unref(forecast->trials);
    g_hash_table_unref(forecast->rows);
    g_array_unref(forecast->speeds);
    g_free(forecast->outlooks);
    g_free(forecast);
}

void ks_forecast_note(struct ks_forecast *forecast, int64_t index, const double *times)
{
    struct trial trial = {index, forecast->noted++};

    g_array_append_val(forecast->trials, trial);
    g_hash_table_insert(forecast->rows, GSIZE_TO_POINTER(index), GSIZE_TO_POINTER(forecast->noted));
    for (size_t shape = 0; shape < forecast->shapes->count; shape++) {
        float speed = times[shape] == 0 ? 0 : (float)(1 / times[shape]);

        g_array_append_val(forecast->speeds, speed);
        forecast->outlooks[shape].fastest = fmax(forecast->outlooks[shape].fastest, speed);
    }
}

/* Of the shape's best speed, squared; 0 or NAN as it was noted. The square spreads the leaders and
 * draws the losers together, which saved a fifth of the trials on spaces of ten parameters. */
static double share(const struct ks_forecast *forecast, size_t row, size_t shape)
{
    float speed = g_array_index(forecast->speeds, float, row * forecast->shapes->count + shape);

    return speed > 0 ? pow(speed / forecast->outlooks[shape].fastest, 2) : speed;
}

static size_t width_of(const struct ks_forecast *forecast)
{
    return forecast->trait_count + forecast->hint_count;
}

static float hint_unit(const struct ks_forecast *forecast)
{
    return (float)(HINT_SCALE / sqrt((double)forecast->hint_count));
}

static void fill_traits(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                        float *points)
{
    for (size_t lane = 0; lane < KS_BLOCK; lane++)
        ks_traits_of(forecast->traits, indexes[MIN(lane, count - 1)],
                     points + lane * width_of(forecast));
}

/* KS_BLOCK points, of which the first `count` are the instances. A hint is how far an earlier
 * ranking has the instance behind its best: as measured, or else as predicted. */
static void fill_points(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                        float *points)
{
    const struct ks_forecast *earlier = forecast->earlier;
    struct ks_belief beliefs[KS_MAX_HINTS];

    if (earlier) {
        fill_traits(earlier, indexes, count, points);
        ks_gaussian_predict(earlier->process, points, beliefs);
    }
    fill_traits(forecast, indexes, count, points);
    for (size_t lane = 0; earlier && lane < KS_BLOCK; lane++) {
        size_t row = GPOINTER_TO_SIZE(
            g_hash_table_lookup(earlier->rows, GSIZE_TO_POINTER(indexes[MIN(lane, count - 1)])));
        float *hints = points + lane * width_of(forecast) + forecast->trait_count;

        for (size_t hint = 0; hint < forecast->hint_count; hint++) {
            double known = row ? share(earlier, row - 1, hint) : 0;

            if (!(known > 0))
                known = beliefs[hint].means[lane] + earlier->outlooks[hint].level;
            hints[hint] = hint_unit(forecast) * (float)(known - 1);
        }
    }
}

/* What the hints add to a point's share of the shape, before any result. */
static double hinted(const struct ks_forecast *forecast, const float *point, size_t shape)
{
    const float *hints = point + forecast->trait_count;
    int twin = forecast->outlooks[shape].twin;
    double mean = 0;

    if (!forecast->hint_count)
        return 0;
    for (size_t hint = 0; twin < 0 && hint < forecast->hint_count; hint++)
        mean += hints[hint] / (double)forecast->hint_count;
    return TRUST * (twin < 0 ? mean : hints[twin]) / hint_unit(forecast);
}

static int by_merit(const void *left, const void *right)
{
    const struct trial *a = left, *b = right;

    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : KS_ORDER(a->row, b->row);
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
        for (size_t shape = 0; shape < forecast->shapes->count; shape++)
            if (forecast->outlooks[shape].stake > 0)
                trial->merit = fmax(trial->merit, share(forecast, trial->row, shape));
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
                        const float *points, size_t shape, double *values)
{
    struct outlook *outlook = &forecast->outlooks[shape];
    double rests[MAX_TRAINED], sorted[MAX_TRAINED];
    double sum = 0, squares = 0;
    size_t passed = 0;

    outlook->failed = 0;
    for (size_t i = 0; i < count; i++) {
        double own = share(forecast, trained[i]->row, shape);

        rests[i] = own - hinted(forecast, points + i * width_of(forecast), shape);
        outlook->failed += own == 0;
        if (own > 0) {
            sorted[passed++] = rests[i];
            sum += own;
            squares += own * own;
        }
    }
    outlook->passed = passed;
    outlook->variance = passed ? (squares - sum * sum / (double)passed) / (double)passed : 0;
    outlook->level = outlook->bar = 0;
    if (!passed)
        return;
    qsort(sorted, passed, sizeof *sorted, ks_order_reals);
    outlook->level = quantile(sorted, passed, UNKNOWN_QUANTILE);
    outlook->bar = 1;

    double failed = quantile(sorted, passed, FAILED_QUANTILE);
    for (size_t i = 0; i < count; i++)
        values[i * forecast->shapes->count + shape] =
            (share(forecast, trained[i]->row, shape) == 0 ? failed : rests[i]) - outlook->level;
}

static void set_stakes(struct ks_forecast *forecast)
{
    const struct ks_shapes *shapes = forecast->shapes;
    bool is_weighted = ks_shapes_are_weighted(shapes->items, shapes->count);

    for (size_t shape = 0; shape < shapes->count; shape++) {
        struct outlook *outlook = &forecast->outlooks[shape];

        outlook->stake = !is_weighted           ? 1
                         : outlook->fastest > 0 ? shapes->items[shape].weight / outlook->fastest
                                                : 0;
    }
}

/* Hope for a shape on which all have failed fades too, but never ends. */
static void set_promises(struct ks_forecast *forecast)
{
    struct outlook *end = forecast->outlooks + forecast->shapes->count;
    double flat = 0;

    for (const struct outlook *outlook = forecast->outlooks; outlook < end; outlook++)
        flat = fmax(flat, FLAT * outlook->variance);
    for (struct outlook *outlook = forecast->outlooks; outlook < end; outlook++) {
        outlook->promise = 1;
        if (outlook->passed >= TELLING && outlook->variance < flat && flat > 0)
            outlook->promise = pow(outlook->variance / flat, 2);
        else if (!outlook->passed && outlook->failed > TELLING)
            outlook->promise = pow(TELLING / (double)outlook->failed, 4);
    }
}

size_t ks_forecast_learn(struct ks_forecast *forecast, int64_t *leaders, size_t most)
{
    const struct trial *trained[MAX_TRAINED];
    int64_t indexes[MAX_TRAINED] = {0};

    set_stakes(forecast);
    size_t count = choose_trained(forecast, trained), total = forecast->noted;
    g_autofree float *points = g_new(float, (count + KS_BLOCK) * width_of(forecast) + 1);
    g_autofree double *values = g_new0(double, count * forecast->shapes->count);
    bool is_due = total > forecast->fitted + forecast->fitted / 8;

    for (size_t i = 0; i < count; i++)
        indexes[i] = trained[i]->index;
    for (size_t i = 0; i < count; i += KS_BLOCK)
        fill_points(forecast, indexes + i, MIN(count - i, KS_BLOCK),
                    points + i * width_of(forecast));
    for (size_t shape = 0; shape < forecast->shapes->count; shape++)
        score_shape(forecast, trained, count, points, shape, values);
    set_promises(forecast);
    ks_gaussian_train(forecast->process, points, values, count, is_due ? FITTING_STEPS : 0);
    if (is_due)
        forecast->fitted = total;

    size_t found = 0;
    for (; found < MIN(count, most) && trained[found]->merit > 0; found++)
        leaders[found] = indexes[found];
    return found;
}

struct prediction {
    float points[KS_BLOCK * (KS_MAX_TRAITS + KS_MAX_HINTS)];
    struct ks_belief beliefs[]; /* by shape */
};

/* For g_free. */
static struct prediction *predict(const struct ks_forecast *forecast, const int64_t *indexes,
                                  size_t count)
{
    struct prediction *made =
        g_malloc(sizeof *made + forecast->shapes->count * sizeof made->beliefs[0]);

    fill_points(forecast, indexes, count, made->points);
    ks_gaussian_predict(forecast->process, made->points, made->beliefs);
    return made;
}

static double mean_of(const struct ks_forecast *forecast, const struct prediction *made,
                      size_t lane, size_t shape)
{
    return made->beliefs[shape].means[lane] + forecast->outlooks[shape].level +
           hinted(forecast, made->points + lane * width_of(forecast), shape);
}

void ks_forecast_expect(struct ks_forecast *forecast, int64_t index)
{
    g_autofree struct prediction *made = predict(forecast, &index, 1);
    g_autofree bool *is_coming = g_new(bool, forecast->shapes->count);

    /* What it is likely to gain is not there to be gained again. */
    for (size_t shape = 0; shape < forecast->shapes->count; shape++) {
        struct outlook *outlook = &forecast->outlooks[shape];

        is_coming[shape] = ks_shape_supports(forecast->shapes, shape, index);
        if (is_coming[shape])
            outlook->bar = fmax(outlook->bar, mean_of(forecast, made, 0, shape) +
                                                  HOPE * made->beliefs[shape].deviations[0]);
    }
    ks_gaussian_expect(forecast->process, made->points, is_coming);
}

void ks_forecast_gains(const struct ks_forecast *forecast, const int64_t *indexes, size_t count,
                       double *gains)
{
    g_autofree struct prediction *made = predict(forecast, indexes, count);

    for (size_t lane = 0; lane < count; lane++) {
        gains[lane] = 0;
        for (size_t shape = 0; shape < forecast->shapes->count; shape++) {
            const struct outlook *outlook = &forecast->outlooks[shape];

            if (!ks_shape_supports(forecast->shapes, shape, indexes[lane]))
                continue;
            double deviation = BOLDNESS * made->beliefs[shape].deviations[lane];
            double z = (mean_of(forecast, made, lane, shape) - outlook->bar) / deviation;

            gains[lane] += outlook->stake * outlook->promise * deviation *
                           (z * erfc(-z / G_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * G_PI));
        }
    }
}
