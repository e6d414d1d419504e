#include "generator/shape.h"

#include <string.h>

#include "generator/expr.h"

#define MAX_WEIGHT 1e30 /* so that no sum of weighted times overflows */

/* Find each dimension's node in the shape. */
static int match_keys(const struct ks_node *dims, const struct ks_node *shape,
                      const struct ks_node *given[KS_MAX_DIMS], struct ks_error *err)
{
    if (shape->kind != KS_NODE_MAP)
        return ks_node_fail(shape, err, "a shape must be a map, such as {%s: 1024}",
                            ks_node_count(dims) ? dims->items[0]->text : "n");
    for (size_t i = 0; i < shape->count; i++) {
        const struct ks_node *key = shape->keys[i];
        int position = ks_node_find(dims, key->text);

        if (position < 0 && g_ascii_isdigit(*key->text))
            return ks_node_fail(key, err, "'%.200s' stands alone; write numbers with no comma",
                                key->text);
        if (position < 0 && strpbrk(key->text, ":="))
            return ks_node_fail(key, err, "'%.200s' is one word; put ': ' after a dimension's name",
                                key->text);
        if (position < 0)
            return ks_node_fail_unknown(key, "dimension", key->text, dims, err);
        if (given[position])
            return ks_node_fail(key, err, "the dimension '%s' is given twice", key->text);
        given[position] = shape->items[i];
    }
    for (size_t i = 0; i < ks_node_count(dims); i++)
        if (!given[i] || (!given[i]->count && !*given[i]->text))
            return ks_node_fail(shape, err, "the shape has no value for '%s'",
                                dims->items[i]->text);
    return 0;
}

static int read_value(const struct ks_node *dim, const struct ks_node *node, struct ks_value *value,
                      struct ks_error *err)
{
    if (node->kind != KS_NODE_SCALAR)
        return ks_node_fail(node, err, "each value of '%s' must be a number or a word", dim->text);
    return ks_literal_fold(node, value, err);
}

int ks_shape_read(const struct ks_node *dims, const struct ks_node *shape,
                  struct ks_value values[KS_MAX_DIMS], struct ks_error *err)
{
    const struct ks_node *given[KS_MAX_DIMS] = {NULL};

    if (match_keys(dims, shape, given, err) < 0)
        return -1;
    for (size_t i = 0; i < ks_node_count(dims); i++)
        if (read_value(dims->items[i], given[i], &values[i], err) < 0)
            return -1;
    return 0;
}

int ks_weight_read(const struct ks_node *node, double *weight, struct ks_error *err)
{
    struct ks_value value = ks_value_int(-1);

    if (node->kind == KS_NODE_SCALAR && ks_literal_fold(node, &value, err) < 0)
        return -1;
    *weight =
        value.kind == KS_VALUE_INT || value.kind == KS_VALUE_FLOAT ? ks_value_real(value) : -1;
    if (!(*weight >= 0 && *weight <= MAX_WEIGHT))
        return ks_node_fail(node, err,
                            "a weight must be one number from 0 to %g, such as the shape's calls",
                            MAX_WEIGHT);
    return 0;
}

const struct ks_node *ks_shape_take_weight(struct ks_doc *doc, const struct ks_node *dims,
                                           const struct ks_node *shape, double *weight,
                                           struct ks_error *err)
{
    int position = ks_node_find(dims, KS_WEIGHT_KEY) < 0 ? ks_node_find(shape, KS_WEIGHT_KEY) : -1;

    *weight = 1;
    if (position < 0)
        return shape;
    if (ks_weight_read(shape->items[position], weight, err) < 0)
        return NULL;
    return ks_doc_without(doc, shape, position);
}

struct expansion {
    const struct ks_node *dims, *defaults, *shape;
    const struct ks_node *given[KS_MAX_DIMS], *chosen[KS_MAX_DIMS];
    GString *json; /* the dimensions that are set so far */
    size_t *budget;
    GPtrArray *texts;
};

/* A dimension's value or list of values, once the earlier ones are chosen. */
static const struct ks_node *choices_at(const struct expansion *expansion, size_t position)
{
    const struct ks_node *node = expansion->given[position];
    const char *name = expansion->dims->items[position]->text;

    if (ks_node_get_any_case(expansion->defaults, name) != node || node->kind != KS_NODE_SCALAR)
        return node;

    int followed = ks_node_find(expansion->dims, node->text);
    return followed >= 0 && (size_t)followed < position ? expansion->chosen[followed] : node;
}

static int expand_from(struct expansion *expansion, size_t position, struct ks_error *err)
{
    if (position == ks_node_count(expansion->dims)) {
        if (*expansion->budget == 0)
            return ks_node_fail(expansion->shape, err, "a campaign may have at most %d shapes",
                                KS_MAX_SHAPES);
        --*expansion->budget;
        g_ptr_array_add(expansion->texts, g_strdup_printf("{%s}", expansion->json->str));
        return 0;
    }

    const struct ks_node *dim = expansion->dims->items[position],
                         *node = choices_at(expansion, position);
    bool is_list = node->kind == KS_NODE_LIST;
    size_t length = expansion->json->len;
    for (size_t i = 0; i < (is_list ? node->count : 1); i++) {
        struct ks_value value;

        expansion->chosen[position] = is_list ? node->items[i] : node;
        if (read_value(dim, expansion->chosen[position], &value, err) < 0)
            return -1;

        g_autofree char *text = ks_value_text(value);
        g_string_truncate(expansion->json, length);
        g_string_append_printf(expansion->json, "%s\"%s\":", position ? "," : "", dim->text);
        ks_node_append_json(expansion->json, &(struct ks_node){KS_NODE_SCALAR, .text = text});
        if (expand_from(expansion, position + 1, err) < 0)
            return -1;
    }
    return 0;
}

int ks_shape_expand(const struct ks_node *dims, const struct ks_node *defaults,
                    const struct ks_node *shape, size_t *budget, GPtrArray *texts,
                    struct ks_error *err)
{
    g_autoptr(GString) json = g_string_new(NULL);
    struct expansion expansion = {dims, defaults, shape, {NULL}, {NULL}, json, budget, texts};
    g_autoptr(ks_doc) spread = ks_doc_create();

    if (match_keys(dims, shape, expansion.given, err) < 0)
        return -1;
    for (size_t i = 0; i < ks_node_count(dims); i++)
        if (!(expansion.given[i] = ks_literal_spread(spread, expansion.given[i], err)))
            return -1;
    return expand_from(&expansion, 0, err);
}
