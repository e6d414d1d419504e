#include "export/library_code.h"

#include <inttypes.h>
#include <math.h>

#include "export/plan_code.h"
#include "export/public_code.h"
#include "export/sources.h"
#include "export/text.h"
#include "generator/family_private.h"
#include "util/embedded.h"

struct sweep {
    struct ks_translation *translation;
    GHashTable *artifacts;
    GHashTable *numbers; /* by unit: its place in `units`, plus one */
};

struct writer {
    const struct ks_catalog *catalog;
    GString *header, *code;
    GArray *units;
    struct sweep *sweeps; /* by number; each is opened on first use */
    const char *kinds;    /* of the function being written */
    struct ks_error *err;
};

/* The parts of a `struct table`. */
struct table {
    GString *variants, *entries, *places;
    GHashTable *numbers; /* by a variant's text: its place, plus one */
    guint entry_count;
};

char *ks_shipped_unit_path(const struct ks_shipped_unit *unit)
{
    return g_strdup_printf("code/%d-%" PRId64 ".bin", unit->sweep->number, unit->unit);
}

/* A word must be one that was swept, so to an entry of a table it is a constant. */
static uint64_t varying_slots(const char *kinds)
{
    uint64_t slots = UINT64_C(1) << KS_SLOT_OFFSET;

    for (int i = 0; kinds[i]; i++)
        slots |= (uint64_t)(kinds[i] != 'w') << (KS_SLOT_DIMS + i);
    return slots;
}

static struct sweep *open_sweep(struct writer *writer, const struct ks_catalog_sweep *listed)
{
    struct sweep *sweep = &writer->sweeps[listed->number];

    if (sweep->numbers)
        return sweep;
    g_autofree char *name = g_strdup_printf("sweep%d", listed->number);

    sweep->numbers = g_hash_table_new(NULL, NULL);
    sweep->artifacts = ks_artifacts_read(writer->catalog->store, &listed->build, writer->err);
    if (!sweep->artifacts)
        return NULL;
    sweep->translation =
        ks_plan_code(listed->family, varying_slots(writer->kinds), name, writer->code, writer->err);
    if (!sweep->translation)
        ks_error_prefix(writer->err, "%s", listed->family->facts.name);
    return sweep->translation ? sweep : NULL;
}

/* Its place among the library's codes, or -1. */
static int ship_unit(struct writer *writer, struct sweep *sweep,
                     const struct ks_catalog_kernel *kernel)
{
    int64_t unit = ks_space_unit(kernel->sweep->family->space, kernel->instance);
    const struct ks_artifact *artifact =
        g_hash_table_lookup(sweep->artifacts, GSIZE_TO_POINTER(unit));

    if (!artifact)
        return ks_fail(writer->err, EINVAL, "the store has no record of how %s was built",
                       kernel->name);
    if (!g_hash_table_contains(sweep->numbers, GSIZE_TO_POINTER(unit))) {
        struct ks_shipped_unit shipped = {kernel->sweep, unit, *artifact};

        g_array_append_val(writer->units, shipped);
        g_hash_table_insert(sweep->numbers, GSIZE_TO_POINTER(unit),
                            GUINT_TO_POINTER(writer->units->len));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(sweep->numbers, GSIZE_TO_POINTER(unit))) - 1;
}

/* The place in the table of the shape's kernel with its constants, or -1. */
static int add_variant(struct writer *writer, struct table *table,
                       const struct ks_catalog_shape *shape)
{
    const struct ks_catalog_kernel *kernel = shape->kernel;
    struct sweep *sweep = open_sweep(writer, kernel->sweep);
    int code = sweep ? ship_unit(writer, sweep, kernel) : -1;
    struct ks_value parameters[KS_MAX_PARAMETERS], inputs[KS_SLOT_DIMS + KS_MAX_DIMS] = {0};
    g_autoptr(GString) text = g_string_new("    {");

    if (code < 0)
        return -1;
    ks_space_values(kernel->sweep->family->space, kernel->instance, parameters);
    inputs[KS_SLOT_UNITS] = ks_value_int(kernel->sweep->model->units);
    for (size_t i = 0; writer->kinds[i]; i++)
        inputs[KS_SLOT_DIMS + i] = shape->dims[i].value;
    ks_append_c_string(text, kernel->name, -1);
    g_string_append_printf(text, ", &sweep%d, %d,\n     ", kernel->sweep->number, code);
    ks_translation_constants(sweep->translation, (struct ks_variables){parameters, inputs}, text);
    g_string_append_printf(text, ", %d},\n", kernel->is_suspect);
    if (!g_hash_table_contains(table->numbers, text->str)) {
        g_string_append(table->variants, text->str);
        g_hash_table_insert(table->numbers, g_strdup(text->str),
                            GUINT_TO_POINTER(g_hash_table_size(table->numbers) + 1));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(table->numbers, text->str)) - 1;
}

static int add_entry(struct writer *writer, struct table *table,
                     const struct ks_catalog_shape *shape)
{
    int variant = shape->kernel ? add_variant(writer, table, shape) : -1;

    if (shape->kernel && variant < 0)
        return -1;
    /* Where a kernel may exist, the shape is served like one that was not swept. */
    if (!shape->kernel && (shape->winner || shape->provisional))
        return 0;
    table->entry_count++;
    g_string_append(table->entries, "    {(const value[]){");
    for (size_t i = 0; writer->kinds[i]; i++) {
        struct ks_value dim = shape->dims[i].value;

        ks_append_c_value(table->entries, dim);
        g_string_append(table->entries, ", ");
        g_string_append_printf(table->places, "%s%a,", i ? " " : "\n    ",
                               ks_value_is_number(dim) ? asinh(ks_value_real(dim)) : 0);
    }
    g_string_append_printf(table->entries, "{0}}, %d},\n", variant);
    return 0;
}

