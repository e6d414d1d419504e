/* db.h - one SQLite connection: kept statements, one open transaction, and errors in our terms. */
#ifndef KS_DB_H
#define KS_DB_H
#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

#include "record/record.h"
#include "util/error.h"

struct ks_db;

/* The caller sees to it that no other process uses the file. Errors call it `name`. Until
 * ks_db_tidy_on_close says otherwise, closing leaves the file and its log as they are. */
struct ks_db *ks_db_open(const char *path, const char *name, struct ks_error *err);
void ks_db_close(struct ks_db *db);

/* Whether closing moves the log into the database and removes it. */
void ks_db_tidy_on_close(struct ks_db *db, bool tidy);

/* Run statements that have no parameters, without beginning a transaction. */
int ks_db_execute(struct ks_db *db, const char *sql, struct ks_error *err);

/* Fail with EINVAL, saying that the file is damaged, and how. Returns -1. */
#define ks_db_fail_damaged(db, err, how) (ks_db_set_damaged(db, err, how), -1)
void ks_db_set_damaged(const struct ks_db *db, struct ks_error *err, const char *how);

/* The values of ?1, ?2 and so on. A statement may use only the first few. */
struct ks_sql_value {
    int type; /* SQLITE_INTEGER and the like; 0 ends a list */
    union {
        int64_t integer;
        double real;
        const char *text; /* NULL stands for "" */
        struct ks_bytes bytes;
    };
};

#define SQL_VALUES(...) ((const struct ks_sql_value[]){__VA_ARGS__, {0}})
#define SQL_INT(value)                     \
    {                                      \
        SQLITE_INTEGER, .integer = (value) \
    }
#define SQL_REAL(value)               \
    {                                 \
        SQLITE_FLOAT, .real = (value) \
    }
#define SQL_TEXT(value)              \
    {                                \
        SQLITE_TEXT, .text = (value) \
    }
#define SQL_BLOB(value)               \
    {                                 \
        SQLITE_BLOB, .bytes = (value) \
    }

/* Below, `sql` is a literal, since its address names the kept statement. `values` may be NULL. */

/* Reading. Queries may nest, also with the same `sql`. Declare one with g_auto. */
typedef struct ks_query {
    struct ks_db *db;
    const char *sql;
    sqlite3_stmt *row;
    int result;
} ks_query;

ks_query ks_db_query(struct ks_db *db, const char *sql, const struct ks_sql_value *values);
void ks_query_clear(ks_query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_query, ks_query_clear)

/* False at the end and on failure; ks_query_status tells which. */
bool ks_query_next(ks_query *query);
int ks_query_status(const ks_query *query, struct ks_error *err);

/* Step to a row that must be there. ENOENT, naming `what`, if it is not. */
int ks_query_expect(ks_query *query, const char *what, struct ks_error *err);

static inline int64_t ks_query_int(const ks_query *query, int column)
{
    return sqlite3_column_int64(query->row, column);
}

static inline double ks_query_real(const ks_query *query, int column)
{
    return sqlite3_column_double(query->row, column);
}

/* Never NULL. It lasts until the next step. */
static inline const char *ks_query_text(const ks_query *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->row, column);

    return text ? text : "";
}

/* The first column of a query's one row. */
int ks_db_read_int(struct ks_db *db, const char *sql, const struct ks_sql_value *values,
                   int64_t *value, struct ks_error *err);

/* Writing. The first write begins a transaction, which touches no file before its commit. A failure
 * rolls it back, and is given again by every later write. */

/* Returns the number of rows changed, or -1. */
int ks_db_write(struct ks_db *db, const char *sql, const struct ks_sql_value *values,
                struct ks_error *err);

/* Of the last row inserted. */
int64_t ks_db_last_id(const struct ks_db *db);

bool ks_db_in_transaction(const struct ks_db *db);
int ks_db_commit(struct ks_db *db, struct ks_error *err);

/* Move the log into the database, if it has outgrown it. Call between transactions. */
int ks_db_checkpoint_if_due(struct ks_db *db, struct ks_error *err);

/* End all writing as a failed write does, for a cause of the caller's. Returns -1. */
int ks_db_abandon(struct ks_db *db, const struct ks_error *cause, struct ks_error *err);

/* Fails if writing has ended. */
int ks_db_check_writable(const struct ks_db *db, struct ks_error *err);

/* Of the pages that are cached, or changed and not yet committed. */
int ks_db_memory_bytes(struct ks_db *db);
#endif
