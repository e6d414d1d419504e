#include "workload/shapes/catalog.h"

#include <string.h>

#include "generator/origin.h"
#include "workload/shapes/model_config.h"

#define CARDS_PER_NODE 8
#define MAX_AXIS_VALUES 64
#define MAX_BATCH 4096

/* For g_free. */
static char *letters_and_digits(const char *name)
{
    GString *key = g_string_new(NULL);

    for (; *name; name++)
        if (g_ascii_isalnum(*name))
            g_string_append_c(key, g_ascii_tolower(*name));
    return g_string_free(key, FALSE);
}

static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *x = letters_and_digits(a), *y = letters_and_digits(b);

    return strcmp(x, y) == 0;
}

static const struct ks_node *merge(const struct ks_grid_catalog *catalog,
                                   const struct ks_node *config, const char *key,
                                   struct ks_error *err)
{
    struct ks_node *merged = ks_doc_copy(catalog->doc, ks_node_get(catalog->stock, key));
    const struct ks_node *own = ks_node_get(config, key);

    if (own && own->kind != KS_NODE_MAP) {
        ks_node_error(own, err, "'%s' must be a map by name", key);
        return NULL;
    }
    for (size_t i = 0; i < ks_node_count(own); i++)
        ks_node_put(merged, own->keys[i], own->items[i]);
    return merged;
}

static int read_model(const struct ks_grid_catalog *catalog, const char *name,
                      const struct ks_node *config, struct ks_grid_model *model,
                      struct ks_error *err)
{
    static const char *const axes[KS_AXIS_COUNT] = {"tp_sizes",        "ep_sizes",
                                                    "prefill_batches", "prefill_lengths",
                                                    "decode_batches",  "decode_lengths"};
    const struct ks_node *key = ks_node_get(config, "model_key");
    const struct ks_node *per_card = ks_node_get(config, "num_experts_per_card");

    if (ks_transformer_read(catalog->doc, config, &model->sizes, err) < 0)
        return -1;
    model->key = ks_doc_keep(catalog->doc, letters_and_digits(key ? key->text : name));
    model->experts_per_card = ks_share(model->sizes.experts, CARDS_PER_NODE);
    for (int axis = 0; axis < KS_AXIS_COUNT; axis++) {
        const struct ks_node *node = ks_node_get(config, axes[axis]);
        long most = g_str_has_suffix(axes[axis], "lengths") ? KS_MODEL_MAX_SIZE : MAX_BATCH;

        if (!node)
            node = ks_node_get(ks_node_get(catalog->stock, "model_defaults"), axes[axis]);
        if (ks_grid_catalog_find(catalog, node, axes[axis], 1, most, &model->axes[axis], err) < 0)
            return -1;
        if (model->axes[axis].count > MAX_AXIS_VALUES)
            return ks_node_fail(node, err, "%s may have at most %d values", axes[axis],
                                MAX_AXIS_VALUES);
    }
    return per_card ? ks_size_read(per_card, "num_experts_per_card", 1, KS_MODEL_MAX_SIZE,
                                   &model->experts_per_card, err)
                    : 0;
}

static bool is_short_for(const char *name, const struct ks_node *record)
{
    const struct ks_node *key = ks_node_get(record, "model_key");
    const struct ks_node *others = ks_node_get(record, "short_names");

    for (size_t i = 0; i < ks_node_count(others); i++)
        if (is_same_name(name, others->items[i]->text))
            return true;
    return key && is_same_name(name, key->text);
}

static int read_named_model(const struct ks_grid_catalog *catalog, const struct ks_node *records,
                            const char *name, struct ks_grid_model *model, struct ks_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (size_t i = 0; i < records->count; i++)
        if (is_same_name(name, records->keys[i]->text))
            return read_model(catalog, records->keys[i]->text, records->items[i], model, err);
    if (g_file_test(name, G_FILE_TEST_EXISTS)) {
        const struct ks_node *config = ks_model_config_read(catalog->doc, name, err);
        const struct ks_node *type = ks_node_get(config, "model_type");

        return config ? read_model(catalog, type ? type->text : "model", config, model, err) : -1;
    }
    for (size_t i = 0; i < records->count; i++) {
        if (is_short_for(name, records->items[i]))
            return ks_fail(err, EINVAL, "'%s' is a short name; give the full id, %s", name,
                           records->keys[i]->text);
        g_string_append_printf(known, "%s, ", records->keys[i]->text);
    }
    return ks_fail(err, EINVAL, "unknown model '%s'; give %sor the path of a config.json", name,
                   known->str);
}

int ks_grid_catalog_open(struct ks_doc *doc, const struct ks_node *config, const char *const *names,
                         struct ks_grid_catalog *catalog, struct ks_error *err)
{
    const struct ks_node *records;

    *catalog = (struct ks_grid_catalog){doc, ks_origin_built_in(doc, "workload/shapes.yaml", err),
                                        .has_named_models = names && *names};
    if (!catalog->stock || !(catalog->grids = merge(catalog, config, "grids", err)) ||
        !(records = merge(catalog, config, "models", err)))
        return -1;
    catalog->model_count = names && *names ? g_strv_length((char **)names) : records->count;

    struct ks_grid_model *models =
        ks_doc_keep(doc, g_new(struct ks_grid_model, catalog->model_count));
    catalog->models = models;
    for (size_t i = 0; i < catalog->model_count; i++)
        if ((names && *names ? read_named_model(catalog, records, names[i], &models[i], err)
                             : read_model(catalog, records->keys[i]->text, records->items[i],
                                          &models[i], err)) < 0)
            return -1;
    return 0;
}

int ks_grid_catalog_find(const struct ks_grid_catalog *catalog, const struct ks_node *node,
                         const char *what, long least, long most, struct ks_sizes *sizes,
                         struct ks_error *err)
{
    const struct ks_node *named = ks_node_get(catalog->grids, node->text);

    if (!named && g_regex_match_simple("^[A-Za-z_]\\w*$", node->text, G_REGEX_RAW, 0))
        return ks_node_fail_unknown(node, "grid", node->text, catalog->grids, err);
    return ks_sizes_read(catalog->doc, named ? named : node, what, least, most, sizes, err);
}
