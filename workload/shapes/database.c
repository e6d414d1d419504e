#include "workload/shapes/database.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "workload/shapes/notes.h"
#include "workload/shapes/sheet.h"
#include "workload/shapes/signature.h"

struct update {
    const struct ks_router *router;
    const struct ks_selection *selection;
    GPtrArray *notes;
    struct ks_error *err;
};

struct file {
    char *path, *kernel_type;
    GString *text; /* what it is to hold, if it gains rows */
    size_t rows_added;
};

/* Where a stored row ends, for adding cells to it. */
struct ending {
    long line;
    int width;
};

static void destroy_file(void *data)
{
    struct file *file = data;

    if (file->text)
        g_string_free(file->text, TRUE);
    g_free(file->path);
    g_free(file->kernel_type);
    g_free(file);
}

static void add_file(GPtrArray *files, const char *folder, const char *name)
{
    struct file *file = g_new0(struct file, 1);

    file->path = g_build_filename(folder, name, NULL);
    file->kernel_type = g_strndup(name, strlen(name) - strlen(".csv"));
    g_ptr_array_add(files, file);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(struct file *const *)a)->path, (*(struct file *const *)b)->path);
}

static int find_files(const char *folder, const char *only, GPtrArray *files, struct ks_error *err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, &error);

    if (!dir)
        return ks_fail(err, EINVAL, "%s", error->message);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            if (g_str_has_suffix(name, ".csv") && !strstr(name, ".tmp.csv") &&
                (!only || strcmp(name, only) == 0))
                add_file(files, folder, name);
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                   !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   find_files(path, only, files, err) < 0) {
            return -1;
        }
    }
    return 0;
}

static bool is_header(const struct ks_table *table, void *context)
{
    return ks_table_column(table, ks_sheet_columns[KS_INPUTS].shapes) >= 0;
}

static void note_row(const struct ks_table *table, GPtrArray *cells, GArray *endings)
{
    struct ending ending = {ks_table_last_line(table), ks_table_width(table)};

    for (int i = 0; cells && i < ending.width; i++)
        g_ptr_array_add(cells, g_strdup(ks_table_cell(table, i)));
    g_array_append_val(endings, ending);
}

/* Fill the sheet and `endings` from the file, and leave in `rows` those that it lacks. */
static int read_stored(struct ks_table *table, const struct file *file, struct ks_sheet *sheet,
                       GArray *endings, GPtrArray *rows, struct ks_error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) stored = ks_rows_create();
    struct ks_signing signing = {
        file->kernel_type,
        !table || ks_table_column(table, ks_sheet_columns[KS_OUTPUTS].shapes) >= 0};
    int status = 0;

    if (table) {
        sheet->separator = ks_table_separator(table);
        note_row(table, sheet->header, endings);
    }
    while (table && (status = ks_table_next(table, err)) > 0) {
        bool is_template = endings->len == 1;
        const struct ks_row *row = ks_rows_add_stored(stored, table);

        if (ks_table_width(table) > (int)sheet->header->len)
            return ks_table_fail(table, err, "the row has %d cells, but the header has %u",
                                 ks_table_width(table), sheet->header->len);
        note_row(table, is_template ? sheet->template : NULL, endings);
        for (guint i = 0; is_template && i < rows->len; i++)
            ks_row_align(rows->pdata[i], row);
        g_hash_table_add(seen, ks_row_signature(row, &signing));
        g_ptr_array_set_size(stored, 0);
    }
    for (guint i = 0; endings->len < 2 && i < rows->len; i++)
        ks_row_align(rows->pdata[i], &(struct ks_row){{(char *[]){NULL}, (char *[]){NULL}}});
    ks_rows_drop_repeats(rows, ks_row_signature, &signing, seen);
    return status;
}

/* Copy the file's lines, giving the header and each row the cells of any added columns. */
static void append_stored(GString *text, const char *old, const struct ks_sheet *sheet,
                          const GArray *endings)
{
    const struct ending *header = (void *)endings->data, *next = header;
    int width = (int)sheet->header->len;

    for (long line = 1; *old; line++) {
        size_t length = strcspn(old, "\r\n");
        size_t end = g_str_has_prefix(old + length, "\r\n") ? 2 : old[length] != 0;

        g_string_append_len(text, old, (gssize)length);
        if (next < header + endings->len && next->line == line) {
            if (next == header)
                ks_sheet_append_header(sheet, header->width, text);
            for (int i = next->width; next != header && width > header->width && i < width; i++)
                g_string_append_c(text, sheet->separator);
            next++;
        }
        g_string_append_len(text, end ? old + length : sheet->line_end, end ? (gssize)end : -1);
        old += length + end;
    }
}

