/* Readers beside a writer, kills, full disks, and files that are not what they should be. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/store/fixture.h"
#include "util/file.h"

#define RANKINGS 64
#define CHECKPOINTS 25

/* Each round adds one result to every ranking, and so touches many pages for few rows. */
static int write_round(struct ks_store *store, int64_t round, struct ks_error *err)
{
    for (int64_t ranking = 1; ranking <= RANKINGS; ranking++)
        if (append(store, ranking, round, NULL, err) < 0)
            return -1;
    return ks_store_commit(store, err);
}

static struct ks_store *open_for_rounds(const char *folder)
{
    struct ks_store *store = open_store(folder);

    for (int position = 0; position < RANKINGS; position++)
        add_ranking(store, position);
    commit(store);
    return store;
}

/* Fails unless the store holds whole rounds only. */
static int64_t count_rounds(const char *folder)
{
    g_autoptr(ks_store) snapshot = open_snapshot(folder);
    int64_t rounds = count_results(snapshot, 1);

    for (int64_t ranking = 2; ranking <= RANKINGS; ranking++)
        assert_int_equal(count_results(snapshot, ranking), rounds);
    return rounds;
}

/* Sends the number of rounds after each commit. */
static void write_rounds(const char *folder, int fd)
{
    struct ks_store *store = open_for_rounds(folder);
    struct ks_error err;

    for (int64_t round = count_results(store, 1);; round++) {
        assert_succeeds(write_round(store, round, &err), err);
        send_number(fd, round + 1);
    }
}

static void write_rounds_reopening(const char *folder, int fd)
{
    struct ks_error err;

    for (int64_t round = 0;; round++) {
        g_autoptr(ks_store) store = open_for_rounds(folder);

        assert_succeeds(write_round(store, round, &err), err);
        send_number(fd, round + 1);
    }
}

/* The log's header counts its resets. */
static guint32 count_checkpoints(const char *folder)
{
    int fd = open(test_format("%s/ksweep.db-wal", folder), O_RDONLY);
    guint32 count = 0;

    assert_int_equal(pread(fd, &count, sizeof count, 12), sizeof count);
    close(fd);
    return GUINT32_FROM_BE(count);
}

/* Wait for a commit, and check that a snapshot holds it and all that an earlier one did. */
static int64_t read_next(const char *folder, const struct child *writer, int64_t seen)
{
    int64_t committed = receive_number(writer), rounds = count_rounds(folder);

    assert_true(rounds >= MAX(seen, committed));
    return rounds;
}

static void a_reader_sees_whole_commits_through_many_checkpoints(void **state)
{
    const char *folder = test_folder();
    struct child writer = start_child(write_rounds, folder);
    int64_t seen = 0;

    do
        seen = read_next(folder, &writer, seen);
    while (count_checkpoints(folder) < CHECKPOINTS);
    kill_child(&writer);
}

static void a_reader_sees_whole_commits_while_the_log_comes_and_goes(void **state)
{
    const char *folder = test_folder();
    struct child writer = start_child(write_rounds_reopening, folder);

    for (int64_t seen = 0; seen < 40;)
        seen = read_next(folder, &writer, seen);
    kill_child(&writer);
}

static void a_killed_writer_loses_nothing_that_it_committed(void **state)
{
    const char *folder = test_folder();

    for (int kills = 1; kills <= 8; kills++) {
        struct child writer = start_child(write_rounds, folder);
        int64_t committed = 0;

        for (int i = 0; i < 3 * kills; i++)
            committed = receive_number(&writer);
        g_usleep(kills * 300);
        kill_child(&writer);
        assert_true(count_rounds(folder) >= committed);
    }
    ks_store_close(open_store(folder));
    assert_string_equal(run_sql(folder, "PRAGMA integrity_check"), "ok");
}

