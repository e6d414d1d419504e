#include "export/catalog.h"

#include <math.h>

#include "export/interface.h"
#include "export/selection.h"
#include "export/text.h"
#include "report/ranked.h"

struct whole {
    struct ks_catalog catalog;
    struct ks_subjects *subjects;
    GHashTable *names;   /* of the functions */
    GHashTable *known;   /* sweeps, functions, tables and shapes, by texts that stand for them */
    GPtrArray *kernels;  /* for each sweep, a table of struct ks_catalog_kernel by instance */
    GPtrArray *families; /* of the functions */
    struct ks_error *err;
};

static void destroy_kernel(void *item)
{
    struct ks_catalog_kernel *kernel = item;

    g_free(kernel->name);
    g_array_unref(kernel->bids);
    g_free(kernel);
}

static void destroy_shape(void *item)
{
    struct ks_catalog_shape *shape = item;

    g_free(shape->label);
    g_free(shape->dims);
    g_free(shape->provisional);
    g_free(shape->failure);
    g_free(shape);
}

static void destroy_table(void *item)
{
    struct ks_catalog_table *table = item;

    g_ptr_array_unref(table->shapes);
    g_ptr_array_unref(table->kernels);
    g_ptr_array_unref(table->candidates);
    g_free(table);
}

static void destroy_function(void *function)
{
    g_ptr_array_unref(((struct ks_catalog_function *)function)->tables);
    g_free(function);
}

/* What `key`, which is freed, stands for. The first time, that is a new item of `list`, all zero.
 */
static void *find(struct whole *whole, char *key, GPtrArray *list, size_t size)
{
    void *item = g_hash_table_lookup(whole->known, key);

    if (!item)
        g_ptr_array_add(list, item = g_malloc0(size));
    g_hash_table_insert(whole->known, key, item);
    return item;
}

static struct ks_catalog_sweep *find_sweep(struct whole *whole, const ks_subject *subject)
{
    const struct ks_stored_ranking *stored = subject->stored;
    const struct ks_pin *pin = &stored->pin;
    GPtrArray *sweeps = whole->catalog.sweeps;
    struct ks_catalog_sweep *sweep = find(whole,
                                          g_strdup_printf("sweep %p %s\n%s\n%s", subject->family,
                                                          pin->compiler, pin->flags, pin->headers),
                                          sweeps, sizeof *sweep);

    if (sweep->number)
        return sweep;
    *sweep = (struct ks_catalog_sweep){
        (int)sweeps->len,
        subject->family,
        ks_store_spec(whole->catalog.store, stored->sweep, NULL), /* the subject has read it */
        subject->model,
        {stored->sweep, subject->model->arch, ks_pin_intern(pin)},
        subject->is_recorded};
    g_ptr_array_add(whole->kernels, g_hash_table_new_full(NULL, NULL, NULL, destroy_kernel));
    return sweep;
}

/* Each function has others beside it, whose names no family may take. */
static const char *name_function(struct whole *whole, const struct ks_family *family)
{
    static const char *const endings[] = {"_query", "_load"};
    g_autofree char *wanted =
        ks_interface_name(whole->catalog.options.name, family, whole->families);

    for (;;) {
        const char *name = ks_take_c_name(whole->names, wanted);
        bool is_free = true;

        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
            g_autofree char *other = g_strconcat(name, endings[i], NULL);

            is_free &= g_str_equal(ks_take_c_name(whole->names, other), other);
        }
        if (is_free)
            return name;
    }
}

static struct ks_catalog_table *find_table(struct whole *whole, const ks_subject *subject)
{
    g_autofree char *key = ks_interface_key(subject->family);
    struct ks_catalog_function *function = find(whole, g_strconcat("function ", key, NULL),
                                                whole->catalog.functions, sizeof *function);

    if (!function->family) {
        g_ptr_array_add(whole->families, (void *)subject->family);
        *function =
            (struct ks_catalog_function){NULL, subject->family, subject->problem_facts->dim_count,
                                         g_ptr_array_new_with_free_func(destroy_table)};
    }
    struct ks_catalog_table *table =
        find(whole, g_strdup_printf("table %p %p", function, subject->model), function->tables,
             sizeof *table);

    if (!table->candidates)
        *table = (struct ks_catalog_table){.model = subject->model,
                                           .shapes = g_ptr_array_new_with_free_func(destroy_shape),
                                           .candidates = g_ptr_array_new(),
                                           .kernels = g_ptr_array_new()};
    return table;
}

static struct ks_catalog_kernel *find_kernel(struct whole *whole, struct ks_catalog_sweep *sweep,
                                             int64_t instance)
{
    GHashTable *kernels = whole->kernels->pdata[sweep->number - 1];
    struct ks_catalog_kernel *kernel = g_hash_table_lookup(kernels, GSIZE_TO_POINTER(instance));

    if (kernel)
        return kernel;
    kernel = g_new(struct ks_catalog_kernel, 1);
    *kernel = (struct ks_catalog_kernel){sweep, instance,
                                         .bids = g_array_new(FALSE, FALSE, sizeof(struct ks_bid))};
    g_hash_table_insert(kernels, GSIZE_TO_POINTER(instance), kernel);
    return kernel;
}

