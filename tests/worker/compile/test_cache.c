/* Nothing is compiled twice, and nothing stale is used. */
#include <string.h>
#include <unistd.h>

#include "tests/worker/compile/rig.h"
#include "util/blobs.h"
#include "util/file.h"

static void plan(struct rig *rig, const char *text, const char *more)
{
    test_write(rig->folder, "answer.c", text);
    rig_plan(rig,
             test_format("source: answer.c\nentry: answer\n"
                         "arguments: [{name: y, type: i32, shape: [1], role: out}]\n%s",
                         more),
             "cpu");
}

static int answer_of(struct rig *rig, int64_t unit, bool cached)
{
    struct ks_built build = rig_build(rig, unit);
    void *buffer = NULL;

    assert_int_equal(build.cached, cached);
    return rig_call(&build, (void *[]){&buffer}, NULL);
}

static void test_equal_text_is_compiled_once(void **state)
{
    static const char source[] = "#if pad\n#define VALUE width\n#else\n#define VALUE 0\n#endif\n"
                                 "int answer(int *y) { return VALUE; }\n";
    static const char parameters[] = "parameters: {pad: [0, 1], width: [1, 2, 3]}\n";
    struct rig *rig = *state;

    rig_restart(rig, 4);
    plan(rig, source, parameters);
    rig_submit(rig, 0, 5);
    assert_int_equal(rig_compiled(rig), 4);
    assert_string_equal(rig_find(rig, 0)->artifact.id, rig_find(rig, 2)->artifact.id);

    rig_restart(rig, 1);
    plan(rig, test_format("/* a new comment */\n\n%s", source), parameters);
    for (int unit = 0; unit <= 5; unit++)
        assert_int_equal(answer_of(rig, unit, true), unit < 3 ? 0 : unit - 2);
}

static void test_macros_in_pragmas_count(void **state)
{
    static const char loop[] = "#define DEPTH (%s)\n"
                               "int answer(int *y) {\n#pragma unroll DEPTH\n"
                               "for (int i = 0; i < y[0]; i++) y[i] ^= y[y[i]];\nreturn 0; }\n";
    static const char more[] = "parameters: {depth: [1, 4]}\ncompiler: clang\n";
    struct rig *rig = *state;

    plan(rig, test_format(loop, "depth"), more);
    rig_submit(rig, 0, 1);
    assert_int_equal(rig_compiled(rig), 2);
    plan(rig, test_format(loop, "depth * 2"), more);
    assert_false(rig_build(rig, 0).cached);
}

static void test_lines_of_a_raw_string_count(void **state)
{
    struct rig *rig = *state;

    for (int digit = 1; digit <= 2; digit++) {
        plan(rig,
             test_format("int answer(int *y) { return R\"(\n#define A %d\n)\"[11] - '0'; }", digit),
             "");
        assert_int_equal(answer_of(rig, 0, false), digit);
    }
}

static void test_changed_headers_and_flags_are_compiled(void **state)
{
    static const char source[] = "#include \"near.h\"\n#include <far.h>\n"
                                 "int answer(int *y) { return NEAR + FAR + ((char)-1 < 0); }\n";
    struct rig *rig = *state;
    const char *outside = test_folder();
    const char *more = test_format("include: [%s]\nflags: [-fsigned-char]\n", outside);

    test_write(rig->folder, "near.h", "#define NEAR 10\n");
    test_write(outside, "far.h", "#define FAR 100\n");
    plan(rig, source, more);
    const char *headers = rig->pin.headers;
    assert_int_equal(answer_of(rig, 0, false), 111);

    test_write(rig->folder, "near.h", "#define NEAR 20\n");
    plan(rig, source, more);
    assert_string_equal(rig->pin.headers, headers);
    assert_int_equal(answer_of(rig, 0, false), 121);

    test_write(outside, "far.h", "#define FAR 200\n");
    plan(rig, source, more);
    assert_string_not_equal(rig->pin.headers, headers);
    assert_int_equal(answer_of(rig, 0, false), 221);

    plan(rig, source, test_format("include: [%s]\nflags: [-funsigned-char]\n", outside));
    assert_int_equal(answer_of(rig, 0, false), 220);
}