static void a_snapshot_stays_as_it_was_and_leaves_no_trace(void **state)
{
    const char *folder = test_folder(), *scratch = test_folder();
    g_autoptr(ks_store) store = open_with_results(folder, 5000);
    const char *before = hash_folder(folder);

    g_setenv("TMPDIR", scratch, TRUE);
    g_autoptr(ks_store) snapshot = open_snapshot(folder);
    struct ks_error err;

    assert_string_equal(hash_folder(folder), before);
    assert_string_equal(list_folder(scratch), "");
    assert_succeeds(append(store, 1, 5000, NULL, &err), err);
    commit(store);
    assert_int_equal(count_results(snapshot, 1), 5000);
    assert_int_equal(append(snapshot, 1, 5000, "detail", &err), -1);
    assert_int_equal(err.code, EROFS);
    assert_int_equal(ks_store_keep(snapshot, &err), -1);
    assert_string_equal(ks_store_identity(snapshot), ks_store_identity(store));
}

/* Write rounds until no file may grow past `limit_bytes`, and return how many were committed. */
static int64_t fill_disk(const char *folder, rlim_t limit_bytes, struct ks_error *err)
{
    struct ks_store *store = open_for_rounds(folder);
    int64_t rounds = count_results(store, 1);
    struct rlimit usual;

    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, usual.rlim_max}), 0);
    while (write_round(store, rounds, err) == 0)
        rounds++;
    int later = write_round(store, rounds, NULL);
    ks_store_close(store);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(later, -1);
    return rounds;
}

static void assert_survives_full_disk(const char *folder, rlim_t limit_bytes)
{
    struct ks_error err;
    int64_t rounds = fill_disk(folder, limit_bytes, &err);

    assert_int_equal(err.code, ENOSPC);
    assert_contains(err.text, test_format("no room to write %s/ksweep.db", folder));
    assert_true(rounds > 0);
    assert_int_equal(count_rounds(folder), rounds);

    g_autoptr(ks_store) store = open_store(folder);
    assert_succeeds(write_round(store, rounds, &err), err);
    assert_int_equal(count_rounds(folder), rounds + 1);
}

static void a_full_disk_in_a_commit_leaves_the_store_intact(void **state)
{
    assert_survives_full_disk(test_folder(), 1 << 20);
}

static void a_full_disk_in_a_checkpoint_leaves_the_store_intact(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_for_rounds(folder);
    g_autofree char *ballast = g_strnfill(6 << 20, 'x');
    struct ks_error err;

    /* The database is then past the limit, while the log stays below it. */
    assert_succeeds(ks_store_add_sweep(store, "large", &(struct ks_spec){ballast}, &err), err);
    commit(store);
    ks_store_close(store);
    assert_survives_full_disk(folder, 6 << 20);
}

static const char *database_in(const char *folder)
{
    return test_format("%s/ksweep.db", folder);
}

static void make_text(const char *folder)
{
    test_write(folder, "ksweep.db", "some notes\n");
}

static void make_foreign(const char *folder)
{
    assert_string_equal(run_sql(folder, "CREATE TABLE notes (text)"), "");
}

static void make_newer(const char *folder)
{
    ks_store_close(open_with_results(folder, 3));
    assert_string_equal(run_sql(folder, "PRAGMA user_version = 4"), "");
}

static void make_older(const char *folder)
{
    ks_store_close(open_with_results(folder, 3));
    assert_string_equal(run_sql(folder, "PRAGMA user_version = 1"), "");
}

static void make_mistimed(const char *folder)
{
    ks_store_close(open_with_results(folder, 3));
    assert_string_equal(run_sql(folder, "UPDATE measurements SET median_us = 0.5"), "");
}

static void make_truncated(const char *folder)
{
    ks_store_close(open_with_results(folder, 5000));
    assert_int_equal(truncate(database_in(folder), 100000), 0);
}

static void make_emptied(const char *folder)
{
    struct child writer = start_child(write_rounds, folder);

    receive_number(&writer);
    kill_child(&writer);
    assert_int_equal(unlink(test_format("%s/owner", folder)), 0);
    assert_int_equal(truncate(database_in(folder), 0), 0);
}

static void make_overwritten(const char *folder)
{
    static const char zeros[4096];

    ks_store_close(open_with_results(folder, 5000));
    int fd = open(database_in(folder), O_WRONLY);
    assert_int_equal(pwrite(fd, zeros, sizeof zeros, 40 * sizeof zeros), sizeof zeros);
    close(fd);
}

static int ignore_result(void *context, const struct ks_measurement *result)
{
    return 0;
}

