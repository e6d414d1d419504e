#include "coordinator/search/gaussian.h"

#include <math.h>
#include <string.h>

#include "coordinator/search/process.h"

#define NOISE 0.001 /* its variance, as a share of the signal's */

/* An output's scale is taken to be this, with the weight of so many values. One that has a single
 * value would otherwise seem certain everywhere. */
#define PRIOR_SCALE 0.25
#define PRIOR_VALUES 3

/* Of all groups together. A prediction costs each the square of its points. */
#define MAX_WORK ((size_t)2 * KS_MAX_POINTS * KS_MAX_POINTS)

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
    ks_cholesky_extend(group->factor, last, NOISE);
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
    ks_cholesky_solve(own->factor, whitened, 0, own->known);
    return sqrt(
        (ks_dot(whitened, whitened, own->known) + PRIOR_VALUES * PRIOR_SCALE * PRIOR_SCALE) /
        (double)(own->known + PRIOR_VALUES));
}

/* Where its group has more points, it takes what its own predict there, which moves no mean. */
void ks_process_condition(struct ks_gaussian *process, const double *values, size_t at)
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
    ks_cholesky_solve_back(own->factor, alphas, own->known);
    for (size_t i = 0; i < group->known; i++) {
        double value = values[group->rows[i] * process->output_count + at], guess = 0;

        for (size_t j = 0; isnan(value) && j < own->known; j++)
            guess += process->kernel[group->rows[i]][own->rows[j]] * alphas[j];
        output->whitened[i] = isnan(value) ? guess : value;
    }
    ks_cholesky_solve(group->factor, output->whitened, 0, group->known);
}

void ks_process_refresh(struct ks_gaussian *process, const float *points)
{
    size_t count = process->count;

    for (process->count = 0; process->count < count;)
        add_point(process, points + process->count * process->width);
    for (size_t i = 0; i < process->group_count; i++)
        factorise(process, process->groups[i]);
}

void ks_gaussian_train(struct ks_gaussian *process, const float *points, const double *values,
                       size_t count, int steps)
{
    g_assert(count <= KS_MAX_POINTS);
    process->count = count;
    form_groups(process, values);
    ks_process_refresh(process, points);
    if (count > 1)
        ks_process_fit(process, points, values, steps);
    for (size_t output = 0; output < process->output_count; output++)
        ks_process_condition(process, values, output);
}
