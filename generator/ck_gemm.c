#include "generator/ck_gemm.h"

#include <string.h>
#include <unistd.h>

#include "generator/config.h"
#include "generator/origin.h"
#include "generator/rules.h"
#include "generator/schema.h"
#include "generator/template.h"
#include "util/file.h"

enum text { NAME, LIST_LINE, HEADER_NAME, HEADER, CMAKE_HEAD, CMAKE_LINE, TEXT_COUNT };

static const char *const text_keys[TEXT_COUNT] = {"name",   "list_line",  "header_name",
                                                  "header", "cmake_head", "cmake_line"};

struct builder {
    const struct ks_ck_gemm *flags;
    struct ks_doc *doc;
    const struct ks_node *family, *own;
    struct ks_node *parameters; /* the config's */
    bool has_empty_axis;
    GPtrArray *rules; /* for each target; they share their indexes */
    const struct ks_template *texts[TEXT_COUNT];
    GArray *kernels; /* the indexes that every target allows */
    struct ks_error *err;
};

static void clear_builder(struct builder *builder)
{
    g_array_unref(builder->kernels);
    g_ptr_array_unref(builder->rules);
    ks_doc_destroy(builder->doc);
}
typedef struct builder owned_builder;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_builder, clear_builder)

static void destroy_rules(void *rules)
{
    ks_rules_destroy(rules);
}

static struct builder new_builder(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    return (struct builder){flags, ks_doc_create(),
                            .rules = g_ptr_array_new_with_free_func(destroy_rules),
                            .kernels = g_array_new(FALSE, FALSE, sizeof(int64_t)), .err = err};
}

static int check_option(const struct builder *builder, const char *flag, const char *option,
                        const char *value)
{
    const struct ks_node *allowed = ks_node_get(ks_node_get(builder->family, "options"), option);
    g_autofree char *known = ks_node_join(allowed);

    if (ks_node_has(allowed, value))
        return 0;
    return ks_fail(builder->err, EINVAL, "--%s takes one of %s, not '%.200s'", flag, known, value);
}

static int load(struct builder *builder)
{
    const struct ks_ck_gemm *flags = builder->flags;
    struct ks_error *err = builder->err;
    const struct ks_node *family = ks_origin_built_in(builder->doc, "ck-gemm/family.yaml", err),
                         *root;

    if (!family || !(builder->family = ks_schema_family(builder->doc, family, err)) ||
        !(builder->own = ks_origin_built_in(builder->doc, "ck-gemm/builder.yaml", err)) ||
        check_option(builder, "datatype", "dtype", flags->datatype) < 0 ||
        check_option(builder, "layout", "layout", flags->layout) < 0)
        return -1;
    if (!flags->config_json)
        return ks_fail(err, EBADMSG, "every mode needs --config_json FILE");
    if ((root = ks_doc_read(builder->doc, flags->config_json, err)) &&
        (builder->parameters = ks_config_read(builder->doc, builder->family, root, err)))
        return 0;
    err->code = EBADMSG;
    return -1;
}

/* A space needs a value for each parameter, so one that has none keeps the family's. */
static const struct ks_node *config_layer(struct builder *builder)
{
    const struct ks_node *all = builder->parameters;
    struct ks_node *layer = ks_doc_node(builder->doc, all, KS_NODE_MAP),
                   *given = ks_doc_copy(builder->doc, layer);

    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->count)
            ks_node_add(given, all->keys[i], all->items[i]);
    builder->has_empty_axis = given->count < all->count;
    ks_doc_put(builder->doc, layer, "parameters", given);
    return layer;
}

