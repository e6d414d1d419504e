#include "proto/transfer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "util/blobs.h"

#define PARALLEL_BLOBS 16

struct ks_downloads {
    struct ks_sender peer;
    GHashTable *parts; /* what has come so far, by blob; NULL for one that waits */
    GQueue waiting;    /* keys of `parts` */
};

static ssize_t read_piece(const struct ks_want *want, void *piece, int64_t *total)
{
    g_autofree char *path = *want->blob ? ks_blob_path(want->blob) : NULL;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat info;
    ssize_t size = -1;

    if (fd < 0)
        return -1;
    if (fstat(fd, &info) == 0) {
        *total = info.st_size;
        size = pread(fd, piece, KS_CHUNK_BYTES, want->offset);
    }
    close(fd);
    return size;
}

static void send_piece(struct ks_sender peer, const struct ks_want *want)
{
    struct ks_chunk chunk = {.blob = want->blob, .offset = want->offset};
    g_autofree void *piece = g_malloc(KS_CHUNK_BYTES);
    g_autofree void *frame = g_malloc(ZSTD_COMPRESSBOUND(KS_CHUNK_BYTES));
    ssize_t size = read_piece(want, piece, &chunk.total);
    ZSTD_CCtx *packer = ZSTD_createCCtx();

    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    size_t packed =
        ZSTD_compress2(packer, frame, ZSTD_COMPRESSBOUND(KS_CHUNK_BYTES), piece, MAX(size, 0));
    ZSTD_freeCCtx(packer);
    if (size < 0 || ZSTD_isError(packed))
        chunk.total = -1;
    else
        chunk.frame = (struct ks_bytes){frame, packed};
    peer.send(peer.context, KS_CHUNK, &chunk);
}

/* A bad copy that stayed would be asked for without end. One that is gone is built again. */
static void remove_if_damaged(const char *blob)
{
    g_autoptr(GBytes) content = ks_blob_get(blob);
    g_autofree char *path = ks_blob_path(blob);

    if (!content)
        unlink(path);
}

void ks_transfer_answer(struct ks_sender peer, const struct ks_want *want)
{
    if (!want->is_complaint)
        send_piece(peer, want);
    else if (*want->blob)
        remove_if_damaged(want->blob);
}

static void free_part(void *part)
{
    if (part)
        g_byte_array_unref(part);
}

struct ks_downloads *ks_downloads_create(struct ks_sender peer)
{
    struct ks_downloads *downloads = g_new0(struct ks_downloads, 1);

    downloads->peer = peer;
    downloads->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_part);
    return downloads;
}

void ks_downloads_destroy(struct ks_downloads *downloads)
{
    if (!downloads)
        return;
    g_queue_clear(&downloads->waiting);
    g_hash_table_unref(downloads->parts);
    g_free(downloads);
}

static void ask(struct ks_downloads *downloads, struct ks_want want)
{
    downloads->peer.send(downloads->peer.context, KS_WANT, &want);
}

static void start_more(struct ks_downloads *downloads)
{
    while (downloads->waiting.length &&
           g_hash_table_size(downloads->parts) - downloads->waiting.length < PARALLEL_BLOBS) {
        const char *blob = g_queue_pop_head(&downloads->waiting);

        g_hash_table_insert(downloads->parts, g_strdup(blob), g_byte_array_new());
        ask(downloads, (struct ks_want){.blob = blob});
    }
}

void ks_downloads_add(struct ks_downloads *downloads, const char *blob)
{
    if (g_hash_table_contains(downloads->parts, blob))
        return;
    char *name = g_strdup(blob);
    g_hash_table_insert(downloads->parts, name, NULL);
    g_queue_push_tail(&downloads->waiting, name);
    start_more(downloads);
}

static enum ks_download_state add_piece(GByteArray *part, const struct ks_chunk *chunk,
                                        struct ks_error *err)
{
    guint before = part->len;
    struct ks_hash hash;

    if (chunk->total <= before || chunk->total > (int64_t)KS_BLOB_MAX_BYTES)
        return KS_DOWNLOAD_LOST;
    size_t due = MIN((size_t)chunk->total - before, KS_CHUNK_BYTES);
    g_byte_array_set_size(part, before + (guint)due);
    if (ZSTD_decompress(part->data + before, due, chunk->frame.data, chunk->frame.size) != due)
        return KS_DOWNLOAD_LOST;
    if (part->len < chunk->total)
        return KS_DOWNLOAD_GOES_ON;
    if (!g_str_equal(ks_hash_of(part->data, part->len).hex, chunk->blob))
        return KS_DOWNLOAD_LOST;
    return ks_blob_put(part->data, part->len, &hash, err) < 0 ? KS_DOWNLOAD_FAILED
                                                              : KS_DOWNLOAD_DONE;
}

enum ks_download_state ks_downloads_take(struct ks_downloads *downloads,
                                         const struct ks_chunk *chunk, struct ks_error *err)
{
    GByteArray *part = g_hash_table_lookup(downloads->parts, chunk->blob);

    if (!part || chunk->offset != part->len)
        return KS_DOWNLOAD_GOES_ON;
    enum ks_download_state state = add_piece(part, chunk, err);
    if (state == KS_DOWNLOAD_GOES_ON) {
        ask(downloads, (struct ks_want){.blob = chunk->blob, .offset = part->len});
    } else {
        if (state == KS_DOWNLOAD_LOST)
            ask(downloads, (struct ks_want){.blob = chunk->blob, .is_complaint = true});
        g_hash_table_remove(downloads->parts, chunk->blob);
        start_more(downloads);
    }
    return state;
}
