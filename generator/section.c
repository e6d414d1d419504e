#include "generator/section.h"

#include <string.h>

#include "generator/schema.h"

static bool suits(const struct ks_node *source, bool is_gpu)
{
    static const char *const cpu[] = {".c", ".cc", ".cpp", ".cxx", NULL};
    static const char *const gpu[] = {".cu", ".hip", NULL};
    const char *suffix = strrchr(source->text, '.');

    return suffix && g_strv_contains(is_gpu ? gpu : cpu, suffix);
}

static int fail_suffix(const struct ks_node *source, struct ks_error *err)
{
    return ks_node_fail(source, err,
                        "the source '%.300s' does not suit here: the CPU takes .c, .cc, .cpp or "
                        ".cxx, and GPUs take .cu or .hip",
                        source->text);
}

int ks_section_check_library(const struct ks_node *source, enum ks_backend backend,
                             struct ks_error *err)
{
    return suits(source, false) || (backend != KS_BACKEND_CPU && suits(source, true))
               ? 0
               : fail_suffix(source, err);
}

static struct ks_node *without(struct ks_doc *doc, const struct ks_node *map, const char *key)
{
    return ks_doc_without(doc, map, ks_node_find(map, key));
}

int ks_section_resolve(struct ks_doc *doc, const struct ks_node *family, enum ks_backend backend,
                       struct ks_node **section, struct ks_error *err)
{
    struct ks_node *merged = ks_doc_node(doc, family, KS_NODE_MAP);
    bool is_gpu = backend != KS_BACKEND_CPU;

    *section = NULL;
    for (int i = 0; i < KS_LAYER_COUNT; i++) {
        struct ks_layer layer = ks_schema_layer(family, i);

        if (!layer.node || !(layer.backends >> backend & 1))
            continue;
        ks_schema_overlay(doc, merged, layer.node);
        /* A missing key is missed where the source is named. */
        if (ks_node_get(layer.node, "source"))
            merged->line = layer.node->line;
    }

    const struct ks_node *source = ks_node_get(merged, "source");
    if (!source || (source == ks_node_get(family, "source") && suits(source, !is_gpu)))
        return 0;
    if (!suits(source, is_gpu))
        return fail_suffix(source, err);

    const struct ks_node *reference = ks_node_get(merged, "reference");
    const struct ks_node *reference_source = ks_node_get(reference, "source");
    if (reference_source && !suits(reference_source, is_gpu))
        return fail_suffix(reference_source, err);

    if (!is_gpu || !ks_node_get(merged, "artifact"))
        ks_doc_put(doc, merged, "artifact",
                   ks_doc_scalar(doc, source, is_gpu ? "module" : "library"));
    if (strcmp(ks_node_get(merged, "artifact")->text, "library") == 0) {
        if (reference)
            ks_doc_put(doc, merged, "reference", without(doc, reference, "launch"));
        merged = without(doc, merged, "launch");
    }
    *section = merged;
    return 0;
}
