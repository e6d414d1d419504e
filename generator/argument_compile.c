/* argument_compile.c - an argument's keys, checked and compiled. */
#include <string.h>

#include "generator/argument.h"
#include "generator/schema.h"

static int fail_type(const struct ks_node *node, const char *name, struct ks_error *err)
{
    g_autofree char *names = ks_type_names();

    return ks_node_fail(node, err, "unknown type '%.200s'; known: %s", name, names);
}

static int read_type(struct ks_scope *scope, const struct ks_node *node,
                     const struct ks_type **type, struct ks_error *err)
{
    static const struct ks_uses variables = {UINT64_MAX, UINT64_MAX};
    struct ks_value value;

    if (!ks_scope_has(scope, node->text)) {
        if ((*type = ks_type_find(node->text)))
            return 0;
        if (ks_check_identifier(node, NULL) == 0)
            return fail_type(node, node->text, err);
    }

    const struct ks_expr *expr = ks_expr_compile(scope, node, err);
    if (!expr || ks_expr_forbid(expr, variables, "a type", err) < 0 ||
        ks_expr_eval(expr, (struct ks_variables){0}, &value, err) < 0)
        return -1;

    g_autofree char *name = ks_value_text(value);
    *type = ks_type_find(name);
    return *type ? 0 : fail_type(node, name, err);
}

/* Note what a new expression depends on. If `fixed_part` names it, that may be no parameter. */
static int admit(struct ks_argument_rule *rule, const struct ks_expr *expr, const char *fixed_part,
                 struct ks_error *err)
{
    if (!expr)
        return -1;
    rule->varies |= ks_expr_uses(expr).parameters != 0;
    rule->uses_hardware |= ks_expr_uses_hardware(expr);
    return fixed_part ? ks_expr_forbid(expr, (struct ks_uses){UINT64_MAX}, fixed_part, err) : 0;
}

static int compile_scalar(struct ks_scope *scope, struct ks_argument_rule *rule,
                          struct ks_error *err)
{
    static const char *const keys[] = {"name", "type", "value", NULL};
    const struct ks_node *node = rule->node;
    const struct ks_signature *signature = &rule->fixed.signature;
    const struct ks_node *value = ks_node_get(node, "value");

    if (!value)
        return ks_node_fail(node, err,
                            "the argument '%s' needs a 'shape', or as a scalar a 'value'",
                            signature->name);
    /* `role: in` is true of a scalar too. */
    for (size_t i = 0; i < node->count; i++)
        if (!g_strv_contains(keys, node->keys[i]->text) && strcmp(node->items[i]->text, "in") != 0)
            return ks_node_fail(
                node->keys[i], err,
                "the argument '%s' has a 'value', so it is a scalar and has no '%s'",
                signature->name, node->keys[i]->text);
    if (!signature->type->c_name)
        return ks_node_fail(node, err,
                            "the scalar '%s' is %s, but must be an integer, fp32 or fp64",
                            signature->name, signature->type->name);
    rule->value = ks_expr_compile(scope, value, err);
    return admit(rule, rule->value, NULL, err);
}

static int compile_layout(struct ks_scope *scope, struct ks_argument_rule *rule,
                          struct ks_error *err)
{
    const struct ks_node *shape = ks_node_get(rule->node, "shape");
    const struct ks_node *strides = ks_node_get(rule->node, "strides");
    const char *fixed_shape = rule->fixed.signature.role == KS_SCRATCH
                                  ? NULL
                                  : "the shape of a buffer that is not scratch";

    if (shape->count > KS_MAX_RANK)
        return ks_node_fail(shape, err, "a buffer may have at most %d dimensions", KS_MAX_RANK);
    if (strides && strides->count != shape->count)
        return ks_node_fail(strides, err, "give one stride for each dimension: %zu, not %zu",
                            shape->count, strides->count);
    rule->fixed.rank = (int)shape->count;
    for (size_t i = 0; i < shape->count; i++) {
        rule->sizes[i] = ks_expr_compile(scope, shape->items[i], err);
        if (admit(rule, rule->sizes[i], fixed_shape, err) < 0)
            return -1;
        if (!strides)
            continue;
        rule->strides[i] = ks_expr_compile(scope, strides->items[i], err);
        if (admit(rule, rule->strides[i], "a stride", err) < 0)
            return -1;
    }
    return 0;
}

