/* file.h - whole files and folders. */
#ifndef KS_FILE_H
#define KS_FILE_H
#include <stddef.h>

#include "util/error.h"

/* The file's bytes with a NUL after them, for g_free; `size` may be NULL.
 * Returns NULL with EFBIG for a file longer than `limit_bytes`. */
char *ks_file_read(const char *path, size_t limit_bytes, size_t *size, struct ks_error *err);

/* Replace `path`, making its folders. A reader sees the old file or the new, never a part. */
int ks_file_write(const char *path, const void *data, size_t size, struct ks_error *err);

/* Likewise, for a text under `folder`. */
int ks_file_write_text(const char *folder, const char *name, const char *text,
                       struct ks_error *err);

/* Write as a shell's `>` does, for a path that a user names: it may be a link, a pipe or a device.
 * No folder is made. */
int ks_file_write_in_place(const char *path, const char *text, struct ks_error *err);

/* Write all of `data` to a descriptor that blocks. Returns 0, or -1 with errno set. */
int ks_write_all(int fd, const void *data, size_t size);

/* Remove a file or a folder with all that it holds, following no link. */
void ks_file_remove_tree(const char *path);
#endif
