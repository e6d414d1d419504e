#include "report/weighted.h"

#include <math.h>

static void clear_shape(void *shape)
{
    g_free(((struct ks_weighted_shape *)shape)->title);
}

static void destroy_sum(void *sum)
{
    g_array_unref(((struct ks_weighted *)sum)->shapes);
    g_hash_table_unref(((struct ks_weighted *)sum)->leaders);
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
    sum->leaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(sums, sum);
    return sum;
}

/* Several sweeps, or merged runs with different compilers, may time one call. It is made with the
 * fastest of their winners, as in an export. Returns whether that is now `shape`'s. */
static bool contend(struct ks_weighted_shape *leader, struct ks_weighted_shape *shape)
{
    bool leads = isnan(leader->time_us) ? !isnan(shape->time_us) : shape->time_us < leader->time_us;
    double weight = fmax(leader->weight, shape->weight);

    leader->weight = leads ? 0 : weight;
    shape->weight = leads ? weight : 0;
    return leads;
}

void ks_weighted_add(GPtrArray *sums, const struct ks_ranked *ranked)
{
    const ks_subject *subject = ranked->subject;
    struct ks_weighted *sum = sum_for(sums, subject->model);
    g_autofree char *identity = ks_subject_identity(subject);
    guint leader = GPOINTER_TO_UINT(g_hash_table_lookup(sum->leaders, identity));
    struct ks_weighted_shape shape = {.title = ks_subject_title(subject),
                                      .weight = subject->stored->weight,
                                      .time_us = ks_ranked_time_us(ranked->winner),
                                      .baseline_us = ks_ranked_time_us(ranked->baseline),
                                      .is_provisional = ranked->provisional != NULL,
                                      .is_slower =
                                          ks_ranked_speedup(ranked) < 1 && !ranked->baseline->tied};

    if (!leader ||
        contend(&g_array_index(sum->shapes, struct ks_weighted_shape, leader - 1), &shape))
        g_hash_table_insert(sum->leaders, g_steal_pointer(&identity),
                            GUINT_TO_POINTER(sum->shapes->len + 1));
    g_array_append_val(sum->shapes, shape);
}

static void count(struct ks_weighted *sum, const struct ks_weighted_shape *shape)
{
    if (isnan(shape->time_us)) {
        sum->without_winner++;
        return;
    }
    sum->total_us += shape->weight * shape->time_us;
    sum->provisional += shape->is_provisional;
    if (isnan(shape->baseline_us))
        return;
    sum->compared++;
    sum->slower += shape->is_slower;
    sum->compared_us += shape->weight * shape->time_us;
    sum->baseline_us += shape->weight * shape->baseline_us;
}

void ks_weighted_add_up(GPtrArray *sums)
{
    for (guint i = 0; i < sums->len; i++) {
        struct ks_weighted *sum = sums->pdata[i];

        for (guint j = 0; j < sum->shapes->len; j++)
            count(sum, &g_array_index(sum->shapes, struct ks_weighted_shape, j));
    }
}

double ks_weighted_share(const struct ks_weighted *sum, const struct ks_weighted_shape *shape)
{
    return sum->total_us > 0 ? shape->weight * shape->time_us / sum->total_us : NAN;
}

double ks_weighted_speedup(const struct ks_weighted *sum)
{
    return sum->compared_us > 0 ? sum->baseline_us / sum->compared_us : NAN;
}
