#include "workload/shapes/row.h"

#include <string.h>

static void destroy_row(void *data)
{
    struct ks_row *row = data;

    if (!row)
        return;
    g_strfreev(row->tensors[KS_INPUTS]);
    g_strfreev(row->tensors[KS_OUTPUTS]);
    if (row->extras)
        g_ptr_array_unref(row->extras);
    g_free(row);
}

GPtrArray *ks_rows_create(void)
{
    return g_ptr_array_new_with_free_func(destroy_row);
}

static char **split_tensors(const char *text)
{
    return *text ? g_strsplit(text, ";", -1) : g_strdupv((char *[]){"", NULL});
}

struct ks_row *ks_rows_add(GPtrArray *rows, const char *format, ...)
{
    struct ks_row *row = g_new0(struct ks_row, 1);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    char *outputs = text, *inputs = strsep(&outputs, "|");

    row->tensors[KS_INPUTS] = split_tensors(inputs);
    row->tensors[KS_OUTPUTS] = split_tensors(outputs);
    g_ptr_array_add(rows, row);
    return row;
}

void ks_row_add_extra(struct ks_row *row, const char *name, const char *format, ...)
{
    va_list args;

    if (!row->extras)
        row->extras = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(row->extras, g_strdup(name));
    va_start(args, format);
    g_ptr_array_add(row->extras, g_strdup_vprintf(format, args));
    va_end(args);
}

const char *ks_row_extra(const struct ks_row *row, const char *name)
{
    for (guint i = 0; row->extras && i < row->extras->len; i += 2)
        if (strcmp(row->extras->pdata[i], name) == 0)
            return row->extras->pdata[i + 1];
    return "";
}

char *ks_row_text(const struct ks_row *row)
{
    g_autofree char *inputs = g_strjoinv(";", row->tensors[KS_INPUTS]);
    g_autofree char *outputs = g_strjoinv(";", row->tensors[KS_OUTPUTS]);

    return g_strconcat(inputs, "|", outputs, NULL);
}

gboolean ks_tensor_next(const char **tensor, int64_t *dim)
{
    char *end;

    *dim = g_ascii_strtoll(*tensor, &end, 10);
    if (end == *tensor)
        return FALSE;
    *tensor = end + (*end == ',');
    return TRUE;
}

static int compare_tensors(const char *a, const char *b)
{
    for (;;) {
        int64_t x, y;
        gboolean has_x = ks_tensor_next(&a, &x), has_y = ks_tensor_next(&b, &y);

        if (!has_x || !has_y)
            return has_x - has_y;
        if (x != y)
            return x < y ? -1 : 1;
    }
}

static int compare_rows(const void *first, const void *second)
{
    char **a = (*(struct ks_row *const *)first)->tensors[KS_INPUTS];
    char **b = (*(struct ks_row *const *)second)->tensors[KS_INPUTS];

    for (; *a && *b; a++, b++) {
        int order = compare_tensors(*a, *b);

        if (order)
            return order;
    }
    return (*a != NULL) - (*b != NULL);
}

void ks_rows_sort(GPtrArray *rows)
{
    g_ptr_array_sort(rows, compare_rows);
}

guint ks_rows_filter(GPtrArray *rows, gboolean (*passes)(const struct ks_row *row, void *context),
                     void *context)
{
    guint count = rows->len, kept = 0;

    for (guint i = 0; i < count; i++) {
        struct ks_row *row = g_steal_pointer(&rows->pdata[i]);

        if (passes(row, context))
            rows->pdata[kept++] = row;
        else
            destroy_row(row);
    }
    g_ptr_array_set_size(rows, (int)kept);
    return count - kept;
}
