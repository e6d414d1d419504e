#include "workload/shapes/source.h"

#include <string.h>

#include "generator/origin.h"
#include "generator/shape.h"
#include "workload/shapes/file.h"
#include "workload/shapes/keys.h"
#include "workload/shapes/layers.h"

int ks_source_size(const struct ks_intake *intake, const char *key, long least, long most,
                   long *size, struct ks_error *err)
{
    const struct ks_node *node = ks_node_get(intake->request->entry, key);

    return node ? ks_size_read(node, key, least, most, size, err) : 0;
}

static int read_switch(const struct ks_node *entry, const char *key, bool *truth,
                       struct ks_error *err)
{
    const struct ks_node *node = ks_node_get(entry, key);

    return node && !ks_node_bool(node, truth)
               ? ks_node_fail(node, err, "%s must be true or false", key)
               : 0;
}

static int offer_list(struct ks_intake *intake, struct ks_shape_list *list)
{
    if (!list)
        return -1;
    for (guint i = 0; i < list->shapes->len; i++) {
        const struct ks_listed_shape *shape =
            &g_array_index(list->shapes, struct ks_listed_shape, i);
        const char *dtype = shape->dtype ? shape->dtype : list->implied_dtype;
        struct ks_shape_offer offer = {shape->kind->family, (double)shape->weight};

        for (int dim = 0; shape->kind->dims[dim]; dim++)
            ks_offer_add_dim(&offer, shape->kind->dims[dim], ks_value_int(shape->dims[dim]));
        if (dtype)
            ks_offer_add(&offer, "dtype", ks_value_string(dtype), false);
        if (shape->layout && !list->is_layout_assumed)
            ks_offer_add(&offer, "layout", ks_value_string(shape->layout), false);
        ks_intake_offer(intake, &offer);
    }
    ks_shape_list_destroy(list);
    return 0;
}

static int read_file(struct ks_intake *intake, const char *path, struct ks_error *err)
{
    return offer_list(intake, ks_shape_file_read(path, intake->notes, err));
}

static int read_model(struct ks_intake *intake, const char *path, struct ks_error *err)
{
    const struct ks_node *entry = intake->request->entry, *tokens = ks_node_get(entry, "tokens");
    struct ks_doc *doc = intake->request->doc;
    struct ks_serving serving = {.tp = 1,
                                 .context = KS_DEFAULT_CONTEXT,
                                 .has_whole_mlps = ks_intake_takes(intake, ks_mlp_kind.family)};

    if (ks_sizes_read(doc, tokens ? tokens : ks_doc_scalar(doc, entry, KS_DEFAULT_TOKENS), "tokens",
                      1, KS_MAX_TOKENS, &serving.tokens, err) < 0 ||
        ks_source_size(intake, "tp", 1, KS_MAX_TP, &serving.tp, err) < 0 ||
        ks_source_size(intake, "context", 1, KS_MAX_TOKENS, &serving.context, err) < 0 ||
        read_switch(entry, "expert_parallel", &serving.is_expert_parallel, err) < 0 ||
        read_switch(entry, "unfused", &serving.is_unfused, err) < 0)
        return -1;
    return offer_list(intake, ks_layers_derive(path, &serving, intake->notes, err));
}

/* A family may have a dimension called `grid` or `model`. */
static bool is_dimension(const struct ks_node *family, const char *key, const struct ks_node *value)
{
    const struct ks_node *dims = ks_node_get(family, "dims");
    double number;

    return dims ? ks_node_find(dims, key) >= 0
                : !strpbrk(value->text, "./") || ks_node_real(value, &number);
}

int ks_source_expand(const struct ks_shape_request *request, struct ks_node *shapes,
                     GPtrArray *notes, struct ks_error *err)
{
    const struct {
        const char *key, *known;
        int (*read)(struct ks_intake *intake, const char *path, struct ks_error *err);
    } sources[] = {
        {"file", "file dtype layout weight", read_file},
        {"model", "model tp tokens context expert_parallel unfused dtype layout weight",
         read_model},
        {"grid", "grid kernel_type dims op_mapping target_models rows seed max_hbm_gb dtype weight",
         ks_source_read_grid},
        {"profile", "profile dtype layout weight", ks_source_read_profile},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const struct ks_node *name = ks_node_get_any_case(request->entry, sources[i].key);
        struct ks_shape_request respelt = *request;
        struct ks_intake intake = {&respelt, shapes, notes, .weight = 1};
        const struct ks_node *weight = ks_node_get_any_case(request->entry, KS_WEIGHT_KEY);

        if (!name || is_dimension(request->family, sources[i].key, name))
            continue;
        if (!*name->text)
            return ks_node_fail(name, err, "'%s' takes one path", sources[i].key);
        if (!(respelt.entry = ks_known_keys(request->doc, request->entry, sources[i].known, err)) ||
            (weight && ks_weight_read(weight, &intake.weight, err) < 0))
            return -1;

        g_autofree char *path = ks_origin_path(name);
        if (sources[i].read(&intake, path, err) == 0)
            return ks_intake_finish(&intake, err) < 0 ? -1 : 1;
        if (intake.reasons)
            g_string_free(intake.reasons, TRUE);
        return g_str_has_prefix(err->text, name->file)
                   ? -1
                   : ks_fail_within(err, "%s:%d", name->file, name->line);
    }
    return 0;
}
