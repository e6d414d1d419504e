/* A record's file holds the hash of the rest, and then the record in MessagePack. */
#include "worker/compile/cache.h"

#include <string.h>

#include "util/blobs.h"
#include "util/file.h"

#define RECORD_MAX_BYTES (1 << 20)

#define KS_THIS struct ks_cache_record
static KS_LAYOUT(record_layout, KS_NESTED(artifact, ks_artifact_layout), KS_FIELD(TEXT, log),
                 KS_FIELD(HASH, sources));
#undef KS_THIS

int ks_cache_put(const struct ks_cache_record *record, struct ks_error *err)
{
    g_autofree char *path = ks_cache_path("units", record->artifact.id);
    g_autoptr(GBytes) body = ks_encode(0, &record_layout, record);
    size_t size;
    const char *data = g_bytes_get_data(body, &size);
    g_autoptr(GString) file = g_string_new(ks_hash_of(data, size).hex);

    g_string_append_len(file, data, (gssize)size);
    if (ks_file_write(path, file->str, file->len, err) < 0)
        return ks_fail_within(err, "compile cache (XDG_CACHE_HOME moves it)");
    return 0;
}

static struct ks_message *read_record(const char *key)
{
    const struct ks_layout *layout = &record_layout;
    g_autofree char *path = ks_cache_path("units", key);
    size_t size;
    g_autofree char *file = ks_file_read(path, RECORD_MAX_BYTES, &size, NULL);

    if (!file || size < KS_HASH_LENGTH)
        return NULL;
    const char *body = file + KS_HASH_LENGTH;
    size -= KS_HASH_LENGTH;
    if (memcmp(file, ks_hash_of(body, size).hex, KS_HASH_LENGTH) != 0)
        return NULL;
    return ks_decode(&layout, 1, body, size, NULL);
}

struct ks_message *ks_cache_get(const char *key, const char *sources)
{
    g_autoptr(ks_message) message = read_record(key);
    const struct ks_cache_record *record = message ? message->body : NULL;

    if (!record || !g_str_equal(record->artifact.id, key))
        return NULL;
    if (!*record->artifact.blob)
        return g_str_equal(record->sources, sources) ? g_steal_pointer(&message) : NULL;
    g_autoptr(GBytes) blob = ks_blob_get(record->artifact.blob);
    return blob ? g_steal_pointer(&message) : NULL;
}
