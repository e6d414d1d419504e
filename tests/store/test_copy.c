/* A writer that acts at the worst moment: when a reader has copied half of the database. */
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/store/fixture.h"

#define FIRST_RESULTS 20000

static struct {
    const char *folder;
    struct ks_store *writer;
    int64_t results;
    void (*interruption)(void);
    bool cannot_splice;
} scene;

/* Takes the place of the C library's. */
ssize_t sendfile(int out_fd, int in_fd, off_t *offset, size_t count)
{
    void (*interruption)(void) = g_steal_pointer(&scene.interruption);

    if (scene.cannot_splice) {
        errno = EINVAL;
        return -1;
    }
    ssize_t moved = syscall(SYS_sendfile, out_fd, in_fd, offset, interruption ? count / 2 : count);

    if (interruption)
        interruption();
    return moved;
}

static void commit_result(const char *detail)
{
    struct ks_error err;

    assert_succeeds(append(scene.writer, 1, scene.results++, detail, &err), err);
    commit(scene.writer);
}

static off_t database_size(void)
{
    struct stat info;

    assert_int_equal(stat(test_format("%s/ksweep.db", scene.folder), &info), 0);
    return info.st_size;
}

static void checkpoint(void)
{
    g_autofree char *large = g_strnfill(5 << 20, 'x');
    off_t before = database_size();

    /* Enough to change the tree's root, which the reader has copied already. */
    for (int i = 0; i < 1000; i++)
        assert_int_equal(append(scene.writer, 1, scene.results++, NULL, NULL), 0);
    commit_result(large);
    assert_true(database_size() > before);
}

static void checkpoint_and_reset_the_log(void)
{
    checkpoint();
    commit_result(NULL);
}

static void finish(void)
{
    commit_result("a detail");
    g_clear_pointer(&scene.writer, ks_store_close);
}

static void start(void)
{
    scene.writer = open_store(scene.folder);
    commit_result(NULL);
}

static void start_and_finish(void)
{
    start();
    checkpoint();
    finish();
}

static void a_snapshot_is_whole_whatever_the_writer_does_meanwhile(void **state)
{
    static const struct {
        bool is_running;
        void (*interruption)(void);
    } cases[] = {
        {true, checkpoint},
        {true, checkpoint_and_reset_the_log},
        {true, finish},
        {false, start},
        {false, start_and_finish},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scene.folder = test_folder();
        scene.results = FIRST_RESULTS;
        ks_store_close(open_with_results(scene.folder, FIRST_RESULTS));
        if (cases[i].is_running)
            start();
        scene.interruption = cases[i].interruption;
        int64_t stored = count_stored(scene.folder);

        assert_null(scene.interruption);
        assert_int_equal(stored, scene.results);
        g_clear_pointer(&scene.writer, ks_store_close);
    }
}

static void a_file_system_that_cannot_splice_is_read_plainly(void **state)
{
    const char *folder = test_folder();
    g_autoptr(ks_store) store = open_with_results(folder, FIRST_RESULTS);

    scene.cannot_splice = true;
    assert_int_equal(count_stored(folder), FIRST_RESULTS);
    scene.cannot_splice = false;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_is_whole_whatever_the_writer_does_meanwhile),
        cmocka_unit_test(a_file_system_that_cannot_splice_is_read_plainly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
