#include "generator/form.h"

static const struct ks_node *refuse(const struct ks_form *field, const struct ks_node *node,
                                    const char *expected, struct ks_error *err)
{
    static const char *const kinds[] = {"nothing", "a single value", "a list", "a map"};

    if (*node->text)
        ks_node_error(node, err, "%s must be %s, not '%.200s'", field->key, expected, node->text);
    else
        ks_node_error(node, err, "%s must be %s, not %s", field->key, expected,
                      kinds[node->kind == KS_NODE_SCALAR ? KS_NODE_NULL : node->kind]);
    return NULL;
}

const struct ks_node *ks_form_anything(struct ks_doc *doc, const struct ks_form *field,
                                       const struct ks_node *node, struct ks_error *err)
{
    return node;
}

const struct ks_node *ks_form_text(struct ks_doc *doc, const struct ks_form *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    g_autofree char *stripped = g_strstrip(g_strdup(node->text));

    if (!*stripped)
        return refuse(field, node, "a single value", err);
    return ks_doc_scalar(doc, node, stripped);
}

const struct ks_node *ks_form_word(struct ks_doc *doc, const struct ks_form *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *known = ks_doc_words(doc, node, field->words);

    if (!(node = ks_form_text(doc, field, node, err)))
        return NULL;

    int position = ks_node_find(known, node->text);
    if (position >= 0)
        return known->items[position];
    ks_node_error_unknown(node, field->key, node->text, known, err);
    return NULL;
}

const struct ks_node *ks_form_truth(struct ks_doc *doc, const struct ks_form *field,
                                    const struct ks_node *node, struct ks_error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int position = ks_node_find(ks_doc_words(doc, node, words), node->text);

    if (position < 0)
        return refuse(field, node, "true or false", err);
    return ks_doc_scalar(doc, node, words[position % 2]);
}

const struct ks_node *ks_form_list(struct ks_doc *doc, const struct ks_form *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, node, KS_NODE_LIST);
    bool is_list = node->kind == KS_NODE_LIST;

    for (size_t i = 0; i < (is_list ? node->count : 1); i++) {
        const struct ks_node *item =
            field->inner->normalise(doc, field->inner, is_list ? node->items[i] : node, err);

        if (!item)
            return NULL;
        ks_node_add(result, NULL, item);
    }
    return result;
}

const struct ks_node *ks_form_flags(struct ks_doc *doc, const struct ks_form *field,
                                    const struct ks_node *node, struct ks_error *err)
{
    g_auto(GStrv) words = NULL;

    if (node->kind != KS_NODE_SCALAR)
        return ks_form_list(doc, field, node, err);
    if (!g_shell_parse_argv(node->text, NULL, &words, NULL))
        return refuse(field, node, "a list, or words with their quotes closed", err);
    return ks_doc_words(doc, node, (const char *const *)words);
}

static bool is_empty(const struct ks_node *node)
{
    return node->kind != KS_NODE_SCALAR && node->count == 0;
}

const struct ks_node *ks_form_named(struct ks_doc *doc, const struct ks_form *field,
                                    const struct ks_node *node, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, node, KS_NODE_MAP);

    if (node->kind != KS_NODE_MAP)
        return refuse(field, node, "a map from names to values", err);
    if (node->count > KS_MAX_NAMES)
        return refuse(field, node, "at most " G_STRINGIFY(KS_MAX_NAMES) " names", err);
    for (size_t i = 0; i < node->count; i++) {
        struct ks_form entry = *field->inner;

        entry.key = node->keys[i]->text;

        const struct ks_node *value = node->items[i];
        if (!is_empty(value) && !(value = entry.normalise(doc, &entry, value, err)))
            return NULL;
        if (is_empty(value)) {
            ks_node_error(node->keys[i], err, "'%.200s' has no value", entry.key);
            return NULL;
        }
        ks_node_add(result, node->keys[i], value);
    }
    return result;
}

/* `field` if it is one, else the first of its record's further fields, or NULL. */
static const struct ks_form *settle(const struct ks_form *field)
{
    return field->key ? field : field->rest;
}

struct ks_node *ks_form_keys(struct ks_doc *doc, const struct ks_node *at,
                             const struct ks_form *fields)
{
    struct ks_node *keys = ks_doc_node(doc, at, KS_NODE_LIST);

    for (const struct ks_form *field = fields; field; field = settle(field + 1))
        ks_node_add(keys, NULL, ks_doc_scalar(doc, at, field->key));
    return keys;
}

