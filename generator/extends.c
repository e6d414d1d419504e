#include "generator/extends.h"

#include "generator/origin.h"
#include "generator/schema.h"

#define MAX_DEPTH 16

struct ks_node *ks_extends_resolve(struct ks_doc *doc, const struct ks_node *root, GPtrArray *paths,
                                   struct ks_error *err)
{
    struct ks_node *family = ks_schema_family(doc, root, err);
    const struct ks_node *name = ks_node_get(family, "extends");

    for (int depth = 0; name; depth++) {
        if (depth == MAX_DEPTH) {
            ks_node_error(name, err, "families extend one another in a circle, or over %d deep",
                          MAX_DEPTH);
            return NULL;
        }

        const struct ks_node *written = ks_origin_family(doc, name, err);
        struct ks_node *base = written ? ks_schema_family(doc, written, err) : NULL;
        if (!base)
            return NULL;
        if (paths)
            g_ptr_array_add(paths, (void *)written->file);
        name = ks_node_get(base, "extends");
        ks_schema_extend(doc, base, family);
        family = base;
    }
    return family;
}