/* `map` has either a `value` or a `file`. */
static int compile_given(struct ks_scope *scope, const struct ks_node *map, enum ks_given which,
                         struct ks_argument_rule *rule, struct ks_error *err)
{
    struct ks_given_rule *given = &rule->given[which];

    if ((given->file = ks_node_get(map, "file")))
        return 0;
    given->formula =
        ks_expr_compile_with(scope, ks_node_get(map, "value"), "i", KS_SLOT_OFFSET, err);
    return admit(rule, given->formula, which == KS_GIVEN_FILL ? "a fill" : "an expected value",
                 err);
}

static int compile_fill_map(struct ks_scope *scope, const struct ks_node *fill,
                            struct ks_argument_rule *rule, struct ks_error *err)
{
    const struct ks_node *min = ks_node_get(fill, "min"), *max = ks_node_get(fill, "max");

    if (min || max ? !min || !max || fill->count != 2 : fill->count != 1)
        return ks_node_fail(fill, err,
                            "a fill has both 'min' and 'max', or else a 'value' or a 'file'");
    if (min) {
        rule->fill_min = ks_expr_compile(scope, min, err);
        if (admit(rule, rule->fill_min, "a fill", err) < 0)
            return -1;
        rule->fill_max = ks_expr_compile(scope, max, err);
        return admit(rule, rule->fill_max, "a fill", err);
    }
    if (compile_given(scope, fill, KS_GIVEN_FILL, rule, err) < 0)
        return -1;

    const struct ks_expr *formula = rule->given[KS_GIVEN_FILL].formula;
    if (!formula || ks_expr_uses(formula).inputs >> KS_SLOT_OFFSET & 1)
        rule->fixed.fill = KS_FILL_FORMULA;
    else
        rule->fill_min = rule->fill_max = formula;
    return 0;
}

static int compile_fill(struct ks_scope *scope, struct ks_argument_rule *rule, struct ks_error *err)
{
    const struct ks_node *fill = ks_node_get(rule->node, "fill");
    struct ks_argument *fixed = &rule->fixed;
    const struct ks_type *type = fixed->signature.type;
    const char *kind = fill ? fill->text : "uniform";

    if (!fill && !ks_role_is_input(fixed->signature.role))
        return 0;
    if (fill && fixed->signature.role == KS_OUT)
        return ks_node_fail(fill, err, "an 'out' buffer has no fill; make it 'inout' or 'zeroed'");
    fixed->fill = KS_FILL_UNIFORM;
    if (fill && fill->kind == KS_NODE_MAP)
        return compile_fill_map(scope, fill, rule, err);
    if (strcmp(kind, "normal") == 0) {
        fixed->fill = KS_FILL_NORMAL;
        if (ks_type_is_integer(type))
            return ks_node_fail(fill, err, "a normal fill needs a floating-point type, not %s",
                                type->name);
    } else if (strcmp(kind, "uniform") == 0) {
        int encoding = type->format.encoding;

        fixed->fill_max = encoding == KS_SIGNED ? 8 : encoding == KS_UNSIGNED ? 16 : 1;
        fixed->fill_min = encoding == KS_UNSIGNED ? 0 : -fixed->fill_max;
    } else {
        fixed->fill_min = fixed->fill_max = strcmp(kind, "ones") == 0;
    }
    return 0;
}

static int compile_expected(struct ks_scope *scope, struct ks_argument_rule *rule,
                            struct ks_error *err)
{
    const struct ks_node *expected = ks_node_get(rule->node, "expected");

