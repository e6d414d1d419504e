#include "export/interface.h"

#include "generator/expr_tree.h"

bool ks_argument_is_callers(const struct ks_argument_rule *rule)
{
    const struct ks_signature *signature = &rule->fixed.signature;
    double number;

    if (signature->role != KS_SCALAR)
        return ks_role_is_input(signature->role) || ks_role_is_output(signature->role);
    return !ks_type_is_integer(signature->type) && ks_node_real(ks_expr_node(rule->value), &number);
}

/* A dimension's name where the options leave no more than that, or else the text as written. */
static const char *size_text(const struct ks_family *family, const struct ks_expr *size)
{
    const struct ks_term *term = size->term;

    while (term->op == KS_OP_CHOICE && term->operands[0]->op == KS_OP_CONSTANT)
        term = term->operands[ks_is_true(term->operands[0]->constant) ? 1 : 2];
    return term->op == KS_OP_INPUT && term->slot >= KS_SLOT_DIMS
               ? family->dims->items[term->slot - KS_SLOT_DIMS]->text
               : size->node->text;
}

static void append_list(const struct ks_family *family, GString *text, const char *before,
                        const struct ks_expr *const *sizes, int count)
{
    for (int i = 0; i < count && sizes[i]; i++)
        g_string_append_printf(text, "%s%s%s", i ? ", " : before, size_text(family, sizes[i]),
                               i + 1 < count ? "" : "]");
}

char *ks_argument_summary(const struct ks_family *family, const struct ks_argument_rule *rule)
{
    static const char *const roles[] = {
        [KS_IN] = "in", [KS_OUT] = "out", [KS_INOUT] = "in and out"};
    const struct ks_signature *signature = &rule->fixed.signature;
    GString *text = g_string_new(NULL);

    if (signature->role == KS_SCALAR)
        g_string_printf(text, "%s: %s, tuned with %s", signature->name, signature->type->name,
                        ks_expr_node(rule->value)->text);
    else
        g_string_printf(text, "%s: %s, %s", signature->name, roles[signature->role],
                        signature->type->name);
    append_list(family, text, " [", rule->sizes, rule->fixed.rank);
    append_list(family, text, " with strides [", rule->strides, rule->fixed.rank);
    return g_string_free(text, FALSE);
}

char *ks_interface_key(const struct ks_family *family)
{
    GString *key = g_string_new(family->facts.name);

    for (size_t i = 0; i < family->facts.option_count; i++) {
        g_string_append_printf(key, "\n%s=", family->facts.options[i].name);
        ks_value_append(key, family->facts.options[i].value);
    }
    for (size_t i = 0; i < ks_node_count(family->dims); i++)
        g_string_append_printf(key, "\n%s", family->dims->items[i]->text);
    for (size_t i = 0; i < family->argument_count; i++) {
        if (!ks_argument_is_callers(&family->arguments[i]))
            continue;
        g_autofree char *summary = ks_argument_summary(family, &family->arguments[i]);

        g_string_append_printf(key, "\n%s", summary);
    }
    return g_string_free(key, FALSE);
}

/* Whether a family of the same name among `others` has another value for the option. */
static bool tells_apart(const struct ks_family_facts *facts, size_t option, const GPtrArray *others)
{
    g_autofree char *own = ks_value_text(facts->options[option].value);

    for (guint i = 0; i < others->len; i++) {
        const struct ks_family_facts *other = ks_family_facts(others->pdata[i]);

        if (!g_str_equal(other->name, facts->name) || option >= other->option_count)
            continue;
        g_autofree char *theirs = ks_value_text(other->options[option].value);

        if (!g_str_equal(own, theirs))
            return true;
    }
    return false;
}

char *ks_interface_name(const char *library, const struct ks_family *family,
                        const GPtrArray *others)
{
    GString *name = g_string_new(NULL);

    g_string_printf(name, "%s_%s", library, family->facts.name);
    for (size_t i = 0; i < family->facts.option_count; i++) {
        const struct ks_setting *option = &family->facts.options[i];
        struct ks_value value = option->value;

        if (value.kind != KS_VALUE_STRING && ((value.kind == KS_VALUE_BOOL && !value.integer) ||
                                              !tells_apart(&family->facts, i, others)))
            continue;
        g_string_append_printf(name, "_%s", value.kind == KS_VALUE_STRING ? "" : option->name);
        if (value.kind != KS_VALUE_BOOL)
            ks_value_append(name, value);
    }
    return g_string_free(name, FALSE);
}
