#include "generator/sweep.h"

#include <string.h>

#include "generator/baseline.h"
#include "generator/bundle.h"
#include "generator/config.h"
#include "generator/family_private.h"
#include "generator/origin.h"
#include "generator/schema.h"
#include "generator/section.h"

struct draft {
    struct ks_doc *doc;
    const struct ks_node *family, *choices, *shapes;
    struct ks_node *definition;                 /* it holds the sections */
    struct ks_node *sections[KS_BACKEND_COUNT]; /* NULL where there is no source */
    struct ks_family *probes[KS_BACKEND_COUNT]; /* the family's own, for asking about names */
    struct ks_error *err;
};

struct ks_target ks_sweep_sample_target(enum ks_backend backend)
{
    static const char *const archs[KS_BACKEND_COUNT] = {"x86-64-v3", "sm_90a", "gfx942"};
    struct ks_target target;

    ks_target_parse(archs[backend], &target, NULL);
    return target;
}

static const struct ks_node *family_name(struct draft *draft)
{
    const struct ks_node *name = ks_node_get(draft->family, "name");
    g_autofree char *stem = g_filename_display_basename(draft->family->file);
    char *dot = strrchr(stem, '.');

    if (dot && dot != stem)
        *dot = '\0';
    return name ? name : ks_doc_scalar(draft->doc, draft->family, stem);
}

static bool is_same_choice(const struct ks_node *allowed, const struct ks_node *chosen)
{
    const struct ks_type *type = ks_type_find(chosen->text);
    g_autofree char *a = ks_value_text(ks_literal(allowed)), *b = ks_value_text(ks_literal(chosen));

    return type ? type == ks_type_find(allowed->text) : strcmp(a, b) == 0;
}

static const struct ks_node *choose(const struct ks_node *name, const struct ks_node *allowed,
                                    const struct ks_node *chosen, struct ks_error *err)
{
    if (chosen && chosen->kind == KS_NODE_LIST && chosen->count == 1)
        chosen = chosen->items[0];
    if (!chosen)
        return allowed->items[0];
    if (chosen->kind != KS_NODE_SCALAR) {
        ks_node_error(chosen, err, "%s takes one value; give each its own item under 'sweeps'",
                      name->text);
        return NULL;
    }
    if (allowed->kind == KS_NODE_MAP)
        return chosen;

    int position = ks_node_find(allowed, chosen->text);
    if (position >= 0)
        return allowed->items[position];
    for (size_t i = 0; i < allowed->count; i++)
        if (is_same_choice(allowed->items[i], chosen))
            return allowed->items[i];

    g_autofree char *known = ks_node_join(allowed);
    ks_node_error(chosen, err, "%s cannot be '%.200s'; the family allows %s", name->text,
                  chosen->text, known);
    return NULL;
}

static int choose_options(struct draft *draft)
{
    const struct ks_node *options = ks_node_get(draft->family, "options");
    const struct ks_node *chosen = ks_node_get(draft->choices, "options");

    if (!options)
        return 0;

    struct ks_node *fixed = ks_doc_node(draft->doc, options, KS_NODE_MAP);
    for (size_t i = 0; i < options->count; i++) {
        const struct ks_node *name = options->keys[i];
        const struct ks_node *value =
            choose(name, options->items[i], ks_node_get(chosen, name->text), draft->err);

        if (!value)
            return -1;
        ks_node_add(fixed, name, ks_doc_single(draft->doc, value));
    }
    ks_doc_put(draft->doc, draft->definition, "options", fixed);
    return 0;
}

static int open_sections(struct draft *draft)
{
    bool has_source = false;

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        struct ks_node **section = &draft->sections[backend];
        struct ks_target target = ks_sweep_sample_target(backend);

        if (ks_section_resolve(draft->doc, draft->family, backend, section, draft->err) < 0)
            return -1;
        if (!*section)
            continue;
        has_source = true;
        ks_doc_put(draft->doc, draft->definition, ks_backend_name(backend), *section);
        draft->probes[backend] =
            ks_family_compile(draft->definition, &target, draft->shapes, draft->err);
        if (!draft->probes[backend])
            return -1;
    }
    return has_source ? 0
                      : ks_node_fail(draft->family, draft->err, "a family needs the key 'source'");
}

static bool is_reached(const struct draft *draft, const struct ks_layer *layer, int backend)
{
    return draft->sections[backend] && (layer->backends >> backend & 1);
}