    if (!expected)
        return 0;
    if (!ks_role_is_output(rule->fixed.signature.role) || ks_node_get(rule->node, "strides"))
        return ks_node_fail(expected, err,
                            "only an 'out' or 'inout' buffer with no strides has expected values");
    if (expected->count != 1)
        return ks_node_fail(expected, err, "'expected' has either a 'value' or a 'file'");
    rule->fixed.has_expected = true;
    return compile_given(scope, expected, KS_GIVEN_EXPECTED, rule, err);
}

static int read_symbol(struct ks_argument_rule *rule, struct ks_error *err)
{
    const struct ks_node *symbol = ks_node_get(rule->node, "symbol");
    const struct ks_node *passed = ks_node_get(rule->node, "passed");

    rule->fixed.symbol = symbol ? symbol->text : NULL;
    rule->fixed.is_withheld = passed && strcmp(passed->text, "false") == 0;
    if (symbol && rule->fixed.signature.role != KS_IN)
        return ks_node_fail(symbol, err, "only an 'in' buffer can be copied to a symbol");
    if (!symbol && rule->fixed.is_withheld)
        return ks_node_fail(passed, err, "a buffer that is not passed needs a 'symbol'");
    return 0;
}

static int compile_buffer(struct ks_scope *scope, struct ks_argument_rule *rule,
                          struct ks_error *err)
{
    static const char *const roles[] = {
        [KS_IN] = "in", [KS_OUT] = "out", [KS_INOUT] = "inout", [KS_SCRATCH] = "scratch"};
    const struct ks_node *role = ks_node_get(rule->node, "role");
    const struct ks_node *zeroed = ks_node_get(rule->node, "zeroed");
    struct ks_argument *fixed = &rule->fixed;

    fixed->signature.role = KS_IN;
    for (int i = KS_IN; role && i <= KS_SCRATCH; i++)
        if (strcmp(roles[i], role->text) == 0)
            fixed->signature.role = i;
    fixed->zeroed = zeroed && strcmp(zeroed->text, "true") == 0;
    if (fixed->zeroed && ks_role_is_input(fixed->signature.role))
        return ks_node_fail(zeroed, err, "only an 'out' or 'scratch' buffer can be zeroed");
    if (compile_layout(scope, rule, err) < 0 || compile_fill(scope, rule, err) < 0 ||
        compile_expected(scope, rule, err) < 0)
        return -1;
    return read_symbol(rule, err);
}

static int compile_map(struct ks_argument_rule *rule, struct ks_error *err)
{
    const struct ks_node *node = rule->node;

    for (size_t i = 0; i < node->count; i++)
        if (strcmp(node->keys[i]->text, "name") != 0 &&
            strcmp(node->keys[i]->text, "tensor_map") != 0)
            return ks_node_fail(node->keys[i], err,
                                "the argument '%s' is a tensor map, so it has no '%s' of its own",
                                rule->fixed.signature.name, node->keys[i]->text);
    rule->fixed.signature.role = KS_TENSOR_MAP;
    return 0;
}

int ks_argument_compile(struct ks_scope *scope, const struct ks_node *node,
                        struct ks_argument_rule *rule, struct ks_error *err)
{
    const struct ks_node *name = ks_schema_require(node, "name", "an argument", err);

    *rule = (struct ks_argument_rule){.node = node};
    if (!name)
        return -1;
    /* Expressions never use the name, so their keywords will do: `in` is a common one. */
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", name->text, G_REGEX_RAW, 0))
        return ks_check_identifier(name, err);
    rule->fixed.signature.name = name->text;
    if (ks_node_get(node, "tensor_map"))
        return compile_map(rule, err);

    const struct ks_node *type = ks_schema_require(node, "type", "an argument", err);
    if (!type || read_type(scope, type, &rule->fixed.signature.type, err) < 0)
        return -1;
    if (ks_node_get(node, "value") || !ks_node_get(node, "shape"))
        return compile_scalar(scope, rule, err);
    return compile_buffer(scope, rule, err);
}
