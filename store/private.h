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
    GStrv folders;

    /* For writing. */
    struct ks_owner *owner; /* NULL in a snapshot, and in a temporary store */
    struct ks_texts *texts; /* NULL in a snapshot */
    char *path_to_seal;     /* once it is open for writing */
    int64_t campaign;       /* 0 until one is begun */
    int64_t sequence;       /* of the last measurement */

    /* What readers were given to keep. */
    GHashTable *specs, *models, *devices; /* by id; they own nothing */
    GPtrArray *blocks;
    GStringChunk *strings;
};

/* An empty store in $TMPDIR that has no name there, to be filled from `folders` and never
 * committed. A ranking in it does not replace one under another pin. */
struct ks_store *ks_store_create_temporary(const char *const *folders, struct ks_error *err);
#endif