static void bad_files_are_refused_and_left_as_they_are(void **state)
{
    static const struct {
        void (*make)(const char *folder);
        const char *message;
    } cases[] = {
        {make_text, "is not a ksweep store"},
        {make_foreign, "is not a ksweep store"},
        {make_newer, "has format 4"},
        {make_older, "has format 1"},
        {make_mistimed, "is damaged (its checksum"},
        {make_truncated, "is damaged"},
        {make_emptied, "is damaged"},
        {make_overwritten, "is damaged"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = test_folder();
        const char *message = test_format("%s %s", database_in(folder), cases[i].message);
        struct ks_error err;

        cases[i].make(folder);
        const char *before = hash_folder(folder);
        assert_null(ks_store_open(folder, &err));
        assert_int_equal(err.code, EINVAL);
        assert_contains(err.text, message);

        err = (struct ks_error){0};
        g_autoptr(ks_store) snapshot = ks_store_snapshot(folder, &err);
        if (snapshot)
            assert_int_equal(ks_store_each_result(snapshot, 1, ignore_result, NULL, &err), -1);
        assert_contains(err.text, message);
        assert_string_equal(hash_folder(folder), before);
    }
}

static void sqlites_own_tools_leave_a_store_readable(void **state)
{
    static const char *const uses[] = {"SELECT 1 FROM store", "VACUUM", "ANALYZE",
                                       "CREATE INDEX mine ON measurements (status)",
                                       "UPDATE texts SET text = ''; UPDATE store SET seal = NULL"};

    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        const char *folder = test_folder();

        ks_store_close(open_with_results(folder, 300));
        run_sql(folder, uses[i]);
        assert_int_equal(count_stored(folder), 300);
        ks_store_close(open_store(folder));
        assert_int_equal(count_stored(folder), 300);
        assert_string_equal(run_sql(folder, "SELECT seal NOT NULL FROM store"), "1");
    }
}

static void a_writer_finds_a_changed_family_without_the_seal(void **state)
{
    static const char *const changes[] = {"UPDATE sweeps SET document = '{'",
                                          "UPDATE files SET content = x'00'"};
    const struct ks_spec spec = {"{}", &(struct ks_file){"a.c", {"int a;", 6}}, 1};
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        const char *folder = test_folder();
        struct ks_store *store = open_store(folder);

        assert_succeeds(ks_store_add_sweep(store, "hash", &spec, &err), err);
        commit(store);
        ks_store_close(store);
        run_sql(folder, test_format("%s; UPDATE store SET seal = NULL", changes[i]));
        store = open_store(folder);
        assert_int_equal(ks_store_add_sweep(store, "hash", &spec, &err), -1);
        assert_contains(err.text, "is damaged (a family in it has changed)");
        ks_store_close(store);
    }
}

static void a_store_that_was_never_finished_is_no_store_yet(void **state)
{
    static const char *const steps[] = {NULL, "", "PRAGMA application_id = 0x6b737770"};

    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        const char *folder = test_folder();
        struct ks_error err;

        if (steps[i])
            run_sql(folder, steps[i]);
        assert_null(ks_store_snapshot(folder, &err));
        assert_int_equal(err.code, EINVAL);
        assert_contains(err.text, "there is no store in");
        ks_store_close(open_with_results(folder, 2));
        assert_int_equal(count_stored(folder), 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_sees_whole_commits_through_many_checkpoints),
        cmocka_unit_test(a_reader_sees_whole_commits_while_the_log_comes_and_goes),
        cmocka_unit_test(a_killed_writer_loses_nothing_that_it_committed),
        cmocka_unit_test(a_snapshot_stays_as_it_was_and_leaves_no_trace),
        cmocka_unit_test(a_full_disk_in_a_commit_leaves_the_store_intact),
        cmocka_unit_test(a_full_disk_in_a_checkpoint_leaves_the_store_intact),
        cmocka_unit_test(bad_files_are_refused_and_left_as_they_are),
        cmocka_unit_test(sqlites_own_tools_leave_a_store_readable),
        cmocka_unit_test(a_writer_finds_a_changed_family_without_the_seal),
        cmocka_unit_test(a_store_that_was_never_finished_is_no_store_yet),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
