#include "generator/config.h"

#include <string.h>

#include "generator/parameter.h"
#include "generator/schema.h"

/* One row of `config_keys`. */
struct axis {
    struct ks_doc *doc;
    const struct ks_node *rule;
    const char *key;
    const struct ks_node *own; /* the family's values, which show their kind; NULL if it has none */
    struct ks_error *err;
};

static struct axis find_axis(struct ks_doc *doc, const struct ks_node *family,
                             const char *parameter, struct ks_error *err)
{
    const struct ks_node *rule = ks_node_get(ks_node_get(family, "config_keys"), parameter);
    const struct ks_node *key = ks_node_get(rule, "key");
    struct axis axis = {doc, rule, key ? key->text : parameter, .err = err};

    for (int i = 0; i < KS_LAYER_COUNT && !axis.own; i++) {
        const struct ks_node *layer = ks_schema_layer(family, i).node;

        if (!(axis.own = ks_node_get(ks_node_get(layer, "parameters"), parameter)))
            axis.own = ks_node_get(ks_node_get(layer, "runtime_parameters"), parameter);
    }
    return axis;
}

static bool has_flag(const struct axis *axis, const char *flag)
{
    const struct ks_node *node = ks_node_get(axis->rule, flag);

    return node && strcmp(node->text, "true") == 0;
}

/* NULL also for a null. */
static const struct ks_node *member(const struct ks_node *map, const char *key)
{
    const struct ks_node *value = ks_node_get_any_case(map, key);

    return value && value->kind != KS_NODE_NULL ? value : NULL;
}

static const struct ks_node *refuse(const struct axis *axis, const struct ks_node *node,
                                    const char *expected)
{
    static const char *const kinds[] = {"null", "an empty text", "a list", "a map"};

    ks_error_set(axis->err, EINVAL,
                 *node->text ? "%s takes %s, not '%.200s'" : "%s takes %s, not %s", axis->key,
                 expected, *node->text ? node->text : kinds[node->kind]);
    return NULL;
}

static const struct ks_node *check_word(const struct axis *axis, const struct ks_node *words,
                                        const struct ks_node *node)
{
    g_autoptr(GString) known = g_string_new(NULL);
    int position = ks_node_find(words, node->text);

    if (position >= 0)
        return ks_doc_scalar(axis->doc, node, words->items[position]->text);
    for (size_t i = 0; i < words->count; i++)
        g_string_append_printf(known, "%s%s",
                               !i                     ? ""
                               : i + 1 < words->count ? ", "
                                                      : " or ",
                               words->items[i]->text);
    return refuse(axis, node, known->str);
}

static const struct ks_node *check_value(const struct axis *axis, const struct ks_node *node)
{
    const struct ks_node *words = ks_node_get(axis->rule, "words"),
                         *min = ks_node_get(axis->rule, "min");
    enum ks_value_kind kind = axis->own->keys ? KS_VALUE_INT : ks_literal(axis->own->items[0]).kind;
    struct ks_value value = ks_literal(node);
    int64_t integer;

    if (words)
        return check_word(axis, words, node);
    if (kind == KS_VALUE_BOOL && value.kind != kind)
        return refuse(axis, node, "true or false");
    if (kind == KS_VALUE_INT) {
        if (value.kind == KS_VALUE_BOOL || !ks_value_whole(value, &integer))
            return refuse(axis, node, "whole numbers");
        value = ks_value_int(integer);
    }
    if (!*node->text)
        return refuse(axis, node, "numbers or words");
    if (min &&
        !(ks_value_is_number(value) && ks_value_real(value) >= g_ascii_strtod(min->text, NULL))) {
        g_autofree char *expected = g_strdup_printf("%s or more", min->text);

        return refuse(axis, node, expected);
    }

    g_autofree char *text = ks_value_text(value);
    return ks_doc_scalar(axis->doc, node, text);
}

const struct ks_node *ks_config_value(struct ks_doc *doc, const struct ks_node *family,
                                      const char *parameter, const struct ks_node *value,
                                      struct ks_error *err)
{
    struct axis axis = find_axis(doc, family, parameter, err);

    return check_value(&axis, value);
}

/* A list of checked values, from a list or from one value. */
static const struct ks_node *check_values(const struct axis *axis, const struct ks_node *node)
{
    struct ks_node *list = ks_doc_node(axis->doc, node, KS_NODE_LIST);
    bool is_list = node->kind == KS_NODE_LIST && !has_flag(axis, "single");

    for (size_t i = 0; i < (is_list ? node->count : 1); i++) {
        const struct ks_node *item = is_list ? node->items[i] : node,
                             *value = check_value(axis, item);

        if (!value) {
            ks_error_prefix(axis->err, "%s:%d", item->file, item->line);
            return NULL;
        }
        ks_node_add(list, NULL, value);
    }
    return list;
}

