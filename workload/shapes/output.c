#include "workload/shapes/output.h"

#include <inttypes.h>

#include "workload/shapes/sheet.h"

static const struct ks_listed_shape *shape_at(const struct ks_shape_list *list, guint i)
{
    return &g_array_index(list->shapes, struct ks_listed_shape, i);
}

static const char *or_else(const char *word, const char *otherwise)
{
    return word ? word : otherwise;
}

/* A plain GEMM has no batch, so that its shape is one that the family takes as it is. */
static void append_dims(GString *text, const struct ks_listed_shape *shape, bool is_json)
{
    int first = shape->kind == &ks_gemm_kind && shape->dims[0] == 1;

    for (int i = first; shape->kind->dims[i]; i++)
        g_string_append_printf(text, is_json ? "%s\"%s\": %" PRId64 : "%s%s=%" PRId64,
                               i == first ? ""
                               : is_json  ? ", "
                                          : " ",
                               shape->kind->dims[i], shape->dims[i]);
}

static void append_text_list(GString *text, const struct ks_shape_list *list)
{
    g_string_append_printf(text, "%-9s  %-17s  %-12s  %-6s  %8s  shape\n", "family", "op", "dtype",
                           "layout", "weight");
    for (guint i = 0; i < list->shapes->len; i++) {
        const struct ks_listed_shape *shape = shape_at(list, i);

        g_string_append_printf(text, "%-9s  %-17s  %-12s  %-6s  %8" PRId64 "  ",
                               shape->kind->family, or_else(shape->op, "-"),
                               or_else(shape->dtype, "-"), or_else(shape->layout, "-"),
                               shape->weight);
        append_dims(text, shape, false);
        g_string_append_c(text, '\n');
    }
}

static void append_json_list(GString *text, const struct ks_shape_list *list)
{
    g_string_append_c(text, '[');
    for (guint i = 0; i < list->shapes->len; i++) {
        const struct ks_listed_shape *shape = shape_at(list, i);
        const char *words[][2] = {
            {"op", shape->op}, {"dtype", shape->dtype}, {"layout", shape->layout}};

        g_string_append_printf(text, "%s\n {\"family\": \"%s\", \"shape\": {", i ? "," : "",
                               shape->kind->family);
        append_dims(text, shape, true);
        g_string_append_c(text, '}');
        for (size_t j = 0; j < G_N_ELEMENTS(words); j++)
            if (words[j][1])
                g_string_append_printf(text, ", \"%s\": \"%s\"", words[j][0], words[j][1]);
        g_string_append_printf(text, ", \"weight\": %" PRId64 "}", shape->weight);
    }
    g_string_append(text, list->shapes->len ? "\n]\n" : "]\n");
}

static void append_csv_list(GString *text, const struct ks_shape_list *list)
{
    const struct ks_shape_kind *kinds[3] = {&ks_gemm_kind};

    for (guint i = 0; i < list->shapes->len; i++)
        if (shape_at(list, i)->kind == &ks_attention_kind)
            kinds[1] = &ks_attention_kind;
    g_string_append(text, "family,op,dtype,layout,weight,batch");
    for (const struct ks_shape_kind **kind = kinds; *kind; kind++)
        for (int dim = 1; (*kind)->dims[dim]; dim++)
            g_string_append_printf(text, ",%s", (*kind)->dims[dim]);
    for (guint i = 0; i < list->shapes->len; i++) {
        const struct ks_listed_shape *shape = shape_at(list, i);

        g_string_append_printf(text, "\r\n%s,%s,%s,%s,%" PRId64 ",%" PRId64, shape->kind->family,
                               or_else(shape->op, ""), or_else(shape->dtype, ""),
                               or_else(shape->layout, ""), shape->weight, shape->dims[0]);
        for (const struct ks_shape_kind **kind = kinds; *kind; kind++) {
            for (int dim = 1; (*kind)->dims[dim]; dim++) {
                g_string_append_c(text, ',');
                if (*kind == shape->kind)
                    g_string_append_printf(text, "%" PRId64, shape->dims[dim]);
            }
        }
    }
    g_string_append(text, "\r\n");
}

void ks_shape_list_append(GString *text, const struct ks_shape_list *list,
                          enum ks_shape_format format)
{
    static void (*const writers[KS_SHAPE_FORMAT_COUNT])(GString *, const struct ks_shape_list *) = {
        append_text_list, append_json_list, append_csv_list};

    writers[format](text, list);
}

static void append_text_rows(GString *text, GPtrArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *line = ks_row_text(rows->pdata[i]);

        g_string_append_printf(text, "%s\n", line);
    }
}

static void append_json_rows(GString *text, GPtrArray *rows)
{
    g_string_append_c(text, '[');
    for (guint i = 0; i < rows->len; i++) {
        const struct ks_row *row = rows->pdata[i];
        g_autofree char *inputs = g_strjoinv("],[", row->tensors[KS_INPUTS]);
        g_autofree char *outputs = g_strjoinv("],[", row->tensors[KS_OUTPUTS]);

        g_string_append_printf(text, "%s\n {\"inputs\": [[%s]], \"outputs\": [[%s]]}", i ? "," : "",
                               inputs, outputs);
    }
    g_string_append(text, rows->len ? "\n]\n" : "]\n");
}

static void append_csv_rows(GString *text, GPtrArray *rows)
{
    g_autoptr(ks_sheet) sheet = ks_sheet_create();

    ks_rows_sort(rows);
    ks_sheet_widen(sheet, rows);
    ks_sheet_append_header(sheet, 0, text);
    g_string_append(text, sheet->line_end);
    ks_sheet_append_rows(sheet, rows, text);
}

void ks_rows_append(GString *text, GPtrArray *rows, enum ks_shape_format format)
{
    static void (*const writers[KS_SHAPE_FORMAT_COUNT])(GString *, GPtrArray *) = {
        append_text_rows, append_json_rows, append_csv_rows};

    writers[format](text, rows);
}
