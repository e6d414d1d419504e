#include "generator/campaign.h"

#include <string.h>

#include "generator/extends.h"
#include "generator/family_private.h"
#include "generator/origin.h"
#include "generator/schema.h"
#include "generator/sweep.h"
#include "generator/t1.h"
#include "generator/unused.h"

#define MAX_SWEEPS 1000

/* A sweep that is still gathering its shapes. */
struct pool {
    struct ks_sweep sweep;
    GArray *shapes;
    GHashTable *positions; /* in `shapes`, by their text */
    struct ks_family *samples[KS_BACKEND_COUNT];
};

struct loaded {
    struct ks_campaign campaign; /* first, so that one pointer serves for both */
    struct ks_doc *doc;
};

struct loader {
    struct ks_doc *doc;
    GPtrArray *pools;
    size_t shape_budget;
    struct ks_error *err;
    bool only_spaces;
    GPtrArray *notes;
    struct ks_campaign *campaign;
    ks_shape_source *source; /* or NULL */
};

static void destroy_pool(void *data)
{
    struct pool *pool = data;

    g_array_unref(pool->shapes);
    g_hash_table_unref(pool->positions);
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        ks_family_destroy(pool->samples[backend]);
    g_free(pool);
}

static const char *place_of(struct loader *loader, const struct ks_node *node)
{
    return ks_doc_keep(loader->doc, g_strdup_printf("%s:%d", node->file, node->line));
}

static struct pool *find_pool(struct loader *loader, const struct ks_sweep *sweep)
{
    struct pool *pool;

    for (size_t i = 0; i < loader->pools->len; i++) {
        pool = loader->pools->pdata[i];
        if (strcmp(pool->sweep.hash.hex, sweep->hash.hex) == 0)
            return pool;
    }
    pool = g_new0(struct pool, 1);
    pool->sweep = *sweep;
    pool->shapes = g_array_new(FALSE, FALSE, sizeof(struct ks_sweep_shape));
    pool->positions = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(loader->pools, pool);
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        struct ks_target target = ks_sweep_sample_target(backend);

        if ((sweep->backends >> backend & 1) &&
            !(pool->samples[backend] = ks_sweep_open(sweep, &target, loader->err)))
            return NULL;
    }
    ks_note_unused(loader->doc, sweep, pool->samples, loader->notes);
    return pool;
}

/* Refuse a shape only if it must fail on every device. */
static int check_shape(const struct pool *pool, struct ks_sweep_shape shape, struct ks_error *err)
{
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        const struct ks_family *family = pool->samples[backend];

        if (!family)
            continue;

        g_autoptr(ks_problem) problem = ks_problem_open(family, shape.json, 1, err);
        if (problem || family->uses_hardware)
            return 0;
    }
    return ks_fail_within(err, "%s: the shape does not suit the family", shape.place);
}

static int add_shapes(struct loader *loader, struct pool *pool, const struct ks_node *defaults,
                      const struct ks_node *node)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const char *place = place_of(loader, node);
    const struct ks_node *dims = ks_node_get(pool->sweep.definition, "dims");
    double weight;

    if (!(node = ks_shape_take_weight(loader->doc, dims, node, &weight, loader->err)) ||
        ks_shape_expand(dims, defaults, node, &loader->shape_budget, texts, loader->err) < 0)
        return -1;
    for (size_t i = 0; i < texts->len; i++) {
        void *position;

        if (g_hash_table_lookup_extended(pool->positions, texts->pdata[i], NULL, &position)) {
            g_array_index(pool->shapes, struct ks_sweep_shape, GPOINTER_TO_UINT(position)).weight +=
                weight;
            continue;
        }

        struct ks_sweep_shape shape = {ks_doc_keep(loader->doc, g_steal_pointer(&texts->pdata[i])),
                                       place, weight};
        if (check_shape(pool, shape, loader->err) < 0)
            return -1;
        g_hash_table_insert(pool->positions, (void *)shape.json,
                            GUINT_TO_POINTER(pool->shapes->len));
        g_array_append_val(pool->shapes, shape);
    }
    return 0;
}

