#include "workload/shapes/model_config.h"

#include "generator/origin.h"

const struct ks_node *ks_model_config_read(struct ks_doc *doc, const char *path,
                                           struct ks_error *err)
{
    g_autofree char *inner = g_build_filename(path, "config.json", NULL);
    const struct ks_node *config =
        ks_doc_read(doc, g_file_test(path, G_FILE_TEST_IS_DIR) ? inner : path, err);

    if (!config && !g_file_test(path, G_FILE_TEST_EXISTS))
        ks_error_set(err, EINVAL, "there is no %s; no model is downloaded, so name its config.json",
                     path);
    else if (!config && err)
        err->code = EINVAL;
    return config;
}

static const struct ks_node *get_set(const struct ks_node *map, const char *key)
{
    const struct ks_node *node = ks_node_get(map, key);

    return node && node->kind != KS_NODE_NULL ? node : NULL;
}

bool ks_model_config_has(const struct ks_node *config, const char *key)
{
    const struct ks_node *node = get_set(config, key);
    bool truth;

    return node && (!ks_node_bool(node, &truth) || truth);
}

static void fill_in(struct ks_doc *doc, struct ks_node *map, const char *key,
                    const struct ks_node *value)
{
    if (value && !ks_node_get(map, key))
        ks_doc_put(doc, map, key, value);
}

const struct ks_node *ks_model_config_normalize(struct ks_doc *doc, const struct ks_node *config,
                                                struct ks_error *err)
{
    static const char *const inherited[] = {"dtype", "torch_dtype", "quantization_config"};
    const struct ks_node *rules = ks_origin_built_in(doc, "workload/models.yaml", err);
    const struct ks_node *nested = ks_node_get(rules, "nested"), *text = config;
    const struct ks_node *aliases = ks_node_get(rules, "aliases"),
                         *gaps = ks_node_get(rules, "gaps");

    if (!rules)
        return NULL;
    for (size_t i = 0; i < nested->count; i++)
        if (get_set(text, nested->items[i]->text))
            text = get_set(text, nested->items[i]->text);

    struct ks_node *normal = ks_doc_node(doc, text, KS_NODE_MAP);
    for (size_t i = 0; text->kind == KS_NODE_MAP && i < text->count; i++)
        if (text->items[i]->kind != KS_NODE_NULL)
            ks_node_add(normal, text->keys[i], text->items[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        fill_in(doc, normal, inherited[i], get_set(config, inherited[i]));
    for (size_t i = 0; i < aliases->count; i++)
        for (size_t j = 0; j < aliases->items[i]->count; j++)
            fill_in(doc, normal, aliases->keys[i]->text,
                    ks_node_get(normal, aliases->items[i]->items[j]->text));

    const struct ks_node *type = ks_node_get(normal, "model_type");
    const struct ks_node *implied =
        ks_node_get(ks_node_get(rules, "defaults"), type ? type->text : "");
    for (size_t i = 0; i < ks_node_count(implied); i++)
        fill_in(doc, normal, implied->keys[i]->text, implied->items[i]);

    struct ks_node *found = ks_doc_node(doc, text, KS_NODE_LIST);
    for (size_t i = 0; i < gaps->count; i++)
        if (ks_model_config_has(normal, gaps->keys[i]->text) ||
            ks_model_config_has(config, gaps->keys[i]->text))
            ks_node_add(found, NULL, gaps->items[i]);
    ks_doc_put(doc, normal, "gaps", found);
    return normal;
}
