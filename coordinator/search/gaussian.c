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

#define MAX_GROUPS 32
/* Of all groups together. A prediction costs each the square of its points. */
#define MAX_WORK ((size_t)2 * KS_MAX_POINTS * KS_MAX_POINTS)

typedef double triangle[KS_MAX_POINTS][KS_MAX_POINTS];

/* The points at which some outputs have values. */
struct group {
    size_t known, count; /* points with values, and with the expected ones */
    size_t rows[KS_MAX_POINTS];
    triangle factor; /* Cholesky's L of their kernel */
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
    triangle kernel;
    struct group *groups[MAX_GROUPS]; /* those beyond group_count are kept for reuse */
    struct group spare;               /* for one output at a time */
    size_t group_count, output_count;
    struct output outputs[];
};

struct ks_gaussian *ks_gaussian_create(const double *weights, size_t traits, size_t hints,
                                       size_t outputs)
{
    struct ks_gaussian *process = g_malloc0(sizeof *process + outputs * sizeof process->outputs[0]);

    process->traits = traits;
    process->width = traits + hints;
    process->output_count = outputs;
    process->priors = weights;
    process->weights = g_new(float, traits);
    process->points = g_new(float, process->width *KS_MAX_POINTS + 1);
    for (size_t i = 0; i < traits; i++)
        process->weights[i] = (float)weights[i];
    return process;
}

void ks_gaussian_destroy(struct ks_gaussian *process)
{
    for (size_t i = 0; i < MAX_GROUPS; i++)
        g_free(process->groups[i]);
    g_free(process->weights);
    g_free(process->points);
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

/* Solve L' x = b in place. */
static void solve_back(triangle factor, double *b, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        b[i] /= factor[i][i];
        for (size_t j = 0; j < i; j++)
            b[j] -= factor[i][j] * b[i];
    }
}

static void add_point(struct ks_gaussian *process, const float *point)
{
    size_t row = process->count++;

    memcpy(process->points + row * process->width, point, process->width * sizeof *point);
    for (size_t i = 0; i <= row; i++)
        process->kernel[row][i] = process->kernel[i][row] =
            likeness(distance_between(process, point, point_at(process, i))) +
            product_of_hints(process, point, point_at(process, i));
}

/* Take the next of its rows into the factor. */
static void extend(const struct ks_gaussian *process, struct group *group)
{
    size_t last = group->count++;
    double *row = group->factor[last];

    for (size_t i = 0; i <= last; i++)
        row[i] = process->kernel[group->rows[last]][group->rows[i]];
    solve(group->factor, row, 0, last);
    row[last] = sqrt(fmax(row[last] - dot(row, row, last), 0) + NOISE);
}

static void factorise(const struct ks_gaussian *process, struct group *group)
{
    for (group->count = 0; group->count < group->known;)
        extend(process, group);
}

void ks_gaussian_expect(struct ks_gaussian *process, const float *point, const bool *is_coming)
{
    size_t row = process->count;

    if (row == KS_MAX_POINTS)
        return;
    add_point(process, point);
    for (size_t i = 0; i < process->output_count; i++) {
        struct group *group = process->outputs[i].group;

        if (is_coming[i] && !(group->count && group->rows[group->count - 1] == row)) {
            group->rows[group->count] = row;
            extend(process, group);
        }
    }
}

/* Make the spare group that of the output's own points, but for its factor. */
static struct group *find_rows(struct ks_gaussian *process, const double *values, size_t output)
{
    struct group *own = &process->spare;

    own->known = 0;
    for (size_t i = 0; i < process->count; i++)
        if (!isnan(values[i * process->output_count + output]))
            own->rows[own->known++] = i;
    return own;
}

static bool holds(const struct group *group, const struct group *part)
{
    size_t found = 0;

    for (size_t i = 0; i < group->known && found < part->known; i++)
        found += group->rows[i] == part->rows[found];
    return found == part->known;
}

static struct group *add_group(struct ks_gaussian *process, const struct group *like)
{
    struct group **group = &process->groups[process->group_count++];

