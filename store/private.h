/* private.h - what the files that implement store.h share. */
#ifndef KS_STORE_PRIVATE_H
#define KS_STORE_PRIVATE_H
#include "store/db.h"
#include "store/owner.h"
#include "store/store.h"
#include "store/texts.h"
#include "util/hash.h"

struct ks_store {
    struct ks_db *db;
    struct ks_hash identity;

    /* For writing. */
    struct ks_owner *owner; /* NULL in a snapshot */
    struct ks_texts *texts; /* likewise */
    int64_t campaign;       /* 0 until one is begun */
    int64_t sequence;       /* of the last measurement */

    /* What readers were given to keep. */
    GHashTable *specs, *models, *devices; /* by id; they own nothing */
    GPtrArray *blocks;
    GStringChunk *strings;
};
#endif