/* The same list, with each source's shapes in its place. */
static const struct ks_node *expand_sources(struct loader *loader, const struct ks_node *written,
                                            const struct ks_node *family,
                                            const struct ks_node *choices)
{
    struct ks_node *shapes = ks_doc_node(loader->doc, written, KS_NODE_LIST);

    for (size_t i = 0; i < written->count; i++) {
        struct ks_shape_request request = {loader->doc, written->items[i], family, choices};
        int status = loader->source ? loader->source(&request, shapes, loader->err) : 0;

        if (status < 0)
            return NULL;
        if (status == 0)
            ks_node_add(shapes, NULL, written->items[i]);
    }
    return shapes;
}

/* The same list, each shape with the defaults that it lacks. */
static const struct ks_node *complete_shapes(struct loader *loader, const struct ks_node *written,
                                             const struct ks_node *defaults)
{
    struct ks_node *shapes = ks_doc_copy(loader->doc, written);

    for (size_t i = 0; i < shapes->count; i++) {
        if (shapes->items[i]->kind != KS_NODE_MAP) {
            ks_node_error(shapes->items[i], loader->err,
                          "a shape must be a map from dimensions to values, such as {n: 1024}, or "
                          "name a source, such as {file: shapes.csv}");
            return NULL;
        }

        struct ks_node *shape = ks_doc_copy(loader->doc, shapes->items[i]);
        for (size_t j = 0; j < ks_node_count(defaults); j++)
            if (ks_node_find(shape, defaults->keys[j]->text) < 0)
                ks_node_add(shape, defaults->keys[j], defaults->items[j]);
        shapes->items[i] = shape;
    }
    return shapes;
}

/* `choices` is NULL for a family file that is its own campaign. */
static int add_sweep(struct loader *loader, const struct ks_node *family,
                     const struct ks_node *choices)
{
    const struct ks_node *shapes = ks_node_get(choices, "shapes");
    const struct ks_node *defaults = ks_node_get(family, "shape_defaults");
    struct ks_sweep sweep = {.place = place_of(loader, choices ? choices : family)};

    if (!shapes)
        shapes = ks_node_get(family, "shapes");
    if (shapes && !(shapes = expand_sources(loader, shapes, family, choices)))
        return -1;
    if ((shapes && !(shapes = complete_shapes(loader, shapes, defaults))) ||
        ks_sweep_make(loader->doc, family, choices, shapes, &sweep, loader->err) < 0)
        return -1;

    struct pool *pool = find_pool(loader, &sweep);
    for (size_t i = 0; pool && shapes && i < shapes->count; i++)
        if (add_shapes(loader, pool, defaults, shapes->items[i]) < 0)
            return -1;
    return pool ? 0 : -1;
}

/* A family's document or a T1 file's, as a family in normal form. */
static const struct ks_node *read_family(struct loader *loader, const struct ks_node *root)
{
    if (ks_t1_is_problem(root))
        root = loader->only_spaces ? ks_t1_space(loader->doc, root, loader->err)
                                   : ks_t1_family(loader->doc, root, loader->notes, loader->err);
    return root ? ks_extends_resolve(loader->doc, root, NULL, loader->err) : NULL;
}

static int load_entry(struct loader *loader, const struct ks_node *entry)
{
    const struct ks_node *name = ks_node_get_any_case(entry, "family"), *family, *choices;

    if (!name || !*name->text)
        return ks_node_fail(name ? name : entry, loader->err,
                            "a sweep needs the key 'family', with a name or a path");
    if (!(family = ks_origin_family(loader->doc, name, loader->err)) ||
        !(family = read_family(loader, family)) ||
        !(choices =
              ks_schema_sweep(loader->doc, entry, ks_node_get(family, "options"), loader->err)))
        return -1;
    return add_sweep(loader, family, choices);
}

static int load_sweeps(struct loader *loader, const struct ks_node *root,
                       const struct ks_node *sweeps)
{
    bool is_list = sweeps->kind == KS_NODE_LIST;
    size_t count = is_list ? sweeps->count : 1;

    if (count == 0 || count > MAX_SWEEPS)
        return ks_node_fail(sweeps, loader->err, "a campaign has from 1 to %d sweeps, not %zu",
                            MAX_SWEEPS, count);
    for (size_t i = 0; i < count; i++) {
        const struct ks_node *own = is_list ? sweeps->items[i] : sweeps;

        if (own->kind != KS_NODE_MAP)
            return ks_node_fail(own, loader->err,
                                "a sweep must be a map with keys such as 'family'");

        struct ks_node *entry = ks_doc_copy(loader->doc, own);
        for (size_t j = 0; j < root->count; j++)
            if (root->items[j] != sweeps && ks_node_find(own, root->keys[j]->text) < 0)
                ks_node_add(entry, root->keys[j], root->items[j]);
        if (load_entry(loader, entry) < 0)
            return -1;
    }
    return 0;
}

