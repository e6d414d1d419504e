/* family_compile.c - a family's definition, checked and compiled for one target. */
#include <string.h>

#include "generator/family_private.h"
#include "generator/parameter.h"
#include "generator/schema.h"
#include "generator/section.h"

struct build {
    struct ks_family *family;
    const struct ks_node *section;
    const char *what; /* the section, in errors */
    struct ks_parameters parameters;
    struct ks_error *err;
};

static const char *const *texts_of(struct build *build, const char *key)
{
    const struct ks_node *list = ks_node_get(build->section, key);
    const char **texts = g_new0(const char *, ks_node_count(list) + 1);

    for (size_t i = 0; i < ks_node_count(list); i++)
        texts[i] = list->items[i]->text;
    return ks_doc_keep(build->family->doc, texts);
}

static int read_recipe(struct build *build)
{
    const struct ks_node *section = build->section, *reference = ks_node_get(section, "reference");
    struct ks_family_facts *facts = &build->family->facts;

    if (!ks_schema_require(section, "entry", build->what, build->err) ||
        (reference && !ks_schema_require(reference, "entry", "a reference", build->err)))
        return -1;
    facts->warm_cache = g_strcmp0(ks_node_text(section, "cache"), "warm") == 0;
    facts->recipe = (struct ks_recipe){
        .source = ks_node_text(section, "source"),
        .entry = ks_node_text(section, "entry"),
        .reference_source = ks_node_text(reference, "source"),
        .reference_entry = ks_node_text(reference, "entry"),
        .later_entries = build->family->launches.later_entries,
        .reference_later_entries = build->family->reference_launches.later_entries,
        .is_library = g_strcmp0(ks_node_text(section, "artifact"), "library") == 0,
        .compiler = ks_node_text(section, "compiler"),
        .flags = texts_of(build, "flags"),
        .include = texts_of(build, "include"),
        .prelude = ks_node_text(section, "prelude"),
    };
    if (reference && !facts->recipe.reference_source)
        facts->recipe.reference_source = facts->recipe.source;
    return 0;
}

static int define_parameters(struct build *build, const char *key, bool is_runtime)
{
    return ks_parameters_define(build->family->doc, build->family->scope,
                                ks_node_get(build->section, key), is_runtime, &build->parameters,
                                build->err);
}

static int compile_map(struct build *build, struct ks_argument_rule *rule)
{
    struct ks_family *family = build->family;
    const struct ks_node *node = ks_node_get(rule->node, "tensor_map");
    const struct ks_node *of = ks_schema_require(node, "of", "a tensor map", build->err);

    if (!of)
        return -1;
    if (family->facts.recipe.is_library)
        return ks_node_fail(node, build->err,
                            "only a CUDA module takes tensor maps; put these arguments in a 'cuda' "
                            "section");
    for (size_t i = 0; i < family->argument_count; i++) {
        const struct ks_argument *buffer = &family->arguments[i].fixed;

        if (!ks_role_is_buffer(buffer->signature.role) ||
            strcmp(buffer->signature.name, of->text) != 0)
            continue;
        rule->map.of = i;
        rule->fixed.signature.type = buffer->signature.type;
        return ks_map_compile(family->scope, node, buffer->rank, &family->facts.target, &rule->map,
                              build->err);
    }
    return ks_node_fail(of, build->err, "no buffer among the arguments is named '%.200s'",
                        of->text);
}

/* A map may stand before its buffer. */
static int complete_signatures(struct build *build)
{
    struct ks_family *family = build->family;

    for (size_t i = 0; i < family->argument_count; i++) {
        struct ks_argument_rule *rule = &family->arguments[i];

        if (rule->fixed.signature.role == KS_TENSOR_MAP && compile_map(build, rule) < 0)
            return -1;
        if (!rule->fixed.is_withheld)
            family->signatures[family->signature_count++] = rule->fixed.signature;
    }
    return 0;
}

