/* schema.h - the store's tables, and telling a store from other files. */
#ifndef KS_STORE_SCHEMA_H
#define KS_STORE_SCHEMA_H
#include "store/db.h"

/* Look at the file's first bytes, before SQLite can try to repair it. Fails with EINVAL, calling it
 * `name`, unless it is empty or one of ours. */
int ks_schema_check_file(const char *path, const char *name, struct ks_error *err);

/* Returns the format, 0 if the tables are still to be made, or -1, as for a newer store. */
int ks_schema_check_version(struct ks_db *db, const char *name, struct ks_error *err);

/* Bring the tables from that format to today's, in a transaction that the caller commits. */
int ks_schema_upgrade(struct ks_db *db, int version, struct ks_error *err);

/* Read every page, and fail with EINVAL if any is damaged. */
int ks_schema_check_pages(struct ks_db *db, struct ks_error *err);

/* Make the tables, in a transaction that the caller commits. */
int ks_schema_create(struct ks_db *db, struct ks_error *err);
#endif
