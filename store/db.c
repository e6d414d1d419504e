#include "store/db.h"

#define MIN_CHECKPOINT_PAGES 1024

struct ks_db {
    sqlite3 *sqlite;
    char *name;
    GHashTable *idle;        /* from an SQL literal to its statement, while no query uses it */
    int log_pages;           /* as of the last commit */
    struct ks_error failure; /* its code is 0 until writing ends */
};

void ks_db_set_damaged(const struct ks_db *db, struct ks_error *err, const char *how)
{
    ks_error_set(err, EINVAL, "%s is damaged (%s); restore it, or use another folder", db->name,
                 how);
}

/* Call straight after the failure: SQLite does not keep the errno of a failed commit. */
static int fail_sqlite(const struct ks_db *db, int result, struct ks_error *err)
{
    int cause = result == SQLITE_FULL ? ENOSPC : errno;
    const char *message = sqlite3_errmsg(db->sqlite);
    bool is_io = result == SQLITE_FULL || result == SQLITE_IOERR || result == SQLITE_CANTOPEN;

    /* Our statements are right for our schema, so one that is refused has met another. */
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR)
        return ks_db_fail_damaged(db, err, message);
    if (is_io && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG))
        return ks_fail(err, ENOSPC,
                       "no room to write %s: %s; what it has recorded is intact, so make room and "
                       "run the same command again",
                       db->name, g_strerror(cause));
    if (is_io && cause)
        return ks_fail(err, EIO, "cannot use %s: %s (%s)", db->name, message, g_strerror(cause));
    return ks_fail(err, EIO, "cannot use %s: %s", db->name, message);
}

/* Having this hook also turns SQLite's own checkpoints off. */
static int note_log_size(void *db, sqlite3 *sqlite, const char *schema, int pages)
{
    ((struct ks_db *)db)->log_pages = pages;
    return SQLITE_OK;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

struct ks_db *ks_db_open(const char *path, const char *name, struct ks_error *err)
{
    struct ks_db *db = g_new0(struct ks_db, 1);
    /* Absolute, since SQLite may take a path that begins with "file:" for a URI. */
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_build_filename(g_path_is_absolute(path) ? "" : here, path, NULL);
    int result = sqlite3_open_v2(absolute, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                 "unix-none");

    db->name = g_strdup(name);
    db->idle = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    if (result == SQLITE_OK) {
        ks_db_tidy_on_close(db, false);
        sqlite3_wal_hook(db->sqlite, note_log_size, db);
        /* Exclusive mode keeps the log's index in memory, where it needs no shared mapping. */
        result = sqlite3_exec(db->sqlite,
                              "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
                              "PRAGMA cache_spill = OFF; PRAGMA cache_size = -16384;"
                              "PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF",
                              NULL, NULL, NULL);
    }
    if (result == SQLITE_OK)
        return db;
    fail_sqlite(db, result, err);
    ks_db_close(db);
    return NULL;
}

void ks_db_close(struct ks_db *db)
{
    int saved = errno;

    if (!db)
        return;
    g_hash_table_destroy(db->idle);
    sqlite3_close(db->sqlite);
    g_free(db->name);
    g_free(db);
    errno = saved;
}

void ks_db_tidy_on_close(struct ks_db *db, bool tidy)
{
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !tidy, NULL);
}

int ks_db_execute(struct ks_db *db, const char *sql, struct ks_error *err)
{
    errno = 0;
    int result = sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL);

    return result == SQLITE_OK ? 0 : fail_sqlite(db, result, err);
}

static int bind_value(sqlite3_stmt *statement, int position, const struct ks_sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, position, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, position, value->text ? value->text : "", -1,
                                 SQLITE_STATIC);
    default:
        g_assert(value->type == SQLITE_BLOB);
        return sqlite3_bind_blob64(statement, position, value->bytes.size ? value->bytes.data : "",
                                   value->bytes.size, SQLITE_STATIC);
    }
}

ks_query ks_db_query(struct ks_db *db, const char *sql, const struct ks_sql_value *values)
{
    ks_query query = {db, sql, NULL, SQLITE_OK};

    errno = 0;
    if (!g_hash_table_steal_extended(db->idle, sql, NULL, (void **)&query.row))
        query.result = sqlite3_prepare_v2(db->sqlite, sql, -1, &query.row, NULL);
    int count = values ? sqlite3_bind_parameter_count(query.row) : 0;
    for (int i = 0; i < count && query.result == SQLITE_OK; i++)
        query.result = bind_value(query.row, i + 1, &values[i]);
    return query;
}

