#include "generator/ck_fmha.h"

#include <inttypes.h>
#include <string.h>

#include "generator/fnmatch.h"
#include "generator/origin.h"
#include "generator/rules.h"
#include "generator/template.h"

#define FOLDER "ck-fmha/"

struct job {
    const struct ks_ck_fmha_request *request;
    const struct ks_ck_fmha_sink *sink;
    const struct ks_node *family, *common;
    struct ks_error *err;
};

struct api {
    const char *name;
    const struct ks_node *node;
    GPtrArray *filters;  /* one for each time that the API is named */
    GString *text;       /* of the API file */
    GPtrArray *left_out; /* the name and then the key of each helper kernel that no filter keeps */
};

/* One kind of kernel of an API, while its space is walked. */
struct kind {
    struct job *job;
    struct api *api;
    struct ks_rules *rules;
    GPtrArray *patterns;
    const struct ks_expr *name, *key;
    const struct ks_template *source, *open, *row; /* the last two only for the main kind */
    GString *opening;                              /* of the group of rows that is open */
    bool has_failed;
};

static const struct ks_node *dispatch_part(const struct ks_node *node, const char *key)
{
    return ks_node_get(ks_node_get(node, "dispatch"), key);
}

/* A part that is not there is empty. */
static char *part_of(const char *text, const char *separator, size_t position)
{
    g_auto(GStrv) parts = g_strsplit(text, separator, -1);

    return g_strdup(position < g_strv_length(parts) ? parts[position] : "");
}

static bool is_wanted(const struct kind *kind, const char *name)
{
    for (size_t i = 0; i < kind->patterns->len; i++) {
        const char *pattern = kind->patterns->pdata[i];

        if (!*pattern || ks_fnmatch(name, pattern))
            return true;
    }
    return false;
}

static void close_group(const struct kind *kind)
{
    if (kind->opening->len)
        g_string_append(kind->api->text, dispatch_part(kind->job->common, "close")->text);
}

static int add_row(struct kind *kind, struct ks_variables variables)
{
    g_autoptr(GString) opening = g_string_new(NULL);

    if (ks_template_render(kind->open, variables, opening, kind->job->err) < 0)
        return -1;
    if (!g_string_equal(opening, kind->opening)) {
        close_group(kind);
        g_string_append(kind->api->text, g_string_assign(kind->opening, opening->str)->str);
    }
    return ks_template_render(kind->row, variables, kind->api->text, kind->job->err);
}

static int give_file(const struct job *job, const char *name, const GString *text)
{
    return job->sink->take_file(job->sink->context, name,
                                job->request->wants_names_only ? NULL : text, job->err);
}

static int add_kernel(struct kind *kind, struct ks_variables variables)
{
    const struct job *job = kind->job;
    struct ks_value name, key;

    if (ks_expr_eval(kind->name, variables, &name, job->err) < 0)
        return -1;
    if (!is_wanted(kind, name.string)) {
        if (kind->row)
            return 0;
        if (ks_expr_eval(kind->key, variables, &key, job->err) < 0)
            return -1;
        g_ptr_array_add(kind->api->left_out, (void *)name.string);
        g_ptr_array_add(kind->api->left_out, (void *)key.string);
        return 0;
    }

    g_autofree char *file = g_strconcat(name.string, ".cpp", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!job->request->wants_names_only &&
        ks_template_render(kind->source, variables, text, job->err) < 0)
        return -1;
    /* A list needs the rows only to tell which helpers they miss. */
    if (kind->row && (!job->request->wants_names_only || kind->api->left_out->len) &&
        add_row(kind, variables) < 0)
        return -1;
    return give_file(job, file, text);
}

static bool visit_kernel(void *context, int64_t index)
{
    struct kind *kind = context;
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(kind->rules->space, index, values);
    kind->has_failed = add_kernel(kind, (struct ks_variables){values}) < 0;
    return !kind->has_failed;
}

static const struct ks_expr *compile_name(struct kind *kind, const char *name)
{
    return ks_expr_compile(kind->rules->scope,
                           ks_doc_scalar(kind->rules->doc, kind->api->node, name), kind->job->err);
}

/* Compile the templates of the API file's rows, and write what comes before them. */
static int begin_dispatch(struct kind *kind)
{
    struct ks_scope *scope = kind->rules->scope;
    struct ks_error *err = kind->job->err;
    const struct ks_template *head =
        ks_template_read(scope, dispatch_part(kind->api->node, "head"), err);

    if (!head ||
        !(kind->open = ks_template_compile(scope, dispatch_part(kind->job->common, "open"), err)) ||
        !(kind->row = ks_template_compile(scope, dispatch_part(kind->api->node, "row"), err)))
        return -1;
    return ks_template_render(head, (struct ks_variables){0}, kind->api->text, err);
}

