#include "workload/lines.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "util/bom.h"

#define BLOCK_BYTES 65536

struct ks_lines {
    char *path;
    GIOChannel *channel;
    GString *buffer;
    size_t start; /* of what is not yet given */
    long number;
    bool follows_cr;
};

struct ks_lines *ks_lines_open(const char *path, struct ks_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char mark[2];

    if (fd < 0) {
        ks_error_set(err, EINVAL, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    /* With its byte order named, the mark comes through. GLib aborts on input with no output. */
    const char *encoding = pread(fd, mark, 2, 0) != 2         ? NULL
                           : memcmp(mark, "\xff\xfe", 2) == 0 ? "UTF-16LE"
                           : memcmp(mark, "\xfe\xff", 2) == 0 ? "UTF-16BE"
                                                              : NULL;
    struct ks_lines *lines = g_new(struct ks_lines, 1);

    *lines = (struct ks_lines){g_strdup(path), g_io_channel_unix_new(fd), g_string_new(NULL)};
    g_io_channel_set_close_on_unref(lines->channel, TRUE);
    g_io_channel_set_encoding(lines->channel, encoding, NULL);
    g_io_channel_set_buffer_size(lines->channel, BLOCK_BYTES);
    return lines;
}

void ks_lines_close(struct ks_lines *lines)
{
    if (!lines)
        return;
    g_io_channel_unref(lines->channel);
    g_string_free(lines->buffer, TRUE);
    g_free(lines->path);
    g_free(lines);
}

/* Returns 1, or 0 at the end of the file, or -1. */
static int read_block(struct ks_lines *lines, struct ks_error *err)
{
    g_autoptr(GError) error = NULL;
    char block[BLOCK_BYTES];
    gsize size = 0;

    g_io_channel_read_chars(lines->channel, block, sizeof block, &size, &error);
    if (error)
        return ks_fail(err, EINVAL, "cannot read %s: %s", lines->path, error->message);
    if (memchr(block, 0, size))
        return ks_fail(err, EINVAL, "%s is not text; save it as CSV or unpack it", lines->path);
    g_string_erase(lines->buffer, 0, (gssize)lines->start);
    g_string_append_len(lines->buffer, block, (gssize)size);
    lines->start = 0;
    return size > 0;
}

int ks_lines_next(struct ks_lines *lines, const char **line, struct ks_error *err)
{
    for (int more = 1;;) {
        char *text = lines->buffer->str + lines->start;
        size_t length = strcspn(text, "\r\n");

        if (lines->follows_cr && *text) {
            lines->start += *text == '\n';
            lines->follows_cr = false;
        } else if (length > KS_LINE_MAX_BYTES) {
            return ks_fail(err, EINVAL, "%s:%ld: the line is longer than %d bytes", lines->path,
                           lines->number + 1, KS_LINE_MAX_BYTES);
        } else if (text[length] || (!more && length)) {
            lines->follows_cr = text[length] == '\r';
            lines->start += length + (text[length] != 0);
            text[length] = 0;
            *line = text + (lines->number++ ? 0 : ks_bom_length(text));
            return 1;
        } else if (!more || (more = read_block(lines, err)) < 0) {
            return more;
        }
    }
}

long ks_lines_number(const struct ks_lines *lines)
{
    return lines->number;
}
