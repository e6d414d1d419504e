/* Families with a prelude: batches, their failures, and the precompiled header. */
#include <sys/stat.h>

#include "tests/worker/compile/rig.h"
#include "util/file.h"

#define PRELUDE \
    "#include <stddef.h>\n#include \"base.h\"\ntemplate <int n> int twice() { return 2 * n; }\n"
#define SOURCE "int answer(int *y) { return BASE + twice<value>(); }\n"

/* The compiler is a script around `real`. It notes each run in the file "runs": E for the
 * preprocessor, M for making a precompiled header, and for a compile its number of `units`, then
 * "p" if it is given that header. Before a compile it does `mischief`. */
static const char *try_plan(struct rig *rig, const char *real, const char *source,
                            const char *mischief)
{
    const char *script = test_write(
        rig->folder, "noting-c++",
        test_format("#!/bin/sh\n"
                    "note() { printf '%%s ' \"$1\" >>'%s/runs'; }\n"
                    "case \"$*\" in\n"
                    "*' -E '*) note E;;\n"
                    "*.hh*) note M;;\n"
                    "*' -o '*)\n"
                    "    units=$(grep -c '^namespace KSWEEP_NAMESPACE' \"$1\")\n"
                    "    case \"$*\" in *tmp/prelude-*) mark=p;; esac\n"
                    "    if [ \"$units\" -gt 0 ]; then note \"$units$mark\"; %s\n    fi\n"
                    "esac\n"
                    "exec %s \"$@\"\n",
                    rig->folder, mischief, real));

    assert_int_equal(chmod(script, 0755), 0);
    test_write(rig->folder, "runs", "");
    test_write(rig->folder, "answer.cc", source);
    return rig_try_plan(
        rig,
        test_format("source: answer.cc\nprelude: prelude.h\nentry: answer\ncompiler: %s\n"
                    "flags: [-idirafter, %s/system]\n"
                    "parameters: {value: {min: 0, max: 31, step: 1}}\n"
                    "arguments: [{name: y, type: i32, shape: [1], role: out}]\n",
                    script, rig->folder),
        "cpu");
}

static void plan_with(struct rig *rig, const char *real, const char *source, const char *mischief)
{
    const char *problem = try_plan(rig, real, source, mischief);

    if (problem)
        fail_msg("%s", problem);
}

static void plan(struct rig *rig, const char *source, const char *mischief)
{
    plan_with(rig, "c++", source, mischief);
}

/* base.h is in a folder that no pin covers, like the system's headers. */
static void set_base(struct rig *rig, int base)
{
    test_write(rig->folder, "system/base.h", test_format("#define BASE %d\n", base));
}

static int set_up(void **state)
{
    rig_create(state);
    struct rig *rig = *state;
    test_write(rig->folder, "prelude.h", PRELUDE);
    set_base(rig, 0);
    rig_restart(rig, 1);
    return 0;
}

static const char *runs(const struct rig *rig)
{
    g_autofree char *text = ks_file_read(test_format("%s/runs", rig->folder), 4096, NULL, NULL);

    return test_format("%s", g_strchomp(text));
}

static int call(const struct rig *rig, int64_t unit)
{
    void *buffer = NULL;

    return rig_call(rig_find(rig, unit), (void *[]){&buffer}, NULL);
}

/* All units but `bad`. */
static void assert_right(const struct rig *rig, int base, int64_t bad)
{
    assert_null(rig->failure);
    for (int i = 0; i < rig->build_count; i++)
        if (rig->builds[i].unit != bad)
            assert_int_equal(call(rig, rig->builds[i].unit), base + 2 * rig->builds[i].unit);
}

static void test_units_share_a_run_and_keep_their_own_records(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "");
    rig_submit(rig, 0, 2);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 3p");
    assert_int_equal(rig_compiled(rig), 3);
    assert_string_equal(rig_find(rig, 0)->artifact.blob, rig_find(rig, 2)->artifact.blob);

    rig_submit(rig, 1, 4);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 3p 2p");
    assert_int_equal(rig_compiled(rig), 2);
}

static void test_every_process_gets_a_share(void **state)
{
    struct rig *rig = *state;

    rig_restart(rig, 2);
    plan(rig, SOURCE, "");
    rig_submit(rig, 0, 3);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 2p 2p");
}

static void test_a_unit_that_is_submitted_twice_is_compiled_once(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "");
    ks_pool_submit(rig->pool, RIG_PLAN, 1);
    rig_submit(rig, 0, 1);
    rig_wait(rig->build_count == 3);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 2p");
}

