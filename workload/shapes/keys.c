#include "workload/shapes/keys.h"

int ks_check_keys(struct ks_doc *doc, const struct ks_node *map, const char *known,
                  struct ks_error *err)
{
    g_auto(GStrv) words = g_strsplit(known, " ", -1);
    struct ks_node *list = ks_doc_node(doc, map, KS_NODE_LIST);

    if (map->kind != KS_NODE_MAP)
        return ks_node_fail(map, err, "expected a map with keys such as '%s'", words[0]);
    for (char **word = words; *word; word++)
        ks_node_add(list, NULL, ks_doc_scalar(doc, map, *word));
    for (size_t i = 0; i < map->count; i++)
        if (!g_strv_contains((const char *const *)words, map->keys[i]->text))
            return ks_node_fail_unknown(map->keys[i], "key", map->keys[i]->text, list, err);
    return 0;
}
