#include "generator/parameter.h"

#include <math.h>
#include <string.h>

#include "generator/schema.h"

static const char *macro_fault(struct ks_value value)
{
    if (value.kind == KS_VALUE_LIST)
        return "a macro cannot be a list";
    if (value.kind == KS_VALUE_FLOAT && !isfinite(value.real))
        return "a macro must be finite";
    if (value.kind == KS_VALUE_STRING && (strpbrk(value.string, "\n\r\\") ||
                                          strstr(value.string, "/*") || strstr(value.string, "//")))
        return "a macro cannot hold a line break, a backslash or the start of a comment";
    return NULL;
}

int ks_macro_eval(const struct ks_expr *macro, const struct ks_value *parameters,
                  struct ks_value *value, struct ks_error *err)
{
    struct ks_variables variables = {parameters};

    if (ks_expr_eval(macro, variables, value, err) < 0)
        return -1;
    return macro_fault(*value) ? ks_expr_fail(macro, variables, err, "%s", macro_fault(*value)) : 0;
}

static int add_value(GArray *values, struct ks_value value, const struct ks_node *at,
                     struct ks_error *err)
{
    if (values->len == KS_MAX_VALUES)
        return ks_node_fail(at, err, "a parameter may have at most %d values", KS_MAX_VALUES);
    g_array_append_val(values, value);
    return 0;
}

static int read_list(const struct ks_node *list, bool is_macro, GArray *values,
                     struct ks_error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < list->count; i++) {
        struct ks_value value = ks_literal(list->items[i]);

        if (is_macro && macro_fault(value))
            return ks_node_fail(list->items[i], err, "%s", macro_fault(value));
        if (g_hash_table_add(seen, ks_value_text(value)) && add_value(values, value, list, err) < 0)
            return -1;
    }
    return 0;
}

static int read_bound(const struct ks_node *range, const char *key, int64_t least, int64_t *bound,
                      struct ks_error *err)
{
    const struct ks_node *node = ks_schema_require(range, key, "a range", err);
    struct ks_value value;

    if (!node || ks_literal_fold(node, &value, err) < 0)
        return -1;
    if (value.kind != KS_VALUE_INT)
        return ks_node_fail(node, err, "a range's %s must be an integer, not '%.200s'", key,
                            node->text);
    if (value.integer < least)
        return ks_node_fail(node, err, "this range's %s must be at least %" G_GINT64_FORMAT, key,
                            least);
    *bound = value.integer;
    return 0;
}

static int read_range(const struct ks_node *range, GArray *values, struct ks_error *err)
{
    bool has_step = ks_node_get(range, "step"), has_factor = ks_node_get(range, "factor");
    int64_t value, max, step = 1;

    if (has_step && has_factor)
        return ks_node_fail(range, err, "a range has a step or a factor, not both");
    if (read_bound(range, "min", has_factor ? 1 : INT64_MIN, &value, err) < 0 ||
        read_bound(range, "max", value, &max, err) < 0 ||
        (has_step && read_bound(range, "step", 1, &step, err) < 0) ||
        (has_factor && read_bound(range, "factor", 2, &step, err) < 0))
        return -1;
    while (value <= max) {
        if (add_value(values, ks_value_int(value), range, err) < 0)
            return -1;
        if (has_factor ? __builtin_mul_overflow(value, step, &value)
                       : __builtin_add_overflow(value, step, &value))
            break;
    }
    return 0;
}

static const struct ks_value_list *read_values(struct ks_doc *doc, const struct ks_node *definition,
                                               bool is_macro, struct ks_error *err)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(struct ks_value));

    if (!(definition = ks_literal_spread(doc, definition, err)) ||
        (definition->kind == KS_NODE_MAP ? read_range(definition, values, err)
                                         : read_list(definition, is_macro, values, err)) < 0)
        return NULL;

    size_t size = values->len * sizeof(struct ks_value);
    struct ks_value_list *list = ks_doc_keep(doc, g_malloc0(sizeof *list + size));
    list->count = values->len;
    memcpy(list->items, values->data, size);
    return list;
}

int ks_parameters_define(struct ks_doc *doc, struct ks_scope *scope, const struct ks_node *map,
                         bool is_runtime, struct ks_parameters *parameters, struct ks_error *err)
{
    for (size_t i = 0; i < ks_node_count(map); i++) {
        struct ks_binding binding = {KS_BIND_PARAMETER, .constant.kind = KS_VALUE_LIST,
                                     .slot = (int)parameters->count};

        if (parameters->count == KS_MAX_PARAMETERS)
            return ks_node_fail(map->keys[i], err, "a family may have at most %d parameters",
                                KS_MAX_PARAMETERS);
        if (!(binding.constant.list = read_values(doc, map->items[i], !is_runtime, err)) ||
            ks_scope_define(scope, map->keys[i], binding, err) < 0)
            return -1;
        parameters->items[parameters->count++] =
            (struct ks_parameter){map->keys[i]->text, binding.constant.list->items,
                                  binding.constant.list->count, is_runtime};
        parameters->runtime_mask |= (uint64_t)is_runtime << binding.slot;
    }
    return 0;
}
