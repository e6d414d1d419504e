#include "workload/shapes/router.h"

#include <string.h>

#include "workload/shapes/generators.h"
#include "workload/shapes/pattern.h"

#define SKIP "skip"

struct ks_router {
    struct ks_doc *doc;
    struct ks_grid_catalog catalog;
    const struct ks_node *patterns;
    struct ks_node *kernel_types;
    GHashTable *assignments; /* kernel type -> its pattern's name */
    GHashTable *operators;   /* kernel type -> the op_mapping entry that names it first */
};

static const struct ks_node *read_map(const struct ks_node *root, const char *key,
                                      struct ks_error *err)
{
    const struct ks_node *map = ks_node_get(root, key);

    if (map && map->kind == KS_NODE_MAP)
        return map;
    ks_node_error(map ? map : root, err, "the file needs a map called '%s'", key);
    return NULL;
}

static const char *text_of(const struct ks_node *map, const char *key)
{
    const struct ks_node *node = ks_node_get(map, key);

    return node ? node->text : "";
}

static int read_assignments(struct ks_router *router, const struct ks_node *map,
                            struct ks_error *err)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct ks_node *name = map->items[i];

        if (strcmp(name->text, SKIP) != 0 && !ks_node_get(router->patterns, name->text))
            return ks_node_fail_unknown(name, "pattern", name->text, router->patterns, err);
        g_hash_table_insert(router->assignments, (void *)map->keys[i]->text, (void *)name->text);
    }
    router->kernel_types = ks_doc_copy(router->doc, map);
    return 0;
}

static void mention(struct ks_router *router, const struct ks_node *name,
                    const struct ks_node *entry)
{
    if (!*name->text || g_hash_table_contains(router->operators, name->text))
        return;
    g_hash_table_insert(router->operators, (void *)name->text, (void *)entry);
    if (!g_hash_table_contains(router->assignments, name->text))
        ks_node_add(router->kernel_types, name, entry);
}

static int read_op_mapping(struct ks_router *router, const char *path, struct ks_error *err)
{
    const struct ks_node *root = ks_doc_read(router->doc, path, err);
    const struct ks_node *entries = root ? read_map(root, "operator_mappings", err) : NULL;

    if (!entries)
        return -1;
    for (size_t i = 0; i < entries->count; i++) {
        const struct ks_node *entry = entries->items[i];
        const struct ks_node *alternates = ks_node_get(entry, "alternate_kernel_types");

        if (!*text_of(entry, "kernel_type"))
            continue;
        mention(router, ks_node_get(entry, "kernel_type"), entry);
        if (alternates)
            mention(router, alternates, entry);
        for (size_t j = 0; j < ks_node_count(alternates); j++)
            mention(router, alternates->items[j], entry);
    }
    return 0;
}

struct ks_router *ks_router_open(const char *config, const char *op_mapping,
                                 const char *const *models, struct ks_error *err)
{
    g_autoptr(ks_router) router = g_new0(struct ks_router, 1);
    const struct ks_node *root, *assignments;
    struct ks_error cause;

    router->doc = ks_doc_create();
    router->assignments = g_hash_table_new(g_str_hash, g_str_equal);
    router->operators = g_hash_table_new(g_str_hash, g_str_equal);
    if (!(root = ks_doc_read(router->doc, config, &cause)) ||
        !(router->patterns = read_map(root, "patterns", &cause)) ||
        !(assignments = read_map(root, "assignments", &cause)) ||
        read_assignments(router, assignments, &cause) < 0 ||
        ks_grid_catalog_open(router->doc, root, models, &router->catalog, &cause) < 0 ||
        (op_mapping && read_op_mapping(router, op_mapping, &cause) < 0)) {
        ks_error_set(err, EINVAL, "%s", cause.text);
        return NULL;
    }
    return g_steal_pointer(&router);
}

void ks_router_destroy(struct ks_router *router)
{
    if (!router)
        return;
    g_hash_table_unref(router->assignments);
    g_hash_table_unref(router->operators);
    ks_doc_destroy(router->doc);
    g_free(router);
}

const struct ks_node *ks_router_kernel_types(const struct ks_router *router)
{
    return router->kernel_types;
}

int ks_router_check(const struct ks_router *router, const char *kernel_type, struct ks_error *err)
{
    const struct ks_node *known = router->kernel_types;

    return ks_node_get(known, kernel_type)
               ? 0
               : ks_node_fail_unknown(known, "kernel type", kernel_type, known, err);
}

static bool is_marked(const struct ks_node *entry, const char *key)
{
    const struct ks_node *node = ks_node_get(entry, key);
    bool truth;

    if (node && ks_node_bool(node, &truth))
        return truth;
    return node && (node->count || g_ascii_strcasecmp(node->text, "yes") == 0 ||
                    strcmp(node->text, "1") == 0);
}

struct ks_route ks_router_route(const struct ks_router *router, const char *kernel_type)
{
    const struct ks_node *entry = g_hash_table_lookup(router->operators, kernel_type);
    const char *name = g_hash_table_lookup(router->assignments, kernel_type);

    if (is_marked(entry, "zero_cost"))
        return (struct ks_route){.reason = "it is zero-cost"};
    if (is_marked(entry, "composite"))
        return (struct ks_route){.reason = "it is composite"};
    if (strcmp(text_of(entry, "category"), "communication") == 0)
        return (struct ks_route){.reason = "it is communication"};
    if (!name && entry)
        name = g_hash_table_lookup(router->assignments, text_of(entry, "kernel_type"));
    if (!name && strcmp(text_of(entry, "query_mode"), "elementwise") == 0)
        name = "elementwise_binary";
    if (name && strcmp(name, SKIP) == 0)
        return (struct ks_route){.reason = "it is skipped"};
    if (!name || !ks_node_get(router->patterns, name))
        return (struct ks_route){.reason = "it has no pattern"};
    return (struct ks_route){name};
}

GPtrArray *ks_router_rows(const struct ks_router *router, const char *kernel_type,
                          struct ks_error *err)
{
    const char *name = ks_router_route(router, kernel_type).pattern;
    const struct ks_node *pattern = name ? ks_node_get(router->patterns, name) : NULL;
    const struct ks_node *generator = ks_node_get(pattern, "generator_function");
    g_autoptr(GPtrArray) rows = ks_rows_create();

    if (pattern && (generator ? ks_generator_run(&router->catalog, generator, rows, err)
                              : ks_pattern_expand(&router->catalog, pattern, rows, err)) < 0) {
        ks_error_prefix(err, "pattern '%s'", name);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

const struct ks_node *ks_router_default_dims(const struct ks_router *router, const char *name)
{
    return ks_node_get(ks_node_get(router->catalog.stock, "dims"), name);
}
