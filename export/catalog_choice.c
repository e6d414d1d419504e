/* Which kernel each shape of a table gets: its winner, or the best of a few. */
#include <math.h>

#include "export/catalog.h"
#include "export/selection.h"

/* A shape of weight 0 still gets the faster kernel, where that costs the others nothing. */
#define LEAST_WEIGHT 1e-9

static guint count_winners(const GPtrArray *shapes)
{
    g_autoptr(GHashTable) winners = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < shapes->len; i++)
        if (((struct ks_catalog_shape *)shapes->pdata[i])->winner)
            g_hash_table_add(winners, ((struct ks_catalog_shape *)shapes->pdata[i])->winner);
    return g_hash_table_size(winners);
}

/* A time from outside the finals is no reason to think a kernel faster than the winner. */
static double counted_us(const struct ks_catalog_shape *shape, double time_us)
{
    return fmax(time_us, shape->winner_us);
}

/* Give each shape the fastest of at most `most` kernels. */
static void choose_few(struct ks_catalog_table *table, guint most)
{
    g_autoptr(GPtrArray) weighted = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree bool *chosen = g_new0(bool, table->candidates->len);
    struct ks_catalog_shape **shapes = (struct ks_catalog_shape **)table->shapes->pdata;

    for (guint i = 0; i < table->candidates->len; i++) {
        GArray *bids =
            g_array_copy(((struct ks_catalog_kernel *)table->candidates->pdata[i])->bids);

        for (guint j = 0; j < bids->len; j++) {
            struct ks_bid *bid = &g_array_index(bids, struct ks_bid, j);

            bid->cost = counted_us(shapes[bid->shape], bid->cost) *
                        fmax(shapes[bid->shape]->weight, LEAST_WEIGHT);
        }
        g_ptr_array_add(weighted, bids);
    }
    table->is_least = ks_select(weighted, table->shapes->len, most, chosen);
    for (guint i = 0; i < table->candidates->len; i++) {
        struct ks_catalog_kernel *kernel = table->candidates->pdata[i];

        for (guint j = 0; chosen[i] && j < kernel->bids->len; j++) {
            struct ks_bid bid = g_array_index(kernel->bids, struct ks_bid, j);
            struct ks_catalog_shape *shape = shapes[bid.shape];

            if (!shape->kernel || kernel == shape->winner ||
                (bid.cost < shape->time_us && shape->kernel != shape->winner)) {
                shape->kernel = kernel;
                shape->time_us = bid.cost;
            }
        }
    }
}

static void ship(struct ks_catalog_table *table, struct ks_catalog_kernel *kernel)
{
    GString *name = g_string_new(NULL);

    ks_family_instance_name(kernel->sweep->family, kernel->instance, name);
    kernel->name = g_string_free(name, FALSE);
    kernel->number = table->kernels->len;
    g_ptr_array_add(table->kernels, kernel);
}

int64_t ks_catalog_choose(struct ks_catalog_table *table, int64_t most)
{
    bool keeps_winners = !most || most >= count_winners(table->shapes);
    int64_t without_kernel = 0;

    table->is_least = true;
    if (!keeps_winners)
        choose_few(table, (guint)most);
    for (guint i = 0; i < table->shapes->len; i++) {
        struct ks_catalog_shape *shape = table->shapes->pdata[i];

        if (keeps_winners) {
            shape->kernel = shape->winner;
            shape->time_us = shape->winner_us;
        }
        if (!shape->kernel) {
            if (shape->winner)
                shape->failure = g_strdup("none of the chosen kernels has passed on it");
            shape->time_us = NAN;
            without_kernel++;
            continue;
        }
        table->total_us += shape->weight * counted_us(shape, shape->time_us);
        table->winners_us += shape->weight * shape->winner_us;
        if (!shape->kernel->name)
            ship(table, shape->kernel);
    }
    return without_kernel;
}

double ks_catalog_loss(const struct ks_catalog_table *table)
{
    return table->winners_us > 0 ? table->total_us / table->winners_us - 1 : NAN;
}
