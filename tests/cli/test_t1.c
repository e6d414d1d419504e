/* T1 files through the real commands. Kernels run on the stand-in of tests/hip/runtime. */
#include <string.h>

#include "tests/support/program.h"

static const char example[] = KS_TEST_ROOT "/examples/t1/smooth.json";
static const char stand_in[] = "KSWEEP_HIP=" KS_TEST_BUILD "/tests/hip/libamdhip64-stand-in.so";

/* tests/hip/runtime/kernels.c has what runs: with 64 threads it leaves out the last element. */
#define WEIGH \
    "extern \"C\" __global__ void weigh(float *y, const float *x, int n) { *y = *factor; }"

static const char *write_problem(const char *source, const char *more)
{
    const char *folder = test_folder();

    test_write(folder, "weigh.cu.txt", source);
    return test_write(
        folder, "weigh.json",
        test_format(
            "{ConfigurationSpace: {TuningParameters: [{Name: threads, Values: '[64, 128, 32]'}]},\n"
            " KernelSpecification: {KernelName: weigh, KernelFile: weigh.cu.txt,\n"
            "  GlobalSize: {X: '1'}, LocalSize: {X: threads}, Arguments: [\n"
            "   {Name: y, Type: float, MemoryType: Vector, Size: 50, FillValue: 1},\n"
            "   {Name: factor, Type: float2, MemoryType: Symbol, FillValue: 3},\n"
            "   {Name: x, Type: float, MemoryType: Vector, AccessType: ReadOnly, Size: 50,\n"
            "    FillType: Generator, DataSource: i},\n"
            "   {Name: n, Type: int32, MemoryType: Scalar, FillValue: 50}]%s}}",
            more));
}

static const cJSON *run_on_stand_in(const char *path, int status)
{
    const char *folder = test_folder(), *out = test_format("%s/out", folder);

    assert_exits(test_start(stand_in, "KSWEEP_HIPRTC=no-hiprtc.so", "STAND_IN_GPUS=1",
                            test_format("STAND_IN_FOLDER=%s", folder), KSWEEP, "run", path,
                            "--device", "hip", "--out", out, "--timeout", "600"),
                 status);
    return test_json(test_report(out), "rankings/0");
}

static const char *reference(const char *formula)
{
    return test_format(", ReferenceArguments: [{TargetName: y, FillType: Generator, "
                       "DataSource: %s}]",
                       formula);
}

static void assert_only_64_is_wrong(const cJSON *ranking, const char *verification)
{
    assert_string_equal(test_text(ranking, "verification"), verification);
    assert_string_equal(test_text(ranking, "winner"), "weigh_threads32");
    assert_int_equal(test_number(ranking, "counts/ok"), 2);
    assert_contains(test_text(test_result(ranking, "threads", 64), "detail"),
                    "y[49] is 1, not 148");
}

static void instances_are_checked_by_agreement(void **state)
{
    const char *path = write_problem("__constant__ float factor[4];\n" WEIGH, "");

    assert_only_64_is_wrong(run_on_stand_in(path, 0), "agreement");
}

static void instances_are_checked_against_reference_arguments(void **state)
{
    static const char source[] = "__constant__ float factor[2];\n" WEIGH;

    assert_only_64_is_wrong(run_on_stand_in(write_problem(source, reference("3 * i + 1")), 0),
                            "reference");
    assert_int_equal(
        test_number(run_on_stand_in(write_problem(source, reference("3 * i")), 1), "counts/wrong"),
        3);
}

static void a_symbol_that_is_missing_or_too_small_is_named(void **state)
{
    static const char *const rows[][2] = {
        {"#define factor x\n" WEIGH, "its code has no variable factor"},
        {"__constant__ float factor[1];\n" WEIGH,
         "factor has 4 bytes, too few for the argument's 8"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const cJSON *ranking = run_on_stand_in(write_problem(rows[i][0], reference("i")), 1);

        assert_contains(test_text(ranking, "results/0/cause"), rows[i][1]);
    }
}

static void templates_and_unroll_factors_compile(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "k.cu",
               "\xef\xbb\xbf#ifndef kernel_tuner\n#error\n#endif\n"
               "template <class T, int N> __global__ void k(T *y)\n{\n"
               "  #pragma unroll loop_unroll_factor_i // 0 would be an error\n"
               "  for (int i = 0; i < N; i++) y[i] = grid_size_x + block_size_x;\n"
               "  static_assert(N != 3, \"on line 8\");\n}\n");

    const char *path = test_write(
        folder, "k.json",
        "{ConfigurationSpace: {TuningParameters: [{Name: loop_unroll_factor_i, Values: '[0, 2]'},"
        " {Name: n, Values: '[3, 8]'}]}, KernelSpecification: {KernelName: 'k<float, n>',"
        " KernelFile: k.cu, ProblemSize: 1, Arguments: [{Type: float, MemoryType: Vector, Size: "
        "8}]}}");
    struct test_program *build = assert_exits(
        test_start(KSWEEP, "build", path, "--target", "gfx942", "--format", "json"), 0);
    cJSON *report = cJSON_Parse(test_out(build));

    for (int i = 0; i < 4; i++)
        assert_string_equal(test_text(report, test_format("sweeps/0/instances/%d/status", i)),
                            i % 2 ? "ok" : "compile_error");
    assert_contains(test_out(build), "k.cu:8:");
    cJSON_Delete(report);
}

static void the_example_lists_without_looking_for_a_gpu(void **state)
{
    struct test_program *list = assert_exits(test_start(KSWEEP, "list", example, "--count"), 0);

    assert_string_equal(test_out(list), "78\n");
    assert_string_equal(test_err(list), "");
}

static void another_language_lists_but_does_not_run(void **state)
{
    const char *folder = test_folder();
    const char *path = test_write(
        folder, "cl.json",
        "{ConfigurationSpace: {TuningParameters: [{Name: a, Values: 'range(2, 0, -1)'}]},\n"
        " KernelSpecification: {Language: OpenCL, KernelFile: none.cl}}");

    assert_string_equal(test_out(assert_exits(test_start(KSWEEP, "list", path), 0)),
                        "cl_a2\ta=2\ncl_a1\ta=1\n");
    assert_contains(test_err(assert_exits(test_start(KSWEEP, "run", path, "--out", folder), 2)),
                    "cl.json:2: the language is OpenCL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_are_checked_by_agreement),
        cmocka_unit_test(instances_are_checked_against_reference_arguments),
        cmocka_unit_test(a_symbol_that_is_missing_or_too_small_is_named),
        cmocka_unit_test(templates_and_unroll_factors_compile),
        cmocka_unit_test(the_example_lists_without_looking_for_a_gpu),
        cmocka_unit_test(another_language_lists_but_does_not_run),
    };

    test_root();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
