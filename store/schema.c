#include "store/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "store/copy.h"
#include "util/hash.h"

#define APPLICATION_ID 0x6b737770 /* "kswp" */
#define VERSION 3
#define OLDEST_VERSION 2

#define DEVICE_COLUMNS                                                                     \
    "(id INTEGER PRIMARY KEY, model INTEGER REFERENCES models, worker TEXT, address TEXT," \
    " driver TEXT, retired TEXT DEFAULT '', UNIQUE (model, worker, address, driver));"

static const char tables[] =
    "CREATE TABLE store (identity TEXT, sequence INTEGER, seal INTEGER);"

    "CREATE TABLE campaigns (id INTEGER PRIMARY KEY, hash TEXT UNIQUE, path TEXT, seed INTEGER,"
    " begun TEXT, turn INTEGER);"

    "CREATE TABLE sweeps (id INTEGER PRIMARY KEY, hash TEXT UNIQUE, document TEXT);"

    "CREATE TABLE files (sweep INTEGER REFERENCES sweeps, position INTEGER, path TEXT,"
    " content BLOB, PRIMARY KEY (sweep, position));"

    "CREATE TABLE models (id INTEGER PRIMARY KEY, name TEXT, backend TEXT, arch TEXT,"
    " units INTEGER, memory_bytes INTEGER, peak_flops_32 REAL, peak_flops_16 REAL,"
    " peak_flops_8 REAL, peak_bytes REAL, peak_margin REAL, clock_mhz REAL,"
    " memory_clock_mhz REAL, UNIQUE (name, backend, arch, units));"

    "CREATE TABLE devices " DEVICE_COLUMNS

    "CREATE TABLE pins (id INTEGER PRIMARY KEY, compiler TEXT, flags TEXT, headers TEXT,"
    " UNIQUE (compiler, flags, headers));"

    "CREATE TABLE rankings (id INTEGER PRIMARY KEY, sweep INTEGER REFERENCES sweeps,"
    " model INTEGER REFERENCES models, shape TEXT, pin INTEGER REFERENCES pins,"
    " stage INTEGER DEFAULT 0, planned INTEGER DEFAULT 0, finals INTEGER DEFAULT 0,"
    " anchor INTEGER DEFAULT -1, failure TEXT DEFAULT '', UNIQUE (sweep, model, shape, pin));"

    "CREATE TABLE campaign_rankings (campaign INTEGER REFERENCES campaigns,"
    " ranking INTEGER REFERENCES rankings, position INTEGER, weight REAL,"
    " PRIMARY KEY (campaign, ranking)) WITHOUT ROWID;"

    "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT);"

    "CREATE TABLE measurements (ranking INTEGER REFERENCES rankings, instance INTEGER,"
    " sequence INTEGER, status INTEGER, cause INTEGER REFERENCES texts,"
    " detail INTEGER REFERENCES texts, median_us REAL, low_us REAL, high_us REAL, samples INTEGER,"
    " error REAL, registers INTEGER, shared_bytes INTEGER, spill_bytes INTEGER,"
    " device INTEGER REFERENCES devices, chosen INTEGER, finals INTEGER, limit_s REAL,"
    " recorded_ms INTEGER, PRIMARY KEY (ranking, instance, sequence DESC)) WITHOUT ROWID;"

    "CREATE TABLE builds (sweep INTEGER REFERENCES sweeps, arch TEXT, pin INTEGER REFERENCES pins,"
    " unit INTEGER, blob TEXT, id TEXT, symbol TEXT, registers INTEGER, shared_bytes INTEGER,"
    " spill_bytes INTEGER, compile_s REAL, worker TEXT, recorded_ms INTEGER,"
    " PRIMARY KEY (sweep, arch, pin, unit)) WITHOUT ROWID;"

    "PRAGMA user_version = " G_STRINGIFY(VERSION);

/* From each format to the next. Readers take an older store as it is. */
static const char *const upgrades[VERSION - OLDEST_VERSION] = {
    "CREATE TABLE upgraded " DEVICE_COLUMNS "INSERT INTO upgraded SELECT * FROM devices;"
    "DROP TABLE devices; ALTER TABLE upgraded RENAME TO devices; PRAGMA user_version = 3",
};

/* The start of every SQLite file. */
struct header {
    char magic[16];
    char other[52];
    guint32 application_id; /* big-endian */
};

int ks_schema_check_file(const char *path, const char *name, struct ks_error *err)
{
    FILE *file = fopen(path, "rbe");
    struct header header = {0};

    if (!file)
        return ks_fail_errno(err, "cannot read %s", name);
    size_t size = fread(&header, 1, sizeof header, file);
    int status = ferror(file) ? ks_fail_errno(err, "cannot read %s", name) : 0;
    (void)fclose(file);
    if (status < 0)
        return -1;
    /* SQLite would delete the log, which may hold results. */
    if (size == 0 && ks_log_has_content(path))
        return ks_fail(err, EINVAL, "%s is damaged (it is empty, but its log is not)", name);
    if (size > 0 && (memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0 ||
                     GUINT32_FROM_BE(header.application_id) != APPLICATION_ID))
        return ks_fail(err, EINVAL, "%s is not a ksweep store; move it, or use another folder",
                       name);
    return 0;
}

int ks_schema_check_version(struct ks_db *db, const char *name, struct ks_error *err)
{
    int64_t version;

    if (ks_db_read_int(db, "PRAGMA user_version", NULL, &version, err) < 0)
        return -1;
    if (version != 0 && (version < OLDEST_VERSION || version > VERSION))
        return ks_fail(err, EINVAL,
                       "%s has format %" PRId64
                       ", and this ksweep knows formats %d to %d; use %s, or another folder",
                       name, version, OLDEST_VERSION, VERSION,
                       version > VERSION ? "a newer ksweep" : "the ksweep that made it");
    return (int)version;
}

int ks_schema_upgrade(struct ks_db *db, int version, struct ks_error *err)
{
    if (version < VERSION && ks_db_execute(db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    for (; version < VERSION; version++)
        if (ks_db_execute(db, upgrades[version - OLDEST_VERSION], err) < 0)
            return -1;
    return 0;
}

int ks_schema_check_pages(struct ks_db *db, struct ks_error *err)
{
    g_auto(ks_query) query = ks_db_query(db, "PRAGMA quick_check(1)", NULL);

    if (ks_query_expect(&query, "verdict", err) < 0)
        return -1;
    const char *verdict = ks_query_text(&query, 0);
    const char *last_line = strrchr(verdict, '\n');

    if (g_str_equal(verdict, "ok"))
        return 0;
    return ks_db_fail_damaged(db, err, last_line ? last_line + 1 : verdict);
}

int ks_schema_create(struct ks_db *db, struct ks_error *err)
{
    /* Each of these writes the first page alone, so a crash at any point leaves a file that is
     * empty, or marked as ours with version 0. The mark goes in before there is a log to hide it.
     */
    static const char prepare[] =
        "PRAGMA journal_mode = OFF;"
        "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID) ";"
                                                               "PRAGMA journal_mode = WAL";
    struct ks_hash identity = ks_hash_random();

    if (ks_db_execute(db, prepare, err) < 0 || ks_db_execute(db, "BEGIN IMMEDIATE", err) < 0 ||
        ks_db_execute(db, tables, err) < 0)
        return -1;
    return ks_db_write(db, "INSERT INTO store VALUES (?1, 0, NULL)",
                       SQL_VALUES(SQL_TEXT(identity.hex)), err);
}