static int add_target(struct builder *builder, const struct ks_node *config, const char *name)
{
    struct ks_target target = {0};

    /* A name that is not even an architecture's is left empty, and refused with the rest. */
    ks_target_parse(name, &target, NULL);
    struct ks_rules *rules = ks_rules_open(
        (const struct ks_node *[]){builder->family, builder->own, config, NULL},
        (struct ks_setting[]){{"dtype", ks_value_string(builder->flags->datatype)},
                              {"layout", ks_value_string(builder->flags->layout)},
                              {"arch", ks_value_string(target.processor)},
                              {"max_shared_bytes", ks_value_int(target.max_shared_bytes)},
                              {"max_lds", ks_value_int(builder->flags->max_lds_bytes)},
                              {0}},
        builder->err);
    if (!rules) {
        builder->err->code = EBADMSG;
        return -1;
    }
    g_ptr_array_add(builder->rules, rules);

    const struct ks_node *known = ks_node_get(ks_node_get(builder->family, "let"), "known_targets");
    const struct ks_expr *is_known = ks_expr_compile(
        rules->scope, ks_doc_scalar(builder->doc, known, "arch in known_targets"), NULL);
    if (ks_expr_test(is_known, (struct ks_variables){0}, NULL) > 0)
        return 0;
    return ks_fail(builder->err, EINVAL, "--gpu_target takes one or more of %s, not '%.200s'",
                   known->text, name);
}

static int open_rules(struct builder *builder)
{
    g_auto(GStrv) names = g_strsplit_set(builder->flags->gpu_target, ";, ", -1);
    const struct ks_node *config = config_layer(builder);

    for (char **name = names; *name; name++)
        if (**name && add_target(builder, config, *name) < 0)
            return -1;
    if (builder->rules->len == 0)
        return ks_fail(builder->err, EINVAL, "--gpu_target names no target");

    const struct ks_rules *first = builder->rules->pdata[0];
    for (int i = 0; i < TEXT_COUNT; i++) {
        const struct ks_node *text = ks_node_get(ks_node_get(builder->own, "texts"), text_keys[i]);

        if (!(builder->texts[i] = ks_template_compile(first->scope, text, builder->err)))
            return -1;
    }
    return 0;
}

static bool add_kernel(void *context, int64_t index)
{
    struct builder *builder = context;

    for (guint i = 1; i < builder->rules->len; i++)
        if (ks_space_broken_constraint(((struct ks_rules *)builder->rules->pdata[i])->space, index))
            return true;
    g_array_append_val(builder->kernels, index);
    return true;
}

static int find_kernels(struct builder *builder)
{
    if (load(builder) < 0 || open_rules(builder) < 0)
        return -1;

    const struct ks_rules *first = builder->rules->pdata[0];
    if (builder->has_empty_axis ||
        ks_space_walk_any(first->space, add_kernel, builder, builder->err) >= 0)
        return 0;
    builder->err->code = EBADMSG;
    return -1;
}

static int render(const struct builder *builder, enum text which, int64_t index, GString *text)
{
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(((struct ks_rules *)builder->rules->pdata[0])->space, index, values);
    return ks_template_render(builder->texts[which], (struct ks_variables){values}, text,
                              builder->err);
}

/* Returns the path, for g_free. */
static char *write_file(const struct builder *builder, const char *name, const GString *text)
{
    g_autofree char *path = g_build_filename(builder->flags->working_path, name, NULL);

    /* Renaming over a file makes ext4 write it out at once, which is slow for thousands. */
    unlink(path);
    return ks_file_write(path, text->str, text->len, builder->err) < 0 ? NULL
                                                                       : g_steal_pointer(&path);
}

static char *write_header(const struct builder *builder, int64_t index)
{
    g_autoptr(GString) name = g_string_new(NULL), text = g_string_new(NULL);

    if (render(builder, HEADER_NAME, index, name) < 0 || render(builder, HEADER, index, text) < 0)
        return NULL;
    return write_file(builder, name->str, text);
}

int64_t ks_ck_gemm_list(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    g_auto(owned_builder) builder = new_builder(flags, err);
    g_autoptr(GString) list = g_string_new(NULL), count = g_string_new(NULL);

    if (find_kernels(&builder) < 0)
        return -1;
    for (guint i = 0; i < builder.kernels->len; i++)
        if (render(&builder, LIST_LINE, g_array_index(builder.kernels, int64_t, i), list) < 0)
            return -1;
    g_string_printf(count, "%u", builder.kernels->len);

    g_autofree char *list_path = write_file(&builder, "gemm_kernel_list.txt", list);
    g_autofree char *count_path =
        list_path ? write_file(&builder, "gemm_kernel_count.txt", count) : NULL;
    return count_path ? (int64_t)builder.kernels->len : -1;
}