static int add_kind(struct job *job, struct api *api, size_t position)
{
    const struct ks_node *kinds = ks_node_get(api->node, "kernels"), *node = kinds->items[position];
    g_autoptr(ks_rules) rules =
        ks_rules_open((const struct ks_node *[]){job->family, job->common, api->node, node, NULL},
                      (struct ks_setting[]){{"receipt", ks_value_int(job->request->receipt)},
                                            {"masks", ks_value_string(job->request->mask)},
                                            {0}},
                      job->err);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) opening = g_string_new(NULL);
    struct kind kind = {job, api, rules, patterns, .opening = opening};

    for (size_t i = 0; i < api->filters->len; i++) {
        const char *filter = api->filters->pdata[i];

        g_ptr_array_add(patterns,
                        kinds->count > 1 ? part_of(filter, "@", position) : g_strdup(filter));
    }
    if (!rules || !(kind.name = compile_name(&kind, "kernel_name")) ||
        !(kind.key = compile_name(&kind, "key")) ||
        !(kind.source = ks_template_read(rules->scope, ks_node_get(node, "source"), job->err)) ||
        (position == kinds->count - 1 && begin_dispatch(&kind) < 0) ||
        ks_space_walk_any(rules->space, visit_kernel, &kind, job->err) < 0 || kind.has_failed)
        return -1;
    close_group(&kind);
    return 0;
}

static void warn_of_receipt(const struct job *job, const struct api *api)
{
    const struct ks_node *receipts = ks_node_get(api->node, "receipts");
    g_autofree char *receipt = g_strdup_printf("%" PRId64, job->request->receipt);

    if (job->request->receipt == 0 || ks_node_has(receipts, receipt))
        return;

    g_autofree char *all = ks_node_join(receipts);
    g_autofree char *text = g_strdup_printf(
        "warning: receipt %s has no effect on %s; those that have are %s", receipt, api->name, all);
    job->sink->take_warning(job->sink->context, text);
}

static void warn_of_missing(const struct job *job, const struct api *api, const char *file)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < api->left_out->len; i += 2)
        if (strstr(api->text->str, api->left_out->pdata[i + 1]))
            g_string_append_printf(names, "\n  %s", (char *)api->left_out->pdata[i]);
    if (names->len == 0)
        return;

    g_autofree char *text = g_strdup_printf(
        "warning: %s will not link, since it calls kernels that the filter leaves out:%s", file,
        names->str);
    job->sink->take_warning(job->sink->context, text);
}

static int add_api(struct job *job, const char *name, const struct ks_node *node, GStrv names)
{
    g_autoptr(GPtrArray) filters = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    struct api api = {name, node, filters, text, left_out};
    const char *file = dispatch_part(node, "file")->text;

    for (size_t i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            g_ptr_array_add(filters, part_of(job->request->filter, ",", i));
    warn_of_receipt(job, &api);
    for (size_t i = 0; i < ks_node_get(node, "kernels")->count; i++)
        if (add_kind(job, &api, i) < 0)
            return -1;
    g_string_append(text, dispatch_part(job->common, "tail")->text);
    warn_of_missing(job, &api, file);
    return give_file(job, file, text);
}

/* As with CK, letter case counts. */
static int check_choice(const char *what, const char *word, const struct ks_node *known,
                        struct ks_error *err)
{
    g_autofree char *all = ks_node_join(known);

    return ks_node_has(known, word)
               ? 0
               : ks_fail(err, EINVAL, "unknown %s '%.200s'; there are %s", what, word, all);
}

static const struct ks_node *read_api(struct ks_doc *doc, const struct job *job, const char *name)
{
    if (check_choice("API", name, ks_node_get(job->common, "apis"), job->err) < 0)
        return NULL;

    const struct ks_node *node = ks_origin_built_in(
        doc, ks_doc_keep(doc, g_strconcat(FOLDER "generate/", name, ".yaml", NULL)), job->err);
    const struct ks_node *masks = ks_node_get(node, "masks");
    return masks && check_choice("mask", job->request->mask, masks, job->err) < 0 ? NULL : node;
}

int ks_ck_fmha_generate(const struct ks_ck_fmha_request *request,
                        const struct ks_ck_fmha_sink *sink, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_auto(GStrv) names = g_strsplit(request->apis, ",", -1);
    struct job job = {request, sink, .err = err};

    if (!(job.family = ks_origin_built_in(doc, FOLDER "family.yaml", err)) ||
        !(job.common = ks_origin_built_in(doc, FOLDER "generate/common.yaml", err)))
        return -1;
    if (!*names)
        return ks_fail(err, EINVAL, "no API is named");

    struct ks_node *apis = ks_doc_node(doc, job.common, KS_NODE_MAP);
    for (size_t i = 0; names[i]; i++) {
        const struct ks_node *node = read_api(doc, &job, names[i]);

        if (!node)
            return -1;
        ks_doc_put(doc, apis, names[i], node);
    }
    for (size_t i = 0; i < apis->count; i++)
        if (add_api(&job, apis->keys[i]->text, apis->items[i], names) < 0)
            return -1;
    return 0;
}
