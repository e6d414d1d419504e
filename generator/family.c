#include <inttypes.h>
#include <string.h>

#include "generator/baseline.h"
#include "generator/parameter.h"
#include "generator/schema.h"

#define SPEC_FILE "<spec>"

static bool stays_inside(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);

    return *path && !g_strv_contains((const char *const *)parts, "..") &&
           !g_strv_contains((const char *const *)parts, "");
}

static int check_paths(const struct ks_spec *spec, const struct ks_recipe *recipe,
                       struct ks_error *err)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    const char *sources[] = {recipe->source, recipe->reference_source, recipe->prelude};

    for (size_t i = 0; i < spec->file_count; i++) {
        const char *path = spec->files[i].path;

        if (!path || !stays_inside(path))
            return ks_fail(err, EINVAL, SPEC_FILE ":1: the path '%.300s' leaves the bundle",
                           path ? path : "");
        if (!g_hash_table_add(paths, (void *)path))
            return ks_fail(err, EINVAL, SPEC_FILE ":1: the bundle holds '%.300s' twice", path);
    }
    for (const char **source = sources; source < sources + G_N_ELEMENTS(sources); source++)
        if (*source && !g_hash_table_contains(paths, *source))
            return ks_fail(err, EINVAL, SPEC_FILE ":1: the bundle lacks the source '%.300s'",
                           *source);
    for (const char *const *folder = recipe->include; *folder; folder++)
        if (!g_path_is_absolute(*folder) && !stays_inside(*folder))
            return ks_fail(err, EINVAL, SPEC_FILE ":1: the folder '%.300s' leaves the bundle",
                           *folder);
    return 0;
}

static int take_file(struct ks_family *family, const struct ks_spec *spec,
                     struct ks_given_rule *given, struct ks_error *err)
{
    for (const struct ks_file *file = spec->files; file < spec->files + spec->file_count; file++) {
        if (strcmp(file->path, given->file->text) != 0)
            continue;
        given->content.size = file->content.size;
        given->content.data =
            ks_doc_keep(family->doc, g_memdup2(file->content.data, file->content.size));
        return 0;
    }
    return ks_node_fail(given->file, err, "the bundle lacks the file '%.300s'", given->file->text);
}

static int take_files(struct ks_family *family, const struct ks_spec *spec, struct ks_error *err)
{
    for (size_t i = 0; i < family->argument_count; i++) {
        for (int which = 0; which < KS_GIVEN_COUNT; which++) {
            struct ks_given_rule *given = &family->arguments[i].given[which];

            if (given->file && take_file(family, spec, given, err) < 0)
                return -1;
        }
    }
    return 0;
}

int ks_family_complete(struct ks_family *family, const struct ks_spec *spec, struct ks_error *err)
{
    const struct ks_node *list = ks_node_get(family->section, "baselines");
    struct ks_family_facts *facts = &family->facts;

    for (size_t i = 0; i < MIN(ks_node_count(list), KS_MAX_BASELINES); i++) {
        struct ks_family *baseline = ks_baseline_compile(family, list->items[i], err);

        if (!baseline)
            return -1;
        facts->baselines[facts->baseline_count++] = baseline;
        if (take_files(baseline, spec, err) < 0)
            return -1;
    }
    return take_files(family, spec, err);
}

struct ks_family *ks_family_open(const struct ks_spec *spec, const struct ks_target *target,
                                 struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const char *text = spec->document ? spec->document : "";
    const struct ks_node *root = ks_doc_parse(doc, SPEC_FILE, text, strlen(text), err);
    const struct ks_node *definition = root ? ks_schema_family(doc, root, err) : NULL;
    g_autoptr(ks_family) family =
        definition ? ks_family_compile(definition, target, NULL, err) : NULL;

    if (!family || check_paths(spec, &family->facts.recipe, err) < 0 ||
        ks_family_complete(family, spec, err) < 0)
        return NULL;
    for (size_t i = 0; i < family->facts.baseline_count; i++)
        if (check_paths(spec, &family->facts.baselines[i]->facts.recipe, err) < 0)
            return NULL;
    family->spec_doc = g_steal_pointer(&doc);
    return g_steal_pointer(&family);
}

