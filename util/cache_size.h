/* cache_size.h - how much the user's cache holds, and keeping it within its limit.
 * Any entry may go at any time: whoever misses one makes it again. */
#ifndef KS_CACHE_SIZE_H
#define KS_CACHE_SIZE_H
#include <stdint.h>

#include "util/error.h"

struct ks_cache_size {
    int64_t files, bytes; /* the bytes that they take on disk */
};

/* $KSWEEP_CACHE_LIMIT, such as 500M or 20G, or else the default. */
int ks_cache_limit(int64_t *limit_bytes, struct ks_error *err);

/* Remove the files that were used longest ago until the rest fit, and return what is left. */
struct ks_cache_size ks_cache_trim(int64_t limit_bytes);

/* The same, unless it was done in the last few minutes: it has to look at every file. */
void ks_cache_trim_if_due(int64_t limit_bytes);
#endif
