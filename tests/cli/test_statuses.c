/* The statuses that do not come from a wrong answer, and what is measured how often. */
#include "tests/cli/sweeping.h"
#include "util/file.h"

static void an_instance_that_crashes_on_three_shapes_is_skipped_on_the_rest(void **state)
{
    struct sweep sweep = sweep_write(
        "#include <stdlib.h>\n"
        "void kernel(float *y, const float *x, int n)\n"
        "{ if (mode) abort(); for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n" SCALE_REFERENCE,
        "reference: reference\nparameters: {mode: [0, 1]}\n" SCALE_ARGUMENTS
        "shapes: [{n: [1, 2, 3, 4, 5, 6]}]\n");

    sweep_run(sweep, 0);
    const cJSON *report = test_report(sweep.out);
    assert_int_equal(test_number(report, "counts/ok"), 6);
    assert_int_equal(test_number(report, "counts/crash"), 3);
    assert_int_equal(test_number(report, "counts/skipped"), 3);
}

static void a_shape_constraint_or_a_refusing_entry_makes_an_instance_unsupported(void **state)
{
    struct sweep sweep =
        sweep_write("int kernel(float *y, const float *x, int n)\n"
                    "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i]; return mode == 1 ? 7 : 0; "
                    "}\n" SCALE_REFERENCE,
                    "reference: reference\nparameters: {mode: [0, 1, 2]}\nconstraints: [n % (mode "
                    "+ 1) == 0]\n" SCALE_ARGUMENTS "shapes: [{n: 10}]\n");
    struct test_program *run = assert_exits(sweep_start(sweep), 0);
    const cJSON *ranking = test_json(test_report(sweep.out), "rankings/0");

    assert_string_equal(sweep_statuses(ranking, "mode"), "ok unsupported unsupported");
    assert_string_equal(test_text(test_result(ranking, "mode", 1), "cause"), "its entry returns 7");
    assert_contains(test_text(test_result(ranking, "mode", 2), "cause"), "n % (mode + 1) == 0");
    assert_contains(test_err(run), "; 3 compiled"); /* two instances and the reference */
}

static void a_crash_that_an_earlier_instance_caused_is_not_held_against_the_next(void **state)
{
    /* The first leaves a mark in its process, which the second trips over. */
    struct sweep sweep = sweep_write(
        "#include <stdlib.h>\n"
        "void kernel(float *y, const float *x, int n) {\n"
        "  if (mode == 0) { setenv(\"TRAP\", \"1\", 1); return; }\n"
        "  if (getenv(\"TRAP\")) abort();\n"
        "  for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n"
        "}\n" SCALE_REFERENCE,
        "reference: reference\nparameters: {mode: [0, 1]}\n" SCALE_ARGUMENTS "shapes: [{n: 10}]\n");

    assert_exits(sweep_start(sweep, "--jobs", "1"), 0);
    assert_string_equal(sweep_statuses(test_json(test_report(sweep.out), "rankings/0"), "mode"),
                        "wrong ok");
}

static void an_instance_that_wrecks_its_process_costs_one_result(void **state)
{
    struct sweep sweep =
        sweep_write("#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n"
                    "void kernel(float *y, const float *x, int n) {\n"
                    "  for (int fd = 0; mode == 1 && fd < 64; fd++) close(fd);\n"
                    "  if (mode == 2) raise(SIGKILL);\n"
                    "  if (mode == 3) raise(SIGSTOP);\n"
                    "  while (mode == 4) puts(\"without end\");\n"
                    "  for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n"
                    "}\n" SCALE_REFERENCE,
                    "reference: reference\nparameters: {mode: [0, 1, 2, 3, 4, 5]}\n" SCALE_ARGUMENTS
                    "shapes: [{n: 10}]\n");

    assert_exits(sweep_start(sweep, "--timeout", "3"), 0);
    assert_string_equal(sweep_statuses(test_json(test_report(sweep.out), "rankings/0"), "mode"),
                        "ok crash crash timeout timeout ok");
}

static void a_longer_timeout_tries_the_timeouts_again(void **state)
{
    struct sweep sweep =
        sweep_write("#include <unistd.h>\n"
                    "void kernel(float *y, const float *x, int n)\n"
                    "{ static int calls; if (!calls++) usleep(1500000); for (int i = 0; i < n; "
                    "i++) y[i] = 2 * x[i]; }\n" SCALE_REFERENCE,
                    "reference: reference\n" SCALE_ARGUMENTS "shapes: [{n: 10}]\n");
    struct test_program *run = assert_exits(sweep_start(sweep, "--timeout", "0.3"), 1);

    assert_contains(test_out(run), "1 timeout");
    assert_string_equal(test_text(sweep_run(sweep, 0), "results/0/status"), "ok");
}

