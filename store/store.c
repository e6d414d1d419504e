/* Opening, committing and closing. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "store/copy.h"
#include "store/private.h"
#include "store/schema.h"
#include "store/seal.h"
#include "util/file.h"

#define BRIMMING_BYTES (32 << 20) /* twice the cache of pages that have not changed */
#define FILE_NAME "ksweep.db"

static struct ks_store *create(const char *const *folders)
{
    struct ks_store *store = g_new0(struct ks_store, 1);

    store->folders = g_strdupv((char **)folders);
    store->specs = g_hash_table_new(NULL, NULL);
    store->models = g_hash_table_new(NULL, NULL);
    store->devices = g_hash_table_new(NULL, NULL);
    store->blocks = g_ptr_array_new_with_free_func(g_free);
    store->strings = g_string_chunk_new(4096);
    return store;
}

void ks_store_close(struct ks_store *store)
{
    int saved = errno;

    if (!store)
        return;
    /* The log of a store that was taken over is its new owner's. */
    if (store->db && store->owner && ks_owner_check(store->owner, NULL) < 0)
        ks_db_tidy_on_close(store->db, false);
    else if (store->path_to_seal)
        ks_db_seal(store->db, store->path_to_seal, NULL); /* it is whole without one */
    g_free(store->path_to_seal);
    ks_texts_destroy(store->texts);
    ks_db_close(store->db);
    ks_owner_release(store->owner);
    g_hash_table_destroy(store->specs);
    g_hash_table_destroy(store->models);
    g_hash_table_destroy(store->devices);
    g_ptr_array_unref(store->blocks);
    g_string_chunk_free(store->strings);
    g_strfreev(store->folders);
    g_free(store);
    errno = saved;
}

/* Opening a FIFO would wait for ever. */
static int check_kind(const char *path, struct ks_error *err)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return ks_fail(err, EINVAL, "%s is not a ksweep store, nor even a regular file", path);
    return 0;
}

static int connect_to(struct ks_store *store, const char *path, const char *name,
                      struct ks_error *err)
{
    if (ks_schema_check_file(path, name, err) < 0)
        return -1;
    store->db = ks_db_open(path, name, err);
    return store->db ? 0 : -1;
}

static int read_identity(struct ks_store *store, struct ks_error *err)
{
    g_auto(ks_query) query = ks_db_query(store->db, "SELECT identity, sequence FROM store", NULL);

    if (ks_query_expect(&query, "identity", err) < 0)
        return -1;
    if (!ks_hash_is_valid(ks_query_text(&query, 0)))
        return ks_db_fail_damaged(store->db, err, "its identity is malformed");
    g_strlcpy(store->identity.hex, ks_query_text(&query, 0), sizeof store->identity.hex);
    store->sequence = ks_query_int(&query, 1);
    return 0;
}

static int prepare_to_write(struct ks_store *store, const char *path, struct ks_error *err)
{
    int version = ks_schema_check_version(store->db, path, err);

    if (version < 0 || ks_schema_check_pages(store->db, err) < 0 ||
        (version && ks_db_check_seal(store->db, path, err) < 0) || ks_store_keep(store, err) < 0)
        return -1;
    if (!version && (ks_schema_create(store->db, err) < 0 || ks_store_commit(store, err) < 0))
        return -1;
    if (read_identity(store, err) < 0 ||
        (version &&
         (ks_schema_upgrade(store->db, version, err) < 0 || ks_store_commit(store, err) < 0)))
        return -1;
    store->texts = ks_texts_open(store->db, err);
    /* Another program may have changed the mode, and readers depend on it. */
    return store->texts ? ks_db_execute(store->db, "PRAGMA journal_mode = WAL", err) : -1;
}

struct ks_store *ks_store_open(const char *folder, struct ks_error *err)
{
    g_autoptr(ks_store) store = create((const char *[]){folder, NULL});
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    g_autofree char *log = g_strconcat(path, KS_LOG_SUFFIX, NULL);

    if (g_mkdir_with_parents(folder, 0777) < 0) {
        ks_error_set_errno(err, "cannot make the folder %s", folder);
        return NULL;
    }
    store->owner = check_kind(path, err) < 0 ? NULL : ks_owner_claim(folder, path, err);
    if (!store->owner)
        return NULL;
    if (connect_to(store, path, path, err) < 0 || prepare_to_write(store, path, err) < 0) {
        /* Merely reading makes an empty log. */
        if (!ks_log_has_content(path) && ks_owner_check(store->owner, NULL) == 0)
            unlink(log);
        return NULL;
    }
    ks_db_tidy_on_close(store->db, true);
    store->path_to_seal = g_steal_pointer(&path);
    return g_steal_pointer(&store);
}

