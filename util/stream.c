#include "util/stream.h"

#include <string.h>

#include "util/bom.h"

struct ks_stream *ks_stream_open(const char *path, struct ks_error *err)
{
    g_autoptr(ks_stream) stream = g_new0(struct ks_stream, 1);
    size_t mark = strlen(KS_BOM);

    stream->path = path;
    stream->line = 1;
    if (!(stream->file = gzopen(path, "rbe"))) {
        ks_error_set(err, EINVAL, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (ks_stream_next(stream, err) < 0)
        return NULL;
    if (stream->size >= mark && memcmp(stream->piece, KS_BOM, mark) == 0) {
        stream->size -= mark;
        stream->offset = (int64_t)mark;
        memmove(stream->piece, stream->piece + mark, stream->size);
    }
    return g_steal_pointer(&stream);
}

void ks_stream_close(struct ks_stream *stream)
{
    if (stream && stream->file)
        gzclose(stream->file);
    g_free(stream);
}

int ks_stream_next(struct ks_stream *stream, struct ks_error *err)
{
    int code;

    stream->line = ks_stream_line(stream, stream->size);
    stream->offset += (int64_t)stream->size;

    int size = gzread(stream->file, stream->piece, sizeof stream->piece);
    gzerror(stream->file, &code);
    if (code == Z_ERRNO)
        return ks_fail(err, EINVAL, "cannot read %s: %s", stream->path, g_strerror(errno));
    if (code == Z_BUF_ERROR)
        return ks_fail(err, EINVAL, "%s: the file is truncated: its gzip data stops early",
                       stream->path);
    if (size < 0)
        return ks_fail(err, EINVAL, "%s: its gzip data is damaged", stream->path);
    stream->size = (size_t)size;
    return 0;
}

int64_t ks_stream_line(const struct ks_stream *stream, size_t position)
{
    const char *end = stream->piece + position;
    int64_t line = stream->line;

    for (const char *at = stream->piece; (at = memchr(at, '\n', end - at)); at++)
        line++;
    return line;
}
