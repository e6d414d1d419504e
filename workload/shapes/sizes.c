#include "workload/shapes/sizes.h"

#include "generator/expr.h"

static int take_size(const struct ks_node *node, struct ks_value value, const char *what,
                     long least, long most, long *size, struct ks_error *err)
{
    int64_t integer;

    if (value.kind == KS_VALUE_BOOL || !ks_value_whole(value, &integer) || integer < least ||
        integer > most) {
        g_autofree char *text = ks_value_text(value);

        return ks_node_fail(node, err, "%s must be a whole number from %ld to %ld, not '%.60s'",
                            what, least, most, text);
    }
    *size = integer;
    return 0;
}

int ks_size_read(const struct ks_node *node, const char *what, long least, long most, long *size,
                 struct ks_error *err)
{
    struct ks_value value;

    if (node->kind != KS_NODE_SCALAR)
        return ks_node_fail(node, err, "%s must be a single number", what);
    if (ks_literal_fold(node, &value, err) < 0)
        return -1;
    return take_size(node, value, what, least, most, size, err);
}

int ks_sizes_read(struct ks_doc *doc, const struct ks_node *node, const char *what, long least,
                  long most, struct ks_sizes *sizes, struct ks_error *err)
{
    g_autoptr(ks_scope) scope = ks_scope_create();
    struct ks_value value = {0};
    size_t count = node->kind == KS_NODE_LIST ? node->count : 0;

    if (node->kind == KS_NODE_SCALAR) {
        g_autofree char *text = g_strdup_printf("(%s)", node->text);
        const struct ks_expr *expr = ks_expr_compile(scope, ks_doc_scalar(doc, node, text), err);

        if (!expr || ks_expr_eval(expr, (struct ks_variables){0}, &value, err) < 0)
            return -1;
        count = value.kind == KS_VALUE_LIST ? value.list->count : 1;
    }
    if (!count)
        return ks_node_fail(node, err, "%s needs a list of whole numbers", what);

    long *at = ks_doc_keep(doc, g_new(long, count));
    for (size_t i = 0; i < count; i++)
        if ((node->kind == KS_NODE_LIST
                 ? ks_size_read(node->items[i], what, least, most, &at[i], err)
                 : take_size(node, value.kind == KS_VALUE_LIST ? value.list->items[i] : value, what,
                             least, most, &at[i], err)) < 0)
            return -1;
    *sizes = (struct ks_sizes){at, count};
    return 0;
}