static int fail_no_store(const char *folder, struct ks_error *err)
{
    return ks_fail(err, EINVAL, "there is no store in %s; name the --out folder of a run", folder);
}

static int open_copy(struct ks_store *store, const char *copy, struct ks_error *err)
{
    const char *folder = store->folders[0];
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    struct ks_error read_only;

    if (access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return fail_no_store(folder, err);
    if (check_kind(path, err) < 0 || ks_copy_database(path, copy, err) < 0 ||
        connect_to(store, copy, path, err) < 0)
        return -1;
    int version = ks_schema_check_version(store->db, path, err);

    if (version <= 0)
        return version < 0 ? -1 : fail_no_store(folder, err);
    if (ks_db_check_seal(store->db, copy, err) < 0)
        return -1;
    ks_error_set(&read_only, EROFS, "a snapshot of %s cannot be written", path);
    ks_db_abandon(store->db, &read_only, NULL);
    return read_identity(store, err);
}

static int open_empty(struct ks_store *store, const char *path, struct ks_error *err)
{
    if (ks_file_write(path, "", 0, err) < 0 || !(store->db = ks_db_open(path, path, err)) ||
        ks_db_execute(store->db, "PRAGMA synchronous = OFF; PRAGMA cache_spill = ON", err) < 0 ||
        ks_schema_create(store->db, err) < 0 || ks_db_commit(store->db, err) < 0 ||
        read_identity(store, err) < 0)
        return -1;
    store->texts = ks_texts_open(store->db, err);
    return store->texts ? 0 : -1;
}

typedef int opener(struct ks_store *store, const char *path, struct ks_error *err);

static struct ks_store *open_in_scratch(const char *const *folders, opener *open_at,
                                        struct ks_error *err)
{
    g_autoptr(ks_store) store = create(folders);
    const char *chosen = g_getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : P_tmpdir;
    g_autofree char *scratch = g_build_filename(parent, "ksweep-snapshot-XXXXXX", NULL);

    if (!g_mkdtemp(scratch)) {
        ks_error_set_errno(err, "cannot make a folder in %s (TMPDIR says where)", parent);
        return NULL;
    }
    g_autofree char *copy = g_build_filename(scratch, FILE_NAME, NULL);
    int status = open_at(store, copy, err);
    int saved = errno;

    /* SQLite has the files open by now, and needs their names no more. */
    ks_file_remove_tree(scratch);
    errno = saved;
    return status < 0 ? NULL : g_steal_pointer(&store);
}

/* The usual ways to stop a program wait until the scratch folder has gone. */
static struct ks_store *open_nameless(const char *const *folders, opener *open_at,
                                      struct ks_error *err)
{
    sigset_t held, before;

    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    struct ks_store *store = open_in_scratch(folders, open_at, err);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return store;
}

bool ks_store_is_claimed(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, KS_OWNER_FILE, NULL);

    return access(path, F_OK) == 0;
}

struct ks_store *ks_store_snapshot(const char *folder, struct ks_error *err)
{
    return open_nameless((const char *[]){folder, NULL}, open_copy, err);
}

struct ks_store *ks_store_create_temporary(const char *const *folders, struct ks_error *err)
{
    return open_nameless(folders, open_empty, err);
}

const char *const *ks_store_folders(const struct ks_store *store)
{
    return (const char *const *)store->folders;
}

const char *ks_store_identity(const struct ks_store *store)
{
    return store->identity.hex;
}

int ks_store_commit(struct ks_store *store, struct ks_error *err)
{
    struct ks_error cause;

    if (!ks_db_in_transaction(store->db))
        return ks_db_check_writable(store->db, err);
    if (ks_db_write(
            store->db,
            "UPDATE store SET sequence = ?1, seal = NULL WHERE sequence != ?1 OR seal NOT NULL",
            SQL_VALUES(SQL_INT(store->sequence)), err) < 0)
        return -1;
    if (ks_owner_check(store->owner, &cause) < 0)
        return ks_db_abandon(store->db, &cause, err);
    if (ks_db_commit(store->db, err) < 0)
        return -1;
    /* The commit stands whatever becomes of the checkpoint, so the next call gets its error. */
    if (ks_db_checkpoint_if_due(store->db, &cause) < 0)
        ks_db_abandon(store->db, &cause, NULL);
    return 0;
}

bool ks_store_is_brimming(const struct ks_store *store)
{
    return ks_db_memory_bytes(store->db) > BRIMMING_BYTES;
}

int ks_store_keep(struct ks_store *store, struct ks_error *err)
{
    struct ks_error cause;

    if (ks_db_check_writable(store->db, err) < 0)
        return -1;
    return ks_owner_beat(store->owner, &cause) < 0 ? ks_db_abandon(store->db, &cause, err) : 0;
}
