#include "coordinator/search/earlier.h"

#include <math.h>

#include "coordinator/search/dictionary.h"
#include "coordinator/search/gaussian.h"
#include "util/order.h"

/* Winners may be wrong for this device or shape, so most of the budget is left to the model. */
#define BUDGET_PER_WINNER 3
#define MAX_WINNERS 64
#define FEWEST_WINNERS 4 /* runners-up fill these places, which the model could only guess at */

static bool applies(const struct ks_earlier *ranking, const char *family,
                    const struct ks_space *space)
{
    size_t count, shared = 0;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++)
        shared += ks_find_parameter(ranking->space, parameters[i].name) >= 0;
    return shared == count || (shared && g_str_equal(ranking->family, family));
}

struct result {
    int64_t index;
    double us;
};

static int by_time(const void *left, const void *right)
{
    const struct result *a = left, *b = right;

    return KS_ORDER(a->us, b->us);
}

/* Those of the ranking's results that are in the domain, best first. One with a value that the
 * domain lacks stands in only for an instance that has none of its own. */
static GArray *results_of(const struct ks_earlier *ranking, const struct ks_domain *domain)
{
    g_autoptr(GPtrArray) dictionary = ks_dictionary_create(ranking->space, domain->space);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GArray *results = g_array_new(FALSE, FALSE, sizeof(struct result));

    for (int is_exact = 1; is_exact >= 0; is_exact--) {
        for (size_t i = 0; i < ranking->count; i++) {
            struct ks_translation found =
                ks_dictionary_translate(dictionary, ranking->space, ranking->instances[i]);
            struct result result = {found.index, ranking->times[i]};

            if (found.is_exact != is_exact ||
                (!is_exact && g_hash_table_contains(known, GSIZE_TO_POINTER(found.index))))
                continue;
            if (is_exact)
                g_hash_table_add(known, GSIZE_TO_POINTER(found.index));
            if (result.us > 0 && ks_domain_has(domain, result.index))
                g_array_append_val(results, result);
        }
    }
    g_array_sort(results, by_time);
    return results;
}

static GHashTable *list_shapes(const struct ks_sweep *sweep)
{
    GHashTable *shapes = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 0; i < sweep->shape_count; i++)
        g_hash_table_add(shapes, (char *)sweep->shapes[i].json);
    return shapes;
}

/* Up to MAX_WINNERS of those that apply: of the sweep's own shapes and then of the others, evenly
 * spread. */
static GPtrArray *choose_rankings(const GArray *earlier, const char *family, GHashTable *own_shapes,
                                  const struct ks_space *space)
{
    GPtrArray *chosen = g_ptr_array_new();

    for (int is_own = 1; earlier && is_own >= 0; is_own--) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();

        for (guint i = 0; i < earlier->len; i++) {
            struct ks_earlier *ranking = &g_array_index(earlier, struct ks_earlier, i);

            if (g_hash_table_contains(own_shapes, ranking->shape) == is_own &&
                applies(ranking, family, space))
                g_ptr_array_add(found, ranking);
        }
        size_t count = MIN(found->len, MAX_WINNERS - chosen->len);
        for (size_t i = 0; i < count; i++)
            g_ptr_array_add(chosen, found->pdata[i * found->len / count]);
    }
    return chosen;
}

/* The winners before the runners-up. `rankings` holds arrays of results. */
static GArray *list_winners(const GPtrArray *rankings, int64_t budget)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *winners = g_array_new(FALSE, FALSE, sizeof(int64_t));
    size_t most = (size_t)CLAMP(budget / BUDGET_PER_WINNER, 1, MAX_WINNERS);

    for (guint rank = 0; rank < FEWEST_WINNERS; rank++, most = MIN(most, FEWEST_WINNERS)) {
        for (guint i = 0; i < rankings->len && winners->len < most; i++) {
            const GArray *results = rankings->pdata[i];
            int64_t index =
                g_array_index(results, struct result, MIN(rank, results->len - 1)).index;

            if (g_hash_table_add(seen, GSIZE_TO_POINTER(index)))
                g_array_append_val(winners, index);
        }
    }
    return winners;
}

/* Where several results became one instance, the best counts. `rows` is by index, plus 1. */
static void fill_column(struct ks_lore *lore, GHashTable *rows, size_t column,
                        const GArray *results)
{
    for (guint i = 0; i < results->len; i++) {
        struct result result = g_array_index(results, struct result, i);
        size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, GSIZE_TO_POINTER(result.index)));

        if (!row) {
            row = g_array_append_val(lore->instances, result.index)->len;
            g_hash_table_insert(rows, GSIZE_TO_POINTER(result.index), GSIZE_TO_POINTER(row));
            for (size_t at = 0; at < lore->shapes.count; at++)
                g_array_append_vals(lore->times, &(double){NAN}, 1);
        }
        double *us = &g_array_index(lore->times, double, (row - 1) * lore->shapes.count + column);
        *us = fmin(*us, result.us);
    }
}

struct ks_lore *ks_lore_create(const GArray *earlier, const struct ks_sweep *sweep,
                               const struct ks_domain *domain, int64_t budget)
{
    g_autoptr(GHashTable) own_shapes = list_shapes(sweep);
    g_autoptr(GPtrArray) chosen = choose_rankings(earlier, sweep->name, own_shapes, domain->space);
    g_autoptr(GPtrArray) rankings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    const char *shapes[MAX_WINNERS] = {0};
    size_t own = 0;

    for (guint i = 0; i < chosen->len; i++) {
        const struct ks_earlier *ranking = chosen->pdata[i];
        g_autoptr(GArray) results = results_of(ranking, domain);

        if (!results->len)
            continue;
        own += g_hash_table_contains(own_shapes, ranking->shape);
        shapes[rankings->len] = ranking->shape;
        g_ptr_array_add(rankings, g_steal_pointer(&results));
    }
    if (!rankings->len)
        return NULL;

    size_t count = MIN(rankings->len, KS_MAX_HINTS);
    size_t among = own >= count ? own : rankings->len;
    struct ks_sweep_shape *items = g_new0(struct ks_sweep_shape, count);
    struct ks_lore *lore = g_new(struct ks_lore, 1);
    *lore = (struct ks_lore){.shapes = {items, count},
                             .instances = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                             .times = g_array_new(FALSE, FALSE, sizeof(double)),
                             .winners = list_winners(rankings, budget)};
    for (size_t column = 0; column < count; column++) {
        size_t place = column < own && own < count ? column : column * among / count;

        items[column].json = shapes[place];
        fill_column(lore, rows, column, rankings->pdata[place]);
    }
    return lore;
}

void ks_lore_destroy(struct ks_lore *lore)
{
    if (!lore)
        return;
    g_free((void *)lore->shapes.items);
    g_array_unref(lore->instances);
    g_array_unref(lore->times);
    g_array_unref(lore->winners);
    g_free(lore);
}
