/* t1_space.c - a ConfigurationSpace as parameters and constraints. */
#include "generator/expr.h"
#include "generator/expr_lex.h"
#include "generator/t1_private.h"
#include "kernels/dispatch/launch.h"

/* Returns the token's new text, for g_free, or NULL to keep it. */
typedef char *respelling(const struct ks_t1 *t1, const struct ks_token *token);

static const struct ks_node *respell(struct ks_t1 *t1, const struct ks_node *expression,
                                     respelling *change)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *copied = expression->text;

    for (struct ks_token token = ks_token_read(copied);
         token.kind != KS_TOKEN_END && token.kind != KS_TOKEN_BAD;
         token = ks_token_read(token.start + token.length)) {
        g_autofree char *other = change(t1, &token);

        if (!other)
            continue;
        g_string_append_len(text, copied, token.start - copied);
        g_string_append(text, other);
        copied = token.start + token.length;
    }
    return ks_t1_text(t1, expression, "%s%s", text->str, copied);
}

static char *as_all_values(const struct ks_t1 *t1, const struct ks_token *token)
{
    g_autofree char *name = g_strndup(token->start, token->length);

    return ks_node_get(t1->parameters, name) ? g_strdup_printf("values(%s)", name) : NULL;
}

const struct ks_node *ks_t1_over_values(struct ks_t1 *t1, const struct ks_node *expression)
{
    return respell(t1, expression, as_all_values);
}

/* In a family the value '4' or 'true' is no string, so neither may be what it is compared with. */
static char *as_family_value(const struct ks_t1 *t1, const struct ks_token *token)
{
    if (token->kind != KS_TOKEN_VALUE || token->value.kind != KS_VALUE_STRING)
        return NULL;

    struct ks_value value = ks_literal(&(struct ks_node){.text = token->value.string});
    return value.kind == KS_VALUE_STRING ? NULL : ks_value_text(value);
}

static int read_parameter(struct ks_t1 *t1, const struct ks_node *parameter)
{
    const struct ks_node *name = ks_t1_require(parameter, "Name", "a parameter", t1->err);
    const struct ks_node *values = ks_t1_get(parameter, "Values");

    if (!name)
        return -1;
    name = ks_doc_scalar(t1->doc, name, g_strstrip(ks_doc_keep(t1->doc, g_strdup(name->text))));
    if (!values)
        return ks_node_fail(parameter, t1->err, "the parameter '%.200s' has no 'Values'",
                            name->text);
    if (ks_node_get(t1->parameters, name->text))
        return ks_node_fail(name, t1->err, "two parameters are named '%.200s'", name->text);
    if (t1->parameters->count == KS_MAX_PARAMETERS)
        return ks_node_fail(name, t1->err, "there may be at most %d parameters", KS_MAX_PARAMETERS);
    if (values->kind == KS_NODE_SCALAR && !(values = ks_literal_list(t1->doc, values, t1->err)))
        return -1;
    ks_node_add(t1->parameters, name, values);
    return 0;
}

/* Kernel Tuner adds this unasked, with the device's limit, which is the same on every GPU. */
static void limit_threads(struct ks_t1 *t1, struct ks_node *constraints)
{
    static const char *const names[] = {"block_size_x", "block_size_y", "block_size_z"};
    g_autoptr(GString) product = g_string_new(NULL);
    const struct ks_node *at = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!ks_node_get(t1->parameters, names[i]))
            continue;
        g_string_append_printf(product, "%s%s", at ? " * " : "", names[i]);
        at = ks_node_get(t1->parameters, names[i]);
    }
    if (at)
        ks_node_add(constraints, NULL,
                    ks_t1_text(t1, at, "%s <= %d", product->str, KS_MAX_BLOCK_THREADS));
}

int ks_t1_read_space(struct ks_t1 *t1, const struct ks_node *root)
{
    const struct ks_node *space = ks_t1_get(root, "ConfigurationSpace");

    if (!ks_node_get_any_case(space, "TuningParameters"))
        return ks_node_fail(space ? space : root, t1->err,
                            "a T1 file needs a 'ConfigurationSpace' with 'TuningParameters'");

    const struct ks_node *parameters = ks_t1_list(t1->doc, space, "TuningParameters");
    t1->parameters = ks_t1_child(t1, t1->family, "parameters", KS_NODE_MAP);
    for (size_t i = 0; i < parameters->count; i++)
        if (read_parameter(t1, parameters->items[i]) < 0)
            return -1;

    const struct ks_node *conditions = ks_t1_list(t1->doc, space, "Conditions");
    struct ks_node *constraints = ks_t1_child(t1, t1->family, "constraints", KS_NODE_LIST);
    for (size_t i = 0; i < conditions->count; i++) {
        const struct ks_node *expression =
            ks_t1_require(conditions->items[i], "Expression", "a condition", t1->err);

        if (!expression)
            return -1;
        ks_node_add(constraints, NULL, respell(t1, expression, as_family_value));
    }
    limit_threads(t1, constraints);
    return 0;
}