static void test_macros_and_statics_stay_within_their_instance(void **state)
{
    static const char source[] = "#if value == 0\n"
                                 "#  define /* only here */ EXTRA\n"
                                 "#undef BASE\n"
                                 "#define BASE 100\n"
                                 "#endif\n"
                                 "inline int count() { static int calls; return ++calls; }\n"
                                 "int answer(int *y) {\n"
                                 "#ifdef EXTRA\n"
                                 "    return -BASE - count();\n"
                                 "#endif\n"
                                 "    return BASE + count() + count();\n"
                                 "}";
    struct rig *rig = *state;

    set_base(rig, 10);
    plan(rig, source, "");
    rig_submit(rig, 0, 2);
    assert_string_equal(runs(rig), "E M E 3p");
    assert_int_equal(call(rig, 0), -101);
    assert_int_equal(call(rig, 1), 13);
    assert_int_equal(call(rig, 2), 13);
}

static void check_precompiling(struct rig *rig, const char *real)
{
    plan_with(rig, real, SOURCE, "");
    rig_submit(rig, 0, 2);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 3p");

    /* Another pool has another scratch folder. */
    rig_restart(rig, 1);
    plan_with(rig, real, SOURCE, "");
    rig_submit(rig, 2, 4);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E 2p");

    set_base(rig, 1000);
    plan_with(rig, real, SOURCE, "");
    rig_submit(rig, 0, 2);
    assert_right(rig, 1000, -1);
    assert_string_equal(runs(rig), "E M E 3p");
}

static void test_gcc_precompiles_once_and_again_when_a_header_changes(void **state)
{
    check_precompiling(*state, "g++");
}

static void test_clang_precompiles_once_and_again_when_a_header_changes(void **state)
{
    g_autofree char *clang = g_find_program_in_path("clang++-19");

    if (!clang)
        skip();
    check_precompiling(*state, test_format("%s", clang));
}

static void test_a_lost_precompiled_header_is_made_again(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "");
    rig_submit(rig, 0, 1);
    ks_file_remove_tree(test_format("%s/cache/ksweep/blobs", test_root()));
    plan(rig, SOURCE, "");
    rig_submit(rig, 0, 1);
    assert_right(rig, 0, -1);
    assert_string_equal(runs(rig), "E M E 2p");
}

static void test_a_new_source_gives_new_artifacts(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "");
    rig_submit(rig, 0, 1);
    plan(rig, "int answer(int *y) { return 7 + twice<value>(); }\n", "");
    rig_submit(rig, 0, 1);
    assert_right(rig, 7, -1);
}

static void test_the_log_finds_the_culprit_among_warnings(void **state)
{
    struct rig *rig = *state;

    plan(rig, "#warning each has this\nstatic_assert(value != 2, \"not two\");\n" SOURCE, "");
    rig_submit(rig, 0, 5);
    assert_right(rig, 0, 2);
    assert_string_equal(runs(rig), "E M E 6p 5p 1");
    assert_int_equal(rig_find(rig, 2)->status, KS_COMPILE_ERROR);
    assert_contains(rig_find(rig, 2)->cause, "not two");
    assert_contains(rig_find(rig, 2)->log, "answer.cc:2:");
    assert_true(rig_reject(rig, 2, "not two").cached);
}

static void test_a_batch_that_names_no_culprit_is_halved(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "grep -q 'define value 5$' \"$1\" && { echo 'error: no' >&2; exit 1; }");
    rig_submit(rig, 0, 7);
    assert_right(rig, 0, 5);
    assert_string_equal(rig_find(rig, 5)->cause, "no");
    assert_int_equal(rig->build_count, 8);
}

static void test_a_failure_with_the_precompiled_header_is_not_believed(void **state)
{
    struct rig *rig = *state;

    plan(rig, SOURCE, "[ -z \"$mark\" ] || { echo 'error: bad header' >&2; exit 1; }");
    rig_submit(rig, 0, 2);
    assert_right(rig, 0, -1);
}

static void test_batches_shrink_when_one_is_killed(void **state)
{
    static const char *const victims[] = {"$$", "$PPID"};
    struct rig *rig = *state;

    for (int i = 0; i < (int)G_N_ELEMENTS(victims); i++) {
        plan(rig, SOURCE, test_format("[ $units -le 2 ] || kill -KILL %s", victims[i]));
        rig_submit(rig, 4 * i, 4 * i + 3);
        assert_right(rig, 0, -1);
        assert_contains(runs(rig), "2p 2p");
    }
}

