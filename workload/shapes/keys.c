#include "workload/shapes/keys.h"

#include "generator/form.h"

const struct ks_node *ks_known_keys(struct ks_doc *doc, const struct ks_node *map,
                                    const char *known, struct ks_error *err)
{
    g_auto(GStrv) words = g_strsplit(known, " ", -1);
    struct ks_node *list = ks_doc_node(doc, map, KS_NODE_LIST);

    if (map->kind != KS_NODE_MAP) {
        ks_node_error(map, err, "expected a map with keys such as '%s'", words[0]);
        return NULL;
    }
    for (char **word = words; *word; word++)
        ks_node_add(list, NULL, ks_doc_scalar(doc, map, *word));
    return ks_form_respell(doc, map, list, err);
}
