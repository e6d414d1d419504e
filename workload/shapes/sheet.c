#include "workload/shapes/sheet.h"

#include <string.h>

#include "workload/table.h"

const struct ks_sheet_columns ks_sheet_columns[KS_SIDE_COUNT] = {
    {"Input Shapes", "Input Data Types", "Input Formats"},
    {"Output Shapes", "Output Data Types", "Output Formats"},
};

struct ks_sheet *ks_sheet_create(void)
{
    struct ks_sheet *sheet = g_new(struct ks_sheet, 1);

    *sheet = (struct ks_sheet){g_ptr_array_new_with_free_func(g_free),
                               g_ptr_array_new_with_free_func(g_free), ',', "\r\n"};
    return sheet;
}

void ks_sheet_destroy(struct ks_sheet *sheet)
{
    if (!sheet)
        return;
    g_ptr_array_unref(sheet->header);
    g_ptr_array_unref(sheet->template);
    g_free(sheet);
}

static void add_column(struct ks_sheet *sheet, const char *name)
{
    for (guint i = 0; i < sheet->header->len; i++)
        if (ks_table_is_same_name(sheet->header->pdata[i], name))
            return;
    g_ptr_array_add(sheet->header, g_strdup(name));
}

void ks_sheet_widen(struct ks_sheet *sheet, const GPtrArray *rows)
{
    /* One kernel type's rows all fill the same columns. */
    const struct ks_row *row = rows->len ? rows->pdata[0] : &(struct ks_row){0};
    bool is_new = !sheet->header->len;

    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        if (is_new)
            add_column(sheet, ks_sheet_columns[side].shapes);
        if (is_new || row->dtypes[side])
            add_column(sheet, ks_sheet_columns[side].dtypes);
        if (is_new || row->formats[side])
            add_column(sheet, ks_sheet_columns[side].formats);
    }
    for (guint i = 0; row->extras && i < row->extras->len; i += 2)
        add_column(sheet, row->extras->pdata[i]);
}

static void append_cell(const struct ks_sheet *sheet, guint column, const char *cell, GString *text)
{
    bool is_quoted = strpbrk(cell, (char[]){sheet->separator, '"', '\r', '\n', 0}) || *cell == '#';

    if (column)
        g_string_append_c(text, sheet->separator);
    if (is_quoted)
        g_string_append_c(text, '"');
    for (; *cell; cell++)
        g_string_append_len(text, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    if (is_quoted)
        g_string_append_c(text, '"');
}

void ks_sheet_append_header(const struct ks_sheet *sheet, guint first, GString *text)
{
    for (guint i = first; i < sheet->header->len; i++)
        append_cell(sheet, i, sheet->header->pdata[i], text);
}

/* By whole words, so that "Runtime" and "Operation" are none but "AvgDuration" is. */
static bool is_measured(const char *column)
{
    return g_regex_match_simple(
        "(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
        "(?i:durations?|latency|times?|cycles|ratio|miss(?:es)?|utilization)"
        "(?![a-z])",
        column, G_REGEX_RAW, 0);
}

/* For g_free; NULL if the row does not fill that column. */
static char *cell_of(const struct ks_row *row, const char *column)
{
    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        if (ks_table_is_same_name(column, ks_sheet_columns[side].shapes)) {
            g_autofree char *tensors = g_strjoinv(";", row->tensors[side]);

            return g_strdup_printf("\"%s\"", tensors);
        }
        if (ks_table_is_same_name(column, ks_sheet_columns[side].dtypes))
            return g_strdup(row->dtypes[side]);
        if (ks_table_is_same_name(column, ks_sheet_columns[side].formats))
            return g_strdup(row->formats[side]);
    }
    for (guint i = 0; row->extras && i < row->extras->len; i += 2)
        if (ks_table_is_same_name(column, row->extras->pdata[i]))
            return g_strdup(row->extras->pdata[i + 1]);
    return NULL;
}

void ks_sheet_append_rows(const struct ks_sheet *sheet, const GPtrArray *rows, GString *text)
{
    g_autofree const char **defaults = g_new(const char *, sheet->header->len);

    for (guint i = 0; i < sheet->header->len; i++)
        defaults[i] = i < sheet->template->len && !is_measured(sheet->header->pdata[i])
                          ? sheet->template->pdata[i]
                          : "";
    for (guint i = 0; i < rows->len; i++) {
        for (guint j = 0; j < sheet->header->len; j++) {
            g_autofree char *cell = cell_of(rows->pdata[i], sheet->header->pdata[j]);

            append_cell(sheet, j, cell ? cell : defaults[j], text);
        }
        g_string_append(text, sheet->line_end);
    }
}
