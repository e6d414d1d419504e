/* A grid as a campaign's source: expressions over `inputs` and `outputs` make each row a shape. */
#include <string.h>

#include "generator/expr.h"
#include "generator/origin.h"
#include "generator/shape.h"
#include "workload/shapes/router.h"
#include "workload/shapes/selection.h"
#include "workload/shapes/source.h"

static struct ks_value_list *new_list(size_t capacity, GPtrArray *owner)
{
    struct ks_value_list *list = g_malloc0(sizeof *list + capacity * sizeof *list->items);

    g_ptr_array_add(owner, list);
    return list;
}

static struct ks_value tensors_value(char **tensors, GPtrArray *owner)
{
    struct ks_value_list *all = new_list(g_strv_length(tensors), owner);

    for (; *tensors; tensors++) {
        const char *tensor = *tensors;
        struct ks_value_list *dims = new_list(strlen(tensor), owner);

        for (int64_t dim; ks_tensor_next(&tensor, &dim);)
            dims->items[dims->count++] = ks_value_int(dim);
        all->items[all->count++] = (struct ks_value){KS_VALUE_LIST, .list = dims};
    }
    return (struct ks_value){KS_VALUE_LIST, .list = all};
}

static int offer_row(struct ks_intake *intake, const struct ks_row *row, const struct ks_node *dims,
                     const struct ks_expr *const *exprs, struct ks_error *err)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    const struct ks_value sides[] = {tensors_value(row->tensors[KS_INPUTS], lists),
                                     tensors_value(row->tensors[KS_OUTPUTS], lists)};
    struct ks_variables variables = {.inputs = sides};
    const char *dtypes = row->dtypes[KS_INPUTS];
    struct ks_shape_offer offer = {.calls = 1};

    for (size_t i = 0; i < dims->count; i++) {
        const char *name = dims->keys[i]->text;
        struct ks_value value;

        if (ks_expr_eval(exprs[i], variables, &value, err) < 0)
            return -1;
        if (value.kind == KS_VALUE_LIST)
            return ks_expr_fail(exprs[i], variables, err, "'%s' must be one value", name);
        ks_offer_add_dim(&offer, name, value);
    }
    if (dtypes && !ks_node_get(dims, "dtype")) {
        const char *name = dtypes + (g_str_has_prefix(dtypes, "DT_") ? strlen("DT_") : 0);
        g_autofree char *first = g_ascii_strdown(name, (gssize)strcspn(name, ";"));

        ks_offer_add(&offer, "dtype", ks_value_string(first), false);
    }
    ks_intake_offer(intake, &offer);
    return 0;
}

static int offer_rows(struct ks_intake *intake, const GPtrArray *rows, const struct ks_node *dims,
                      struct ks_error *err)
{
    static const char *const names[KS_SIDE_COUNT] = {"inputs", "outputs"};
    g_autoptr(ks_scope) scope = ks_scope_create();
    const struct ks_expr *exprs[KS_MAX_DIMS];

    if (dims->kind != KS_NODE_MAP || dims->count > KS_MAX_DIMS)
        return ks_node_fail(dims, err, "'dims' must map at most %d dimensions to expressions",
                            KS_MAX_DIMS);
    if (rows->len > KS_MAX_SHAPES)
        return ks_fail(err, EINVAL, "the grid gives %u rows, but a campaign has at most %d shapes",
                       rows->len, KS_MAX_SHAPES);
    for (int side = 0; side < KS_SIDE_COUNT; side++)
        if (ks_scope_define(scope, ks_doc_scalar(intake->request->doc, dims, names[side]),
                            (struct ks_binding){KS_BIND_INPUT, .slot = side}, err) < 0)
            return -1;
    for (size_t i = 0; i < dims->count; i++)
        if (!(exprs[i] = ks_expr_compile(scope, dims->items[i], err)))
            return -1;
    for (guint i = 0; i < rows->len; i++)
        if (offer_row(intake, rows->pdata[i], dims, exprs, err) < 0)
            return -1;
    return 0;
}

static struct ks_router *open_router(const struct ks_node *entry, const char *path,
                                     struct ks_error *err)
{
    const struct ks_node *mapping = ks_node_get(entry, "op_mapping");
    const struct ks_node *models = ks_node_get(entry, "target_models");
    g_autofree char *mapping_path = mapping ? ks_origin_path(mapping) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; models && i < MAX(1, models->count); i++) {
        const struct ks_node *name = models->count ? models->items[i] : models;
        g_autofree char *beside = ks_origin_path(name);

        g_ptr_array_add(names,
                        g_strdup(g_file_test(beside, G_FILE_TEST_EXISTS) ? beside : name->text));
    }
    g_ptr_array_add(names, NULL);
    return ks_router_open(path, mapping_path, (const char *const *)names->pdata, err);
}

int ks_source_read_grid(struct ks_intake *intake, const char *path, struct ks_error *err)
{
    const struct ks_node *entry = intake->request->entry, *dims = ks_node_get(entry, "dims");
    const struct ks_node *type = ks_node_get(entry, "kernel_type");
    const struct ks_node *budget = ks_node_get(entry, "max_hbm_gb");
    struct ks_selection selection = KS_DEFAULT_SELECTION;

    if (!type)
        return ks_node_fail(entry, err, "a grid needs 'kernel_type'");
    if (budget && (!ks_node_real(budget, &selection.max_gib) || selection.max_gib < 0))
        return ks_node_fail(budget, err, "max_hbm_gb must be a number such as 32");

    g_autoptr(ks_router) router = open_router(entry, path, err);
    if (!router || ks_router_check(router, type->text, err) < 0 ||
        ks_source_size(intake, "rows", 0, INT64_MAX, &selection.max_rows, err) < 0 ||
        ks_source_size(intake, "seed", 0, INT64_MAX, &selection.seed, err) < 0)
        return -1;

    struct ks_route route = ks_router_route(router, type->text);
    if (!route.pattern)
        return ks_node_fail(type, err, "%s gets no rows: %s", type->text, route.reason);
    if (!dims && !(dims = ks_router_default_dims(router, type->text)) &&
        !(dims = ks_router_default_dims(router, route.pattern)))
        return ks_node_fail(entry, err,
                            "the pattern '%s' needs 'dims', such as {n: 'inputs[0][1]'}",
                            route.pattern);

    g_autoptr(GPtrArray) rows = ks_router_rows(router, type->text, err);
    if (!rows)
        return -1;
    ks_rows_select_distinct(rows, type->text, &selection, intake->notes);
    return offer_rows(intake, rows, dims, err);
}