/* Several sweeps may have measured a shape, and the fastest of their winners is its own. */
static void add_winner(struct whole *whole, struct ks_catalog_sweep *sweep,
                       const struct ks_ranked *ranked, struct ks_catalog_shape *shape)
{
    const char *failure = ranked->subject->stored->standing.failure;
    const struct ks_outcome *outcome = ranked->winner ? &ranked->winner->result.outcome : NULL;

    shape->weight = fmax(shape->weight, ranked->subject->stored->weight);
    if (shape->winner && (!outcome || outcome->timing.median_us >= shape->winner_us))
        return;
    g_free(shape->provisional);
    g_free(shape->failure);
    shape->provisional = g_strdup(ranked->provisional);
    shape->failure = outcome ? NULL
                             : g_strdup(*failure              ? failure
                                        : ranked->provisional ? "no instance has passed yet"
                                                              : "no instance has passed");
    shape->winner = outcome ? find_kernel(whole, sweep, outcome->instance) : NULL;
    shape->winner_us = outcome ? outcome->timing.median_us : NAN;
}

static bool casts_doubt(const struct ks_ranked *ranked, int64_t status)
{
    return status == KS_WRONG || status == KS_CRASH ||
           (status == KS_TIMEOUT && ks_ranked_time_us(ranked->winner) <= KS_QUICK_US);
}

static int add_ranking(void *context, const ks_subject *subject)
{
    struct whole *whole = context;
    const struct ks_problem_facts *problem = subject->problem_facts;

    if (!(whole->catalog.options.backends >> subject->family_facts->target.backend & 1))
        return 0;
    g_autoptr(ks_ranked) ranked = ks_ranked_load(whole->catalog.store, subject, whole->err);
    if (!ranked)
        return -1;
    struct ks_catalog_sweep *sweep = find_sweep(whole, subject);
    struct ks_catalog_table *table = find_table(whole, subject);
    struct ks_catalog_shape *shape =
        find(whole, g_strdup_printf("shape %p %s", table, subject->stored->shape), table->shapes,
             sizeof *shape);

    if (!shape->label)
        *shape = (struct ks_catalog_shape){
            table->shapes->len - 1, g_strdup(problem->label),
            g_memdup2(problem->dims, problem->dim_count * sizeof *problem->dims)};
    add_winner(whole, sweep, ranked, shape);
    for (size_t i = 0; i < ranked->row_count; i++) {
        const struct ks_outcome *outcome = &ranked->rows[i]->result.outcome;

        if (casts_doubt(ranked, outcome->status))
            find_kernel(whole, sweep, outcome->instance)->is_suspect = true;
        if (!ranked->rows[i]->rank || (i && !whole->catalog.options.most_kernels))
            continue;
        struct ks_catalog_kernel *kernel = find_kernel(whole, sweep, outcome->instance);
        struct ks_bid bid = {shape->number, outcome->timing.median_us};

        if (g_array_append_val(kernel->bids, bid)->len == 1)
            g_ptr_array_add(table->candidates, kernel);
    }
    return 0;
}

struct ks_catalog *ks_catalog_read(struct ks_store *store, const struct ks_catalog_options *options,
                                   struct ks_error *err)
{
    struct whole *whole = g_new(struct whole, 1);
    g_autoptr(ks_catalog) catalog = &whole->catalog;
    struct ks_stored_campaign campaign;

    *whole = (struct whole){{store, *options, g_ptr_array_new_with_free_func(destroy_function),
                             g_ptr_array_new_with_free_func(g_free)},
                            ks_subjects_create(store),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                            g_ptr_array_new(),
                            err};
    g_hash_table_add(whole->names, g_strconcat(options->name, "_error", NULL));
    if (ks_store_choose_campaign(store, options->campaign, &campaign, NULL, err) < 0 ||
        ks_subjects_each(whole->subjects, campaign.id, add_ranking, whole, err) < 0)
        return NULL;
    if (!catalog->functions->len) {
        ks_error_set(err, EINVAL, "there are no rankings to export%s",
                     campaign.ranking_count ? " for that --device" : " yet");
        return NULL;
    }
    for (guint i = 0; i < catalog->functions->len; i++) {
        struct ks_catalog_function *function = catalog->functions->pdata[i];

        function->name = name_function(whole, function->family);
        for (guint j = 0; j < function->tables->len; j++)
            catalog->without_kernel +=
                ks_catalog_choose(function->tables->pdata[j], options->most_kernels);
    }
    return g_steal_pointer(&catalog);
}

void ks_catalog_destroy(struct ks_catalog *catalog)
{
    struct whole *whole = (struct whole *)catalog;

    if (!catalog)
        return;
    g_ptr_array_unref(catalog->functions);
    g_ptr_array_unref(catalog->sweeps);
    g_ptr_array_unref(whole->kernels);
    g_ptr_array_unref(whole->families);
    g_hash_table_unref(whole->known);
    g_hash_table_unref(whole->names);
    ks_subjects_destroy(whole->subjects);
    g_free(whole);
}