void ks_query_clear(ks_query *query)
{
    int saved = errno;

    if (query->row) {
        sqlite3_reset(query->row);
        g_hash_table_insert(query->db->idle, (void *)query->sql, query->row);
    }
    errno = saved;
}

bool ks_query_next(ks_query *query)
{
    if (query->result == SQLITE_OK || query->result == SQLITE_ROW)
        query->result = sqlite3_step(query->row);
    return query->result == SQLITE_ROW;
}

int ks_query_status(const ks_query *query, struct ks_error *err)
{
    if (query->result == SQLITE_ROW || query->result == SQLITE_DONE)
        return 0;
    return fail_sqlite(query->db, query->result, err);
}

int ks_query_expect(ks_query *query, const char *what, struct ks_error *err)
{
    if (ks_query_next(query))
        return 0;
    if (ks_query_status(query, err) < 0)
        return -1;
    return ks_fail(err, ENOENT, "%s holds no such %s", query->db->name, what);
}

int ks_db_read_int(struct ks_db *db, const char *sql, const struct ks_sql_value *values,
                   int64_t *value, struct ks_error *err)
{
    g_auto(ks_query) query = ks_db_query(db, sql, values);

    if (ks_query_expect(&query, "row", err) < 0)
        return -1;
    *value = ks_query_int(&query, 0);
    return 0;
}

int ks_db_check_writable(const struct ks_db *db, struct ks_error *err)
{
    return db->failure.code ? ks_fail(err, db->failure.code, "%s", db->failure.text) : 0;
}

int ks_db_abandon(struct ks_db *db, const struct ks_error *cause, struct ks_error *err)
{
    if (!db->failure.code)
        db->failure = *cause;
    if (ks_db_in_transaction(db))
        ks_db_execute(db, "ROLLBACK", NULL);
    ks_db_check_writable(db, err);
    return -1;
}

static int change(struct ks_db *db, const char *sql, const struct ks_sql_value *values,
                  struct ks_error *err)
{
    struct ks_error cause;

    if (ks_db_check_writable(db, err) < 0)
        return -1;
    ks_query query = ks_db_query(db, sql, values);
    ks_query_next(&query);
    int status = ks_query_status(&query, &cause);
    ks_query_clear(&query);
    return status < 0 ? ks_db_abandon(db, &cause, err) : 0;
}

int ks_db_write(struct ks_db *db, const char *sql, const struct ks_sql_value *values,
                struct ks_error *err)
{
    if (!ks_db_in_transaction(db) && change(db, "BEGIN IMMEDIATE", NULL, err) < 0)
        return -1;
    return change(db, sql, values, err) < 0 ? -1 : sqlite3_changes(db->sqlite);
}

int64_t ks_db_last_id(const struct ks_db *db)
{
    return sqlite3_last_insert_rowid(db->sqlite);
}

bool ks_db_in_transaction(const struct ks_db *db)
{
    return !sqlite3_get_autocommit(db->sqlite);
}

int ks_db_commit(struct ks_db *db, struct ks_error *err)
{
    return change(db, "COMMIT", NULL, err);
}

int ks_db_memory_bytes(struct ks_db *db)
{
    int bytes = 0, unused;

    sqlite3_db_status(db->sqlite, SQLITE_DBSTATUS_CACHE_USED, &bytes, &unused, 0);
    return bytes;
}

/* A checkpoint spoils any copy that a reader is making. Writing a database's worth of log takes
 * longer than copying it, so with checkpoints this far apart a reader gets through at any size. */
int ks_db_checkpoint_if_due(struct ks_db *db, struct ks_error *err)
{
    int64_t pages;

    if (db->log_pages < MIN_CHECKPOINT_PAGES)
        return 0;
    if (ks_db_read_int(db, "PRAGMA page_count", NULL, &pages, err) < 0)
        return -1;
    /* Half, since the count includes the new pages that are only in the log. */
    if (db->log_pages < pages / 2)
        return 0;
    int result = sqlite3_wal_checkpoint_v2(db->sqlite, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    /* A query that is still open puts it off until the next commit. */
    return result == SQLITE_OK || result == SQLITE_LOCKED ? 0 : fail_sqlite(db, result, err);
}
