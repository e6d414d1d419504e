#include "export/listing.h"

#include "generator/family_private.h"
#include "util/order.h"

static int compare_kernels(const void *left, const void *right)
{
    const struct ks_catalog_kernel *a = *(void *const *)left, *b = *(void *const *)right;

    if (a->sweep != b->sweep)
        return a->sweep->number - b->sweep->number;
    return KS_ORDER(a->instance, b->instance);
}

int ks_listing_text(const struct ks_catalog_function *function, GString *text, struct ks_error *err)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < function->tables->len; i++)
        g_ptr_array_extend(
            kernels, ((struct ks_catalog_table *)function->tables->pdata[i])->kernels, NULL, NULL);
    g_ptr_array_sort(kernels, compare_kernels);
    for (guint i = 0; i < kernels->len; i++) {
        const struct ks_catalog_kernel *kernel = kernels->pdata[i];
        const struct ks_family *family = kernel->sweep->family;
        struct ks_value parameters[KS_MAX_PARAMETERS], value;

        if (!family->listing.line)
            continue;
        ks_space_values(family->space, kernel->instance, parameters);
        if (ks_expr_eval(family->listing.line, (struct ks_variables){parameters}, &value, err) < 0)
            return -1;
        char *line = ks_value_text(value);

        if (g_hash_table_add(lines, line))
            g_string_append_printf(text, "%s\n", line);
    }
    return (int)g_hash_table_size(lines);
}
