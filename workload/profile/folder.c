#include "workload/profile/folder.h"

#include <inttypes.h>
#include <string.h>

#include "generator/extends.h"
#include "generator/origin.h"
#include "generator/schema.h"
#include "generator/sweep.h"
#include "util/embedded.h"
#include "util/terminal.h"
#include "workload/profile/fit.h"
#include "workload/profile/operation.h"

#define FAMILY_FILE "family.yaml"

struct maker {
    const struct ks_profile *profile;
    const struct ks_hotspot *hotspot;
    const struct ks_op_type *type;
    struct ks_doc *doc;
    const struct ks_node *written, *family; /* the built-in file, as it is and in normal form */
    struct ks_node *choices;                /* from the family's options to the model's values */
    GPtrArray *bases;                       /* the paths of the built-in files that it extends */
    struct ks_sweep sweep;
    struct ks_folder *folder;
};

static int choose(struct maker *maker, const char *option, const char *value, struct ks_error *err)
{
    const struct ks_node *allowed = ks_node_get(ks_node_get(maker->family, "options"), option);

    if (!allowed || (allowed->kind == KS_NODE_LIST && ks_node_find(allowed, value) < 0))
        return ks_fail(err, ENOTSUP, "the family %s does not take %s=%.200s", maker->type->family,
                       option, value);
    ks_doc_put(maker->doc, maker->choices, option,
               ks_doc_scalar(maker->doc, maker->written, value));
    return 0;
}

static bool is_dim(const struct maker *maker, const char *name)
{
    return ks_node_find(ks_node_get(maker->family, "dims"), name) >= 0;
}

/* A trait becomes the family's dimension or option of that name. With neither, it must be usual. */
static int choose_options(struct maker *maker, struct ks_error *err)
{
    const struct ks_operation *operation = &maker->hotspot->operation;

    for (size_t i = 0; i < maker->type->trait_count; i++) {
        const char *name = maker->type->traits[i].name;
        const char *value =
            ks_doc_keep(maker->doc, ks_value_text(ks_operation_value(operation, i)));
        bool is_option = ks_node_get(ks_node_get(maker->family, "options"), name) != NULL;

        if (!operation->is_known[i])
            g_ptr_array_add(
                maker->folder->notes,
                g_strdup_printf("the profile has no %s, so it is taken as %s", name, value));
        if (!is_dim(maker, name) && (is_option || ks_operation_needs(operation, i)) &&
            choose(maker, name, value, err) < 0)
            return -1;
    }
    return choose(maker, "dtype", operation->dtype->name, err);
}

/* In YAML, or with `quote` around each name in JSON. For g_free. */
static char *shape_text(const struct maker *maker, const struct ks_operation *operation,
                        const char *quote)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < maker->type->trait_count; i++) {
        const char *name = maker->type->traits[i].name;
        g_autofree char *value = ks_value_text(ks_operation_value(operation, i));

        if (!is_dim(maker, name))
            continue;
        g_string_append_printf(text, "%s%s%s%s: ", text->len ? ", " : "", quote, name, quote);
        ks_node_append_json(text, &(struct ks_node){KS_NODE_SCALAR, .text = value});
    }
    return g_string_free(text, FALSE);
}

static unsigned fitting_backends(const struct maker *maker, const struct ks_operation *operation,
                                 unsigned backends, int64_t memory_bytes, struct ks_error *err)
{
    g_autofree char *pairs = shape_text(maker, operation, "\"");
    g_autofree char *json = g_strdup_printf("{%s}", pairs);

    return ks_fit_backends(&maker->sweep, backends, json, memory_bytes, err);
}

