#include "report/weighted.h"

#include <math.h>

static void clear_shape(void *shape)
{
    g_free(((struct ks_weighted_shape *)shape)->title);
}

static void destroy_sum(void *sum)
{
    g_array_unref(((struct ks_weighted *)sum)->shapes);
    g_free(sum);
}

GPtrArray *ks_weighted_create(void)
{
    return g_ptr_array_new_with_free_func(destroy_sum);
}

static struct ks_weighted *sum_for(GPtrArray *sums, const struct ks_model *model)
{
    struct ks_weighted *sum;

    for (guint i = 0; i < sums->len; i++) {
        sum = sums->pdata[i];
        if (ks_model_equal(sum->model, model))
            return sum;
    }
    sum = g_new0(struct ks_weighted, 1);
    sum->model = model;
    sum->shapes = g_array_new(FALSE, FALSE, sizeof(struct ks_weighted_shape));
    g_array_set_clear_func(sum->shapes, clear_shape);
    g_ptr_array_add(sums, sum);
    return sum;
}

static double time_of(const struct ks_ranked_row *row)
{
    return row ? row->result.outcome.timing.median_us : NAN;
}

void ks_weighted_add(GPtrArray *sums, const struct ks_ranked *ranked)
{
    const ks_subject *subject = ranked->subject;
    struct ks_weighted *sum = sum_for(sums, subject->model);
    struct ks_weighted_shape shape = {subject->stored->id, ks_subject_title(subject),
                                      subject->stored->weight, time_of(ranked->winner),
                                      time_of(ranked->baseline)};

    if (ranked->winner) {
        sum->total_us += shape.weight * shape.time_us;
        sum->provisional += ranked->provisional != NULL;
    } else {
        sum->without_winner++;
    }
    if (ranked->baseline) {
        shape.is_slower = !ranked->baseline->tied && shape.baseline_us < shape.time_us;
        sum->compared++;
        sum->slower += shape.is_slower;
        sum->compared_us += shape.weight * shape.time_us;
        sum->baseline_us += shape.weight * shape.baseline_us;
    }
    g_array_append_val(sum->shapes, shape);
}

double ks_weighted_share(const struct ks_weighted *sum, const struct ks_weighted_shape *shape)
{
    return sum->total_us > 0 ? shape->weight * shape->time_us / sum->total_us : NAN;
}

double ks_weighted_speedup(const struct ks_weighted *sum)
{
    return sum->compared_us > 0 ? sum->baseline_us / sum->compared_us : NAN;
}