static void test_changed_libraries_are_linked_again(void **state)
{
    struct rig *rig = *state;
    const char *outside = test_folder();
    const char *flags[] = {test_format("%s/far.o", outside), test_format("-L%s, -lfar", outside),
                           test_format("-L, %s, '-Wl,-l:libfar.a'", outside)};

    for (int value = 1; value <= 2; value++) {
        test_write(outside, "far.c", test_format("int far(void) { return %d; }\n", value));
        rig_output(test_format("cc -c %s/far.c -o %s/far.o", outside, outside));
        rig_output(test_format("ar rc %s/libfar.a %s/far.o", outside, outside));
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
            plan(rig, "int far(void);\nint answer(int *y) { return far(); }\n",
                 test_format("flags: [%s]\n", flags[i]));
            assert_int_equal(answer_of(rig, 0, false), value);
        }
    }
}

static void test_a_header_that_changes_under_a_plan_stops_it(void **state)
{
    struct rig *rig = *state;
    const char *outside = test_folder();

    test_write(outside, "far.h", "#define FAR 1\n");
    plan(rig, "#include <far.h>\nint answer(int *y) { return FAR; }\n",
         test_format("include: [%s]\n", outside));
    test_write(outside, "far.h", "#define FAR 2\n");
    rig_submit(rig, 0, 0);
    assert_contains(rig->failure, "changed during the run");
}

static void flip_last_bit(const char *path)
{
    size_t size;
    g_autofree char *data = ks_file_read(path, KS_BLOB_MAX_BYTES, &size, NULL);

    data[size - 1] ^= 1;
    assert_int_equal(ks_file_write(path, data, size, NULL), 0);
}

static void cut_short(const char *path)
{
    assert_int_equal(truncate(path, 7), 0);
}

static void test_damage_is_rebuilt(void **state)
{
    void (*const harms[])(const char *) = {flip_last_bit, cut_short, ks_file_remove_tree};
    struct rig *rig = *state;

    plan(rig, "int answer(int *y) { return 42; }\n", "");
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(harms); i++) {
        struct ks_artifact artifact = rig_build(rig, 0).artifact;
        g_autofree char *path =
            i % 2 ? ks_blob_path(artifact.blob) : ks_cache_path("units", artifact.id);

        harms[i / 2](path);
        assert_int_equal(answer_of(rig, 0, false), 42);
    }
}

static void test_errors_are_cached_with_true_line_numbers(void **state)
{
    static const char source[] = "int answer(int *y) { return nothing; }\n";
    struct rig *rig = *state;

    plan(rig, source, "");
    struct ks_built first = rig_reject(rig, 0, "nothing"), again = rig_reject(rig, 0, "nothing");
    assert_false(first.cached);
    assert_true(again.cached);
    assert_string_equal(first.log, again.log);
    plan(rig, test_format("\n\n%s", source), "");
    assert_contains(rig_reject(rig, 0, "nothing").log, "answer.c:3");
}

static void test_a_missing_header_is_not_cached(void **state)
{
    struct rig *rig = *state;

    plan(rig, "#include <no_such_header.h>\n", "");
    for (int i = 0; i < 2; i++)
        assert_false(rig_reject(rig, 0, "no_such_header.h").cached);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_equal_text_is_compiled_once),
        RIG_TEST(test_macros_in_pragmas_count),
        RIG_TEST(test_lines_of_a_raw_string_count),
        RIG_TEST(test_changed_headers_and_flags_are_compiled),
        RIG_TEST(test_changed_libraries_are_linked_again),
        RIG_TEST(test_a_header_that_changes_under_a_plan_stops_it),
        RIG_TEST(test_damage_is_rebuilt),
        RIG_TEST(test_errors_are_cached_with_true_line_numbers),
        RIG_TEST(test_a_missing_header_is_not_cached),
    };

    rig_serve_if_compiler(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