static int override_parameter(struct draft *draft, const struct ks_layer *layer,
                              const struct ks_node *name, const struct ks_node *values)
{
    static const char *const keys[] = {"parameters", "runtime_parameters"};
    struct ks_node *known = ks_doc_node(draft->doc, name, KS_NODE_MAP);
    bool is_used = false;

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        for (size_t i = 0; is_reached(draft, layer, backend) && i < G_N_ELEMENTS(keys); i++) {
            const struct ks_node *old = ks_node_get(draft->sections[backend], keys[i]);
            int position = ks_node_find(old, name->text);

            for (size_t j = 0; j < ks_node_count(old); j++)
                ks_node_put(known, old->keys[j], old->items[j]);
            /* A name that the family has in just this spelling stands for no other. */
            if (position < 0 || (!ks_node_get(old, name->text) &&
                                 ks_scope_has(draft->probes[backend]->scope, name->text)))
                continue;

            struct ks_node *parameters = ks_doc_copy(draft->doc, old);
            parameters->items[position] = values;
            ks_doc_put(draft->doc, draft->sections[backend], keys[i], parameters);
            is_used = true;
        }
    }
    return is_used ? 0 : ks_node_fail_unknown(name, "parameter", name->text, known, draft->err);
}

/* Each back end that the constraint is for has just found an unknown name in it. */
static int fail_constraint(struct draft *draft, const struct ks_layer *layer,
                           const struct ks_node *constraint)
{
    struct ks_node *known = ks_doc_node(draft->doc, constraint, KS_NODE_MAP);
    const char *lacked[KS_BACKEND_COUNT] = {NULL};

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        if (!is_reached(draft, layer, backend))
            continue;

        const struct ks_node *names = ks_scope_names(draft->probes[backend]->scope);
        for (size_t i = 0; i < names->count; i++)
            ks_node_put(known, names->items[i], names->items[i]);
        lacked[backend] = ks_scope_lacked_name(draft->probes[backend]->scope);
    }
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        if (lacked[backend] && !ks_node_get(known, lacked[backend]))
            return ks_node_fail_unknown(constraint, "name", lacked[backend], known, draft->err);
    return ks_node_fail(constraint, draft->err, "no one back end has all the names in '%.300s'",
                        constraint->text);
}

/* A constraint applies on the back ends that have all of its names, which one at least must. */
static int add_constraint(struct draft *draft, const struct ks_layer *layer,
                          const struct ks_node *constraint, struct ks_node *added[KS_BACKEND_COUNT])
{
    bool is_used = false, is_refused = false;

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        if (!is_reached(draft, layer, backend))
            continue;

        struct ks_scope *scope = draft->probes[backend]->scope;
        if (ks_expr_compile(scope, constraint, draft->err)) {
            ks_node_add(added[backend], NULL, constraint);
            is_used = true;
        } else if (ks_scope_lacked_name(scope)) {
            is_refused = true;
        } else {
            return -1;
        }
    }
    return is_refused && !is_used ? fail_constraint(draft, layer, constraint) : 0;
}

static int add_constraints(struct draft *draft, const struct ks_layer *layer, const char *key,
                           struct ks_node *added[KS_BACKEND_COUNT])
{
    const struct ks_node *list = ks_node_get(layer->node, key);

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        added[backend] = ks_doc_node(draft->doc, layer->node, KS_NODE_LIST);
    for (size_t i = 0; i < ks_node_count(list); i++)
        if (add_constraint(draft, layer, list->items[i], added) < 0)
            return -1;
    return 0;
}

static int apply_layer(struct draft *draft, const struct ks_layer *layer)
{
    const struct ks_node *choices = layer->node;
    const struct ks_node *parameters = ks_node_get(choices, "parameters");
    struct ks_node *added[KS_BACKEND_COUNT], *rules[KS_BACKEND_COUNT];

    for (size_t i = 0; i < ks_node_count(parameters); i++)
        if (override_parameter(draft, layer, parameters->keys[i], parameters->items[i]) < 0)
            return -1;
    if (add_constraints(draft, layer, "constraints", added) < 0 ||
        add_constraints(draft, layer, "shortlist", rules) < 0)
        return -1;
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        if (!is_reached(draft, layer, backend))
            continue;

        struct ks_node *rest = ks_doc_copy(draft->doc, choices);
        ks_doc_put(draft->doc, rest, "parameters", ks_doc_node(draft->doc, choices, KS_NODE_MAP));
        ks_doc_put(draft->doc, rest, "constraints", added[backend]);
        if (ks_node_get(choices, "shortlist"))
            ks_doc_put(draft->doc, rest, "shortlist", rules[backend]);
        ks_schema_overlay(draft->doc, draft->sections[backend], rest);
    }
    return 0;
}

/* A campaign's `config` lies under its own `parameters`. */
static int apply_config(struct draft *draft, const struct ks_node *name)
{
    const struct ks_node *root, *parameters;
    struct ks_layer layer = ks_schema_layer(draft->choices, 0);

    if (!ks_node_get(draft->family, "config_keys"))
        return ks_node_fail(name, draft->err,
                            "this family has no 'config_keys', so it takes no config");
    if (!(root = ks_origin_document(draft->doc, ks_doc_keep(draft->doc, ks_origin_path(name)), name,
                                    draft->err)) ||
        !(parameters = ks_config_read(draft->doc, draft->family, root, draft->err)))
        return -1;
    for (size_t i = 0; i < parameters->count; i++) {
        if (parameters->items[i]->count == 0)
            return ks_node_fail(parameters->items[i], draft->err, "no value is left for '%s'",
                                parameters->keys[i]->text);
        if (override_parameter(draft, &layer, parameters->keys[i], parameters->items[i]) < 0)
            return -1;
    }
    return 0;
}

