#include "generator/baseline.h"

#include <string.h>

#include "generator/schema.h"
#include "generator/section.h"

struct draft {
    const struct ks_family *family;
    const struct ks_node *node;
    struct ks_doc *doc;
    struct ks_node *section; /* the baseline's */
    struct ks_error *err;
};

static void copy_keys(struct draft *draft, const struct ks_node *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (ks_node_get(from, *keys))
            ks_doc_put(draft->doc, draft->section, *keys, ks_node_get(from, *keys));
}

#define COPY_KEYS(draft, from, ...) copy_keys(draft, from, (const char *const[]){__VA_ARGS__, NULL})

/* A new map under `key`, with the entries of `start`, which may be NULL. */
static struct ks_node *begin_map(struct draft *draft, const char *key, const struct ks_node *start)
{
    struct ks_node *map =
        start ? ks_doc_copy(draft->doc, start) : ks_doc_node(draft->doc, draft->node, KS_NODE_MAP);

    ks_doc_put(draft->doc, draft->section, key, map);
    return map;
}

static const struct ks_node *first_value(struct ks_doc *doc, const struct ks_node *at,
                                         const struct ks_parameter *parameter)
{
    g_autofree char *text = ks_value_text(parameter->values[0]);

    return ks_doc_scalar(doc, at, text);
}

static void fix_parameter(struct draft *draft, struct ks_node *map, const char *name,
                          const struct ks_node *value)
{
    ks_doc_put(draft->doc, map, name, ks_doc_single(draft->doc, value));
}

static int draft_instance(struct draft *draft, const struct ks_node *values)
{
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(draft->family->space, &count);
    struct ks_node *known = ks_doc_node(draft->doc, values, KS_NODE_LIST);

    for (size_t i = 0; i < draft->node->count; i++)
        if (!g_strv_contains((const char *[]){"name", "instance", "constraints", NULL},
                             draft->node->keys[i]->text))
            return ks_node_fail(draft->node->keys[i], draft->err,
                                "a baseline that is an 'instance' has no '%s' of its own",
                                draft->node->keys[i]->text);
    for (size_t i = 0; i < count; i++)
        ks_node_add(known, NULL, ks_doc_scalar(draft->doc, values, parameters[i].name));
    for (size_t i = 0; i < values->count; i++)
        if (ks_node_find(known, values->keys[i]->text) < 0)
            return ks_node_fail_unknown(values->keys[i], "parameter", values->keys[i]->text, known,
                                        draft->err);
    COPY_KEYS(draft, draft->family->section, "source", "prelude", "entry", "arguments", "launch",
              "artifact", "let", "macros", "flags", "include", "compiler");

    struct ks_node *maps[] = {begin_map(draft, "parameters", NULL),
                              begin_map(draft, "runtime_parameters", NULL)};
    for (const struct ks_parameter *parameter = parameters; parameter < parameters + count;
         parameter++) {
        int position = ks_node_find(values, parameter->name);

        if (position < 0)
            return ks_node_fail(values, draft->err, "this instance needs a value for '%s'",
                                parameter->name);
        fix_parameter(draft, maps[parameter->is_runtime], parameter->name, values->items[position]);
    }
    return 0;
}

/* The family's names keep a meaning, as its arguments may use them. But its parameters must not
 * reach a foreign source as macros. */
static void inherit_names(struct draft *draft)
{
    const struct ks_family *family = draft->family;
    const struct ks_node *names = family->macro_names;
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(family->space, &count);
    struct ks_node *fixed =
        begin_map(draft, "runtime_parameters", ks_node_get(draft->node, "runtime_parameters"));
    struct ks_node *macros = begin_map(draft, "macros", ks_node_get(draft->node, "macros"));
    struct ks_node *lets = begin_map(draft, "let", ks_node_get(family->section, "let"));

    for (size_t i = 0; i < count; i++)
        if (!ks_node_get(fixed, parameters[i].name))
            fix_parameter(draft, fixed, parameters[i].name,
                          first_value(draft->doc, fixed, &parameters[i]));
    for (size_t i = 0; i < ks_node_count(names); i++)
        if (!ks_node_get(macros, names->keys[i]->text))
            ks_node_add(ks_expr_uses(family->macros[i]).parameters ? lets : macros, names->keys[i],
                        names->items[i]);
}

