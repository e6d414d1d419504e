#include "util/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

char *ks_file_read(const char *path, size_t limit_bytes, size_t *size, struct ks_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char block[65536];
    ssize_t got = -1;

    while (fd >= 0 && text->len <= limit_bytes &&
           (got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        g_string_append_len(text, block, got);
    if (got < 0)
        ks_error_set_errno(err, "cannot read %s", path);
    else if (got > 0)
        ks_error_set(err, EFBIG, "%s is larger than the limit of %zu bytes", path, limit_bytes);
    if (fd >= 0)
        close(fd);
    if (got)
        return NULL;
    if (size)
        *size = text->len;
    return g_string_free(g_steal_pointer(&text), FALSE);
}

int ks_write_all(int fd, const void *data, size_t size)
{
    for (const char *at = data; size;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, at, size));

        if (put < 0)
            return -1;
        at += put;
        size -= (size_t)put;
    }
    return 0;
}

int ks_file_write(const char *path, const void *data, size_t size, struct ks_error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);

    if (g_mkdir_with_parents(folder, 0777) < 0)
        return ks_fail_errno(err, "cannot make the folder %s", folder);
    /* Not g_file_set_contents: it syncs the disk, and loses errno values such as EDQUOT. */
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return ks_fail_errno(err, "cannot write in %s", folder);
    int written = ks_write_all(fd, data, size);
    if (close(fd) == 0 && written == 0 && rename(draft, path) == 0)
        return 0;
    ks_error_set_errno(err, "cannot write %s", path);
    unlink(draft);
    return -1;
}

int ks_file_write_text(const char *folder, const char *name, const char *text, struct ks_error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return ks_file_write(path, text, strlen(text), err);
}

int ks_file_write_in_place(const char *path, const char *text, struct ks_error *err)
{
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text, file) >= 0;

    return file && fclose(file) == 0 && is_written ? 0
                                                   : ks_fail_errno(err, "cannot write %s", path);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)remove(path);
    return 0;
}

void ks_file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