/* The model's size needs a GPU that takes it, and a test size every such GPU. */
static int choose_sizes(struct maker *maker, bool has_test_sizes, struct ks_error *err)
{
    static const struct {
        const char *label;
        double factor;
    } scales[KS_FOLDER_SIZES] = {{"model_primary", 1}, {"model_half", 0.5}, {"model_double", 2}};
    struct ks_folder *folder = maker->folder;
    unsigned gpus = fitting_backends(maker, &maker->hotspot->operation,
                                     maker->sweep.backends & ~(1U << KS_BACKEND_CPU), 0, err);

    if (!gpus)
        return -1;
    for (size_t i = 0; i < (has_test_sizes ? KS_FOLDER_SIZES : 1); i++) {
        struct ks_operation size = ks_operation_scale(&maker->hotspot->operation, scales[i].factor);

        if (i == 0 ||
            fitting_backends(maker, &size, gpus, maker->profile->memory_bytes, err) == gpus) {
            folder->sizes[folder->size_count].label = scales[i].label;
            folder->sizes[folder->size_count++].operation = size;
        } else {
            g_ptr_array_add(folder->notes,
                            g_strdup_printf("%s is left out: %s", scales[i].label, err->text));
        }
    }
    return 0;
}

/* One line, whatever the text holds. */
static void append_comment(GString *yaml, const char *label, const char *text)
{
    g_autoptr(GString) shown = g_string_new(NULL);

    ks_terminal_append(shown, text);
    g_string_append_printf(yaml, "# %s", label);
    for (const char *c = shown->str; *c; c = g_utf8_next_char(c))
        g_string_append_unichar(yaml, g_unichar_isgraph(g_utf8_get_char(c)) &&
                                              !g_unichar_isspace(g_utf8_get_char(c))
                                          ? g_utf8_get_char(c)
                                          : ' ');
    g_string_append_c(yaml, '\n');
}

/* These are comments so that folders which nobody has edited are one sweep, compiled once. */
static void append_heading(GString *yaml, const struct maker *maker)
{
    const struct ks_hotspot *hotspot = maker->hotspot;
    g_autoptr(GString) shape = g_string_new(NULL);

    ks_operation_append(shape, &hotspot->operation);
    g_string_append_printf(
        yaml,
        "# op_type: %s\n# rank: %zu\n# share: %.1f%% of GPU time (%.3f ms, calls: %" PRId64 ")\n",
        maker->type->name, hotspot->rank, ks_profile_share(maker->profile, hotspot->time_ns),
        (double)hotspot->time_ns / 1e6, hotspot->calls);
    append_comment(yaml, "model shape: ", shape->str);
    append_comment(yaml, "operator: ", hotspot->name);
    append_comment(yaml, "model: ", maker->profile->model);
    for (size_t i = 0; i < maker->folder->notes->len; i++)
        append_comment(yaml, "note: ", maker->folder->notes->pdata[i]);
}

/* The model never calls a test size, so that has no weight. */
static void append_sizes(GString *yaml, const struct maker *maker)
{
    g_string_append(yaml, "shapes:\n");
    for (size_t i = 0; i < maker->folder->size_count; i++) {
        g_autofree char *pairs = shape_text(maker, &maker->folder->sizes[i].operation, "");

        g_string_append_printf(yaml, "  - {%s, weight: %" PRId64 "}  # %s\n", pairs,
                               i ? 0 : maker->hotspot->calls, maker->folder->sizes[i].label);
    }
}

static void append_options(GString *yaml, const struct maker *maker)
{
    const struct ks_node *options = ks_node_get(maker->family, "options");

    g_string_append(yaml, "options:\n");
    for (size_t i = 0; i < ks_node_count(options); i++) {
        const struct ks_node *chosen = ks_node_get(maker->choices, options->keys[i]->text);

        g_string_append_printf(yaml, "  %s: %s", options->keys[i]->text, chosen ? "[" : "");
        ks_node_append_json(yaml, chosen ? chosen : options->items[i]);
        g_string_append(yaml, chosen ? "]\n" : "\n");
    }
}

static void append_tolerance(GString *yaml, const struct maker *maker)
{
    const struct ks_node *tolerance =
        ks_node_get(maker->type->tolerances, maker->hotspot->operation.dtype->name);

    if (tolerance && !ks_node_get(maker->family, "tolerance"))
        g_string_append_printf(yaml, "tolerance:\n  atol: %s\n  rtol: %s\n",
                               tolerance->items[0]->text, tolerance->items[1]->text);
}