/* An argument that is just a name stands for the family's. */
static const struct ks_node *complete_argument(struct draft *draft, const struct ks_node *argument)
{
    const struct ks_node *name = ks_node_get(argument, "name"),
                         *role = ks_node_get(argument, "role");

    if (name && argument->count == 1) {
        for (size_t i = 0; i < draft->family->argument_count; i++)
            if (strcmp(draft->family->arguments[i].fixed.signature.name, name->text) == 0)
                return draft->family->arguments[i].node;
        ks_node_error(name, draft->err, "the family has no argument '%.200s'", name->text);
        return NULL;
    }
    if (!ks_node_get(argument, "shape") || (role && strcmp(role->text, "scratch") == 0))
        return argument;
    ks_node_error(
        argument, draft->err,
        "a baseline's own buffers are scratch; give just the name of one of the family's");
    return NULL;
}

static int draft_library(struct draft *draft)
{
    const struct ks_family *family = draft->family;
    const struct ks_node *own = ks_node_get(draft->node, "arguments");
    const struct ks_node *source = ks_node_get(draft->node, "source");
    struct ks_node *arguments = ks_doc_node(draft->doc, own ? own : draft->node, KS_NODE_LIST);

    if (!source)
        return ks_node_fail(draft->node, draft->err,
                            "a baseline needs a 'source' or an 'instance'");
    if (!ks_schema_require(draft->node, "entry", "a baseline", draft->err) ||
        ks_section_check_library(source, family->facts.target.backend, draft->err) < 0)
        return -1;
    COPY_KEYS(draft, draft->node, "source", "entry", "flags", "include", "compiler");
    ks_doc_put(draft->doc, draft->section, "artifact",
               ks_doc_scalar(draft->doc, source, "library"));
    inherit_names(draft);
    for (size_t i = 0; !own && i < family->argument_count; i++)
        if (family->arguments[i].fixed.signature.role != KS_TENSOR_MAP)
            ks_node_add(arguments, NULL, family->arguments[i].node);
    for (size_t i = 0; i < ks_node_count(own); i++) {
        const struct ks_node *argument = complete_argument(draft, own->items[i]);

        if (!argument)
            return -1;
        ks_node_add(arguments, NULL, argument);
    }
    ks_doc_put(draft->doc, draft->section, "arguments", arguments);
    return 0;
}

struct ks_family *ks_baseline_compile(const struct ks_family *family, const struct ks_node *node,
                                      struct ks_error *err)
{
    struct draft draft = {family, node, family->doc, ks_doc_node(family->doc, node, KS_NODE_MAP),
                          err};
    const struct ks_node *name = ks_schema_require(node, "name", "a baseline", err);
    const struct ks_node *instance = ks_node_get(node, "instance");

    if (!name || (instance ? draft_instance(&draft, instance) : draft_library(&draft)) < 0)
        return NULL;
    COPY_KEYS(&draft, family->section, "reference");
    COPY_KEYS(&draft, node, "constraints");
    ks_doc_put(draft.doc, draft.section, "shortlist", ks_doc_node(draft.doc, node, KS_NODE_LIST));

    struct ks_node *definition = ks_doc_copy(draft.doc, family->definition);
    ks_doc_put(draft.doc, definition, "name", name);
    ks_doc_put(draft.doc, definition, "dims", family->dims);

    g_autoptr(ks_family) baseline =
        ks_family_compile_section(definition, draft.section, &family->facts.target, NULL, err);
    if (!baseline)
        return NULL;
    if (ks_space_size(baseline->space) > KS_MAX_VARIANTS) {
        ks_node_error(node, err,
                      "a baseline's run-time parameters may have at most %d combinations",
                      KS_MAX_VARIANTS);
        return NULL;
    }
    baseline->is_baseline = true;
    baseline->facts.recipe.is_foreign = !instance;
    return g_steal_pointer(&baseline);
}

