#include "workload/shapes/keys.h"

#include "generator/form.h"

const struct ks_node *ks_known_keys(struct ks_doc *doc, const struct ks_node *map,
                                    const char *known, struct ks_error *err)
{
    g_auto(GStrv) words = g_strsplit(known, " ", -1);

    if (map->kind != KS_NODE_MAP) {
        ks_node_error(map, err, "expected a map with keys such as '%s'", words[0]);
        return NULL;
    }
    return ks_form_respell(doc, map, ks_doc_words(doc, map, (const char *const *)words), err);
}