void ks_family_destroy(struct ks_family *family)
{
    if (!family)
        return;
    for (size_t i = 0; i < family->facts.baseline_count; i++)
        ks_family_destroy((struct ks_family *)family->facts.baselines[i]);
    g_ptr_array_unref(family->shape_constraints);
    g_clear_pointer(&family->instances, g_array_unref);
    ks_space_destroy(family->space);
    ks_scope_destroy(family->scope);
    ks_doc_destroy(family->doc);
    ks_doc_destroy(family->section_doc);
    ks_doc_destroy(family->spec_doc);
    g_free(family);
}

const struct ks_family_facts *ks_family_facts(const struct ks_family *family)
{
    return &family->facts;
}

const struct ks_space *ks_family_space(const struct ks_family *family)
{
    return family->space;
}

const struct ks_signature *ks_family_signature(const struct ks_family *family, size_t *count)
{
    *count = family->signature_count;
    return family->signatures;
}

const struct ks_family *ks_family_resolve(const struct ks_family *family, int64_t *index)
{
    if (!ks_is_baseline(*index) || ks_baseline_place(*index) >= family->facts.baseline_count)
        return family;

    size_t place = ks_baseline_place(*index);
    int64_t variant = ks_baseline_index(place, 0) - *index;
    if (variant >= ks_space_size(family->facts.baselines[place]->space))
        return family;
    *index = variant;
    return family->facts.baselines[place];
}

static int check_index(const struct ks_family *family, int64_t index, struct ks_error *err)
{
    if (index < 0 || index >= ks_space_size(family->space))
        return ks_fail(err, ERANGE, "the family '%s' has no instance %" PRId64, family->facts.name,
                       index);
    return 0;
}

int ks_family_values(const struct ks_family *family, int64_t instance, struct ks_value *values,
                     struct ks_error *err)
{
    if (check_index(family, instance, err) < 0)
        return -1;
    ks_space_values(family->space, instance, values);
    return 0;
}

int ks_family_instance_of(const struct ks_family *family, int64_t unit, int64_t *instance,
                          struct ks_error *err)
{
    if (unit == KS_UNIT_REFERENCE)
        return ks_space_first(family->space, instance, err);
    *instance = unit;
    return check_index(family, unit, err);
}

static void append_define(GString *text, const char *name, struct ks_value value)
{
    g_string_append_printf(text, "#define %s ", name);
    ks_value_append(text, value.kind == KS_VALUE_BOOL ? ks_value_int(value.integer) : value);
    g_string_append_c(text, '\n');
}

int ks_family_macros(const struct ks_family *family, int64_t instance, GString *text,
                     struct ks_error *err)
{
    struct ks_value values[KS_MAX_PARAMETERS], value;
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(family->space, &count);

    if (ks_family_values(family, instance, values, err) < 0)
        return -1;
    for (size_t i = 0; i < count && !parameters[i].is_runtime; i++)
        append_define(text, parameters[i].name, values[i]);
    for (size_t i = 0; i < ks_node_count(family->macro_names); i++) {
        if (ks_macro_eval(family->macros[i], values, &value, err) < 0)
            return -1;
        append_define(text, family->macro_names->keys[i]->text, value);
    }
    return 0;
}

void ks_family_instance_name(const struct ks_family *family, int64_t instance, GString *text)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    size_t count;

    family = ks_family_resolve(family, &instance);
    const struct ks_parameter *parameters = ks_space_parameters(family->space, &count);
    ks_space_values(family->space, instance, values);

    const struct ks_expr *own = family->instance_name;
    struct ks_value name;
    if (own && ks_expr_eval(own, (struct ks_variables){values}, &name, NULL) < 0)
        own = NULL;
    ks_value_append(text, own ? name : ks_value_string(family->facts.name));
    for (size_t i = 0; i < count; i++) {
        if (((own || family->is_baseline) && parameters[i].count == 1) ||
            (own && ks_expr_uses(own).parameters >> i & 1))
            continue;
        g_string_append_printf(text, "_%s", parameters[i].name);
        ks_value_append(text, values[i]);
    }
}