static int by_text(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static gboolean append_line(void *name, void *line, void *text)
{
    g_string_append(text, line);
    return FALSE;
}

int64_t ks_ck_gemm_write_all(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    g_auto(owned_builder) builder = new_builder(flags, err);
    g_autoptr(GTree) lines = g_tree_new_full(by_text, NULL, g_free, g_free); /* by name */
    g_autoptr(GString) cmake = g_string_new(NULL);

    if (find_kernels(&builder) < 0 || render(&builder, CMAKE_HEAD, 0, cmake) < 0)
        return -1;
    for (guint i = 0; i < builder.kernels->len; i++) {
        int64_t index = g_array_index(builder.kernels, int64_t, i);
        g_autoptr(GString) name = g_string_new(NULL), line = g_string_new(NULL);
        g_autofree char *header = write_header(&builder, index);

        if (!header || render(&builder, NAME, index, name) < 0 ||
            render(&builder, CMAKE_LINE, index, line) < 0)
            return -1;
        g_tree_insert(lines, g_strdup(name->str), g_strdup(line->str));
    }
    g_tree_foreach(lines, append_line, cmake);

    g_autofree char *path = write_file(&builder, "gemm_individual_targets.cmake", cmake);
    return path ? (int64_t)builder.kernels->len : -1;
}

/* Put the values in a flag's text in place of the config's. */
static int take_flag(struct builder *builder, const char *flag, const char *text,
                     const char *example)
{
    const struct ks_node *pattern = ks_node_get(ks_node_get(builder->own, "flags"), flag);
    const struct ks_node *keys = ks_node_get(builder->family, "config_keys");
    g_autoptr(GRegex) regex = g_regex_new(pattern->text, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(regex, text, 0, &match))
        return ks_fail(builder->err, EINVAL, "--%s takes a text like %s, not '%.200s'", flag,
                       example, text);
    for (size_t i = 0; i < keys->count; i++) {
        g_autofree char *part = g_match_info_fetch_named(match, keys->keys[i]->text);

        if (!part)
            continue;

        const struct ks_node *value =
            ks_config_value(builder->doc, builder->family, keys->keys[i]->text,
                            ks_doc_scalar(builder->doc, pattern, part), builder->err);
        if (!value)
            return ks_fail_within(builder->err, "--%s", flag);
        ks_node_put(builder->parameters, keys->keys[i], ks_doc_single(builder->doc, value));
    }
    return 0;
}

char *ks_ck_gemm_write_single(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    g_auto(owned_builder) builder = new_builder(flags, err);
    g_autoptr(GString) name = g_string_new(NULL);

    if (load(&builder) < 0 ||
        take_flag(&builder, "tile_config", flags->tile_config, "128x128x64_2x2x1_32x32x16") < 0 ||
        take_flag(&builder, "trait_combo", flags->trait_combo,
                  "compv3_cshuffle_intrawave_False_False_False_False") < 0 ||
        open_rules(&builder) < 0 || render(&builder, NAME, 0, name) < 0)
        return NULL;
    for (guint i = 0; i < builder.rules->len; i++) {
        const struct ks_expr *broken =
            ks_space_broken_constraint(((struct ks_rules *)builder.rules->pdata[i])->space, 0);

        if (broken) {
            ks_error_set(err, EINVAL, "on %s, %s breaks the rule '%s'", flags->gpu_target,
                         name->str, ks_expr_node(broken)->text);
            return NULL;
        }
    }
    if (g_ascii_strcasecmp(name->str, flags->kernel_name) == 0)
        return write_header(&builder, 0);
    ks_error_set(err, EINVAL, "--kernel_name is '%.300s', but the other flags make %s",
                 flags->kernel_name, name->str);
    return NULL;
}