static int apply_choices(struct draft *draft)
{
    const struct ks_node *config = ks_node_get(draft->choices, "config");

    if (config && apply_config(draft, config) < 0)
        return -1;
    for (int i = 0; i < KS_LAYER_COUNT; i++) {
        struct ks_layer layer = ks_schema_layer(draft->choices, i);

        if (layer.node && apply_layer(draft, &layer) < 0)
            return -1;
    }
    return 0;
}

/* The dimensions that any back end inferred, in the order of the first shape's keys. */
static const struct ks_node *inferred_dims(struct draft *draft)
{
    const struct ks_node *first = ks_node_count(draft->shapes) ? draft->shapes->items[0] : NULL;
    struct ks_node *all = ks_doc_node(draft->doc, draft->family, KS_NODE_MAP);
    struct ks_node *ordered = ks_doc_copy(draft->doc, all);

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        const struct ks_node *dims = draft->probes[backend] ? draft->probes[backend]->dims : NULL;

        for (size_t i = 0; i < ks_node_count(dims); i++) {
            struct ks_node *name = ks_doc_scalar(draft->doc, dims->items[i], dims->items[i]->text);

            ks_node_put(all, name, name);
        }
    }
    for (size_t i = 0; first && first->keys && i < first->count; i++) {
        int position = ks_node_find(all, first->keys[i]->text);

        if (position >= 0)
            ks_node_put(ordered, all->keys[position], all->items[position]);
    }
    for (size_t i = 0; i < all->count; i++)
        ks_node_put(ordered, all->keys[i], all->items[i]);

    struct ks_node *list = ks_doc_node(draft->doc, draft->family, KS_NODE_LIST);
    for (size_t i = 0; i < ordered->count; i++)
        ks_node_add(list, NULL, ordered->items[i]);
    return list;
}

static struct ks_hash hash_spec(const struct ks_spec *spec)
{
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    ks_hasher_add_text(&hasher, spec->document);
    for (size_t i = 0; i < spec->file_count; i++) {
        ks_hasher_add_text(&hasher, spec->files[i].path);
        ks_hasher_add(&hasher, spec->files[i].content.data, spec->files[i].content.size);
    }
    return ks_hasher_finish(&hasher);
}

static int complete(struct draft *draft, struct ks_sweep *sweep)
{
    const struct ks_node *dims = ks_node_get(draft->family, "dims");
    const struct ks_node *defaults = ks_node_get(draft->family, "shape_defaults");
    const struct ks_node *quiet = ks_node_get(draft->family, "quiet_defaults");

    ks_doc_put(draft->doc, draft->definition, "name", family_name(draft));
    /* Shapes are complete by now, so a definition keeps only the defaults that reports hide. */
    if (defaults && quiet && g_str_equal(quiet->text, "true"))
        ks_doc_put(draft->doc, draft->definition, "shape_defaults", defaults);
    if (dims)
        ks_doc_put(draft->doc, draft->definition, "dims", dims);
    if (choose_options(draft) < 0 || open_sections(draft) < 0 || apply_choices(draft) < 0 ||
        ks_baselines_settle(draft->doc, draft->sections, draft->probes, draft->err) < 0 ||
        ks_bundle_collect(draft->doc, draft->sections, ks_node_get(draft->family, "texts"),
                          &sweep->spec, draft->err) < 0)
        return -1;
    if (!dims)
        ks_doc_put(draft->doc, draft->definition, "dims", inferred_dims(draft));
    sweep->definition = ks_schema_family(draft->doc, draft->definition, draft->err);
    if (!sweep->definition)
        return -1;

    GString *json = g_string_new(NULL);
    ks_node_append_json(json, sweep->definition);
    sweep->spec.document = ks_doc_keep(draft->doc, g_string_free(json, FALSE));
    sweep->hash = hash_spec(&sweep->spec);
    sweep->name = ks_node_get(sweep->definition, "name")->text;
    sweep->backends = 0;
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        sweep->backends |= (unsigned)(draft->sections[backend] != NULL) << backend;
    return 0;
}

int ks_sweep_make(struct ks_doc *doc, const struct ks_node *family, const struct ks_node *choices,
                  const struct ks_node *shapes, struct ks_sweep *sweep, struct ks_error *err)
{
    struct draft draft = {doc,       family, choices, shapes, ks_doc_node(doc, family, KS_NODE_MAP),
                          .err = err};
    int result = complete(&draft, sweep);

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        ks_family_destroy(draft.probes[backend]);
    return result;
}

struct ks_family *ks_sweep_open(const struct ks_sweep *sweep, const struct ks_target *target,
                                struct ks_error *err)
{
    g_autoptr(ks_family) family = ks_family_compile(sweep->definition, target, NULL, err);

    return family && ks_family_complete(family, &sweep->spec, err) == 0 ? g_steal_pointer(&family)
                                                                        : NULL;
}