    if (!*group)
        *group = g_new(struct group, 1);
    (*group)->known = like->known;
    memcpy((*group)->rows, like->rows, sizeof like->rows);
    return *group;
}

/* The first group has all points, so each output finds one. */
static void form_groups(struct ks_gaussian *process, const double *values)
{
    size_t work = process->count * process->count;

    process->group_count = 0;
    for (process->spare.known = 0; process->spare.known < process->count; process->spare.known++)
        process->spare.rows[process->spare.known] = process->spare.known;
    add_group(process, &process->spare);
    for (size_t output = 0; output < process->output_count; output++) {
        const struct group *own = find_rows(process, values, output);
        struct group *least = process->groups[0];

        for (size_t i = 1; i < process->group_count; i++)
            if (process->groups[i]->known < least->known && holds(process->groups[i], own))
                least = process->groups[i];
        if (least->known > own->known && process->group_count < MAX_GROUPS &&
            work + own->known * own->known <= MAX_WORK) {
            least = add_group(process, own);
            work += own->known * own->known;
        }
        process->outputs[output].group = least;
    }
}

/* Solve L z = values on the output's own points, and return its scale. */
static double whiten(const struct ks_gaussian *process, struct group *own, const double *values,
                     size_t output, double *whitened)
{
    for (size_t i = 0; i < own->known; i++)
        whitened[i] = values[own->rows[i] * process->output_count + output];
    solve(own->factor, whitened, 0, own->known);
    return sqrt((dot(whitened, whitened, own->known) + PRIOR_VALUES * PRIOR_SCALE * PRIOR_SCALE) /
                (double)(own->known + PRIOR_VALUES));
}

/* Where its group has more points, it takes what its own predict there, which moves no mean. */
static void condition(struct ks_gaussian *process, const double *values, size_t at)
{
    struct output *output = &process->outputs[at];
    struct group *group = output->group, *own = find_rows(process, values, at);
    double alphas[KS_MAX_POINTS];

    if (own->known == group->known) {
        output->scale = whiten(process, group, values, at, output->whitened);
        return;
    }
    factorise(process, own);
    output->scale = whiten(process, own, values, at, alphas);
    solve_back(own->factor, alphas, own->known);
    for (size_t i = 0; i < group->known; i++) {
        double value = values[group->rows[i] * process->output_count + at], guess = 0;

        for (size_t j = 0; isnan(value) && j < own->known; j++)
            guess += process->kernel[group->rows[i]][own->rows[j]] * alphas[j];
        output->whitened[i] = isnan(value) ? guess : value;
    }
    solve(group->factor, output->whitened, 0, group->known);
}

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
        condition(process, values, place);
        solve_back(group->factor, alphas, count);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                surprises[group->rows[i] * process->count + group->rows[j]] +=
                    alphas[i] * alphas[j] / (output->scale * output->scale);
    }

    g_autofree double *columns = g_new0(double, count *count); /* of L^-1, one in each row */
    for (size_t i = 0; members && i < count; i++) {
        columns[i * count + i] = 1;
        solve(group->factor, columns + i * count, i, count);
        for (size_t j = 0; j < i; j++)
            surprises[group->rows[i] * process->count + group->rows[j]] -=
                (double)members * dot(columns + i * count + i, columns + j * count + i, count - i);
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

static void set_points(struct ks_gaussian *process, const float *points, size_t count)
{
    for (process->count = 0; process->count < count;)
        add_point(process, points + process->count * process->width);
    for (size_t i = 0; i < process->group_count; i++)
        factorise(process, process->groups[i]);
}

/* Rprop: a weight's stride grows while its gradient keeps its sign, and halves when that turns. The
 * prior is log-normal. */
void ks_gaussian_train(struct ks_gaussian *process, const float *points, const double *values,
                       size_t count, int steps)
{
    g_autofree double *strides = g_new0(double, process->traits);

    g_assert(count <= KS_MAX_POINTS);
    process->count = count;
    form_groups(process, values);
    set_points(process, points, count);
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
        set_points(process, points, count);
    }
    for (size_t output = 0; output < process->output_count; output++)
        condition(process, values, output);
}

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