/* Append the built-in file without those of its keys that `yaml` has. */
static void append_family(GString *yaml, const struct maker *maker, const char *path)
{
    g_auto(GStrv) lines = g_strsplit(ks_embedded_find(path), "\n", -1);
    g_autofree char *own = g_strdup(yaml->str);
    const struct ks_node *written = maker->written;
    bool is_replaced = false;

    for (size_t line = 0, key = 0; lines[line] && lines[line + 1]; line++) {
        if (key < written->count && (size_t)written->keys[key]->line == line + 1) {
            g_autofree char *start = g_strdup_printf("\n%s:", written->keys[key++]->text);

            is_replaced = strstr(own, start) != NULL;
        }
        if (!is_replaced || *lines[line] == '#')
            g_string_append_printf(yaml, "%s\n", lines[line]);
    }
}

static GBytes *family_text(const struct maker *maker, const char *path)
{
    GString *yaml = g_string_new(NULL);

    append_heading(yaml, maker);
    append_sizes(yaml, maker);
    append_options(yaml, maker);
    append_tolerance(yaml, maker);
    append_family(g_string_append_c(yaml, '\n'), maker, path);
    return g_string_free_to_bytes(yaml);
}

static void add_file(struct maker *maker, char *path, const void *data, size_t size)
{
    g_hash_table_insert(maker->folder->files, path, g_bytes_new(data, size));
}

/* All files keep their places among the built-in ones, so that "../common/x.h" is still found. */
static void add_files(struct maker *maker, const char *path)
{
    g_autofree char *name =
        g_strdup_printf("kernel_%s_%zu", maker->type->name, maker->hotspot->rank);
    g_autofree char *own_folder = g_strconcat(maker->type->family, "/", NULL);
    const struct ks_spec *spec = &maker->sweep.spec;
    const char *root = own_folder; /* what the sources' paths start from */

    for (size_t i = 0; i < spec->file_count; i++)
        if (g_str_has_prefix(spec->files[i].path, own_folder))
            root = "";
    for (const struct ks_file *file = spec->files; file < spec->files + spec->file_count; file++)
        add_file(maker, g_build_filename(name, root, file->path, NULL), file->content.data,
                 file->content.size);
    for (guint i = 0; i < maker->bases->len; i++) {
        g_autofree char *base = g_canonicalize_filename(strchr(maker->bases->pdata[i], '/'), NULL);
        const char *text = ks_embedded_find(base + 1);

        add_file(maker, g_build_filename(name, base, NULL), text, strlen(text));
    }
    maker->folder->family_path = g_build_filename(name, path, NULL);
    g_hash_table_insert(maker->folder->files, g_strdup(maker->folder->family_path),
                        family_text(maker, path));
}

static int make(struct maker *maker, bool has_test_sizes, struct ks_error *err)
{
    g_autofree char *path = g_build_filename(maker->type->family, FAMILY_FILE, NULL);
    const struct ks_node *choices;

    if (!(maker->written = ks_origin_built_in(maker->doc, path, err)) ||
        !(maker->family = ks_extends_resolve(maker->doc, maker->written, maker->bases, err)))
        return -1;
    maker->choices = ks_doc_node(maker->doc, maker->written, KS_NODE_MAP);
    if (choose_options(maker, err) < 0 ||
        !(choices = ks_schema_sweep(maker->doc, maker->choices,
                                    ks_node_get(maker->family, "options"), err)) ||
        ks_sweep_make(maker->doc, maker->family, choices, NULL, &maker->sweep, err) < 0 ||
        choose_sizes(maker, has_test_sizes, err) < 0)
        return -1;
    add_files(maker, path);
    return 0;
}

struct ks_folder *ks_folder_make(const struct ks_profile *profile, const struct ks_hotspot *hotspot,
                                 bool has_test_sizes, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(ks_folder) folder = g_new0(struct ks_folder, 1);
    g_autoptr(GPtrArray) bases = g_ptr_array_new();
    struct maker maker = {profile, hotspot,        hotspot->operation.type,
                          doc,     .bases = bases, .folder = folder};

    folder->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    folder->notes = g_ptr_array_new_with_free_func(g_free);
    return make(&maker, has_test_sizes, err) < 0 ? NULL : g_steal_pointer(&folder);
}

void ks_folder_destroy(struct ks_folder *folder)
{
    if (!folder)
        return;
    g_hash_table_unref(folder->files);
    g_ptr_array_unref(folder->notes);
    g_free(folder->family_path);
    g_free(folder);
}
