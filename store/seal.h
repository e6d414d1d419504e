/* seal.h - a checksum of a store at rest, since SQLite cannot tell a changed time from a true one.
 *
 * A writer removes the seal with its first commit, and sets it when it closes. */
#ifndef KS_SEAL_H
#define KS_SEAL_H
#include "store/db.h"

/* `path` is the file that `db` has open. Fails with EINVAL if it has a seal and is not as it was.
 */
int ks_db_check_seal(struct ks_db *db, const char *path, struct ks_error *err);

/* Drops what is not committed. */
int ks_db_seal(struct ks_db *db, const char *path, struct ks_error *err);
#endif
