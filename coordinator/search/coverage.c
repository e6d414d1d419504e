#include "coordinator/search/coverage.h"

#include <math.h>

/* After this many failures the shape itself is likely at fault, and must not take the budget. */
#define MOST_FAILURES 8
#define LEAST_WEIGHT 1e-9

struct cover {
    size_t pending, failures;
    bool is_over;  /* an instance has passed, or there is no hope of one */
    size_t cursor; /* the domain's list has nothing for it before this place */
};

struct ks_coverage {
    const struct ks_domain *domain;
    const struct ks_shapes *shapes;
    struct cover covers[];
};

struct ks_coverage *ks_coverage_create(const struct ks_domain *domain,
                                       const struct ks_shapes *shapes)
{
    struct ks_coverage *coverage =
        g_malloc0(sizeof *coverage + shapes->count * sizeof coverage->covers[0]);

    coverage->domain = domain;
    coverage->shapes = shapes;
    return coverage;
}

void ks_coverage_destroy(struct ks_coverage *coverage)
{
    g_free(coverage);
}

void ks_coverage_begin(struct ks_coverage *coverage, int64_t index)
{
    for (size_t shape = 0; shape < coverage->shapes->count; shape++)
        coverage->covers[shape].pending += ks_shape_supports(coverage->shapes, shape, index);
}

void ks_coverage_report(struct ks_coverage *coverage, const double *times)
{
    for (size_t shape = 0; shape < coverage->shapes->count; shape++) {
        struct cover *cover = &coverage->covers[shape];

        if (isnan(times[shape]))
            continue;
        cover->pending--;
        cover->is_over |= times[shape] > 0 || ++cover->failures == MOST_FAILURES;
    }
}

static bool is_bare(const struct ks_coverage *coverage, size_t shape)
{
    return !coverage->covers[shape].is_over && !coverage->covers[shape].pending;
}

size_t ks_coverage_bare(const struct ks_coverage *coverage)
{
    size_t count = 0;

    for (size_t shape = 0; shape < coverage->shapes->count; shape++)
        count += is_bare(coverage, shape);
    return count;
}

static double need_of(const struct ks_coverage *coverage, size_t shape)
{
    return is_bare(coverage, shape) ? fmax(coverage->shapes->items[shape].weight, LEAST_WEIGHT) : 0;
}

double ks_coverage_served(const struct ks_coverage *coverage, int64_t index)
{
    double sum = 0;

    for (size_t shape = 0; shape < coverage->shapes->count; shape++)
        if (is_bare(coverage, shape) && ks_shape_supports(coverage->shapes, shape, index))
            sum += need_of(coverage, shape);
    return sum;
}

int64_t ks_coverage_neediest(const struct ks_coverage *coverage)
{
    size_t neediest = 0;

    for (size_t shape = 1; shape < coverage->shapes->count; shape++)
        if (need_of(coverage, shape) > need_of(coverage, neediest))
            neediest = shape;
    return is_bare(coverage, neediest) ? (int64_t)neediest : -1;
}

int64_t ks_coverage_find(struct ks_coverage *coverage, size_t shape, GHashTable *begun)
{
    const struct ks_domain *domain = coverage->domain;
    struct cover *cover = &coverage->covers[shape];

    for (; cover->cursor < domain->count; cover->cursor++) {
        int64_t index = domain->listed[cover->cursor];

        if (ks_shape_supports(coverage->shapes, shape, index) &&
            !g_hash_table_contains(begun, GSIZE_TO_POINTER(index)))
            return index;
    }
    cover->is_over = true;
    return -1;
}