/* `false` drops those before it, and a baseline replaces an earlier one of its name. */
static struct ks_node *switched_on(struct ks_doc *doc, const struct ks_node *list)
{
    struct ks_node *named = ks_doc_node(doc, list, KS_NODE_MAP);

    for (size_t i = 0; i < list->count; i++) {
        const struct ks_node *item = list->items[i], *name = ks_node_get(item, "name");

        if (item->kind == KS_NODE_MAP)
            ks_node_put(named, name ? name : ks_doc_scalar(doc, item, ""), item);
        else if (strcmp(item->text, "false") == 0)
            named = ks_doc_node(doc, list, KS_NODE_MAP);
    }
    return named;
}

/* A campaign that changes its search has no say in what is shipped today. So an instance is given
 * the family's own constraints, and the values that go without saying there. */
static const struct ks_node *as_shipped(struct ks_doc *doc, const struct ks_node *node,
                                        const struct ks_family *original)
{
    const struct ks_node *lists[] = {ks_node_get(original->section, "constraints"),
                                     ks_node_get(node, "constraints")};
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(original->space, &count);

    if (!ks_node_get(node, "instance"))
        return node;

    struct ks_node *copy = ks_doc_copy(doc, node), *all = ks_doc_node(doc, node, KS_NODE_LIST);
    struct ks_node *values = ks_doc_copy(doc, ks_node_get(node, "instance"));
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; i < ks_node_count(lists[list]); i++)
            ks_node_add(all, NULL, lists[list]->items[i]);
    for (size_t i = 0; i < count; i++)
        if (parameters[i].count == 1 && ks_node_find(values, parameters[i].name) < 0)
            ks_doc_put(doc, values, parameters[i].name, first_value(doc, values, &parameters[i]));
    ks_doc_put(doc, copy, "constraints", all);
    ks_doc_put(doc, copy, "instance", values);
    return copy;
}

static int fail_too_many(const struct ks_node *list, struct ks_error *err)
{
    return ks_node_fail(list->items[KS_MAX_BASELINES], err, "a sweep may have at most %d baselines",
                        KS_MAX_BASELINES);
}

/* `errors` maps each baseline to why it suits no back end so far, or to NULL once it suits one. */
static int settle_section(struct ks_doc *doc, struct ks_node *section,
                          const struct ks_family *original, GHashTable *errors,
                          struct ks_error *err)
{
    const struct ks_node *list = ks_node_get(section, "baselines");

    /* Some may be dropped below, but never so many. */
    if (list->count > KS_MAX_NAMES)
        return fail_too_many(list, err);

    const struct ks_node *named = switched_on(doc, list);
    struct ks_node *kept = ks_doc_node(doc, named, KS_NODE_LIST);

    for (size_t i = 0; i < named->count; i++) {
        const struct ks_node *node = as_shipped(doc, named->items[i], original);
        g_autoptr(ks_family) baseline = ks_baseline_compile(original, node, err);

        if (baseline)
            ks_node_add(kept, NULL, node);
        if (baseline || !g_hash_table_contains(errors, named->items[i]))
            g_hash_table_insert(errors, (void *)named->items[i],
                                baseline ? NULL : g_memdup2(err, sizeof *err));
    }
    if (kept->count > KS_MAX_BASELINES)
        return fail_too_many(kept, err);
    ks_doc_put(doc, section, "baselines", kept);
    return 0;
}

static gboolean is_set(void *key, void *value, void *unused)
{
    return value != NULL;
}

int ks_baselines_settle(struct ks_doc *doc, struct ks_node *const sections[KS_BACKEND_COUNT],
                        struct ks_family *const originals[KS_BACKEND_COUNT], struct ks_error *err)
{
    g_autoptr(GHashTable) errors = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (int backend = KS_BACKEND_COUNT; backend-- > 0;)
        if (ks_node_get(sections[backend], "baselines") &&
            settle_section(doc, sections[backend], originals[backend], errors, err) < 0)
            return -1;

    const struct ks_error *unsuited = g_hash_table_find(errors, is_set, NULL);
    if (unsuited)
        *err = *unsuited;
    return unsuited ? -1 : 0;
}
