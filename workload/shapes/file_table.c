/* Tables with a header: plain lists, aiter's GEMM and MoE lists, and our own CSV output. */
#include <string.h>

#include "util/intern.h"
#include "workload/shapes/file.h"

#define MAX_EXPERT_SIZE INT32_MAX /* so that a product of two has 64 bits */

enum field { BATCH, WEIGHT, DTYPE, LAYOUT, FAMILY, FIELD_COUNT };

/* The first name that the header has is used. */
static const char *const field_names[FIELD_COUNT][6] = {
    [BATCH] = {"batch", "b", "batch_count", "batch_size"},
    [WEIGHT] = {"weight", "count", "calls", "call_count"},
    [DTYPE] = {"q_dtype_w", "dtype", "data_type", "precision"},
    [LAYOUT] = {"layout"},
    [FAMILY] = {"family"},
};

enum { TOKENS, HIDDEN, WIDTH, EXPERTS, TOP_K, EXPERT_COLUMN_COUNT };
static const char *const expert_columns[] = {"token",  "model_dim", "inter_dim",
                                             "expert", "topk",      NULL};

static bool has_columns(const struct ks_table *table, const char *const *names)
{
    while (*names && ks_table_column(table, *names) >= 0)
        names++;
    return !*names;
}

bool ks_is_shape_header(const struct ks_table *table)
{
    return has_columns(table, ks_gemm_kind.dims + 1) ||
           has_columns(table, ks_attention_kind.dims + 1) || has_columns(table, expert_columns);
}

static int read_size(const struct ks_table *table, const char *name, int64_t *size,
                     struct ks_error *err)
{
    int column = ks_table_column(table, name);

    if (column < 0 || ks_table_is_ambiguous(table, name))
        return ks_table_fail(table, err, "the header needs exactly one column '%s'", name);
    return ks_table_integer(table, column, 1, size, err);
}

static int read_optional(const struct ks_table *table, int column, int64_t least, int64_t *number,
                         struct ks_error *err)
{
    return *ks_table_cell(table, column) ? ks_table_integer(table, column, least, number, err) : 0;
}

static int add(const struct ks_table *table, struct ks_shape_list *list,
               struct ks_listed_shape shape, struct ks_error *err)
{
    struct ks_error cause;

    return ks_shape_list_add(list, shape, &cause) < 0 ? ks_table_fail(table, err, "%s", cause.text)
                                                      : 0;
}

static int add_experts(const struct ks_table *table, struct ks_shape_list *list,
                       struct ks_listed_shape shape, struct ks_error *err)
{
    const char *gated = ks_table_cell(table, ks_table_column(table, "use_g1u1"));
    bool has_gate = strcmp(gated, "0") != 0 && g_ascii_strcasecmp(gated, "false") != 0;
    int64_t sizes[EXPERT_COLUMN_COUNT];

    for (int i = 0; i < EXPERT_COLUMN_COUNT; i++) {
        if (read_size(table, expert_columns[i], &sizes[i], err) < 0)
            return -1;
        if (sizes[i] > MAX_EXPERT_SIZE)
            return ks_table_fail(table, err, "%s may be at most %d", expert_columns[i],
                                 MAX_EXPERT_SIZE);
    }
    shape.op = has_gate ? "expert_gate_up" : "expert_up";
    shape.dims[0] = sizes[EXPERTS];
    shape.dims[1] = (sizes[TOKENS] * sizes[TOP_K] + sizes[EXPERTS] - 1) / sizes[EXPERTS];
    shape.dims[2] = (has_gate ? 2 : 1) * sizes[WIDTH];
    shape.dims[3] = sizes[HIDDEN];
    if (add(table, list, shape, err) < 0)
        return -1;
    shape.op = "expert_down";
    shape.dims[2] = sizes[HIDDEN];
    shape.dims[3] = sizes[WIDTH];
    return add(table, list, shape, err);
}

static int read_words(const struct ks_table *table, const int columns[FIELD_COUNT],
                      struct ks_listed_shape *shape, struct ks_error *err)
{
    const char *family = ks_table_cell(table, columns[FAMILY]);
    const char *dtype = ks_table_cell(table, columns[DTYPE]);
    g_autofree char *layout = g_ascii_strdown(ks_table_cell(table, columns[LAYOUT]), -1);
    struct ks_error cause;

    if (g_ascii_strcasecmp(family, ks_attention_kind.family) == 0)
        shape->kind = &ks_attention_kind;
    else if (*family && g_ascii_strcasecmp(family, ks_gemm_kind.family) != 0)
        return ks_table_fail(table, err, "family must be gemm or attention, not '%.60s'", family);
    if (*dtype && !(shape->dtype = ks_dtype_name(dtype, &cause)))
        return ks_table_fail(table, err, "%s", cause.text);
    if (shape->kind != &ks_gemm_kind)
        return 0;
    if (*layout && (strspn(layout, "rc") != 3 || layout[3]))
        return ks_table_fail(table, err, "layout must be three letters such as rcr, not '%.60s'",
                             layout);
    shape->layout = *layout ? ks_intern(layout) : "rcr";
    return 0;
}

static int read_row(const struct ks_table *table, const int columns[FIELD_COUNT],
                    const struct ks_shape_kind *kind, struct ks_shape_list *list,
                    struct ks_error *err)
{
    struct ks_listed_shape shape = {kind ? kind : &ks_gemm_kind, {1}, .weight = 1};

    if (read_words(table, columns, &shape, err) < 0 ||
        read_optional(table, columns[BATCH], 1, &shape.dims[0], err) < 0 ||
        read_optional(table, columns[WEIGHT], 0, &shape.weight, err) < 0)
        return -1;
    if (!kind)
        return add_experts(table, list, shape, err);
    for (int i = 1; shape.kind->dims[i]; i++)
        if (read_size(table, shape.kind->dims[i], &shape.dims[i], err) < 0)
            return -1;
    return add(table, list, shape, err);
}

static bool is_row_of_sums(const struct ks_table *table)
{
    for (int i = 0; i < ks_table_width(table); i++)
        if (ks_table_is_sum(table, i))
            return true;
    return false;
}

int ks_read_shape_table(struct ks_table *table, struct ks_shape_list *list, struct ks_error *err)
{
    const struct ks_shape_kind *kind = has_columns(table, ks_gemm_kind.dims + 1) ? &ks_gemm_kind
                                       : has_columns(table, expert_columns)      ? NULL
                                                                            : &ks_attention_kind;
    int columns[FIELD_COUNT], width = ks_table_width(table), status;

    for (int field = 0; field < FIELD_COUNT; field++) {
        columns[field] = -1;
        for (const char *const *name = field_names[field]; *name && columns[field] < 0; name++)
            columns[field] = ks_table_column(table, *name);
    }
    list->is_layout_assumed =
        columns[LAYOUT] < 0 && !list->implied_dtype && ks_table_column(table, "q_dtype_w") < 0 &&
        ks_table_column(table, "outdtype") < 0 && ks_table_column(table, "cu_num") < 0;
    while ((status = ks_table_next(table, err)) > 0) {
        /* 1,024 with no quotes would shift the cells after it. */
        for (int i = width; i < ks_table_width(table); i++)
            if (*ks_table_cell(table, i))
                return ks_table_fail(table, err, "the row has %d cells, but the header has %d",
                                     ks_table_width(table), width);
        if (!is_row_of_sums(table) && read_row(table, columns, kind, list, err) < 0)
            return -1;
    }
    return status;
}
