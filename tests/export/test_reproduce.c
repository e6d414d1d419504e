/* The commands that reports give, run as a user would. */
#include "tests/export/shipping.h"

#define FAMILY                                                                                     \
    "name: twice\nsource: twice.c\nentry: twice\nparameters: {fault: [0, 1, 2, 3, 4]}\n"           \
    "constraints: ['n > fault']\n"                                                                 \
    "arguments: [{name: y, type: fp32, shape: [n], role: out}, {name: x, type: fp32, shape: [n]}," \
    " {name: n, type: i32, value: n}]\nshapes: [{n: [100, 2]}]\n"
#define SOURCE                                                             \
    "#include <stdio.h>\n#include <stdlib.h>\n"                            \
    "void twice(float *y, const float *x, int n) {\n"                      \
    "#if fault == 2\n#error broken\n#endif\n"                              \
    "    if (getenv(\"SAY\")) puts(\"called\");\n"                         \
    "    if (fault == 3) exit(0);\n"                                       \
    "    for (int i = 0; i < n; i++) y[i] = 2 * x[i] + (fault == 1);\n}\n" \
    "void plain(float *y, const float *x, int n) { while (n--) y[n] = x[n] + x[n]; }\n"

static const cJSON *sweep_twice(const char *more, int status)
{
    const char *folder = test_folder(), *store = test_format("%s/it's $a store", folder);

    test_write(folder, "twice.c", SOURCE);
    test_write(folder, "plain.c", "void plain(float *y, const float *x, int n) {}\n");
    test_write(folder, "other.cc",
               "int other(const float *x, float *y, int n, int way) {\n"
               "    while (n--) y[n] = TWO * x[n];\n    return !way;\n}\n");
    assert_exits(test_start(KSWEEP, "run",
                            test_write(folder, "f.yaml", test_format(FAMILY "%s", more)),
                            "--device", "cpu", "--out", store),
                 status);
    return test_report(store);
}

/* Through a shell in `folder`, with `before` and `after` around the command. */
static struct test_program *reproduce(const cJSON *row, const char *folder, const char *before,
                                      const char *after, int status)
{
    return assert_exits(
        test_start(test_format("PATH=" KS_TEST_BUILD ":%s", g_getenv("PATH")), "sh", "-c",
                   test_format("cd \"$0\" && %s %s %s", before, test_text(row, "reproduce"), after),
                   folder),
        status);
}

static void every_row_ends_as_it_did_in_the_sweep(void **state)
{
    static const struct {
        int ranking, fault, status;
        const char *out, *err;
    } cases[] = {{0, 0, 0, "Now:      ok, ", ""},
                 {0, 1, 1, "Now:      wrong: y differs from the reference: 100 of 100", ""},
                 {0, 2, 1, "Recorded: compile_error", "twice.c:5:2: error"},
                 {0, 3, 1, "Recorded: crash", "the kernel has ended the process"},
                 {1, 4, 1, "Recorded: unsupported", "breaks the constraint n > fault"}};
    const cJSON *report = sweep_twice("reference: plain\n", 0);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const cJSON *ranking = test_json(report, test_format("rankings/%d", cases[i].ranking));
        struct test_program *program = reproduce(test_result(ranking, "fault", cases[i].fault),
                                                 test_folder(), "", "", cases[i].status);

        assert_contains(test_out(program), cases[i].out);
        assert_contains(test_err(program), cases[i].err);
    }
}

