/* blobs.h - files named by the hash of their content, in the user's cache.
 * Any number of processes may share them. */
#ifndef KS_BLOBS_H
#define KS_BLOBS_H
#include <glib.h>

#include "util/error.h"
#include "util/hash.h"

#define KS_BLOB_MAX_BYTES ((size_t)1 << 30)

/* $XDG_CACHE_HOME/ksweep, for g_free. */
char *ks_cache_root(void);

/* A path below that: KIND/ab/cdef... for the valid hash abcdef... For g_free. */
char *ks_cache_path(const char *kind, const char *hash);

int ks_blob_put(const void *data, size_t size, struct ks_hash *hash, struct ks_error *err);

/* The content, checked against its name. A damaged blob is removed. NULL if there is none. */
GBytes *ks_blob_get(const char *hash);

/* Whether a file of that name exists; its content is not read. */
bool ks_blob_exists(const char *hash);

/* Where the blob is or would be, for g_free. */
char *ks_blob_path(const char *hash);
#endif
