/* `ksweep build`, with the real program and real compilers. */
#include <signal.h>
#include <sys/stat.h>

#include "tests/support/program.h"

#define SCALE                                            \
    "name: scale\nentry: scale\n"                        \
    "arguments:\n"                                       \
    "  - {name: y, type: fp32, shape: [n], role: out}\n" \
    "  - {name: n, type: i32, value: n}\n"               \
    "shapes: [{n: 1000}]\n"

/* Its instances write 1, but the one with a step of 4 writes 2. A step of 3 or 5 cannot be built.
 */
static const char *cpu_family(const char *steps, const char *more)
{
    const char *folder = test_folder();

    test_write(folder, "prelude.h", test_format("const char folder[] = \"%s\";\n", folder));
    test_write(folder, "scale.cc",
               "static_assert(step != 3 && step != 5, \"odd step\");\n"
               "static_assert(step != 6, \"six\");\n"
               "void scale(float *y, int n) { while (n--) y[n] = 1 + (step == 4); }\n");
    test_write(folder, "truth.c", "void truth(float *y, int n) { while (n--) y[n] = 1; }\n");
    return test_write(
        folder, "family.yaml",
        test_format(SCALE "source: scale.cc\nprelude: prelude.h\nparameters: {step: [%s]}\n%s",
                    steps, more));
}

#define REFERENCE "reference: {entry: truth, source: truth.c}\n"

static cJSON *build_json(const char *family, const char *target)
{
    cJSON *root = cJSON_Parse(test_out(assert_exits(
        test_run(KSWEEP, "build", family, "--target", target, "--jobs", "1", "--format", "json"),
        0)));

    assert_non_null(root);
    return root;
}

static void test_failures_are_grouped_by_cause(void **state)
{
    const char *family = cpu_family("6, 1, 3, 5", REFERENCE);
    const char *text =
        test_out(assert_exits(test_run(KSWEEP, "build", family, "--target", "cpu"), 0));

    assert_contains(text, "1 of 4 instances compiled");
    assert_true(g_regex_match_simple(
        "2 failed: .*odd step.*\n  such as scale_step3\n1 failed: .*six.*\n  scale_step6\n", text,
        0, 0));

    cJSON *root = build_json(family, "cpu");
    assert_int_equal(test_number(root, "compiled"), 0);
    assert_int_equal(test_number(root, "cached"), 5);
    assert_string_equal(test_text(root, "sweeps/0/instances/0/status"), "compile_error");
    assert_string_equal(test_text(root, "sweeps/0/instances/1/status"), "ok");
    assert_int_equal(test_number(root, "sweeps/0/instances/2/parameters/step"), 3);
    assert_contains(test_text(root, "sweeps/0/failures/0/logs/scale_step5"), "scale.cc:1:");
    cJSON_Delete(root);
}

static void test_what_every_shape_rules_out_on_any_device_is_left_out(void **state)
{
    cJSON *root = build_json(
        cpu_family("1, 3, 4, 5",
                   "constraints: [step < n // 200, step < 3 or units > 1, step != 3 or n < 9]\n"),
        "cpu");

    assert_int_equal(cJSON_GetArraySize(test_json(root, "sweeps/0/instances")), 2);
    assert_int_equal(test_number(root, "sweeps/0/instances/1/parameters/step"), 4);
    cJSON_Delete(root);
}

static void test_a_following_run_compiles_nothing_and_tells_a_batch_apart(void **state)
{
    const char *family =
        cpu_family("1, 2, 3, 4", REFERENCE "runtime_parameters: {unused: [0, 1]}\n");
    const char *out = test_folder();

    assert_contains(test_err(assert_exits(
                        test_run(KSWEEP, "build", family, "--target", "cpu", "--jobs", "1"), 0)),
                    "5 of 5");
    assert_contains(
        test_err(assert_exits(test_run(KSWEEP, "run", family, "--device", "cpu", "--out", out), 0)),
        "; 0 compiled");
    const cJSON *report = test_report(out);
    assert_int_equal(test_number(report, "counts/ok"), 4);
    assert_string_equal(
        test_text(test_result(test_json(report, "rankings/0"), "step", 4), "status"), "wrong");
}