static int compile_arguments(struct build *build)
{
    struct ks_family *family = build->family;
    const struct ks_node *list =
        ks_schema_require(build->section, "arguments", build->what, build->err);
    const struct ks_recipe *recipe = &family->facts.recipe;
    bool has_output = false;

    if (!list)
        return -1;
    if (list->count > KS_MAX_ARGUMENTS)
        return ks_node_fail(list, build->err, "a family may have at most %d arguments",
                            KS_MAX_ARGUMENTS);
    family->argument_count = list->count;
    for (size_t i = 0; i < list->count; i++) {
        struct ks_argument_rule *rule = &family->arguments[i];

        if (ks_argument_compile(family->scope, list->items[i], rule, build->err) < 0)
            return -1;
        if (rule->fixed.symbol && recipe->is_library)
            return ks_node_fail(rule->node, build->err, "only a GPU module has symbols to copy to");
        if (rule->fixed.has_expected && !recipe->reference_entry)
            return ks_node_fail(rule->node, build->err,
                                "expected values need a 'reference', though it may do nothing");
        family->uses_hardware |= rule->uses_hardware && !rule->varies;
        has_output |= ks_role_is_output(rule->fixed.signature.role);
        for (size_t j = 0; j < i; j++)
            if (strcmp(family->arguments[j].fixed.signature.name, rule->fixed.signature.name) == 0)
                return ks_node_fail(rule->node, build->err, "two arguments are named '%s'",
                                    rule->fixed.signature.name);
    }
    if (!has_output)
        return ks_node_fail(list, build->err,
                            "no argument has the role 'out' or 'inout', so nothing can be checked");
    return complete_signatures(build);
}

static int compile_launches(struct build *build)
{
    struct ks_family *family = build->family;

    if (family->facts.recipe.is_library)
        return 0;

    const struct ks_node *launch =
        ks_schema_require(build->section, "launch", "a GPU module", build->err);
    const struct ks_node *own = ks_node_get(ks_node_get(build->section, "reference"), "launch");
    const struct ks_target *target = &family->facts.target;
    if (!launch ||
        ks_launches_compile(family->scope, launch, target, &family->launches, build->err) < 0)
        return -1;
    if (own)
        return ks_launches_compile(family->scope, own, target, &family->reference_launches,
                                   build->err);
    /* The other kernels are the instances' own, and the reference need not know how to wait. */
    family->reference_launches =
        (struct ks_launch_rules){.count = 1, .rules = {family->launches.rules[0]}};
    family->reference_launches.rules[0].overlap = NULL;
    return 0;
}

/* The figures of a problem, which are the same for all of its instances. */
static int compile_figures(struct build *build)
{
    struct ks_family *family = build->family;
    const struct ks_node *tolerance = ks_node_get(build->section, "tolerance");
    const struct {
        const struct ks_node *map;
        const char *key;
        const struct ks_expr **expr;
    } figures[] = {
        {build->section, "flops", &family->flops},
        {build->section, "bytes", &family->bytes},
        {build->section, "sum_length", &family->sum_length},
        {tolerance, "rtol", &family->rtol},
        {tolerance, "atol", &family->atol},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const struct ks_node *node = ks_node_get(figures[i].map, figures[i].key);

        if (!node)
            continue;

        const struct ks_expr *expr = ks_expr_compile(family->scope, node, build->err);
        if (!expr ||
            ks_expr_forbid(expr, (struct ks_uses){UINT64_MAX}, figures[i].key, build->err) < 0)
            return -1;
        family->uses_hardware |= ks_expr_uses_hardware(expr);
        *figures[i].expr = expr;
    }
    return 0;
}

