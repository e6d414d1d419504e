/* t1_nodes.c - reading a T1 file's keys, and making a family's. */
#include <stdarg.h>

#include "generator/t1_private.h"

const struct ks_node *ks_t1_get(const struct ks_node *map, const char *key)
{
    const struct ks_node *value = ks_node_get_any_case(map, key);

    return value && (value->count || *value->text) ? value : NULL;
}

const struct ks_node *ks_t1_require(const struct ks_node *map, const char *key, const char *what,
                                    struct ks_error *err)
{
    const struct ks_node *value = ks_t1_get(map, key);

    if (value && value->kind == KS_NODE_SCALAR)
        return value;
    if (value)
        ks_node_error(value, err, "%s must be a single value", key);
    else
        ks_node_error(map, err, "%s needs the key '%s'", what, key);
    return NULL;
}

const struct ks_node *ks_t1_list(struct ks_doc *doc, const struct ks_node *map, const char *key)
{
    const struct ks_node *value = ks_t1_get(map, key);

    if (!value)
        return ks_doc_node(doc, map, KS_NODE_LIST);
    return value->kind == KS_NODE_LIST ? value : ks_doc_single(doc, value);
}

int ks_t1_word(struct ks_doc *doc, const struct ks_node *map, const char *key,
               const char *const *words, int absent, struct ks_error *err)
{
    const struct ks_node *value = ks_t1_get(map, key);

    if (!value)
        return absent >= 0 ? absent : ks_node_fail(map, err, "the key '%s' is missing", key);

    const struct ks_node *known = ks_doc_words(doc, value, words);
    g_autofree char *word = g_strstrip(g_strdup(value->text));
    int position = ks_node_find(known, word);
    return position >= 0 ? position : ks_node_fail_unknown(value, key, word, known, err);
}

struct ks_node *ks_t1_text(struct ks_t1 *t1, const struct ks_node *at, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return ks_doc_scalar(t1->doc, at, text);
}

struct ks_node *ks_t1_child(struct ks_t1 *t1, struct ks_node *map, const char *key,
                            enum ks_node_kind kind)
{
    struct ks_node *child = ks_doc_node(t1->doc, map, kind);

    ks_doc_put(t1->doc, map, key, child);
    return child;
}
