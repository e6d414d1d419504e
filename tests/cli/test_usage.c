/* Flags, bad input, and the commands that run no kernel. */
#include <string.h>

#include "tests/cli/sweeping.h"

static const char source[] = "void kernel(float *y, const float *x, int n) { for (int i = 0; i < "
                             "n; i++) y[i] = 2 * x[i]; }\n" SCALE_REFERENCE;

static void bad_input_names_file_line_and_cause_before_any_work(void **state)
{
    static const struct {
        const char *lines, *shapes; /* from line 3, and the last line */
        int line;
        const char *cause;
    } cases[] = {
        {"paramters: {a: [1]}\n", "[{n: 8}]", 3, "paramters"},
        {"constraints: [n %% 2]\n", "[{n: 8}]", 3, "n %% 2"},
        {"flops: 2 * m\n", "[{n: 8}]", 3, "'m'"},
        {"reference: {entry: r, source: absent.c}\n", "[{n: 8}]", 3, "absent.c"},
        {"parameters: {a: [1, 2]}\nconstraints: [a > 2]\n", "[{n: 8}]", 4, "a > 2"},
        {"flops: n\n", "[{n: 0}]", 8, "n"},
        {"flops: n\n", "[{n: 8, m: 3}]", 8, "'m'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sweep sweep = sweep_write(source, test_format("%s" SCALE_ARGUMENTS "shapes: %s\n",
                                                             cases[i].lines, cases[i].shapes));
        struct test_program *run = assert_exits(sweep_start(sweep), 2);

        assert_contains(test_err(run), test_format("%s:%d: ", sweep.file, cases[i].line));
        assert_contains(test_err(run), cases[i].cause);
        assert_string_equal(test_out(run), "");
    }
    assert_false(
        g_file_test(test_format("%s/cache/ksweep/blobs", test_root()), G_FILE_TEST_EXISTS));
}

static void a_shape_too_big_for_the_device_is_refused_before_any_work(void **state)
{
    const char *folder = test_folder();
    const char *file = test_write(
        folder, "big.yaml",
        "family: gemm\nshapes:\n  - {m: 8, n: 8, k: 8}\n  - {m: 4000000, n: 4000000, k: 8}\n");
    struct test_program *run =
        assert_exits(test_start(KSWEEP, "run", file, "--out", folder, "--device", "cpu"), 2);

    assert_contains(test_err(run),
                    "big.yaml:4: the shape m=4000000 n=4000000 k=8 is too big for the device");
    assert_int_equal(cJSON_GetArraySize(test_json(test_report(folder), "rankings")), 0);
}