static int check_macro(struct build *build, const struct ks_expr *macro)
{
    struct ks_uses uses = ks_expr_uses(macro),
                   banned = {build->parameters.runtime_mask, UINT64_MAX};
    struct ks_value unused;

    if (ks_expr_forbid(macro, banned, "a macro is fixed when compiling, so it", build->err) < 0)
        return -1;
    if (uses.parameters || uses.target)
        return 0;
    return ks_macro_eval(macro, NULL, &unused, build->err);
}

static int compile_formulas(struct build *build)
{
    struct ks_family *family = build->family;
    const struct ks_node *lets = ks_node_get(build->section, "let");
    const struct ks_node *macros = ks_node_get(build->section, "macros");

    /* Even one that nothing uses must be right. */
    for (size_t i = 0; i < ks_node_count(lets); i++)
        if (!ks_expr_compile(family->scope, lets->items[i], build->err))
            return -1;
    family->macro_names = macros;
    family->macros = ks_doc_keep(family->doc, g_new(const struct ks_expr *, ks_node_count(macros)));
    for (size_t i = 0; i < ks_node_count(macros); i++) {
        family->macros[i] = ks_expr_compile(family->scope, macros->items[i], build->err);
        if (!family->macros[i] || check_macro(build, family->macros[i]) < 0)
            return -1;
    }
    return 0;
}

static int compile_instance_name(struct build *build)
{
    const struct ks_node *node = ks_node_get(build->section, "instance_name");
    struct ks_family *family = build->family;

    if (!node)
        return 0;
    if (!(family->instance_name = ks_expr_compile(family->scope, node, build->err)))
        return -1;
    return ks_expr_forbid(family->instance_name, (struct ks_uses){.inputs = UINT64_MAX},
                          "an instance's name", build->err);
}

/* Adds each to `constraints`, or to the family's own if it uses the shape. */
static int compile_constraints(struct build *build, const struct ks_node *list, size_t first,
                               GPtrArray *constraints)
{
    struct ks_family *family = build->family;

    for (size_t i = first; i < ks_node_count(list); i++) {
        const struct ks_expr *expr = ks_expr_compile(family->scope, list->items[i], build->err);

        if (!expr)
            return -1;
        g_ptr_array_add(ks_expr_uses(expr).inputs ? family->shape_constraints : constraints,
                        (void *)expr);
    }
    return 0;
}

static int read_file_name(const struct ks_node *node, const char **name, struct ks_error *err)
{
    if (node && !g_regex_match_simple("^\\w[\\w.-]*\\z", node->text, G_REGEX_RAW, 0))
        return ks_node_fail(node, err, "'%.200s' is no plain file name", node->text);
    *name = node ? node->text : NULL;
    return 0;
}

static int compile_listing(struct build *build)
{
    const struct ks_node *node = ks_node_get(build->section, "listing");
    struct ks_listing *listing = &build->family->listing;
    struct ks_error *err = build->err;

    if (!node)
        return 0;
    if (!ks_schema_require(node, "file", "a listing", err) ||
        !ks_schema_require(node, "line", "a listing", err) ||
        read_file_name(ks_node_get(node, "file"), &listing->file, err) < 0 ||
        read_file_name(ks_node_get(node, "count_file"), &listing->count_file, err) < 0 ||
        ks_expr_compile_key(build->family->scope, node, "line", &listing->line, err) < 0)
        return -1;
    return ks_expr_forbid(listing->line, (struct ks_uses){.inputs = UINT64_MAX}, "a listing", err);
}

/* `false` drops the rules before it. */
static size_t first_rule_in_force(const struct ks_node *shortlist)
{
    size_t first = ks_node_count(shortlist);

    while (first && !g_str_equal(shortlist->items[first - 1]->text, "false"))
        first--;
    return first;
}

static bool stop_at_once(void *context, int64_t index)
{
    return false;
}

/* With the first `count` of the constraints. */
static struct ks_space *create_space(struct build *build, const GPtrArray *constraints, guint count)
{
    return ks_space_create(build->parameters.items, build->parameters.count,
                           (const struct ks_expr *const *)constraints->pdata, count, build->err);
}

