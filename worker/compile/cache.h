/* cache.h - what became of a unit, by its key. Any number of processes may share the records. */
#ifndef KS_CACHE_H
#define KS_CACHE_H
#include "proto/codec.h"

/* An artifact, or a compile error with only the artifact's id. */
struct ks_cache_record {
    struct ks_artifact artifact;
    const char *log;
    const char *sources; /* the hash of the files whose lines the log names */
};

int ks_cache_put(const struct ks_cache_record *record, struct ks_error *err);

/* The body is a struct ks_cache_record. NULL if the record or its blob is missing or damaged, or if
 * it is an error in other sources. */
struct ks_message *ks_cache_get(const char *key, const char *sources);
#endif
