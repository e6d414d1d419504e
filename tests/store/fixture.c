#include "tests/store/fixture.h"

#include <inttypes.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/hash.h"
#include "util/intern.h"

const struct ks_model test_model = {"Test GPU", "cuda", "sm_90a", 132, 1LL << 36, 6e13,
                                    9e14,       18e14,  3e12,     1,   1980,      2619};
const struct ks_pin test_pin = {"cc 1.0", "-O2", ""};

static struct ks_store *opened(struct ks_store *store, const struct ks_error *err)
{
    if (!store)
        fail_msg("%s", err->text);
    return store;
}

struct ks_store *open_store(const char *folder)
{
    struct ks_error err;

    return opened(ks_store_open(folder, &err), &err);
}

struct ks_store *open_snapshot(const char *folder)
{
    struct ks_error err;

    return opened(ks_store_snapshot(folder, &err), &err);
}

void commit(struct ks_store *store)
{
    struct ks_error err;

    assert_succeeds(ks_store_commit(store, &err), err);
}

int64_t add_ranking(struct ks_store *store, int64_t position)
{
    struct ks_stored_ranking ranking = {.shape = test_format("{\"n\":%" PRId64 "}", position),
                                        .pin = test_pin};
    struct ks_error err;

    assert_succeeds(ks_store_begin_campaign(store, "usual", "usual.yaml", 1, &err), err);
    ranking.sweep = ks_store_add_sweep(store, "sweep", &(struct ks_spec){"{}"}, &err);
    ranking.model = ks_store_add_model(store, &test_model, &err);
    ranking.id = ks_store_add_ranking(store, &ranking, position, &err);
    assert_succeeds(ranking.id, err);
    return ranking.id;
}

int append(struct ks_store *store, int64_t ranking, int64_t instance, const char *detail,
           struct ks_error *err)
{
    struct ks_measurement measurement = {{instance,
                                          detail ? KS_WRONG : KS_OK,
                                          detail ? "differs" : "",
                                          detail,
                                          {2.5, 2.25, 2.75, 9}},
                                         .order = instance + 1};

    return ks_store_append(store, ranking, &measurement, err);
}

static int count_result(void *count, const struct ks_measurement *result)
{
    assert_int_equal(result->outcome.instance, (*(int64_t *)count)++);
    assert_int_equal(result->order, result->outcome.instance + 1);
    return 0;
}

int64_t count_results(struct ks_store *store, int64_t ranking)
{
    struct ks_error err;
    int64_t count = 0;

    assert_succeeds(ks_store_each_result(store, ranking, count_result, &count, &err), err);
    return count;
}

int64_t count_stored(const char *folder)
{
    g_autoptr(ks_store) snapshot = open_snapshot(folder);

    return count_results(snapshot, 1);
}

struct ks_store *open_with_results(const char *folder, int64_t count)
{
    struct ks_store *store = open_store(folder);
    int64_t ranking = add_ranking(store, 0);
    struct ks_error err;

    for (int64_t i = 0; i < count; i++)
        assert_succeeds(append(store, ranking, i, NULL, &err), err);
    commit(store);
    return store;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *list_folder(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; (name = g_dir_read_name(dir));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    return ks_intern(joined);
}

const char *hash_folder(const char *folder)
{
    g_auto(GStrv) names = g_strsplit(list_folder(folder), " ", -1);
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (char **name = names; *name; name++) {
        size_t size = 0;
        g_autofree char *content =
            ks_file_read(test_format("%s/%s", folder, *name), SIZE_MAX, &size, NULL);

        ks_hasher_add(&hasher, content, size);
    }
    struct ks_hash hash = ks_hasher_finish(&hasher);
    return test_format("%s: %s", list_folder(folder), hash.hex);
}

static int keep_first(void *first, int count, char **values, char **names)
{
    if (!*(const char **)first)
        *(const char **)first = ks_intern(values[0]);
    return 0;
}

const char *run_sql(const char *folder, const char *sql)
{
    const char *answer = NULL;
    sqlite3 *db;

    assert_int_equal(sqlite3_open(test_format("%s/ksweep.db", folder), &db), SQLITE_OK);
    if (sqlite3_exec(db, sql, keep_first, &answer, NULL) != SQLITE_OK)
        answer = ks_intern(sqlite3_errmsg(db));
    sqlite3_close(db);
    return answer ? answer : "";
}

struct child start_child(void (*work)(const char *folder, int fd), const char *folder)
{
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    struct child child = {fork(), ends[0]};

    assert_true(child.pid >= 0);
    if (child.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* A failed assertion must not go on to the next test in this process too. */
        g_setenv("CMOCKA_TEST_ABORT", "1", TRUE);
        (void)signal(SIGABRT, SIG_DFL);
        work(folder, ends[1]);
        for (;;)
            pause();
    }
    close(ends[1]);
    return child;
}

void send_number(int fd, int64_t number)
{
    assert_int_equal(ks_write_all(fd, &number, sizeof number), 0);
}

int64_t receive_number(const struct child *child)
{
    int64_t number = 0;

    assert_int_equal(read(child->fd, &number, sizeof number), sizeof number);
    return number;
}

void kill_child(const struct child *child)
{
    int status;

    assert_int_equal(kill(child->pid, SIGKILL), 0);
    assert_int_equal(waitpid(child->pid, &status, 0), child->pid);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    close(child->fd);
}