static void edits_count_and_are_kept(void **state)
{
    const cJSON *ranking = test_json(sweep_twice("", 1), "rankings/0");
    const cJSON *wrong = test_result(ranking, "fault", 1),
                *right = test_result(ranking, "fault", 0);
    const char *folder = test_folder();

    assert_contains(test_out(reproduce(wrong, folder, "", "--out w", 1)),
                    "Now:      wrong: disagrees");
    assert_contains(read_text(folder, "w/bundle/ksweep-unit-1.c"), "#define fault 1\n");
    reproduce(wrong, folder, "sed -i 's/ + (fault == 1)//' w/bundle/twice.c &&",
              "--out w --no-compile", 1);
    assert_contains(test_out(reproduce(wrong, folder, "", "--out w", 0)),
                    "Using w, with any edits.");
    assert_contains(test_out(reproduce(wrong, folder, "SAY=1", "--out w --launches 2", 0)),
                    ".\ncalled\ncalled\nNow:      launched, and not checked\n");
    assert_contains(test_err(reproduce(right, folder, "", "--out w", 2)), "not this row's");
    assert_contains(test_err(reproduce(right, folder, "", "--row 123", 2)),
                    "--row takes KEY:INSTANCE");
    assert_contains(test_err(reproduce(right, folder, "", "--row 000000000000:1", 2)),
                    "no ranking there");
    assert_contains(test_err(reproduce(wrong, folder, "echo '{' >w/family.json &&", "--out w", 2)),
                    "w/family.json");
}

static void a_baseline_ends_as_it_did_in_the_finals(void **state)
{
    static const struct {
        int status;
        const char *out, *err;
    } cases[] = {{0, "Now:      ok, ", ""},
                 {1, "Now:      wrong: ", ""},
                 {0, "other_way1, on twice: n=100", ""},
                 {1, "Recorded: compile_error", "-lno-such-library"}};
    const cJSON *ranking = test_json(
        sweep_twice("baselines:\n- {name: right, instance: {fault: 4}}\n"
                    "- {name: wrong, instance: {fault: 1}}\n"
                    "- {name: other, source: other.cc, entry: other, flags: [-DTWO=2],"
                    " runtime_parameters: {way: [0, 1]},"
                    " arguments: [x, y, n, {name: way, type: i32, value: way}]}\n"
                    "- {name: absent, source: plain.c, entry: plain, flags: [-lno-such-library]}\n",
                    1),
        "rankings/0");
    const cJSON *baselines = test_json(ranking, "baselines");

    for (int i = 0; i < (int)G_N_ELEMENTS(cases); i++) {
        struct test_program *program =
            reproduce(cJSON_GetArrayItem(baselines, i), test_folder(), "", "", cases[i].status);

        assert_contains(test_out(program), cases[i].out);
        assert_contains(test_err(program), cases[i].err);
        assert_null(strstr(test_err(program), "differ"));
    }

    assert_contains(test_out(reproduce(test_json(ranking, "baseline"), test_folder(), "set --",
                                       "&& \"$1\" \"$2\" \"$3\"", 0)),
                    test_format("  winner:   %s\n  baseline: %s\n",
                                test_text(ranking, "results/0/reproduce"),
                                test_text(ranking, "baseline/reproduce")));

    const cJSON *other = cJSON_GetArrayItem(baselines, 2);
    const char *folder = test_folder();

    assert_contains(test_err(reproduce(other, folder, "CXX=no-such-compiler", "", 1)), "not found");
    assert_contains(test_err(reproduce(other, folder, "CXX='c++ -DNEW'", "--launches 1", 0)),
                    "differ from those");
}

static void a_module_is_compiled_and_timed_on_its_gpu(void **state)
{
    const char *hiprtc = g_getenv("KSWEEP_HIPRTC");

#ifdef __SANITIZE_ADDRESS__
    hiprtc = NULL; /* ASan's dlopen ignores the RUNPATH by which hiprtc finds its own compiler. */
#endif
    g_setenv("KSWEEP_HIPRTC", test_format("%s", hiprtc ? hiprtc : "no-hiprtc.so"), TRUE);
    use_stand_in(1);
    const cJSON *report = test_report(sweep(FAMILIES "weigh.yaml", "hip", 0));
    struct test_program *program =
        reproduce(test_json(report, "rankings/0/results/0"), test_folder(), "", "", 0);

    assert_contains(test_out(program), "Now:      ok, 32.00 us");
    assert_null(strstr(test_err(program), "differs"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_ends_as_it_did_in_the_sweep),
        cmocka_unit_test(edits_count_and_are_kept),
        cmocka_unit_test(a_baseline_ends_as_it_did_in_the_finals),
        cmocka_unit_test(a_module_is_compiled_and_timed_on_its_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
