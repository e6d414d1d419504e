/* expr.c - expressions as their users see them: typed results, and errors in words. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "generator/expr_tree.h"

#define MAX_SPREAD_VALUES 100000

const struct ks_expr *ks_expr_compile_with(struct ks_scope *scope, const struct ks_node *node,
                                           const char *name, int slot, struct ks_error *err)
{
    scope->lacked_name = NULL;
    if (name)
        scope->input_names[slot] = name;

    struct ks_expr expr = {scope, node, ks_term_parse(scope, node, name, slot, err)};
    return expr.term ? ks_doc_keep(scope->doc, g_memdup2(&expr, sizeof expr)) : NULL;
}

const struct ks_expr *ks_expr_compile(struct ks_scope *scope, const struct ks_node *node,
                                      struct ks_error *err)
{
    return ks_expr_compile_with(scope, node, NULL, 0, err);
}

int ks_expr_compile_key(struct ks_scope *scope, const struct ks_node *map, const char *key,
                        const struct ks_expr **expr, struct ks_error *err)
{
    const struct ks_node *node = ks_node_get(map, key);

    *expr = node ? ks_expr_compile(scope, node, err) : NULL;
    return node && !*expr ? -1 : 0;
}

int ks_expr_compile_list(struct ks_scope *scope, const struct ks_node *list,
                         const struct ks_expr **exprs, struct ks_error *err)
{
    for (size_t i = 0; i < ks_node_count(list); i++)
        if (!(exprs[i] = ks_expr_compile(scope, list->items[i], err)))
            return -1;
    return 0;
}

const struct ks_node *ks_expr_node(const struct ks_expr *expr)
{
    return expr->node;
}

struct ks_uses ks_expr_uses(const struct ks_expr *expr)
{
    return expr->term->uses;
}

int ks_expr_forbid(const struct ks_expr *expr, struct ks_uses banned, const char *what,
                   struct ks_error *err)
{
    uint64_t parameters = expr->term->uses.parameters & banned.parameters;
    uint64_t inputs = expr->term->uses.inputs & banned.inputs;

    if (!parameters && !inputs)
        return 0;
    return ks_node_fail(expr->node, err, "%s cannot depend on %s'%s', in '%.300s'", what,
                        parameters ? "the parameter " : "",
                        parameters ? expr->scope->parameter_names[__builtin_ctzll(parameters)]
                                   : expr->scope->input_names[__builtin_ctzll(inputs)],
                        expr->node->text);
}

static void append_variables(GString *text, uint64_t slots, const char *const *names,
                             const struct ks_value *values)
{
    for (; slots; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);

        g_string_append_printf(text, "%s%s=", text->len ? ", " : " with ", names[slot]);
        ks_value_append(text, values[slot]);
    }
}

void ks_expr_error(const struct ks_expr *expr, struct ks_variables variables, struct ks_error *err,
                   const char *format, ...)
{
    va_list args;

    if (!err) {
        errno = EINVAL;
        return;
    }
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);

    g_autoptr(GString) values = g_string_new(NULL);
    append_variables(values, expr->term->uses.parameters, expr->scope->parameter_names,
                     variables.parameters);
    append_variables(values, expr->term->uses.inputs, expr->scope->input_names, variables.inputs);
    ks_node_error(expr->node, err, "%s, in '%.300s'%s", cause, expr->node->text, values->str);
}

static struct ks_value evaluate(const struct ks_expr *expr, struct ks_frame *frame)
{
    frame->lists = expr->scope->lists;
    if (G_UNLIKELY(frame->lists->len))
        g_ptr_array_set_size(frame->lists, 0);
    return ks_term_eval(expr->term, frame);
}

int ks_expr_eval(const struct ks_expr *expr, struct ks_variables variables, struct ks_value *value,
                 struct ks_error *err)
{
    struct ks_frame frame = {variables};

    *value = evaluate(expr, &frame);
    return frame.fault ? ks_expr_fail(expr, variables, err, "%s", frame.fault) : 0;
}

int ks_expr_test(const struct ks_expr *expr, struct ks_variables variables, struct ks_error *err)
{
    struct ks_value value;

    return ks_expr_eval(expr, variables, &value, err) < 0 ? -1 : ks_is_true(value);
}

int ks_expr_test_metered(const struct ks_expr *expr, struct ks_variables variables, int64_t *steps)
{
    struct ks_frame frame = {variables};
    struct ks_value value = evaluate(expr, &frame);

    *steps += 1 + frame.steps + (int64_t)frame.item_count;
    return frame.fault ? -1 : ks_is_true(value);
}

int ks_expr_integer(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                    int64_t least, int64_t most, int64_t *integer, struct ks_error *err)
{
    struct ks_value value;

    if (ks_expr_eval(expr, variables, &value, err) < 0)
        return -1;

    int64_t whole = 0;
    bool is_whole = ks_value_whole(value, &whole);
    if (is_whole && whole >= least && whole <= most) {
        *integer = whole;
        return 0;
    }

    g_autofree char *text = ks_value_text(value);
    if (!ks_value_is_number(value))
        return ks_expr_fail(expr, variables, err, "%s must be an integer, not '%s'", what, text);
    if (!is_whole && fabs(value.real) < 0x1p63)
        return ks_expr_fail(expr, variables, err,
                            "%s must be an integer, not %s (// and cdiv divide integers)", what,
                            text);

    bool is_low = is_whole ? whole < least : value.real < 0;
    return ks_expr_fail(expr, variables, err, "%s must be at %s %" PRId64 ", not %s", what,
                        is_low ? "least" : "most", is_low ? least : most, text);
}

int ks_expr_real(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                 double least, double *real, struct ks_error *err)
{
    struct ks_value value;

    if (ks_expr_eval(expr, variables, &value, err) < 0)
        return -1;
    *real = ks_value_is_number(value) ? ks_value_real(value) : NAN;
    if (isfinite(*real) && *real >= least)
        return 0;

    g_autofree char *text = ks_value_text(value);
    if (isfinite(*real))
        return ks_expr_fail(expr, variables, err, "%s must be at least %g, not %s", what, least,
                            text);
    return ks_expr_fail(expr, variables, err, "%s must be a finite number, not '%s'", what, text);
}

struct ks_value ks_literal(const struct ks_node *node)
{
    int64_t integer;
    double real;
    bool truth;

    if (ks_node_integer(node, &integer))
        return ks_value_int(integer);
    if (ks_node_real(node, &real))
        return ks_value_float(real);
    return ks_node_bool(node, &truth) ? ks_value_bool(truth) : ks_value_string(node->text);
}

int ks_literal_fold(const struct ks_node *node, struct ks_value *value, struct ks_error *err)
{
    int64_t integer;

    *value = ks_literal(node);
    if (value->kind == KS_VALUE_STRING) {
        g_autoptr(ks_scope) scope = ks_scope_create();
        const struct ks_expr *expr = ks_expr_compile(scope, node, NULL);
        struct ks_value result = *value;

        if (expr && ks_expr_eval(expr, (struct ks_variables){0}, &result, err) < 0)
            return -1;
        if (ks_value_is_number(result) && isfinite(ks_value_real(result)))
            *value = result;
    }
    if (value->kind == KS_VALUE_FLOAT && ks_value_whole(*value, &integer))
        *value = ks_value_int(integer);
    return 0;
}

const struct ks_node *ks_literal_list(struct ks_doc *doc, const struct ks_node *node,
                                      struct ks_error *err)
{
    g_autoptr(ks_scope) scope = ks_scope_create();
    const struct ks_expr *expr = ks_expr_compile(scope, node, err);
    struct ks_node *list = ks_doc_node(doc, node, KS_NODE_LIST);
    struct ks_value values;

    if (!expr || ks_expr_eval(expr, (struct ks_variables){0}, &values, err) < 0)
        return NULL;

    bool is_list = values.kind == KS_VALUE_LIST;
    for (size_t i = 0; i < (is_list ? values.list->count : 1); i++) {
        struct ks_value value = is_list ? values.list->items[i] : values;
        g_autofree char *item = ks_value_text(value);

        if (value.kind == KS_VALUE_LIST) {
            ks_node_error(node, err, "a value cannot be a list, as %.200s is", item);
            return NULL;
        }
        ks_node_add(list, NULL, ks_doc_scalar(doc, node, item));
    }
    return list;
}

const struct ks_node *ks_literal_spread(struct ks_doc *doc, const struct ks_node *node,
                                        struct ks_error *err)
{
    const struct ks_node *sole =
        node->kind == KS_NODE_LIST && node->count == 1 ? *node->items : node;
    bool has_loop = strstr(sole->text, " for ") != NULL;

    if (!has_loop && !g_str_has_prefix(sole->text, "range(") && !strstr(sole->text, "(range("))
        return node;
    /* YAML has taken the brackets of an unquoted comprehension for its own. */
    g_autofree char *text =
        has_loop && *sole->text != '[' ? g_strdup_printf("[%s]", sole->text) : g_strdup(sole->text);
    const struct ks_node *list = ks_literal_list(doc, ks_doc_scalar(doc, sole, text), err);

    if (!list || (list->count && list->count <= MAX_SPREAD_VALUES))
        return list;
    ks_node_error(sole, err, "'%.200s' must give from 1 to %d values", text, MAX_SPREAD_VALUES);
    return NULL;
}