static int append_table(struct writer *writer, const struct ks_catalog_table *listed, GString *text)
{
    g_autoptr(GString) variants = g_string_new(NULL);
    g_autoptr(GString) entries = g_string_new(NULL);
    g_autoptr(GString) places = g_string_new(NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct table table = {variants, entries, places, numbers};
    const struct ks_model *model = listed->model;

    for (guint i = 0; i < listed->shapes->len; i++)
        if (add_entry(writer, &table, listed->shapes->pdata[i]) < 0)
            return -1;
    ks_append_c_string(g_string_append(text, "{{"), model->name, -1);
    ks_append_c_string(g_string_append(text, ", "), model->arch, (gssize)strcspn(model->arch, ":"));
    g_string_append_printf(text,
                           ", %" PRId64 "},\n(const struct variant[]){\n%s    {0}}, %u,\n"
                           "(const struct entry[]){\n%s    {0}}, %u,\n(const double[]){%s 0}},\n",
                           model->units, variants->str, g_hash_table_size(numbers), entries->str,
                           table.entry_count, places->str);
    return 0;
}

static int append_function(struct writer *writer, guint number)
{
    const struct ks_catalog_function *function = writer->catalog->functions->pdata[number];
    g_autofree char *kinds = ks_function_kinds(function, writer->err);
    g_autofree char *routine = g_strdup_printf("routine%u", number + 1);
    g_autoptr(GString) text = g_string_new(NULL);

    if (!(writer->kinds = kinds))
        return -1;
    g_string_printf(text, "static const struct routine %s = {\"%s\", (const char *const[]){",
                    routine, function->name);
    for (size_t i = 0; kinds[i]; i++) {
        ks_append_c_string(text, function->family->dims->items[i]->text, -1);
        g_string_append(text, ", ");
    }
    g_string_append_printf(text, "NULL}, \"%s\", (const struct table[]){\n", kinds);
    for (guint i = 0; i < function->tables->len; i++)
        if (append_table(writer, function->tables->pdata[i], text) < 0)
            return -1;
    g_string_append_printf(writer->code, "%s}, %u};\n\n", text->str, function->tables->len);
    ks_public_code(function, kinds, routine, writer->header, writer->code);
    return 0;
}

static void list_units(const GArray *units, GString *images, GString *codes)
{
    for (guint i = 0; i < units->len; i++) {
        const struct ks_shipped_unit *unit = &g_array_index(units, struct ks_shipped_unit, i);
        g_autofree char *path = ks_shipped_unit_path(unit);
        g_auto(GStrv) symbols = g_strsplit(unit->artifact.symbol, " ", KS_MAX_LAUNCHES);

        g_string_append_printf(images, "IMAGE(image%u, \"%s\");\n", i, path);
        g_string_append_printf(codes, "    {image%u, image%u_end, \"%s\", {", i, i,
                               unit->artifact.id);
        for (char **symbol = symbols; *symbol; symbol++) {
            ks_append_c_string(codes, *symbol, -1);
            g_string_append(codes, ", ");
        }
        g_string_append_printf(codes, "NULL}, %d},\n",
                               unit->sweep->family->facts.recipe.is_library);
    }
}

int ks_library_code_make(const struct ks_catalog *catalog, ks_library_code *code,
                         struct ks_error *err)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    g_autoptr(GString) definitions = g_string_new(NULL);
    g_autoptr(GString) images = g_string_new(NULL);
    g_autoptr(GString) codes = g_string_new(NULL);
    g_autofree struct sweep *sweeps = g_new0(struct sweep, catalog->sweeps->len + 1);
    int status = 0;

    code->units = g_array_new(FALSE, FALSE, sizeof(struct ks_shipped_unit));
    struct writer writer = {catalog, declarations, definitions, code->units, sweeps, .err = err};

    for (guint i = 0; i < catalog->functions->len && status == 0; i++)
        status = append_function(&writer, i);
    for (guint i = 1; i <= catalog->sweeps->len; i++) {
        ks_translation_destroy(sweeps[i].translation);
        g_clear_pointer(&sweeps[i].artifacts, g_hash_table_unref);
        g_clear_pointer(&sweeps[i].numbers, g_hash_table_unref);
    }
    list_units(code->units, images, codes);
    const char *values[] = {"NAME",
                            catalog->options.name,
                            "COMMON",
                            ks_embedded_find("dispatch/common.h"),
                            "DECLARATIONS",
                            declarations->str,
                            "DEFINITIONS",
                            definitions->str,
                            "IMAGES",
                            images->str,
                            "CODES",
                            codes->str,
                            NULL};

    code->header = ks_fill_form("dispatch/header.h.in", values);
    code->tables = ks_fill_form("dispatch/tables.c.in", values);
    return status;
}

void ks_library_code_clear(ks_library_code *code)
{
    g_free(code->header);
    g_free(code->tables);
    g_clear_pointer(&code->units, g_array_unref);
}
