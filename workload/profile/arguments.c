#include "workload/profile/arguments.h"

#include <string.h>

#include "generator/expr.h"

/* NULL for text that is no list. */
static const struct ks_node *parse_list(struct ks_doc *doc, const char *text)
{
    struct ks_error ignored;

    return *text == '[' ? ks_doc_parse(doc, "", text, strlen(text), &ignored) : NULL;
}

static struct ks_value_list *new_list(struct ks_doc *doc, size_t count)
{
    struct ks_value_list *list =
        ks_doc_keep(doc, g_malloc0(sizeof *list + count * sizeof *list->items));

    list->count = count;
    return list;
}

/* A trace writes an argument that is a list of numbers as a string, such as "[-1]". One that it
 * leaves blank becomes the empty list. */
static struct ks_value to_value(struct ks_doc *doc, const struct ks_node *node)
{
    if (node && node->kind == KS_NODE_SCALAR) {
        struct ks_value value = ks_literal(node);
        int64_t whole;

        if (*node->text && *node->text != '[')
            return ks_value_whole(value, &whole) ? ks_value_int(whole) : value;
        node = strpbrk(node->text, "\"'") ? NULL : parse_list(doc, node->text);
    }

    struct ks_value_list *list = new_list(doc, ks_node_count(node));
    for (size_t i = 0; node && i < node->count; i++)
        list->items[i] = to_value(doc, node->items[i]);
    return (struct ks_value){KS_VALUE_LIST, .list = list};
}

/* 0 for what is not the dimensions of one tensor. */
static int64_t count_elements(struct ks_value dims)
{
    int64_t count = dims.kind == KS_VALUE_LIST;

    for (size_t i = 0; count && i < dims.list->count; i++)
        if (dims.list->items[i].kind != KS_VALUE_INT ||
            __builtin_mul_overflow(count, dims.list->items[i].integer, &count))
            return 0;
    return count;
}

void ks_op_arguments_lists(struct ks_doc *doc, const struct ks_op_arguments *arguments,
                           struct ks_value lists[KS_OP_LIST_COUNT])
{
    struct ks_value dims = to_value(doc, parse_list(doc, arguments->dims));
    struct ks_value_list *sizes = new_list(doc, dims.list->count);

    for (size_t i = 0; i < sizes->count; i++)
        sizes->items[i] = ks_value_int(count_elements(dims.list->items[i]));
    lists[KS_OP_DIMS] = dims;
    lists[KS_OP_STRIDES] = to_value(doc, parse_list(doc, arguments->strides));
    lists[KS_OP_SIZES] = (struct ks_value){KS_VALUE_LIST, .list = sizes};
    lists[KS_OP_SCALARS] = to_value(doc, parse_list(doc, arguments->scalars));
}

const struct ks_type *
ks_op_arguments_dtype(struct ks_doc *doc, const struct ks_op_arguments *arguments, int64_t position)
{
    const struct ks_node *types = parse_list(doc, arguments->types);

    if ((size_t)position >= ks_node_count(types))
        return NULL;

    const char *name = types->items[position]->text, *colon = strrchr(name, ':');
    return ks_type_find(colon ? colon + 1 : name);
}
