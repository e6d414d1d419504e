/* One writer at a time, with locks, with locks that reach one host, and with none. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/store/fixture.h"
#include "util/file.h"
#include "util/intern.h"

static void write_foreign_owner(const char *folder, double patience_s, int heartbeat)
{
    test_write(
        folder, "owner",
        test_format("host=node7\nboot=other\npid=4242\ntoken=t\npatience_s=%g\nheartbeat=%d\n",
                    patience_s, heartbeat));
}

static const char *read_owner(const char *folder)
{
    g_autofree char *text = ks_file_read(test_format("%s/owner", folder), 4096, NULL, NULL);

    return ks_intern(text);
}

static void assert_refused(const char *folder, pid_t pid, const char *host)
{
    struct ks_error err;

    assert_null(ks_store_open(folder, &err));
    assert_int_equal(err.code, EBUSY);
    assert_contains(err.text, test_format("pid %d on %s", pid, host));
}

static void hold(const char *folder, int fd)
{
    open_with_results(folder, 3);
    send_number(fd, 0);
}

static void a_second_owner_is_refused_until_the_first_is_killed(void **state)
{
    const char *folder = test_folder();
    struct child owner = start_child(hold, folder);

    receive_number(&owner);
    const char *before = hash_folder(folder);
    assert_refused(folder, owner.pid, g_get_host_name());
    assert_string_equal(hash_folder(folder), before);
    kill_child(&owner);

    g_autoptr(ks_store) store = open_store(folder);
    assert_int_equal(count_results(store, 1), 3);
    assert_contains(read_owner(folder), test_format("pid=%d\n", getpid()));
}

static void the_lock_outlasts_a_snapshot_and_keeps_sqlite_out(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_with_results(folder, 3);

    assert_int_equal(count_stored(folder), 3);
    assert_refused(folder, getpid(), g_get_host_name());
    assert_string_equal(run_sql(folder, "SELECT count(*) FROM measurements"), "database is locked");
    assert_string_equal(list_folder(folder), "ksweep.db ksweep.db-wal owner");
    ks_store_close(store);
    assert_string_equal(list_folder(folder), "ksweep.db");
}

static void beat_from_afar(const char *folder, int fd)
{
    for (int beat = 1;; beat++) {
        write_foreign_owner(folder, 60, beat);
        send_number(fd, beat);
        g_usleep(20000);
    }
}

static void a_live_owner_on_another_host_is_respected(void **state)
{
    const char *folder = test_folder();
    struct child owner = start_child(beat_from_afar, folder);

    receive_number(&owner);
    assert_refused(folder, 4242, "node7");
    kill_child(&owner);
    assert_contains(read_owner(folder), "host=node7");
}

static void a_silent_owner_on_another_host_is_replaced(void **state)
{
    const char *folder = test_folder();

    ks_store_close(open_with_results(folder, 3));
    write_foreign_owner(folder, 0.2, 1);
    g_autoptr(ks_store) store = open_store(folder);
    assert_int_equal(count_results(store, 1), 3);
    assert_contains(read_owner(folder), test_format("pid=%d\n", getpid()));
}

static void a_deposed_owner_writes_nothing_more(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_with_results(folder, 3);
    g_autofree char *large = g_strnfill(20 << 20, 'x');
    struct ks_error err;

    write_foreign_owner(folder, 15, 1);
    const char *before = hash_folder(folder);
    /* More than SQLite's cache holds, which must still not reach the log. */
    assert_succeeds(append(store, 1, 3, large, &err), err);
    assert_int_equal(ks_store_commit(store, &err), -1);
    assert_int_equal(err.code, EBUSY);
    assert_contains(err.text, "taken over by another coordinator (pid 4242 on node7)");
    assert_int_equal(ks_store_keep(store, &err), -1);
    ks_store_close(store);
    assert_string_equal(hash_folder(folder), before);
}

static void keeping_beats_and_notices_a_lost_owner_file(void **state)
{
    const char *folder = test_folder();
    g_autoptr(ks_store) store = open_store(folder);
    const char *before = read_owner(folder);
    struct ks_error err;

    assert_succeeds(ks_store_keep(store, &err), err);
    assert_string_not_equal(read_owner(folder), before);
    assert_int_equal(unlink(test_format("%s/owner", folder)), 0);
    assert_int_equal(ks_store_keep(store, &err), -1);
    assert_contains(err.text, "was removed");
}

/* Make this process's locks fail as they do on Lustre mounted with noflock. */
static bool disable_locks(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLK, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_OFD_SETLK, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {G_N_ELEMENTS(steps), steps};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void hold_without_locks(const char *folder, int fd)
{
    bool disabled = disable_locks();
    struct ks_store *store = open_with_results(folder, 3);

    send_number(fd, disabled);
    while (ks_store_keep(store, NULL) == 0)
        g_usleep(20000);
}

static void try_without_locks(const char *folder, int fd)
{
    struct ks_error err = {0};

    disable_locks();
    send_number(fd, ks_store_open(folder, &err) ? 0 : err.code);
}

static void without_locks_the_heartbeat_keeps_a_second_owner_out(void **state)
{
    const char *folder = test_folder();
    struct child owner = start_child(hold_without_locks, folder);
    bool disabled = receive_number(&owner);
    struct child second = start_child(try_without_locks, folder);

    assert_int_equal(receive_number(&second), EBUSY);
    assert_int_equal(count_stored(folder), 3);
    kill_child(&second);
    kill_child(&owner);
    if (!disabled)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_owner_is_refused_until_the_first_is_killed),
        cmocka_unit_test(the_lock_outlasts_a_snapshot_and_keeps_sqlite_out),
        cmocka_unit_test(a_live_owner_on_another_host_is_respected),
        cmocka_unit_test(a_silent_owner_on_another_host_is_replaced),
        cmocka_unit_test(a_deposed_owner_writes_nothing_more),
        cmocka_unit_test(keeping_beats_and_notices_a_lost_owner_file),
        cmocka_unit_test(without_locks_the_heartbeat_keeps_a_second_owner_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
