/* `ksweep ck-fmha` as CK's CMake calls it. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/program.h"

#define FMHA(...) test_run((KSWEEP), "ck-fmha", __VA_ARGS__)
#define ONE_KERNEL "-a", "fwd_appendkv", "-f", "*d64_fp8*"
#define KERNEL "fmha_fwd_appendkv_d64_fp8_b64x64x64x64_vc_psskddv.cpp"
#define API "fmha_fwd_appendkv_api.cpp"

static int enter_new_folder(void **state)
{
    return chdir(test_folder());
}

static const char *text_of(const char *path)
{
    g_autofree char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return test_format("%s", text);
}

static ino_t inode_of(const char *path)
{
    struct stat info;

    assert_int_equal(stat(path, &info), 0);
    return info.st_ino;
}

static void test_the_list_names_files_beside_itself(void **state)
{
    const char *folder = test_folder();
    const char *const rows[][2] = {
        {"l.txt", ""},
        {"./y//l.txt", "y/"},
        {"y/../l.txt", "y/../"},
        {test_format("%s/./l.txt", folder), test_format("%s/", folder)},
    };

    test_write(".", "y/l.txt", "an old list, longer than the new one: " KERNEL KERNEL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct test_program *run = assert_exits(FMHA(ONE_KERNEL, "-l", rows[i][0], "-o", "out"), 0);

        assert_string_equal(text_of(rows[i][0]),
                            test_format("%s" KERNEL "\n%s" API "\n", rows[i][1], rows[i][1]));
        assert_string_equal(test_format("%s%s", test_out(run), test_err(run)), "");
    }
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
}

static void test_flags_take_pythons_spellings(void **state)
{
    assert_exits(FMHA("--dir=fwd_appendkv", "--list_blob", "a", "--fil=*d64_fp8*", "-r=0"), 0);
    assert_exits(FMHA("-dfwd_appendkv", "-lb", "-f", "", "-f*d64_fp8*", "-m", "ignored"), 0);
    assert_string_equal(text_of("a"), KERNEL "\n" API "\n");
    assert_string_equal(text_of("b"), text_of("a"));
    assert_exits(FMHA("-l", "c", "-f", "none"), 0);
    assert_string_equal(text_of("c"), "fmha_fwd_api.cpp\n");
    assert_contains(test_err(assert_exits(FMHA("-l", "c", "-r", "-1"), 0)),
                    "receipt -1 has no effect");
    assert_contains(test_out(assert_exits(FMHA("--help"), 0)), "--list_blobs FILE");
}

static void test_bad_input_has_cks_status_and_spares_the_list(void **state)
{
    static const struct {
        const char *flag, *value, *cause;
        int status;
    } rows[] = {
        {"--api", "fwd,FWD", "unknown API 'FWD'; there are fwd, fwd_splitkv,", 1},
        {"--api", "", "no API", 1},
        {"--mask", "causal", "unknown mask 'causal'", 1},
        {"--receipt", "1.5", "whole number", 1},
        {"-l", "absent/list", "cannot write absent/list", 1},
        {"--optdim", "64", "unknown option --optdim", 2},
        {"-xy", NULL, "unknown option -x", 2},
        {"--mask", NULL, "--mask needs a value", 2},
        {"stray", NULL, "unexpected argument 'stray'", 2},
    };

    test_write(".", "list", "as it was");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_contains(
            test_err(assert_exits(FMHA("-l", "list", rows[i].flag, rows[i].value), rows[i].status)),
            rows[i].cause);
        assert_string_equal(text_of("list"), "as it was");
    }
    assert_contains(test_err(assert_exits(FMHA("-a", "fwd"), 2)), "--output_dir");
    assert_exits(FMHA("-a", "fwd,other", "-o", "out"), 1);
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
    assert_exits(FMHA(ONE_KERNEL, "-o", "list"), 1);
}

static void test_writing_again_replaces_only_what_differs(void **state)
{
    assert_exits(FMHA(ONE_KERNEL, "-o", "a/b"), 0);

    const char *api = text_of("a/b/" API);
    ino_t kernel = inode_of("a/b/" KERNEL);
    test_write("a/b", API, test_format("%s// edited\n", api));
    test_write("a/b", "other.cpp", "kept");
    assert_exits(FMHA(ONE_KERNEL, "-o", "a/b"), 0);
    assert_int_equal(inode_of("a/b/" KERNEL), kernel);
    assert_string_equal(text_of("a/b/" API), api);
    assert_string_equal(text_of("a/b/other.cpp"), "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_the_list_names_files_beside_itself, enter_new_folder),
        cmocka_unit_test_setup(test_flags_take_pythons_spellings, enter_new_folder),
        cmocka_unit_test_setup(test_bad_input_has_cks_status_and_spares_the_list, enter_new_folder),
        cmocka_unit_test_setup(test_writing_again_replaces_only_what_differs, enter_new_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
