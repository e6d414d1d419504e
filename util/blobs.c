#include "util/blobs.h"

#include <string.h>
#include <unistd.h>

#include "util/file.h"

char *ks_cache_root(void)
{
    g_autofree char *root = g_build_filename(g_get_user_cache_dir(), "ksweep", NULL);

    /* Absolute, since children work in other folders. */
    return g_canonicalize_filename(root, NULL);
}

char *ks_cache_path(const char *kind, const char *hash)
{
    g_autofree char *root = ks_cache_root();

    g_assert(ks_hash_is_valid(hash));
    return g_strdup_printf("%s/%s/%.2s/%s", root, kind, hash, hash + 2);
}

char *ks_blob_path(const char *hash)
{
    return ks_cache_path("blobs", hash);
}

int ks_blob_put(const void *data, size_t size, struct ks_hash *hash, struct ks_error *err)
{
    *hash = ks_hash_of(data, size);
    g_autofree char *path = ks_blob_path(hash->hex);
    if (ks_file_write(path, data, size, err) < 0)
        return ks_fail_within(err, "compile cache (XDG_CACHE_HOME moves it)");
    return 0;
}

GBytes *ks_blob_get(const char *hash)
{
    g_autofree char *path = ks_blob_path(hash);
    size_t size;
    g_autofree char *data = ks_file_read(path, KS_BLOB_MAX_BYTES, &size, NULL);

    if (!data)
        return NULL;
    if (strcmp(ks_hash_of(data, size).hex, hash) != 0) {
        unlink(path);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

bool ks_blob_exists(const char *hash)
{
    g_autofree char *path = ks_hash_is_valid(hash) ? ks_blob_path(hash) : NULL;

    return path && access(path, R_OK) == 0;
}
