#include "workload/shapes/signature.h"

#include <inttypes.h>
#include <string.h>

#include "util/intern.h"
#include "workload/shapes/sheet.h"

#define IS_ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

static bool is_unused(const char *attribute)
{
    return IS_ONE_OF(attribute, "", "NULL", "NONE", "UNDEFINED", "DT_UNDEFINED");
}

/* In upper case, for g_free. NULL for a slot past the list's end. */
static char *attribute_at(const char *list, guint slot)
{
    for (; list && *list && slot; slot--)
        if ((list = strchr(list, ';')) && !*++list && slot == 1)
            return g_strdup("");
    return list && *list ? g_strstrip(g_ascii_strup(list, (gssize)strcspn(list, ";"))) : NULL;
}

static const char *cell_named(const struct ks_table *table, const char *name)
{
    return ks_table_cell(table, ks_table_column(table, name));
}

/* Only digits, signs, commas and semicolons count, so N/A is an empty slot and (1, 2,) is 1,2. */
static void append_plain(GString *text, const char *cell)
{
    bool is_after_dim = false, needs_comma = false;

    for (; *cell; cell++) {
        if (g_ascii_isdigit(*cell) || *cell == '-') {
            if (needs_comma)
                g_string_append_c(text, ',');
            g_string_append_c(text, *cell);
            is_after_dim = true;
            needs_comma = false;
        } else if (*cell == ';') {
            g_string_append_c(text, ';');
            is_after_dim = needs_comma = false;
        } else {
            needs_comma = is_after_dim;
        }
    }
}

static const char *attributes_named(const struct ks_table *table, const char *name)
{
    g_autofree char *list = g_strdup(cell_named(table, name));

    g_strstrip(g_strdelimit(list, "\"", ' '));
    return *list ? ks_intern(list) : NULL;
}

const struct ks_row *ks_rows_add_stored(GPtrArray *rows, const struct ks_table *table)
{
    g_autoptr(GString) text = g_string_new(NULL);

    append_plain(text, cell_named(table, ks_sheet_columns[KS_INPUTS].shapes));
    g_string_append_c(text, '|');
    append_plain(text, cell_named(table, ks_sheet_columns[KS_OUTPUTS].shapes));

    struct ks_row *row = ks_rows_add(rows, "%s", text->str);
    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        row->dtypes[side] = attributes_named(table, ks_sheet_columns[side].dtypes);
        row->formats[side] = attributes_named(table, ks_sheet_columns[side].formats);
    }
    ks_row_add_extra(row, "EP Size", "%s", cell_named(table, "EP Size"));
    return row;
}

void ks_row_align(struct ks_row *row, const struct ks_row *template)
{
    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        guint own = g_strv_length(row->tensors[side]);
        guint count = MAX(own, g_strv_length(template->tensors[side]));
        char **tensors = row->tensors[side] = g_renew(char *, row->tensors[side], count + 1);

        if (!row->dtypes[side])
            row->dtypes[side] = template->dtypes[side];
        if (!row->formats[side])
            row->formats[side] = template->formats[side];
        for (guint i = 0; i < count; i++) {
            g_autofree char *dtype = attribute_at(row->dtypes[side], i);
            g_autofree char *format = attribute_at(row->formats[side], i);

            if (i >= own)
                tensors[i] = g_strdup("");
            if ((dtype && is_unused(dtype)) || (format && is_unused(format)))
                *tensors[i] = 0;
        }
        tensors[count] = NULL;
    }
}

static void append_side(GString *key, const struct ks_row *row, enum ks_side side, guint most,
                        bool with_formats)
{
    for (guint i = 0; i < most && row->tensors[side][i]; i++) {
        g_autofree char *dtype = attribute_at(row->dtypes[side], i);
        g_autofree char *format = with_formats ? attribute_at(row->formats[side], i) : NULL;

        if (*row->tensors[side][i])
            g_string_append_printf(key, "%d.%u:%s:%s:%s;", side, i, row->tensors[side][i],
                                   dtype ? dtype : "", format ? format : "");
    }
}

static bool read_matrix(const char *tensor, int64_t dims[2])
{
    return tensor && ks_tensor_next(&tensor, &dims[0]) && ks_tensor_next(&tensor, &dims[1]) &&
           !*tensor;
}

/* The weight may be stored as (N, K) or as (K, N). NULL if the inputs are no such product. */
static char *product_signature(const struct ks_row *row)
{
    char **inputs = row->tensors[KS_INPUTS];
    g_autofree char *dtype = attribute_at(row->dtypes[KS_INPUTS], 0);
    int64_t a[2], b[2];

    if (!read_matrix(inputs[0], a) || !read_matrix(inputs[1], b) || (b[0] != a[1] && b[1] != a[1]))
        return NULL;
    return g_strdup_printf("%" PRId64 "x%" PRId64 "x%" PRId64 ":%s", a[0], b[b[1] != a[1]], a[1],
                           dtype ? dtype : "");
}

char *ks_row_signature(const struct ks_row *row, void *signing)
{
    const struct ks_signing *file = signing;
    const char *type = file->kernel_type;
    char *product =
        IS_ONE_OF(type, "MatMulV2", "MatMulV3", "MatMulCommon") ? product_signature(row) : NULL;

    if (product)
        return product;

    /* Their other inputs are small index tensors, which do not bear on the time. */
    bool is_view = IS_ONE_OF(type, "Slice", "SliceAiCore", "Transpose", "TransposeAiCore");
    bool is_index = strcmp(type, "Index") == 0 && file->has_outputs;
    GString *key = g_string_new(NULL);

    append_side(key, row, KS_INPUTS, is_view || is_index ? 1 : G_MAXUINT, !is_view);
    if (file->has_outputs)
        append_side(key, row, KS_OUTPUTS, G_MAXUINT, false);
    if (strcmp(type, "DispatchFFNCombine") == 0)
        g_string_append(key, ks_row_extra(row, "EP Size"));
    return g_string_free(key, FALSE);
}
