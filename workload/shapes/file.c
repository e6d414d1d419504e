#include "workload/shapes/file.h"

#include <string.h>
#include <sys/stat.h>

#include "workload/shapes/notes.h"

static bool starts_table(const struct ks_table *table, void *context)
{
    return ks_is_shape_header(table) || ks_is_tunableop_row(table);
}

/* aiter's lists with only M, N and K have the type in their names. */
static const char *dtype_in_name(const char *path)
{
    static const char *const words[] = {"a8w8", "a4w4", "bf16"};
    g_autofree char *name = g_path_get_basename(path);

    for (size_t i = 0; strstr(name, "tuned") && i < G_N_ELEMENTS(words); i++)
        if (strstr(name, words[i]))
            return words[i];
    return NULL;
}

static int read_any(const char *path, struct ks_shape_list *list, struct ks_error *err)
{
    struct ks_error cause;
    struct stat info;

    /* A log is read a second time. */
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return ks_fail(err, EINVAL, "%s must be a file, not a folder or a pipe", path);

    g_autoptr(ks_table) table = ks_table_open(
        path, starts_table, NULL,
        "header with M, N and K, no TunableOp row and no hipBLASLt call; a model's config.json "
        "goes with --model, and a grid file with --grid",
        &cause);
    if (table && ks_is_tunableop_row(table))
        return ks_read_tunableop(table, list, err);
    if (table) {
        list->implied_dtype = dtype_in_name(path);
        return ks_read_shape_table(table, list, err);
    }
    if (ks_read_hipblaslt(path, list, err) < 0)
        return -1;
    return list->shapes->len ? 0 : ks_fail(err, EINVAL, "%s", cause.text);
}

struct ks_shape_list *ks_shape_file_read(const char *path, GPtrArray *notes, struct ks_error *err)
{
    g_autoptr(ks_shape_list) list = ks_shape_list_create();

    if (read_any(path, list, err) < 0)
        return NULL;
    if (!list->shapes->len)
        ks_note(notes, "%s holds no shapes", path);
    return g_steal_pointer(&list);
}