static int compile_space(struct build *build)
{
    struct ks_family *family = build->family;
    const struct ks_node *shortlist = ks_node_get(build->section, "shortlist");
    g_autoptr(GPtrArray) constraints = g_ptr_array_new();

    if (compile_constraints(build, ks_node_get(build->section, "constraints"), 0, constraints) < 0)
        return -1;
    guint binding_count = constraints->len;
    family->binding_count = family->shape_constraints->len;
    if (compile_constraints(build, shortlist, first_rule_in_force(shortlist), constraints) < 0)
        return -1;
    if (!(family->space = create_space(build, constraints, constraints->len))) {
        const struct ks_node *at = ks_node_get(build->section, "parameters");

        at = at ? at : build->section;
        return ks_fail_within(build->err, "%s:%d", at->file, at->line);
    }
    if (constraints->len == binding_count)
        return 0;

    int64_t found = ks_space_walk_any(family->space, stop_at_once, NULL, build->err);
    /* A campaign that asks only for instances off the shortlist gets them. */
    if (found == 0) {
        ks_space_destroy(family->space);
        family->space = create_space(build, constraints, binding_count);
    }
    return found == KS_WALK_GAVE_UP ? -1 : 0;
}

static int compile_section(struct build *build, const struct ks_node *definition)
{
    struct ks_family *family = build->family;

    if (read_recipe(build) < 0 ||
        ks_family_define_names(family, definition, build->section, build->err) < 0 ||
        define_parameters(build, "parameters", false) < 0 ||
        define_parameters(build, "runtime_parameters", true) < 0 || compile_arguments(build) < 0 ||
        compile_launches(build) < 0 || compile_figures(build) < 0)
        return -1;
    /* With no shape to ask, a name that nothing above uses is likelier a slip than a dimension. */
    if (!family->shapes)
        ks_scope_set_hook(family->scope, NULL, NULL);
    return compile_formulas(build) < 0 || compile_instance_name(build) < 0 ||
                   compile_listing(build) < 0
               ? -1
               : compile_space(build);
}

struct ks_family *ks_family_compile_section(const struct ks_node *definition,
                                            const struct ks_node *section,
                                            const struct ks_target *target,
                                            const struct ks_node *shapes, struct ks_error *err)
{
    g_autoptr(ks_family) family = g_new0(struct ks_family, 1);
    g_autofree char *what =
        g_strdup_printf("for the back end %s, the family", ks_backend_name(target->backend));
    struct build build = {.family = family, .section = section, .what = what, .err = err};

    family->definition = definition;
    family->section = section;
    family->doc = ks_doc_create();
    family->scope = ks_scope_create();
    family->shape_constraints = g_ptr_array_new();
    family->shapes = shapes;
    family->facts.target = *target;
    family->facts.name = ks_node_text(definition, "name");
    if (compile_section(&build, definition) == 0)
        return g_steal_pointer(&family);
    if (err && shapes && !ks_node_get(definition, "dims") && ks_scope_lacked_name(family->scope))
        g_strlcat(err->text, " (and no shape has a dimension of that name)", sizeof err->text);
    return NULL;
}

struct ks_family *ks_family_compile(const struct ks_node *definition,
                                    const struct ks_target *target, const struct ks_node *shapes,
                                    struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    struct ks_node *section;

    if (!ks_schema_require(definition, "name", "a family", err) ||
        ks_section_resolve(doc, definition, target->backend, &section, err) < 0)
        return NULL;
    if (!section) {
        ks_node_error(definition, err, "the family '%s' has no source for the back end %s",
                      ks_node_text(definition, "name"), ks_backend_name(target->backend));
        return NULL;
    }

    struct ks_family *family = ks_family_compile_section(definition, section, target, shapes, err);
    if (family)
        family->section_doc = g_steal_pointer(&doc);
    return family;
}