static void test_what_could_not_be_swept_fails(void **state)
{
    const struct {
        const char *steps, *more, *said;
    } cases[] = {
        {"3, 5", REFERENCE, "0 of 2 instances compiled"},
        {"1", "reference: {entry: absent, source: truth.c}\n", "  the reference\n"},
        {"1", "compiler: no-such-compiler\n", "no-such-compiler: not found"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct test_program *build = assert_exits(
            test_run(KSWEEP, "build", cpu_family(cases[i].steps, cases[i].more), "--target", "cpu"),
            1);

        assert_contains(test_format("%s%s", test_out(build), test_err(build)), cases[i].said);
    }
}

static void test_bad_usage_is_refused(void **state)
{
    const char *family = cpu_family("1", "");

    assert_exits(test_run(KSWEEP, "build", family), 2);
    assert_exits(test_run(KSWEEP, "build", family, "--target", "z80"), 2);
    assert_exits(test_run(KSWEEP, "build", family, "--target", "gfx942"), 2);
    assert_exits(test_run(KSWEEP, "build", family, "--target", "cpu", "--format", "csv"), 2);
}

static void test_an_interrupt_leaves_no_child(void **state)
{
    const char *script = test_write(test_folder(), "slow-c++", "#!/bin/sh\nsleep 600\n");

    assert_int_equal(chmod(script, 0755), 0);
    struct test_program *build = test_start(
        KSWEEP, "build", cpu_family("1", test_format("compiler: %s\n", script)), "--target", "cpu");
    test_until(test_signal_family(build, "sleep", 0));
    kill(build->pid, SIGINT);
    assert_contains(test_err(assert_exits(build, 1)), "stopped by a signal");
    test_until(!test_signal_family(build, NULL, 0));
}

/* Each instance's kernel takes `rows` KiB of shared memory. */
static const char *gpu_family(const char *rows, const char *more)
{
    const char *folder = test_folder();

    test_write(folder, "prelude.h",
               "inline __device__ int least(int n) { return min(n, 255); }\n"
               "template <class Tile> __global__ void turn(float *y, int n) {\n"
               "    __shared__ float tile[Tile::size];\n"
               "    tile[threadIdx.x] = y[threadIdx.x];\n"
               "    __syncthreads();\n"
               "    y[threadIdx.x] = tile[least(n)];\n"
               "}\n");
    test_write(folder, "scale.cu",
               "struct Tile { static constexpr int size = 256 * rows; };\n"
               "void scale(float *y, int n, void *stream) { turn<Tile><<<1, 64>>>(y, n); }\n");
    return test_write(folder, "family.yaml",
                      test_format(SCALE "source: scale.cu\nprelude: prelude.h\nartifact: library\n"
                                        "parameters: {rows: %s}\n%s",
                                  rows, more));
}

static void assert_own_resources(const cJSON *root, int count)
{
    for (int i = 0; i < count; i++) {
        const cJSON *instance = test_json(root, test_format("sweeps/0/instances/%d", i));

        assert_int_equal(test_number(instance, "shared_bytes"), 1024 * (i + 1));
        assert_true(test_number(instance, "registers") > 0);
        assert_int_equal(test_number(instance, "spill_bytes"), 0);
    }
}

static void test_hip_libraries_of_a_batch_have_their_own_resources(void **state)
{
    const char *rocm = g_getenv("KS_TEST_ROCM");

    if (!rocm)
        skip();
    g_setenv("ROCM_PATH", rocm, TRUE);
    const char *family = gpu_family("[1, 2, 3, 65]", "flags: -std=c++20\n");
    cJSON *root = build_json(family, "gfx942");
    assert_own_resources(root, 3);
    assert_contains(test_text(root, "sweeps/0/failures/0/cause"),
                    "exceeds limit (65536) in 'void turn<Tile>");
    cJSON_Delete(root);

    /* Each side's precompiled header is kept only once the compiler has accepted it. */
    const char *headers =
        test_out(test_run("grep", "-rl", "^CPCH", test_format("%s/cache", test_root())));
    assert_true(g_regex_match_simple("\\A(.+\n){2}\\z", headers, 0, 0));

    /* This is what a worker is asked for. */
    root = build_json(family, "gfx942:sramecc+:xnack-");
    assert_true(cJSON_IsTrue(test_json(root, "sweeps/0/instances/0/cached")));
    cJSON_Delete(root);
}

static void test_cuda_libraries_of_a_batch_have_their_own_resources(void **state)
{
    g_autofree char *nvcc = g_find_program_in_path("nvcc");

    if (!nvcc)
        skip();
    cJSON *root = build_json(gpu_family("[1, 2]", "compiler: nvcc\n"), "sm_80");
    assert_own_resources(root, 2);
    cJSON_Delete(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_failures_are_grouped_by_cause),
        cmocka_unit_test(test_what_every_shape_rules_out_on_any_device_is_left_out),
        cmocka_unit_test(test_a_following_run_compiles_nothing_and_tells_a_batch_apart),
        cmocka_unit_test(test_what_could_not_be_swept_fails),
        cmocka_unit_test(test_bad_usage_is_refused),
        cmocka_unit_test(test_an_interrupt_leaves_no_child),
        cmocka_unit_test(test_hip_libraries_of_a_batch_have_their_own_resources),
        cmocka_unit_test(test_cuda_libraries_of_a_batch_have_their_own_resources),
    };

    test_root();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