static void bad_usage_exits_with_2_and_names_the_cause(void **state)
{
    static const struct {
        const char *words[5], *cause;
    } cases[] = {
        {{"sweep"}, "unknown command 'sweep'"},
        {{"rnu"}, "did you mean 'run'?"},
        {{"run", "a", "--time_limit=5"}, "did you mean --time-limit?"},
        {{"run", "a", "--output", "b"}, "did you mean --out?"},
        {{"shapes", "--model", "Qwen/Qwen3-32B"}, "no model is downloaded"},
        {{"run"}, "run needs a FILE"},
        {{"run", "absent.yaml"}, "absent.yaml"},
        {{"run", "a", "b"}, "unexpected argument 'b'"},
        {{"run", "a", "--fast"}, "unknown option --fast"},
        {{"run", "a", "--jobs"}, "--jobs needs a value"},
        {{"run", "a", "--jobs", "0"}, "--jobs takes a whole number from 1"},
        {{"run", "a", "--timeout", "soon"}, "--timeout takes a time"},
        {{"run", "a", "--device", "tpu"}, "--device takes cpu, gpu, cuda or hip"},
        {{"report", "/nonexistent"}, "/nonexistent"},
        {{"report", ".", "--format", "pdf"}, "text, json, csv"},
        {{"list", KS_TEST_ROOT "/examples/gemm.yaml", "--target", "z80"}, "z80"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const *words = cases[i].words;

        assert_contains(
            test_err(assert_exits(test_start(KSWEEP, words[0], words[1], words[2], words[3]), 2)),
            cases[i].cause);
    }
}

static void every_command_has_help_with_examples(void **state)
{
    const char *help = test_out(assert_exits(test_start(KSWEEP, "--help"), 0));
    g_autoptr(GRegex) row = g_regex_new("^  ([a-z-]+)  +[a-z]", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;

    for (g_regex_match(row, help, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL), count++) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        assert_contains(test_out(assert_exits(test_start(KSWEEP, name, "--help"), 0)),
                        test_format("Examples:\n  ksweep %s", name));
    }
    assert_true(count >= 8);
    assert_string_equal(test_out(assert_exits(test_start(KSWEEP, "--version"), 0)),
                        "ksweep " KS_VERSION "\n");
}

static void list_prints_the_instances_that_meet_the_constraints(void **state)
{
    struct sweep sweep = sweep_write(source, "name: s\nparameters: {a: [1, 2], b: [x, y]}\n"
                                             "constraints: [a == 1 or b == 'y']\n" SCALE_ARGUMENTS);

    assert_string_equal(test_out(assert_exits(test_start(KSWEEP, "list", sweep.file), 0)),
                        "s_a1_bx\ta=1 b=x\ns_a1_by\ta=1 b=y\ns_a2_by\ta=2 b=y\n");
    assert_string_equal(
        test_out(assert_exits(test_start(KSWEEP, "list", sweep.file, "--count"), 0)), "3\n");
    assert_contains(test_err(assert_exits(sweep_start(sweep), 2)), "has no shapes");
}

static void without_a_gpu_run_says_that_it_uses_the_cpu(void **state)
{
    const char *out = test_folder();
    struct test_program *run =
        test_start("CUDA_VISIBLE_DEVICES=-1", "HIP_VISIBLE_DEVICES=-1", KSWEEP, "run",
                   FAMILY_FILE("accumulate.yaml"), "--out", out);

    assert_contains(test_err(assert_exits(run, 0)), "no GPU, so using the CPU");
    assert_null(strpbrk(test_err(run), "\r\033"));
    run = test_start("CUDA_VISIBLE_DEVICES=-1", KSWEEP, "run", FAMILY_FILE("accumulate.yaml"),
                     "--out", out, "--device", "cuda");
    assert_contains(test_err(assert_exits(run, 1)), "no GPU to run on");
    run = test_start("CUDA_VISIBLE_DEVICES=-1", "HIP_VISIBLE_DEVICES=-1", KSWEEP, "run",
                     FAMILY_FILE("accumulate.yaml"), "--out", out, "--device", "gpu");
    assert_contains(test_err(assert_exits(run, 1)), "no GPU to run on");
}

static void a_terminal_gets_one_changing_line_with_an_eta(void **state)
{
    /* Seconds of work in several leases, so that there is time to show an estimate. */
    struct sweep sweep = sweep_write(
        "#include <unistd.h>\nvoid kernel(float *y, int pause) { usleep(pause); *y = 1; }\n",
        "reference: kernel\nruntime_parameters: {pause: {min: 5001, max: 5060}}\n"
        "arguments:\n  - {name: y, type: fp32, shape: [n], role: out}\n"
        "  - {name: pause, type: i32, value: pause}\nshapes: [{n: 1}]\n");
    const char *command =
        test_format("'%s' run '%s' --device cpu --out '%s'", KSWEEP, sweep.file, sweep.out);
    g_autofree char *script = g_find_program_in_path("script");

    if (!script)
        skip();
    const char *screen =
        test_out(assert_exits(test_start("TERM=xterm", script, "-qec", command, "/dev/null"), 0));
    assert_true(
        g_regex_match_simple("\r\\[[#.]{20}\\] \\d+/60 results[^\r\n]*ETA \\d+ ", screen, 0, 0));
}

static void the_manuals_own_kernel_passes_on_every_instance(void **state)
{
    const char *out = test_folder();

    assert_exits(test_start(KSWEEP, "run", (KS_TEST_ROOT "/examples/scale/family.yaml"), "--out",
                            out, "--device", sweep_device()),
                 0);
    assert_int_equal(test_number(test_report(out), "counts/ok"), 2 * 11);
}

static void a_missing_compiler_is_one_clear_error(void **state)
{
    struct sweep sweep =
        sweep_write(source, "compiler: no-such-cc\n" SCALE_ARGUMENTS "shapes: [{n: 8}]\n");

    assert_contains(test_err(assert_exits(sweep_start(sweep), 1)), "no-such-cc");
}

static void doctor_lists_the_cpu_and_its_compiler(void **state)
{
    const char *text = test_out(assert_exits(test_start(KSWEEP, "doctor"), 0));

    assert_true(g_regex_match_simple("^  cpu +.* cores, \\d+ GiB$", text, G_REGEX_MULTILINE, 0));
    assert_true(g_regex_match_simple("^  cpu +\\S+ +.*, at /", text, G_REGEX_MULTILINE, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_names_file_line_and_cause_before_any_work),
        cmocka_unit_test(a_shape_too_big_for_the_device_is_refused_before_any_work),
        cmocka_unit_test(bad_usage_exits_with_2_and_names_the_cause),
        cmocka_unit_test(every_command_has_help_with_examples),
        cmocka_unit_test(list_prints_the_instances_that_meet_the_constraints),
        cmocka_unit_test(without_a_gpu_run_says_that_it_uses_the_cpu),
        cmocka_unit_test(a_terminal_gets_one_changing_line_with_an_eta),
        cmocka_unit_test(the_manuals_own_kernel_passes_on_every_instance),
        cmocka_unit_test(a_missing_compiler_is_one_clear_error),
        cmocka_unit_test(doctor_lists_the_cpu_and_its_compiler),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