static int plan_file(const struct update *update, struct file *file)
{
    g_autoptr(ks_sheet) sheet = ks_sheet_create();
    g_autoptr(GArray) endings = g_array_new(FALSE, FALSE, sizeof(struct ending));
    g_autoptr(GPtrArray) rows = ks_router_rows(update->router, file->kernel_type, update->err);
    g_autoptr(ks_table) table = NULL;
    g_autofree char *old = NULL;
    struct ks_error cause;
    size_t size = 0;

    if (!rows || !rows->len)
        return rows ? 0 : -1;
    if (g_file_test(file->path, G_FILE_TEST_EXISTS) &&
        !(old = ks_file_read(file->path, KS_DATABASE_MAX_FILE_BYTES, &size, update->err)))
        return -1;
    if (size && strlen(old) != size)
        return ks_fail(update->err, EINVAL, "%s is not UTF-8 text; save it as CSV", file->path);
    if (size &&
        !(table = ks_table_open(file->path, is_header, NULL, "column 'Input Shapes'", &cause))) {
        ks_note(update->notes, "%s, so it is left alone", cause.text);
        return 0;
    }
    if (size && !strstr(old, "\r\n") && strchr(old, '\n'))
        sheet->line_end = "\n";
    if (read_stored(table, file, sheet, endings, rows, update->err) < 0)
        return -1;
    ks_rows_select(rows, file->kernel_type, update->selection, update->notes);
    if (!(file->rows_added = rows->len))
        return 0;
    ks_rows_sort(rows);
    ks_sheet_widen(sheet, rows);
    file->text = g_string_new(NULL);
    if (size) {
        append_stored(file->text, old, sheet, endings);
    } else {
        ks_sheet_append_header(sheet, 0, file->text);
        g_string_append(file->text, sheet->line_end);
    }
    ks_sheet_append_rows(sheet, rows, file->text);
    return 0;
}

/* Measurements cannot be made again at will, so unlike ks_file_write this syncs the disk. It also
 * keeps the file's mode, and a link to it. */
static int write_file(const struct file *file, struct ks_error *err)
{
    g_autofree char *target = realpath(file->path, NULL);
    g_autoptr(GError) error = NULL;
    struct stat info;
    bool exists = target && stat(target, &info) == 0;

    if (exists && access(target, W_OK) < 0)
        return ks_fail_errno(err, "cannot write %s", file->path);
    if (!g_file_set_contents_full(exists ? target : file->path, file->text->str,
                                  (gssize)file->text->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  exists ? 0600 : 0666, &error))
        return ks_fail(err, EIO, "%s is unchanged: %s", file->path, error->message);
    if (exists && chmod(target, info.st_mode & 07777) < 0)
        return ks_fail_errno(err, "cannot restore the mode of %s", file->path);
    return 0;
}

static int update_files(const struct update *update, const char *folder, const char *kernel_type,
                        ks_database_visitor *visit, void *context)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(destroy_file);
    g_autofree char *only = kernel_type ? g_strconcat(kernel_type, ".csv", NULL) : NULL;

    if (only && strchr(only, '/'))
        return ks_fail(update->err, EINVAL, "'%s' cannot be a file's name", only);
    if (find_files(folder, only, files, update->err) < 0)
        return -1;
    if (only && !files->len)
        add_file(files, folder, only);
    if (!files->len)
        return ks_fail(update->err, EINVAL, "%s has no CSV files; name a kernel type to start one",
                       folder);
    g_ptr_array_sort(files, compare_files);
    for (guint i = 0; i < files->len; i++)
        if (plan_file(update, files->pdata[i]) < 0)
            return -1;
    for (guint i = 0; i < files->len; i++) {
        const struct file *file = files->pdata[i];

        if (file->text && write_file(file, update->err) < 0)
            return -1;
        visit(context, file->path, file->rows_added);
    }
    return 0;
}

int ks_database_update(const char *folder, const struct ks_router *router, const char *kernel_type,
                       const struct ks_selection *selection, ks_database_visitor *visit,
                       void *context, GPtrArray *notes, struct ks_error *err)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock < 0)
        return ks_fail(err, EINVAL, "cannot open the folder %s: %s", folder, g_strerror(errno));
    /* Two updates take turns. A file system with no locks is still updated. */
    (void)flock(lock, LOCK_EX);
    int status = update_files(&(struct update){router, selection, notes, err}, folder, kernel_type,
                              visit, context);
    close(lock);
    return status;
}
