/* Runs that are stopped, repeated or changed. */
#include <signal.h>
#include <unistd.h>

#include "tests/cli/sweeping.h"
#include "util/file.h"

/* Once the instance with mode 0 has run, the others wait for as long as the file `gate` exists.
 * Each call takes long enough that no shorter deadline ends the wait. */
static struct sweep write_gated(const char **gate)
{
    *gate = test_write(test_folder(), "gate", "");
    return sweep_write(test_format("#include <unistd.h>\n"
                                   "void kernel(float *y, const float *x, int n) {\n"
                                   "  while (mode && !access(\"%s\", F_OK)) usleep(1000);\n"
                                   "  if (!access(\"%s\", F_OK)) usleep(300000);\n"
                                   "  for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n"
                                   "}\n" SCALE_REFERENCE,
                                   *gate, *gate),
                       "reference: reference\nparameters: {mode: [0, 1, 2, 3]}\n" SCALE_ARGUMENTS
                       "shapes: [{n: 10}]\n");
}

static double count_ok(const char *out)
{
    return test_number(test_report(out), "counts/ok");
}

static void stop_and_resume(int signal_number, bool whole_group)
{
    const char *gate, *scratch = test_folder();
    struct sweep sweep = write_gated(&gate);

    struct test_program *run =
        test_start(test_format("TMPDIR=%s", scratch), KSWEEP, "run", sweep.file, "--out", sweep.out,
                   "--device", "cpu", "--jobs", "1");
    test_until(count_ok(sweep.out) > 0);
    double recorded = count_ok(sweep.out);
    kill(whole_group ? -run->pid : run->pid, signal_number);
    assert_exits(run, 128 + signal_number);
    test_until(test_signal_family(run, NULL, 0) == 0);
    assert_int_equal(rmdir(scratch), 0);

    const cJSON *report = test_report(sweep.out);
    double kept = test_number(report, "counts/ok");
    assert_true(kept >= recorded);
    assert_string_equal(test_text(report, "rankings/0/state"), "provisional");
    unlink(gate);
    assert_contains(test_err(assert_exits(sweep_start(sweep), 0)),
                    test_format("(%.0f from an earlier run)", kept));
    assert_int_equal(count_ok(sweep.out), 4);
}

static void ctrl_c_loses_no_result_and_leaves_no_child(void **state)
{
    stop_and_resume(SIGINT, true);
}

static void kill_9_loses_no_result_and_leaves_no_child(void **state)
{
    stop_and_resume(SIGKILL, false);
}

static void killing_the_worker_ends_the_run_and_a_hanging_kernel(void **state)
{
    const char *gate;
    struct sweep sweep = write_gated(&gate);
    struct test_program *run = sweep_start(sweep, "--jobs", "1");

    test_until(count_ok(sweep.out) > 0);
    assert_int_equal(test_signal_family(run, "ksweep-worker", SIGKILL), 1);
    assert_contains(test_err(assert_exits(run, 1)), "the worker was killed by signal 9");
    test_until(test_signal_family(run, NULL, 0) == 0);
}

static void a_second_coordinator_is_refused(void **state)
{
    const char *gate;
    struct sweep sweep = write_gated(&gate);
    struct test_program *first = sweep_start(sweep);

    test_wait_for(first, "4 instances");
    assert_contains(test_err(assert_exits(sweep_start(sweep), 1)), test_format("%d", first->pid));
    unlink(gate);
    assert_exits(first, 0);
}

static const char family[] = "reference: reference\nparameters: {mode: [0, 1]}\n" SCALE_ARGUMENTS;
static const char source[] =
    "#include \"factor.h\"\n"
    "void kernel(float *y, const float *x, int n)\n"
    "{ for (int i = 0; i < n; i++) y[i] = (mode ? FACTOR : 2) * x[i]; }\n" SCALE_REFERENCE;

static struct sweep write_with_header(void)
{
    struct sweep sweep = sweep_write(source, test_format("%sshapes: [{n: 10}]\n", family));

    test_write(sweep.folder, "factor.h", "#define FACTOR 2\n");
    return sweep;
}

static void a_finished_run_measures_nothing_again(void **state)
{
    struct sweep sweep = write_with_header();
    double time_us = test_number(sweep_run(sweep, 0), "results/0/time_us");

    assert_true(test_number(sweep_run(sweep, 0), "results/0/time_us") == time_us);
    sweep_rewrite(sweep, source,
                  test_format("# Another shape.\n%sshapes: [{n: 10}, {n: 20}]\n", family));
    assert_true(test_number(sweep_run(sweep, 0), "results/0/time_us") == time_us);
    assert_int_equal(count_ok(sweep.out), 4);
}

static void a_changed_header_gives_new_results_and_keeps_the_old(void **state)
{
    struct sweep sweep = write_with_header();

    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok ok");
    test_write(sweep.folder, "factor.h", "#define FACTOR 3\n");
    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok wrong");
    assert_contains(
        test_out(assert_exits(test_start(KSWEEP, "report", sweep.out, "--campaign", "1"), 0)),
        ": 2 ok.");
    test_write(sweep.folder, "factor.h", "#define FACTOR 2\n");
    assert_contains(test_err(assert_exits(sweep_start(sweep), 0)), "(2 from an earlier run)");
    assert_int_equal(count_ok(sweep.out), 2);
}

static void a_changed_header_in_an_absolute_folder_gives_new_results(void **state)
{
    const char *headers = test_folder();
    struct sweep sweep =
        sweep_write(source, test_format("%sinclude: [%s]\nshapes: [{n: 10}]\n", family, headers));

    test_write(headers, "factor.h", "#define FACTOR 2\n");
    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok ok");
    test_write(headers, "factor.h", "#define FACTOR 3\n");
    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok wrong");
    /* The same campaign under another pin: its first rankings must still be there to read. */
    assert_contains(
        test_out(assert_exits(test_start(KSWEEP, "report", sweep.out, "--campaign", "2"), 0)),
        ": 2 ok.");
}

static void a_resumed_run_needs_nothing_from_the_cache(void **state)
{
    struct sweep sweep = write_with_header();

    sweep_run(sweep, 0);
    ks_file_remove_tree(test_format("%s/cache/ksweep/blobs", test_root()));
    sweep_rewrite(sweep, source, test_format("%sshapes: [{n: 10}, {n: 20}]\n", family));
    sweep_run(sweep, 0);
    assert_int_equal(count_ok(sweep.out), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_loses_no_result_and_leaves_no_child),
        cmocka_unit_test(kill_9_loses_no_result_and_leaves_no_child),
        cmocka_unit_test(killing_the_worker_ends_the_run_and_a_hanging_kernel),
        cmocka_unit_test(a_second_coordinator_is_refused),
        cmocka_unit_test(a_finished_run_measures_nothing_again),
        cmocka_unit_test(a_changed_header_gives_new_results_and_keeps_the_old),
        cmocka_unit_test(a_changed_header_in_an_absolute_folder_gives_new_results),
        cmocka_unit_test(a_resumed_run_needs_nothing_from_the_cache),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
