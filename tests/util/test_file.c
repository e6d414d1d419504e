#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/testing.h"
#include "util/file.h"

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = ks_file_read(path, 100, NULL, NULL);

    assert_non_null(text);
    assert_string_equal(text, expected);
}

static int entry_count(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int count = 0;

    while (g_dir_read_name(entries))
        count++;
    return count;
}

static void bytes_come_back_whole_up_to_the_limit(void **state)
{
    static const size_t sizes[] = {0, 1, 65536, 65537, 200000};
    const char *path = test_format("%s/new/folders/file", test_folder());
    g_autofree char *data = g_malloc(200000);
    struct ks_error err;

    for (int at = 0; at < 200000; at++)
        data[at] = (char)(at % 251);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        size_t size = SIZE_MAX;

        assert_succeeds(ks_file_write(path, data, sizes[i], &err), err);
        g_autofree char *text = ks_file_read(path, sizes[i], &size, &err);
        assert_int_equal(size, sizes[i]);
        assert_memory_equal(text, data, size);
        assert_int_equal(text[size], 0);
        if (size) {
            assert_null(ks_file_read(path, size - 1, NULL, &err));
            assert_int_equal(err.code, EFBIG);
        }
    }
}

static void a_failed_read_names_the_path_and_the_cause(void **state)
{
    const char *folder = test_folder();
    const struct {
        const char *path;
        int code;
    } cases[] = {{test_format("%s/none", folder), ENOENT}, {folder, EISDIR}, {"/dev/zero", EFBIG}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_error err;

        assert_null(ks_file_read(cases[i].path, 1000, NULL, &err));
        assert_int_equal(err.code, cases[i].code);
        assert_contains(err.text, cases[i].path);
    }
}

static void a_reader_of_the_old_file_keeps_it(void **state)
{
    const char *folder = test_folder(), *path = test_write(folder, "file", "old");
    const char *held = test_format("%s/held", folder);

    assert_int_equal(link(path, held), 0);
    test_write(folder, "file", "new");
    assert_holds(held, "old");
    assert_holds(path, "new");
}

static void a_write_cut_short_leaves_the_old_file_and_no_draft(void **state)
{
    const char *folder = test_folder(), *path = test_write(folder, "file", "old");
    struct rlimit usual;
    struct ks_error err;

    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    int result = ks_file_write(path, "too long", 8, &err);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_int_equal(result, -1);
    assert_int_equal(err.code, EFBIG);
    assert_holds(path, "old");
    assert_int_equal(entry_count(folder), 1);
}

static void a_file_in_a_folders_place_is_an_error(void **state)
{
    const char *path = test_format("%s/below", test_write(test_folder(), "file", ""));
    struct ks_error err;

    assert_int_equal(ks_file_write(path, "", 0, &err), -1);
    assert_int_equal(err.code, ENOTDIR);
}

static void removing_a_tree_follows_no_link(void **state)
{
    const char *folder = test_folder(), *outside = test_folder();
    const char *kept = test_write(outside, "file", "kept");

    test_write(folder, "deep/er/file", "");
    assert_int_equal(symlink(outside, test_format("%s/deep/link", folder)), 0);
    ks_file_remove_tree(folder);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
    assert_holds(kept, "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_come_back_whole_up_to_the_limit),
        cmocka_unit_test(a_failed_read_names_the_path_and_the_cause),
        cmocka_unit_test(a_reader_of_the_old_file_keeps_it),
        cmocka_unit_test(a_write_cut_short_leaves_the_old_file_and_no_draft),
        cmocka_unit_test(a_file_in_a_folders_place_is_an_error),
        cmocka_unit_test(removing_a_tree_follows_no_link),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
