#include "generator/rules.h"

#include "generator/parameter.h"
#include "generator/schema.h"

static const struct ks_node *merge(struct ks_doc *doc, const struct ks_node *const *layers,
                                   struct ks_error *err)
{
    static const char *const keys[] = {"parameters", "let", "macros", "constraints"};
    struct ks_node *merged = ks_doc_node(doc, *layers, KS_NODE_MAP);

    for (; *layers; layers++) {
        struct ks_node *layer = ks_doc_node(doc, *layers, KS_NODE_MAP);

        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (ks_node_get(*layers, keys[i]))
                ks_doc_put(doc, layer, keys[i], ks_node_get(*layers, keys[i]));
        if (!(layer = ks_schema_family(doc, layer, err)))
            return NULL;
        ks_schema_overlay(doc, merged, layer);
    }
    return merged;
}

static int compile(struct ks_rules *rules, const struct ks_node *section, struct ks_error *err)
{
    const struct ks_node *list = ks_node_get(section, "constraints");
    g_autofree const struct ks_expr **constraints =
        g_new(const struct ks_expr *, ks_node_count(list));
    struct ks_parameters parameters = {0};

    if (ks_parameters_define(rules->doc, rules->scope, ks_node_get(section, "parameters"), false,
                             &parameters, err) < 0 ||
        ks_scope_define_formulas(rules->scope, ks_node_get(section, "let"), err) < 0 ||
        ks_scope_define_formulas(rules->scope, ks_node_get(section, "macros"), err) < 0 ||
        ks_expr_compile_list(rules->scope, list, constraints, err) < 0)
        return -1;
    rules->space =
        ks_space_create(parameters.items, parameters.count, constraints, ks_node_count(list), err);
    return rules->space ? 0 : -1;
}

struct ks_rules *ks_rules_open(const struct ks_node *const *layers,
                               const struct ks_setting *constants, struct ks_error *err)
{
    g_autoptr(ks_rules) rules = g_new0(struct ks_rules, 1);

    rules->doc = ks_doc_create();
    rules->scope = ks_scope_create();
    for (; constants->name; constants++)
        if (ks_scope_define(rules->scope, ks_doc_scalar(rules->doc, *layers, constants->name),
                            (struct ks_binding){KS_BIND_CONSTANT, .constant = constants->value},
                            err) < 0)
            return NULL;

    const struct ks_node *section = merge(rules->doc, layers, err);
    return section && compile(rules, section, err) == 0 ? g_steal_pointer(&rules) : NULL;
}

void ks_rules_destroy(struct ks_rules *rules)
{
    if (!rules)
        return;
    ks_space_destroy(rules->space);
    ks_scope_destroy(rules->scope);
    ks_doc_destroy(rules->doc);
    g_free(rules);
}