static void test_a_hang_costs_only_its_own_unit(void **state)
{
    struct rig *rig = *state;

    g_setenv("KSWEEP_COMPILE_TIMEOUT", "8", TRUE);
    rig_restart(rig, 1);
    plan(rig, SOURCE, "grep -q 'define value 1$' \"$1\" && sleep 600");
    rig_submit(rig, 0, 1);
    assert_right(rig, 0, 1);
    assert_contains(rig_find(rig, 1)->cause, "took over 8 s");
}

static void test_a_source_that_could_leak_is_refused(void **state)
{
    static const struct {
        const char *line, *problem;
    } cases[] = {
        {"#include <math.h>", "answer.cc:2: a source with a prelude must not look for other files"},
        {"#if __has_include(<x>)\n#endif", "must not look for other files"},
        {" #  pragma  GCC optimize(\"Ofast\")",
         "answer.cc:2: a source with a prelude may have pragmas"},
        {"_Pragma(\"pack(1)\")", "may have pragmas only"},
        {"#pragma  GCC diagnostic push\n#define HINT _Pragma(\"unroll\") // no #include", NULL},
    };
    struct rig *rig = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *problem = try_plan(rig, "c++", test_format(SOURCE "%s\n", cases[i].line), "");

        if (cases[i].problem)
            assert_contains(problem, cases[i].problem);
        else
            assert_null(problem);
    }
}

static void test_a_bad_prelude_fails_the_plan_once(void **state)
{
    struct rig *rig = *state;

    test_write(rig->folder, "prelude.h", "#include <absent.h>\n");
    assert_contains(try_plan(rig, "c++", SOURCE, ""), "absent.h");
    test_write(rig->folder, "prelude.h", "static_assert(false, \"unknown form\");\n");
    assert_contains(try_plan(rig, "c++", SOURCE, ""), "unknown form");
}

static void test_only_a_reference_in_the_source_gets_the_prelude(void **state)
{
    static const char family[] = "source: answer.cc\nprelude: prelude.h\nentry: answer\n"
                                 "arguments: [{name: y, type: i32, shape: [1], role: out}]\n";
    struct rig *rig = *state;

    test_write(rig->folder, "prelude.h", "#define GIVEN 5\n");
    test_write(rig->folder, "answer.cc",
               "int answer(int *) { return 1; }\nint truth(int *) { return GIVEN; }\n");
    test_write(rig->folder, "own.cc",
               "#include <stddef.h>\nint truth(int *) { int GIVEN = 6; return GIVEN; }\n");
    rig_plan(rig, test_format("%sreference: truth\n", family), "cpu");
    rig_submit(rig, KS_UNIT_REFERENCE, 0);
    assert_int_equal(call(rig, KS_UNIT_REFERENCE), 5);
    assert_int_equal(call(rig, 0), 1);
    rig_plan(rig, test_format("%sreference: {entry: truth, source: own.cc}\n", family), "cpu");
    rig_submit(rig, KS_UNIT_REFERENCE, 0);
    assert_int_equal(call(rig, KS_UNIT_REFERENCE), 6);
}

#define BATCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, rig_destroy)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        BATCH_TEST(test_units_share_a_run_and_keep_their_own_records),
        BATCH_TEST(test_every_process_gets_a_share),
        BATCH_TEST(test_a_unit_that_is_submitted_twice_is_compiled_once),
        BATCH_TEST(test_macros_and_statics_stay_within_their_instance),
        BATCH_TEST(test_gcc_precompiles_once_and_again_when_a_header_changes),
        BATCH_TEST(test_clang_precompiles_once_and_again_when_a_header_changes),
        BATCH_TEST(test_a_lost_precompiled_header_is_made_again),
        BATCH_TEST(test_a_new_source_gives_new_artifacts),
        BATCH_TEST(test_the_log_finds_the_culprit_among_warnings),
        BATCH_TEST(test_a_batch_that_names_no_culprit_is_halved),
        BATCH_TEST(test_a_failure_with_the_precompiled_header_is_not_believed),
        BATCH_TEST(test_batches_shrink_when_one_is_killed),
        BATCH_TEST(test_a_hang_costs_only_its_own_unit),
        BATCH_TEST(test_a_source_that_could_leak_is_refused),
        BATCH_TEST(test_a_bad_prelude_fails_the_plan_once),
        BATCH_TEST(test_only_a_reference_in_the_source_gets_the_prelude),
    };

    rig_serve_if_compiler(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
