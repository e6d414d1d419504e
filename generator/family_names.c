/* family_names.c - what the names in a family's expressions stand for, parameters aside. */
#include "generator/family_private.h"

static int define_facts(struct ks_family *family, const struct ks_node *at, struct ks_error *err)
{
    const struct ks_target *target = &family->facts.target;
    const struct ks_setting facts[] = {
        {"backend", ks_value_string(ks_backend_name(target->backend))},
        {"arch", ks_value_string(target->processor)},
        {"wave_size", ks_value_int(target->wave_size)},
        {"max_shared_bytes", ks_value_int(target->max_shared_bytes)},
        {"vector_bytes", ks_value_int(target->vector_bytes)},
    };
    struct ks_binding units = {KS_BIND_INPUT, .is_default = true, .slot = KS_SLOT_UNITS};

    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        struct ks_binding fact = {KS_BIND_CONSTANT, .is_default = true, .constant = facts[i].value,
                                  .is_of_target = true};

        if (ks_scope_define(family->scope, ks_doc_scalar(family->doc, at, facts[i].name), fact,
                            err) < 0)
            return -1;
    }
    return ks_scope_define(family->scope, ks_doc_scalar(family->doc, at, "units"), units, err);
}

static int define_options(struct ks_family *family, const struct ks_node *options,
                          struct ks_error *err)
{
    size_t count = ks_node_count(options);
    struct ks_setting *settings = ks_doc_keep(family->doc, g_new0(struct ks_setting, count + 1));

    family->facts.options = settings;
    family->facts.option_count = count;
    for (size_t i = 0; i < count; i++) {
        struct ks_binding option = {KS_BIND_CONSTANT,
                                    .constant = ks_literal(options->items[i]->items[0])};

        settings[i] = (struct ks_setting){options->keys[i]->text, option.constant};
        if (ks_scope_define(family->scope, options->keys[i], option, err) < 0)
            return -1;
    }
    return 0;
}

static int define_dim(struct ks_family *family, const struct ks_node *name, struct ks_error *err)
{
    struct ks_binding dim = {KS_BIND_INPUT, .slot = KS_SLOT_DIMS + (int)family->dims->count};

    if (family->dims->count == KS_MAX_DIMS)
        return ks_node_fail(name, err, "a family may have at most %d dimensions", KS_MAX_DIMS);
    ks_node_add(family->dims, NULL, name);
    return ks_scope_define(family->scope, name, dim, err);
}

static int infer_dim(void *context, const struct ks_node *name, bool has_meaning,
                     struct ks_error *err)
{
    struct ks_family *family = context;
    /* N beside a dimension n is a slip, unless a shape has just that spelling. */
    bool may_be_new = !has_meaning && ks_node_find(family->dims, name->text) < 0;

    if (!family->shapes)
        return may_be_new ? define_dim(family, name, err) : 0;
    for (size_t i = 0; i < family->shapes->count; i++) {
        const struct ks_node *shape = family->shapes->items[i];

        if (ks_node_get(shape, name->text) || (may_be_new && ks_node_find(shape, name->text) >= 0))
            return define_dim(family, name, err);
    }
    return 0;
}

int ks_family_define_names(struct ks_family *family, const struct ks_node *definition,
                           const struct ks_node *section, struct ks_error *err)
{
    const struct ks_node *dims = ks_node_get(definition, "dims");

    if (define_facts(family, definition, err) < 0 ||
        define_options(family, ks_node_get(definition, "options"), err) < 0)
        return -1;
    family->dims = ks_doc_node(family->doc, definition, KS_NODE_LIST);
    if (!dims)
        ks_scope_set_hook(family->scope, infer_dim, family);
    for (size_t i = 0; i < ks_node_count(dims); i++)
        if (define_dim(family, dims->items[i], err) < 0)
            return -1;
    if (ks_scope_define_formulas(family->scope, ks_node_get(section, "let"), err) < 0)
        return -1;
    return ks_scope_define_formulas(family->scope, ks_node_get(section, "macros"), err);
}
