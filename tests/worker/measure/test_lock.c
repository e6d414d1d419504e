#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "worker/measure/lock.h"

#define ADDRESS "0000:c1:00.0"
#define FILE_NAME "ksweep-0000-c1-00-0.lock"

/* Shared with the children. */
static struct {
    atomic_int inside, turns, overlaps;
} * shared;

static const char *fresh_folder(void)
{
    const char *folder = test_folder();

    g_setenv("KSWEEP_LOCK_DIR", folder, TRUE);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    return folder;
}

static int take(const char *address)
{
    struct ks_error err;
    int lock = ks_lock_open(address, &err);

    assert_succeeds(lock, err);
    assert_succeeds(ks_lock_take(lock, &err), err);
    return lock;
}

/* A process that takes its turns, and raises `signal_number`, unless that is 0, in the first. */
static pid_t start_taker(const char *address, int turns, int signal_number)
{
    pid_t pid = fork();

    assert_true(pid >= 0);
    if (pid)
        return pid;
    int lock = ks_lock_open(address, NULL);
    for (; turns > 0 && ks_lock_take(lock, NULL) == 0; turns--) {
        shared->overlaps += shared->inside++;
        (void)raise(signal_number);
        g_usleep(200);
        shared->turns++;
        shared->inside--;
        ks_lock_give(lock);
    }
    _exit(turns);
}

static int status_of(pid_t pid)
{
    int status = -1;

    assert_int_equal(waitpid(pid, &status, WUNTRACED), pid);
    return status;
}

static void one_process_at_a_time_has_the_device(void **state)
{
    pid_t takers[4];

    fresh_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++)
        takers[i] = start_taker(ADDRESS, 50, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++)
        assert_int_equal(status_of(takers[i]), 0);
    assert_int_equal(shared->turns, 200);
    assert_int_equal(shared->overlaps, 0);
}

static void another_device_is_free(void **state)
{
    fresh_folder();
    int lock = take(ADDRESS);

    assert_int_equal(status_of(start_taker("0000:c2:00.0", 1, 0)), 0);
    close(lock);
}

static bool someone_waits(int lock)
{
    struct flock queue = {.l_type = F_WRLCK, .l_len = 1};

    return fcntl(lock, F_GETLK, &queue) == 0 && queue.l_type != F_UNLCK;
}

static void a_holder_cannot_go_again_before_one_who_waits(void **state)
{
    fresh_folder();
    int lock = take(ADDRESS);
    pid_t waiter = start_taker(ADDRESS, 1, 0);

    test_until(someone_waits(lock));
    assert_int_equal(shared->turns, 0);
    ks_lock_give(lock);
    assert_int_equal(ks_lock_take(lock, NULL), 0);
    assert_int_equal(shared->turns, 1);
    assert_int_equal(status_of(waiter), 0);
    close(lock);
}

static void a_killed_or_stopped_holder_blocks_nobody(void **state)
{
    fresh_folder();
    assert_true(WIFSIGNALED(status_of(start_taker(ADDRESS, 1, SIGKILL))));
    close(take(ADDRESS));

    pid_t stopped = start_taker(ADDRESS, 1, SIGSTOP);
    assert_true(WIFSTOPPED(status_of(stopped)));
    close(take(ADDRESS));
    kill(stopped, SIGCONT);
    assert_int_equal(status_of(stopped), 0);
}

static void every_user_may_share_the_file(void **state)
{
    const char *folder = fresh_folder();
    mode_t usual = umask(077);
    struct stat info;

    close(take(ADDRESS));
    umask(usual);
    assert_int_equal(stat(test_format("%s/" FILE_NAME, folder), &info), 0);
    assert_int_equal(info.st_mode & 0777, 0666);
}

static void a_link_or_a_missing_folder_is_refused_with_advice(void **state)
{
    const char *folder = fresh_folder();
    struct ks_error err;

    assert_int_equal(symlink(test_write(folder, "other", ""), test_format("%s/" FILE_NAME, folder)),
                     0);
    assert_int_equal(ks_lock_open(ADDRESS, &err), -1);
    assert_int_equal(err.code, ELOOP);

    g_setenv("KSWEEP_LOCK_DIR", test_format("%s/none", folder), TRUE);
    assert_int_equal(ks_lock_open(ADDRESS, &err), -1);
    assert_int_equal(err.code, ENOENT);
    assert_contains(err.text, "KSWEEP_LOCK_DIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_process_at_a_time_has_the_device),
        cmocka_unit_test(another_device_is_free),
        cmocka_unit_test(a_holder_cannot_go_again_before_one_who_waits),
        cmocka_unit_test(a_killed_or_stopped_holder_blocks_nobody),
        cmocka_unit_test(every_user_may_share_the_file),
        cmocka_unit_test(a_link_or_a_missing_folder_is_refused_with_advice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
