/* expr_scope.c - names, and the terms that they stand for. */
#include "generator/expr_lex.h"
#include "generator/expr_tree.h"
#include "generator/type.h"

struct ks_scope *ks_scope_create(void)
{
    struct ks_scope *scope = g_new0(struct ks_scope, 1);

    scope->doc = ks_doc_create();
    scope->names = g_hash_table_new(g_str_hash, g_str_equal);
    scope->lists = g_ptr_array_new_with_free_func(g_free);
    return scope;
}

void ks_scope_destroy(struct ks_scope *scope)
{
    if (!scope)
        return;
    g_hash_table_unref(scope->names);
    g_ptr_array_unref(scope->lists);
    ks_doc_destroy(scope->doc);
    g_free(scope);
}

int ks_check_identifier(const struct ks_node *name, struct ks_error *err)
{
    struct ks_token token = ks_token_read(name->text);

    if (token.kind == KS_TOKEN_NAME && ks_token_is(&token, name->text))
        return 0;
    return ks_node_fail(name, err,
                        "'%.200s' cannot be a name; use letters, digits and '_', with no digit "
                        "first, and no keyword",
                        name->text);
}

int ks_scope_define(struct ks_scope *scope, const struct ks_node *name, struct ks_binding binding,
                    struct ks_error *err)
{
    const struct ks_name *old = g_hash_table_lookup(scope->names, name->text);

    if (ks_check_identifier(name, err) < 0)
        return -1;
    if (old && !old->binding.is_default)
        return ks_node_fail(name, err, "the name '%s' is already in use, from %s:%d", name->text,
                            old->node->file, old->node->line);
    if (!scope->known)
        scope->known = ks_doc_node(scope->doc, name, KS_NODE_LIST);
    if (!old)
        ks_node_add(scope->known, NULL, name);
    if (binding.kind == KS_BIND_PARAMETER)
        scope->parameter_names[binding.slot] = name->text;
    if (binding.kind == KS_BIND_INPUT)
        scope->input_names[binding.slot] = name->text;

    struct ks_name *entry = ks_doc_keep(scope->doc, g_new(struct ks_name, 1));
    *entry = (struct ks_name){.node = name, .binding = binding};
    g_hash_table_insert(scope->names, (void *)name->text, entry);
    return 0;
}

int ks_scope_define_formulas(struct ks_scope *scope, const struct ks_node *map,
                             struct ks_error *err)
{
    for (size_t i = 0; i < ks_node_count(map); i++) {
        struct ks_binding formula = {KS_BIND_FORMULA, .formula = map->items[i]};

        if (ks_scope_define(scope, map->keys[i], formula, err) < 0)
            return -1;
    }
    return 0;
}

bool ks_scope_has(const struct ks_scope *scope, const char *name)
{
    return g_hash_table_contains(scope->names, name);
}

void ks_scope_set_hook(struct ks_scope *scope, ks_scope_hook *hook, void *context)
{
    scope->hook = hook;
    scope->hook_context = context;
}

const struct ks_node *ks_scope_names(const struct ks_scope *scope)
{
    return scope->known;
}

const char *ks_scope_lacked_name(const struct ks_scope *scope)
{
    return scope->lacked_name;
}

struct ks_term *ks_term_create(struct ks_scope *scope, enum ks_op op, size_t count)
{
    struct ks_term *term =
        ks_doc_keep(scope->doc, g_malloc0(sizeof *term + count * sizeof term->operands[0]));

    term->op = op;
    term->count = count;
    term->depth = term->size = 1;
    return term;
}

struct ks_term *ks_term_constant(struct ks_scope *scope, struct ks_value value)
{
    struct ks_term *term = ks_term_create(scope, KS_OP_CONSTANT, 0);

    term->constant = value;
    return term;
}

struct ks_term *ks_term_variable(struct ks_scope *scope, enum ks_op op, int slot)
{
    struct ks_term *term = ks_term_create(scope, op, 0);

    term->slot = slot;
    *(op == KS_OP_PARAMETER ? &term->uses.parameters : &term->uses.inputs) = UINT64_C(1) << slot;
    return term;
}

static const struct ks_term *compile_formula(struct ks_scope *scope, struct ks_name *name,
                                             struct ks_error *err)
{
    if (name->is_compiling) {
        ks_node_error(name->binding.formula, err, "'%s' is defined in terms of itself",
                      name->node->text);
        return NULL;
    }
    name->is_compiling = true;
    const struct ks_term *term = ks_term_parse(scope, name->binding.formula, NULL, 0, err);
    name->is_compiling = false;
    return term;
}

static const struct ks_term *compile_name(struct ks_scope *scope, struct ks_name *name,
                                          struct ks_error *err)
{
    const struct ks_binding *binding = &name->binding;

    if (binding->kind == KS_BIND_FORMULA)
        return compile_formula(scope, name, err);
    if (binding->kind != KS_BIND_CONSTANT)
        return ks_term_variable(
            scope, binding->kind == KS_BIND_INPUT ? KS_OP_INPUT : KS_OP_PARAMETER, binding->slot);

    struct ks_term *term = ks_term_constant(scope, binding->constant);
    term->uses.target = binding->is_of_target;
    return term;
}

const struct ks_term *ks_scope_resolve(struct ks_scope *scope, const char *name,
                                       const struct ks_node *at, struct ks_error *err)
{
    struct ks_name *entry = g_hash_table_lookup(scope->names, name);

    if (scope->hook && (!entry || entry->binding.is_default)) {
        if (scope->hook(scope->hook_context, ks_doc_scalar(scope->doc, at, name),
                        entry || ks_type_find(name), err) < 0)
            return NULL;
        entry = g_hash_table_lookup(scope->names, name);
    }
    if (entry) {
        if (!entry->term)
            entry->term = compile_name(scope, entry, err);
        return entry->term;
    }
    if (ks_type_find(name))
        return ks_term_constant(scope, ks_value_string(name));
    scope->lacked_name = ks_doc_keep(scope->doc, g_strdup(name));
    ks_node_error_unknown(at, "name", name, scope->known, err);
    return NULL;
}
