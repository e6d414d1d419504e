/* stream.h - a file in pieces, unpacked if it is gzipped, and without a UTF-8 byte order mark. */
#ifndef KS_STREAM_H
#define KS_STREAM_H
#include <glib.h>
#include <zlib.h>

#include "util/error.h"

struct ks_stream {
    const char *path;
    gzFile file;
    size_t size;          /* of the piece; 0 at the end */
    int64_t offset, line; /* where the piece begins, from 0 and from 1 */
    char piece[1 << 16];
};

/* It holds the first piece. Errors here and below are EINVAL, and name the file. */
struct ks_stream *ks_stream_open(const char *path, struct ks_error *err);
void ks_stream_close(struct ks_stream *stream);
typedef struct ks_stream ks_stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_stream, ks_stream_close)

int ks_stream_next(struct ks_stream *stream, struct ks_error *err);

/* The line of a position in the piece. */
int64_t ks_stream_line(const struct ks_stream *stream, size_t position);
#endif