static void the_reference_runs_once_for_the_heats_and_once_for_each_finals(void **state)
{
    const char *log = test_format("%s/calls", test_folder());
    struct sweep sweep = sweep_write(
        test_format("#include <stdio.h>\n"
                    "void kernel(volatile float *y, const float *x, int n)\n"
                    "{ for (int pass = 0; pass <= 20 * (5 * mode %% 12); pass++)\n"
                    "  for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n"
                    "void reference(float *y, const float *x, int n) {\n"
                    "  FILE *log = fopen(\"%s\", \"a\"); fputc('r', log); fclose(log);\n"
                    "  for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n"
                    "}\n",
                    log),
        "reference: reference\nparameters: {mode: {min: 0, max: 11}}\n" SCALE_ARGUMENTS
        "shapes: [{n: 5000}]\n");
    const cJSON *ranking = sweep_run(sweep, 0);
    g_autofree char *calls = ks_file_read(log, 100, NULL, NULL);
    int cut_short = 0;

    assert_string_equal(calls, "rr");
    /* Which are clear losers depends on the order of their builds, but in a zigzag most are. */
    for (int mode = 0; mode < 12; mode++)
        cut_short += test_number(test_result(ranking, "mode", mode), "samples") < 6;
    assert_true(cut_short >= 3);
    assert_true(test_number(test_result(ranking, "mode", 0), "samples") >= 3);
    assert_int_equal(test_number(test_result(ranking, "mode", 11), "order"), 12);
}

static void nothing_is_compiled_twice(void **state)
{
    struct sweep sweep =
        sweep_write("void kernel(float *y, const float *x, int n, int step)\n"
                    "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i] + 0 * used; }\n"
                    "void reference(float *y, const float *x, int n, int step)\n"
                    "{ for (int i = 0; i < n; i++) y[i] = x[i] + x[i]; }\n",
                    "reference: reference\nparameters: {used: [1, 2], unused: [1, 2, 3]}\n"
                    "runtime_parameters: {step: [1, 2]}\n" SCALE_ARGUMENTS
                    "  - {name: step, type: i32, value: step}\nshapes: [{n: [10, 20]}]\n");

    const char *log = test_err(assert_exits(sweep_start(sweep), 0));
    assert_contains(log, "24 of 24 results");
    assert_contains(log, "; 3 compiled");
    sweep.out = test_folder();
    assert_contains(test_err(assert_exits(sweep_start(sweep), 0)), "; 0 compiled");
}

static void instances_with_the_same_code_and_call_are_measured_once(void **state)
{
    struct sweep sweep = sweep_write(
        "void kernel(volatile float *y, const float *x, int n, int passes)\n"
        "{ while (passes--) for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n"
        "void reference(float *y, const float *x, int n, int passes)\n"
        "{ for (int i = 0; i < n; i++) y[i] = x[i] + x[i]; }\n",
        "reference: reference\nparameters: {unused: [1, 2], repeats: [1, 30]}\n" SCALE_ARGUMENTS
        "  - {name: passes, type: i32, value: repeats}\nshapes: [{n: 5000}]\n");
    const cJSON *ranking = sweep_run(sweep, 0);

    assert_true(test_number(ranking, "results/0/time_us") ==
                test_number(ranking, "results/1/time_us"));
    assert_true(test_number(ranking, "results/2/time_us") ==
                test_number(ranking, "results/3/time_us"));
    assert_int_equal(test_number(ranking, "results/1/parameters/repeats"), 1);
    assert_true(test_number(ranking, "results/1/time_us") <
                test_number(ranking, "results/2/time_us"));
}

static void a_time_that_the_device_rules_out_is_flagged(void **state)
{
    struct sweep sweep = sweep_write("#define reference kernel\n" SCALE_REFERENCE,
                                     "reference: kernel\nflops: n * 10 ** 12\n" SCALE_ARGUMENTS
                                     "shapes: [{n: 1000}]\n");

    assert_true(cJSON_IsTrue(test_json(sweep_run(sweep, 0), "results/0/flagged")));
}

static void the_time_limit_ends_with_finals(void **state)
{
    struct sweep sweep =
        sweep_write("#include <unistd.h>\n"
                    "void kernel(float *y, const float *x, int n, int pause)\n"
                    "{ usleep(pause); for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n"
                    "void reference(float *y, const float *x, int n, int pause)\n"
                    "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n",
                    "reference: reference\nruntime_parameters: {pause: {min: 1000, max: "
                    "20000}}\n" SCALE_ARGUMENTS
                    "  - {name: pause, type: i32, value: pause}\nshapes: [{n: 10}]\n");
    /* Compiled beforehand, so that a busy machine still has the time to measure. */
    assert_exits(test_start(KSWEEP, "build", sweep.file, "--target", "cpu"), 0);
    struct test_program *run = assert_exits(sweep_start(sweep, "--time-limit", "8s"), 0);
    const cJSON *ranking = test_json(test_report(sweep.out), "rankings/0");

    assert_contains(test_err(run), "the time limit was reached");
    assert_string_equal(test_text(ranking, "state"), "provisional");
    assert_true(cJSON_IsTrue(test_json(ranking, "results/0/finalist")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_that_crashes_on_three_shapes_is_skipped_on_the_rest),
        cmocka_unit_test(a_shape_constraint_or_a_refusing_entry_makes_an_instance_unsupported),
        cmocka_unit_test(a_crash_that_an_earlier_instance_caused_is_not_held_against_the_next),
        cmocka_unit_test(an_instance_that_wrecks_its_process_costs_one_result),
        cmocka_unit_test(a_longer_timeout_tries_the_timeouts_again),
        cmocka_unit_test(the_reference_runs_once_for_the_heats_and_once_for_each_finals),
        cmocka_unit_test(nothing_is_compiled_twice),
        cmocka_unit_test(instances_with_the_same_code_and_call_are_measured_once),
        cmocka_unit_test(a_time_that_the_device_rules_out_is_flagged),
        cmocka_unit_test(the_time_limit_ends_with_finals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