static bool looks_like_family(const struct ks_node *root)
{
    static const char *const keys[] = {"name", "extends", "source", "entry", "arguments"};

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (ks_node_get_any_case(root, keys[i]))
            return true;
        for (size_t j = 0; j < root->count; j++)
            if (ks_node_get_any_case(root->items[j], keys[i]))
                return true;
    }
    return false;
}

static int load_t1(struct loader *loader, const struct ks_node *root)
{
    const struct ks_node *family = read_family(loader, root);

    if (!family || add_sweep(loader, family, NULL) < 0)
        return -1;

    struct pool *pool = loader->pools->pdata[0];
    if (!loader->only_spaces)
        return ks_t1_budget(root, pool->samples[KS_BACKEND_CUDA]->space, loader->campaign,
                            loader->err);
    /* Its space is the same on every target, so nobody need look for a GPU to list it. */
    pool->sweep.backends = 1U << KS_BACKEND_CPU;
    return 0;
}

static int load_root(struct loader *loader, const struct ks_node *root)
{
    if (root->kind != KS_NODE_MAP)
        return ks_node_fail(root, loader->err, "%s; a campaign starts like 'family: NAME'",
                            root->kind == KS_NODE_NULL ? "the file is empty"
                                                       : "this is not a map of keys");

    const struct ks_node *sweeps = ks_node_get_any_case(root, "sweeps");
    if (ks_t1_is_problem(root))
        return load_t1(loader, root);
    if (sweeps)
        return load_sweeps(loader, root, sweeps);
    if (ks_node_get_any_case(root, "family"))
        return load_entry(loader, root);
    if (!looks_like_family(root))
        return ks_node_fail(root, loader->err,
                            "a campaign needs the key 'family' or 'sweeps', and a family 'source'");

    const struct ks_node *family = read_family(loader, root);
    return family ? add_sweep(loader, family, NULL) : -1;
}

static void publish(struct loader *loader, struct ks_campaign *campaign)
{
    struct ks_sweep *sweeps = ks_doc_keep(loader->doc, g_new(struct ks_sweep, loader->pools->len));
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (size_t i = 0; i < loader->pools->len; i++) {
        struct pool *pool = loader->pools->pdata[i];

        sweeps[i] = pool->sweep;
        sweeps[i].shapes =
            ks_doc_keep(loader->doc, g_array_steal(pool->shapes, &sweeps[i].shape_count));
        ks_hasher_add_text(&hasher, sweeps[i].hash.hex);
        for (size_t j = 0; j < sweeps[i].shape_count; j++)
            ks_hasher_add_text(&hasher, sweeps[i].shapes[j].json);
    }
    campaign->hash = ks_hasher_finish(&hasher);
    g_ptr_array_add(loader->notes, NULL);
    campaign->notes = ks_doc_keep(loader->doc, g_ptr_array_steal(loader->notes, NULL));
    campaign->sweeps = sweeps;
    campaign->sweep_count = loader->pools->len;
}

struct ks_campaign *ks_campaign_load_with(const char *path, bool only_spaces,
                                          ks_shape_source *source, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(GPtrArray) pools = g_ptr_array_new_with_free_func(destroy_pool);
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    struct ks_campaign campaign = {0};
    struct ks_error cause;
    struct loader loader = {doc,         pools, KS_MAX_SHAPES, &cause,
                            only_spaces, notes, &campaign,     source};
    const struct ks_node *root = ks_doc_read(doc, path, &cause);

    if (!root || load_root(&loader, root) < 0) {
        ks_error_set(err, EINVAL, "%s", cause.text);
        return NULL;
    }

    struct loaded *loaded = g_new(struct loaded, 1);
    loaded->campaign = campaign;
    loaded->campaign.path = root->file;
    publish(&loader, &loaded->campaign);
    loaded->doc = g_steal_pointer(&doc);
    return &loaded->campaign;
}

struct ks_campaign *ks_campaign_load(const char *path, struct ks_error *err)
{
    return ks_campaign_load_with(path, false, NULL, err);
}

void ks_campaign_destroy(struct ks_campaign *campaign)
{
    if (campaign)
        ks_doc_destroy(((struct loaded *)campaign)->doc);
    g_free(campaign);
}
