#include "store/seal.h"

#include <stdio.h>
#include <zlib.h>

#include "store/copy.h"

#define HEADER_BYTES 100 /* SQLite's, with counters that any commit may change */
#define SEALS_PAGE 2     /* of the first table */

/* Returns the CRC-32 of the rest of the file, or -1. */
static int64_t sum_pages(struct ks_db *db, const char *path, struct ks_error *err)
{
    uLong sum = 0;
    int64_t page_bytes;

    if (ks_db_read_int(db, "PRAGMA page_size", NULL, &page_bytes, err) < 0)
        return -1;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ks_fail_errno(err, "cannot read %s", path);
    g_autofree Bytef *page = g_malloc(page_bytes);

    for (int64_t number = 1; fread(page, page_bytes, 1, file); number++) {
        int64_t start = number == 1 ? HEADER_BYTES : 0;

        if (number != SEALS_PAGE)
            sum = crc32_z(sum, page + start, page_bytes - start);
    }
    int64_t result = ferror(file) ? ks_fail_errno(err, "cannot read %s", path) : (int64_t)sum;

    (void)fclose(file);
    return result;
}

/* The seal's high half is the schema's version. That rises when SQLite's own tools move the pages
 * (VACUUM, .backup, CREATE INDEX), and the seal then lapses. */
int ks_db_check_seal(struct ks_db *db, const char *path, struct ks_error *err)
{
    int64_t sealed, version;

    if (ks_log_has_content(path))
        return 0;
    if (ks_db_read_int(db, "SELECT ifnull(max(seal), 0) FROM store", NULL, &sealed, err) < 0 ||
        ks_db_read_int(db, "PRAGMA schema_version", NULL, &version, err) < 0)
        return -1;
    if (!sealed || sealed >> 32 != version)
        return 0;
    int64_t sum = sum_pages(db, path, err);

    if (sum < 0 || sum == (uint32_t)sealed)
        return sum < 0 ? -1 : 0;
    return ks_db_fail_damaged(db, err, "its checksum shows that it changed after its last run");
}

int ks_db_seal(struct ks_db *db, const char *path, struct ks_error *err)
{
    int64_t version;

    if (ks_db_check_writable(db, err) < 0 ||
        (ks_db_in_transaction(db) && ks_db_execute(db, "ROLLBACK", err) < 0) ||
        ks_db_execute(db, "PRAGMA wal_checkpoint", err) < 0 ||
        ks_db_read_int(db, "PRAGMA schema_version", NULL, &version, err) < 0)
        return -1;
    int64_t sum = sum_pages(db, path, err);

    if (sum < 0 || ks_db_write(db, "UPDATE store SET seal = ?1 << 32 | ?2",
                               SQL_VALUES(SQL_INT(version), SQL_INT(sum)), err) < 0)
        return -1;
    return ks_db_commit(db, err);
}