static int read_bound(const struct axis *axis, const struct ks_node *range, const char *key,
                      int64_t *bound)
{
    const struct ks_node *node = member(range, key);

    if (!node)
        return ks_node_fail(range, axis->err, "%s needs 'values', or 'min' and 'max'", axis->key);
    if (!ks_value_whole(ks_literal(node), bound))
        return ks_node_fail(node, axis->err, "%s.%s takes a whole number, not '%.200s'", axis->key,
                            key, node->text);
    return 0;
}

/* Unlike in a family, a range may be empty. */
static const struct ks_node *read_range(const struct axis *axis, const struct ks_node *range)
{
    struct ks_node *list = ks_doc_node(axis->doc, range, KS_NODE_LIST);
    int64_t value, max, step = 1;

    if (read_bound(axis, range, "min", &value) < 0 || read_bound(axis, range, "max", &max) < 0 ||
        (member(range, "step") && read_bound(axis, range, "step", &step) < 0))
        return NULL;
    if (step < 1) {
        ks_node_error(member(range, "step"), axis->err, "%s.step must be 1 or more", axis->key);
        return NULL;
    }
    for (bool overflowed = false; value <= max && !overflowed;
         overflowed = __builtin_add_overflow(value, step, &value)) {
        g_autofree char *text = ks_value_text(ks_value_int(value));

        if (list->count == KS_MAX_VALUES) {
            ks_node_error(range, axis->err, "%s has more than %d values", axis->key, KS_MAX_VALUES);
            return NULL;
        }
        ks_node_add(list, NULL, ks_doc_scalar(axis->doc, range, text));
    }
    return list;
}

static const struct ks_node *read_axis(const struct axis *axis, const struct ks_node *node)
{
    if (node->kind != KS_NODE_MAP || has_flag(axis, "single"))
        return check_values(axis, node);

    const struct ks_node *values = member(node, "values"), *excluded = member(node, "exclude");
    if ((!values && !(values = read_range(axis, node))) || !(values = check_values(axis, values)) ||
        (excluded && !(excluded = check_values(axis, excluded))))
        return NULL;

    g_autoptr(GHashTable) banned = g_hash_table_new(g_str_hash, g_str_equal);
    struct ks_node *kept = ks_doc_node(axis->doc, node, KS_NODE_LIST);
    for (size_t i = 0; i < ks_node_count(excluded); i++)
        g_hash_table_add(banned, (void *)excluded->items[i]->text);
    for (size_t i = 0; i < values->count; i++)
        if (!g_hash_table_contains(banned, values->items[i]->text))
            ks_node_add(kept, NULL, values->items[i]);
    return kept;
}

/* Follow the key's parts from the root. `found` is set to NULL if an optional key is absent. */
static int follow(const struct axis *axis, const struct ks_node *root, const struct ks_node **found)
{
    g_auto(GStrv) parts = g_strsplit(axis->key, ".", -1);

    *found = root;
    for (char **part = parts; *part && *found; part++) {
        const struct ks_node *map = *found;

        if (map->kind != KS_NODE_MAP)
            return ks_node_fail(map, axis->err, "expected a map on the way to the key %s",
                                axis->key);
        if (!(*found = member(map, *part)) && !has_flag(axis, "optional"))
            return ks_node_fail(map, axis->err, "the key %s is missing", axis->key);
    }
    return 0;
}

struct ks_node *ks_config_read(struct ks_doc *doc, const struct ks_node *family,
                               const struct ks_node *root, struct ks_error *err)
{
    const struct ks_node *rules = ks_node_get(family, "config_keys");
    struct ks_node *parameters = ks_doc_node(doc, root, KS_NODE_MAP);

    for (size_t i = 0; i < ks_node_count(rules); i++) {
        const struct ks_node *name = rules->keys[i], *node;
        struct axis axis = find_axis(doc, family, name->text, err);

        if (!axis.own) {
            ks_node_error(name, err, "the family has no parameter '%.200s'", name->text);
            return NULL;
        }
        if (follow(&axis, root, &node) < 0 || (node && !(node = read_axis(&axis, node))))
            return NULL;
        if (node)
            ks_node_add(parameters, name, node);
    }
    return parameters;
}