const struct ks_node *ks_form_respell(struct ks_doc *doc, const struct ks_node *map,
                                      const struct ks_node *known, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, map, KS_NODE_MAP);

    for (size_t i = 0; i < map->count; i++) {
        const struct ks_node *key = map->keys[i], *value = map->items[i];
        int position = ks_node_find(known, key->text);

        if (position < 0) {
            ks_node_error_unknown(key, "key", key->text, known, err);
            return NULL;
        }
        key = ks_doc_scalar(doc, key, known->items[position]->text);
        if (ks_node_get(result, key->text)) {
            ks_node_error(key, err, "the key '%s' is given twice", key->text);
            return NULL;
        }
        if (value->count || *value->text)
            ks_node_add(result, key, value);
    }
    return result;
}

struct ks_node *ks_form_fields(struct ks_doc *doc, const struct ks_form *fields,
                               const struct ks_node *map, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, map, KS_NODE_MAP);

    for (const struct ks_form *field = fields; field; field = settle(field + 1)) {
        int position = ks_node_find(map, field->key);

        if (position < 0)
            continue;

        const struct ks_node *value = field->normalise(doc, field, map->items[position], err);
        if (!value)
            return NULL;
        ks_node_add(result, map->keys[position], value);
    }
    return result;
}

const struct ks_node *ks_form_record(struct ks_doc *doc, const struct ks_form *field,
                                     const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *keys = ks_form_keys(doc, node, field->inner);

    if (node->kind != KS_NODE_MAP) {
        g_autofree char *expected =
            g_strdup_printf("a map with keys such as '%s'", keys->items[0]->text);

        return refuse(field, node, expected, err);
    }
    node = ks_form_respell(doc, node, keys, err);
    return node ? ks_form_fields(doc, field->inner, node, err) : NULL;
}

const struct ks_node *ks_form_short_record(struct ks_doc *doc, const struct ks_form *field,
                                           const struct ks_node *node, struct ks_error *err)
{
    if (node->kind == KS_NODE_SCALAR) {
        struct ks_node *map = ks_doc_node(doc, node, KS_NODE_MAP);

        ks_doc_put(doc, map, field->inner->key, node);
        node = map;
    }
    return ks_form_record(doc, field, node, err);
}

const struct ks_node *ks_form_record_or_word(struct ks_doc *doc, const struct ks_form *field,
                                             const struct ks_node *node, struct ks_error *err)
{
    double number;

    return (node->kind == KS_NODE_MAP || ks_node_real(node, &number)
                ? ks_form_short_record
                : ks_form_word)(doc, field, node, err);
}

const struct ks_form ks_form_item = {"an item of a list", ks_form_text};
static const struct ks_form items = {.normalise = ks_form_list, .inner = &ks_form_item};

const struct ks_node *ks_form_values(struct ks_doc *doc, const struct ks_form *field,
                                     const struct ks_node *node, struct ks_error *err)
{
    /* YAML takes this for one word, which C would then take for its comma operator. */
    if (node->kind == KS_NODE_SCALAR &&
        g_regex_match_simple("^[-\\d.]+(\\s*,\\s*[-\\d.]+)+,?\\z", node->text, G_REGEX_RAW, 0)) {
        ks_node_error(node, err, "several values need square brackets: [%.200s]", node->text);
        return NULL;
    }
    return node->kind == KS_NODE_MAP ? ks_form_record(doc, field, node, err)
                                     : ks_form_list(doc, &items, node, err);
}

const struct ks_node *ks_form_truth_or_record(struct ks_doc *doc, const struct ks_form *field,
                                              const struct ks_node *node, struct ks_error *err)
{
    return (node->kind == KS_NODE_SCALAR ? ks_form_truth : ks_form_record)(doc, field, node, err);
}

const struct ks_node *ks_form_truth_or_text(struct ks_doc *doc, const struct ks_form *field,
                                            const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *result = ks_form_truth(doc, field, node, NULL);

    return result ? result : ks_form_text(doc, field, node, err);
}

void ks_form_overlay(struct ks_doc *doc, const struct ks_form *fields, struct ks_node *map,
                     const struct ks_node *layer)
{
    for (const struct ks_form *field = fields; field; field = settle(field + 1)) {
        const struct ks_node *old = ks_node_get(map, field->key);
        const struct ks_node *value = ks_node_get(layer, field->key);

        if (value && old && field->merge != KS_MERGE_REPLACE) {
            struct ks_node *merged = ks_doc_copy(doc, old);

            if (field->merge == KS_MERGE_BY_FIELD)
                ks_form_overlay(doc, field->inner, merged, value);
            for (size_t i = 0; field->merge == KS_MERGE_BY_NAME && i < value->count; i++)
                ks_node_put(merged, value->keys[i], value->items[i]);
            for (size_t i = 0; field->merge == KS_MERGE_APPEND && i < value->count; i++)
                ks_node_add(merged, NULL, value->items[i]);
            value = merged;
        }
        if (value)
            ks_doc_put(doc, map, field->key, value);
    }
}
