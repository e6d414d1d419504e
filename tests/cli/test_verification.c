/* What counts as a right answer: tolerances, argument kinds, references and agreement. */
#include "tests/cli/sweeping.h"

static void one_dropped_tile_fails_and_another_order_of_sums_passes(void **state)
{
    /* bf16 is the upper half of a float, so the source needs no compiler support for it. */
    static const char source[] =
        "#include <string.h>\n"
        "typedef unsigned short bf16;\n"
        "static float up(bf16 h) { unsigned u = (unsigned)h << 16; float f; memcpy(&f, &u, 4); "
        "return f; }\n"
        "static bf16 down(float f) { unsigned u; memcpy(&u, &f, 4); return (u + 0x7fff + (u >> 16 "
        "& 1)) >> 16; }\n"
        "#if narrow\n#define T bf16\n#else\n#define T float\n#define up\n#define down\n#endif\n"
        "void kernel(T *y, const T *a, const T *x, int m, int k) {\n"
        "  for (int i = 0; i < m; i++) {\n"
        "    float sums[8] = {0}, sum = 0;\n"
        "    for (int j = 0; j < k - (mode == 2 ? 16 : 0); j++)\n"
        "      sums[mode == 1 ? j % 8 : 0] += up(a[i * k + j]) * up(x[j]);\n"
        "    for (int j = 0; j < 8; j++) sum += sums[j];\n"
        "    y[i] = down(mode == 3 && i == 5 ? sum + 1.5f : sum);\n"
        "  }\n"
        "}\n"
        "void reference(T *y, const T *a, const T *x, int m, int k) {\n"
        "  for (int i = 0; i < m; i++) {\n"
        "    double sum = 0;\n"
        "    for (int j = 0; j < k; j++) sum += (double)up(a[i * k + j]) * up(x[j]);\n"
        "    y[i] = down(sum);\n"
        "  }\n"
        "}\n";
    static const char *const types[] = {"fp32", "bf16"};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        struct sweep sweep =
            sweep_write(source, test_format("reference: reference\n"
                                            "options: {dtype: %s}\n"
                                            "macros: {narrow: dtype == 'bf16'}\n"
                                            "parameters: {mode: [0, 1, 2, 3]}\n"
                                            "arguments:\n"
                                            "  - {name: y, type: dtype, shape: [m], role: out}\n"
                                            "  - {name: a, type: dtype, shape: [m, k]}\n"
                                            "  - {name: x, type: dtype, shape: [k]}\n"
                                            "  - {name: m, type: i32, value: m}\n"
                                            "  - {name: k, type: i32, value: k}\n"
                                            "shapes: [{m: 64, k: 16384}]\n",
                                            types[i]));

        assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok ok wrong wrong");
    }
}

static void a_lone_sum_passes_in_any_order_whatever_the_seed(void **state)
{
    struct sweep sweep =
        sweep_write("void kernel(float *y, const float *x, int n) {\n"
                    "  float sum = 0;\n"
                    "  for (int i = mode == 2; i < n; i++) sum += x[mode ? n - 1 - i : i];\n"
                    "  *y = sum;\n"
                    "}\n"
                    "void reference(float *y, const float *x, int n)\n"
                    "{ double sum = 0; for (int i = 0; i < n; i++) sum += x[i]; *y = sum; }\n",
                    "reference: reference\nparameters: {mode: [0, 1, 2]}\n"
                    "arguments:\n"
                    "  - {name: y, type: fp32, shape: [1], role: out}\n"
                    "  - {name: x, type: fp32, shape: [n]}\n"
                    "  - {name: n, type: i32, value: n}\n"
                    "shapes: [{n: 3000}]\n");

    for (int seed = 1; seed <= 6; seed++) {
        sweep.out = test_folder();
        assert_exits(sweep_start(sweep, "--seed", test_format("%d", seed)), 0);
        assert_string_equal(sweep_statuses(test_json(test_report(sweep.out), "rankings/0"), "mode"),
                            "ok ok wrong");
    }
}

static void a_family_may_set_its_own_tolerance(void **state)
{
    struct sweep sweep = sweep_write(
        "void kernel(float *y, const float *x, int n)\n"
        "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i] + 0.04f * mode; }\n" SCALE_REFERENCE,
        "reference: reference\nparameters: {mode: [0, 1, 2]}\ntolerance: {atol: "
        "0.05}\n" SCALE_ARGUMENTS "shapes: [{n: 100}]\n");

    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"), "ok ok wrong");
}

static void strides_fills_and_zeroed_outputs_reach_the_kernel(void **state)
{
    /* A histogram into every other element. The reference faults unless the fills are as given. */
    struct sweep sweep = sweep_write(
        "#include <stdlib.h>\n"
        "void kernel(int *bins, long long *ends, const unsigned char *labels, const long long "
        "*starts,\n"
        "            int *ticket, int n) {\n"
        "  if (*ticket) abort();\n"
        "  for (int i = 0; i < n; i++) bins[labels[i] - 3]++;\n"
        "  for (int i = 0; i < 4 - (mode == 1); i++) ends[2 * i] = starts[i] + 1 + (mode == 4);\n"
        "  if (mode == 2) ends[1] = 0;\n"
        "  if (mode == 3) ticket[1] = 0;\n"
        "}\n"
        "void reference(int *bins, long long *ends, const unsigned char *labels,\n"
        "               const long long *starts, int *ticket, int n) {\n"
        "  for (int i = 0; i < n; i++) {\n"
        "    if (labels[i] < 3 || labels[i] > 6) abort();\n"
        "    bins[labels[i] - 3] += 1;\n"
        "  }\n"
        "  for (int i = 0; i < 4; i++) ends[2 * i] = (long long)i * n + 1;\n"
        "  if (!bins[0] || !bins[3] || bins[0] + bins[1] + bins[2] + bins[3] != n) abort();\n"
        "}\n",
        "reference: reference\nparameters: {mode: [0, 1, 2, 3, 4]}\n"
        "arguments:\n"
        "  - {name: bins, type: i32, shape: [4], role: out, zeroed: true}\n"
        "  - {name: ends, type: i64, shape: [4], strides: [2], role: out}\n"
        "  - {name: labels, type: u8, shape: [n], fill: {min: 3, max: 6}}\n"
        "  - {name: starts, type: i64, shape: [4], fill: {value: i * n}}\n"
        "  - {name: ticket, type: i32, shape: [1], role: scratch, fill: zeros}\n"
        "  - {name: n, type: i32, value: n}\n"
        "shapes: [{n: 1001}]\n");
    const cJSON *ranking = sweep_run(sweep, 0);

    assert_string_equal(sweep_statuses(ranking, "mode"), "ok wrong wrong wrong wrong");
    assert_string_equal(test_text(test_result(ranking, "mode", 1), "cause"),
                        "leaves part of ends unwritten");
    assert_string_equal(test_text(test_result(ranking, "mode", 3), "cause"),
                        "writes past the end of ticket");
}

static void the_finals_catch_a_kernel_that_remembers_the_answer(void **state)
{
    struct sweep sweep = sweep_write(
        "#include <string.h>\n"
        "static float answer[20000];\n"
        "void kernel(volatile float *y, const float *x, int n) {\n"
        "  if (mode == 0) for (int pass = 0; pass < 9; pass++) for (int i = 0; i < n; i++) y[i] = "
        "2 * x[i];\n"
        "  if (mode == 1 && !answer[0]) for (int i = 0; i < n; i++) answer[i] = 2 * x[i];\n"
        "  if (mode == 1) memcpy((float *)y, answer, sizeof answer);\n"
        "}\n" SCALE_REFERENCE,
        "reference: reference\nparameters: {mode: [0, 1]}\n" SCALE_ARGUMENTS
        "shapes: [{n: 20000}]\n");
    const cJSON *ranking = sweep_run(sweep, 0);

    assert_string_equal(sweep_statuses(ranking, "mode"), "ok wrong");
    assert_true(cJSON_IsTrue(test_json(ranking, "results/0/finalist")));
}

static void a_bad_reference_fails_the_shape(void **state)
{
    static const struct {
        const char *body, *failure;
    } cases[] = {
        {"*(volatile int *)0 = 1;",
         "the reference failed (crash): its process was killed by signal 11"},
        {"for (int i = 0; i < n; i++) y[i] = x[i] / 0;", "leaves NaN or infinity in y"},
        {"for (int i = 0; i <= n; i++) y[i] = 1;", "writes past the end of y"},
        {"no such thing;", "the reference does not compile"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sweep sweep =
            sweep_write("void kernel(float *y, const float *x, int n) { for (int i = 0; i < n; "
                        "i++) y[i] = mode; }\n",
                        "reference: {entry: reference, source: reference.c}\nparameters: {mode: "
                        "[0, 1]}\n" SCALE_ARGUMENTS "shapes: [{n: 10}]\n");

        test_write(
            sweep.folder, "reference.c",
            test_format("void reference(float *y, const float *x, int n) { %s }\n", cases[i].body));
        const cJSON *ranking = sweep_run(sweep, 1);
        assert_contains(test_text(ranking, "failure"), cases[i].failure);
        assert_string_equal(sweep_statuses(ranking, "mode"), "skipped skipped");
    }
}

static void the_log_of_a_reference_that_does_not_compile_is_shown_once(void **state)
{
    struct sweep sweep =
        sweep_write("void kernel(float *y, const float *x, int n) {}\n",
                    "reference: {entry: r, source: r.c}\n" SCALE_ARGUMENTS "shapes: {n: [1, 2]}\n");

    test_write(sweep.folder, "r.c", "\n#error first\n#error second\n");
    const char *out = test_out(assert_exits(sweep_start(sweep), 1));
    assert_contains(out, "r.c:3:");
    assert_contains(out, "The details are above.");
    assert_null(strstr(strstr(out, "n=2"), "r.c:3:"));
}

static void with_no_reference_the_most_common_answer_is_right(void **state)
{
    static const struct {
        const char *factors, *statuses;
        int exit_status;
    } cases[] = {
        {"2, 2, 3, 2", "ok ok wrong ok", 0},
        {"3, 2, 2, 2", "wrong ok ok ok", 0},
        {"0.0f / 0, 5, 2, 2", "wrong wrong ok ok", 0},
        {"3, 3, 2, 2", NULL, 1},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sweep sweep = sweep_write(
            test_format("static const float factors[] = {%s};\n"
                        "void kernel(float *y, const float *x, int n)\n"
                        "{ for (int i = 0; i < n; i++) y[i] = factors[mode] * x[i]; }\n",
                        cases[i].factors),
            "parameters: {mode: [0, 1, 2, 3]}\n" SCALE_ARGUMENTS "shapes: [{n: 100}]\n");
        struct test_program *run = assert_exits(sweep_start(sweep), cases[i].exit_status);
        const cJSON *ranking = test_json(test_report(sweep.out), "rankings/0");

        assert_string_equal(test_text(ranking, "verification"), "agreement");
        assert_contains(test_out(run),
                        cases[i].statuses ? "checked by agreement" : "the instances disagree");
        if (cases[i].statuses)
            assert_string_equal(sweep_statuses(ranking, "mode"), cases[i].statuses);
    }
}

static void kernels_that_do_nothing_make_no_majority(void **state)
{
    static const struct {
        const char *type, *output, *input, *idle, *statuses;
    } cases[] = {
        {"float", "role: out", "uniform", "0", "wrong wrong ok wrong"},
        {"float", "role: out, zeroed: true", "normal", "y[i]", "wrong wrong ok wrong"},
        {"float", "role: inout", "uniform", "y[i]", "wrong wrong ok wrong"},
        {"int", "role: out", "uniform", "y[i]", "wrong wrong ok wrong"},
        {"float", "role: out", "zeros", "0", "ok ok ok ok"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *type = cases[i].type;
        const cJSON *ranking = sweep_run(
            sweep_write(
                test_format("void kernel(%s *y, const %s *x) { for (int i = 0; i < 100; i++)"
                            " y[i] = mode == 2 ? 2 * x[i] : %s; }\n",
                            type, type, cases[i].idle),
                test_format("parameters: {mode: [0, 1, 2, 3]}\nshapes: {n: 100}\n"
                            "arguments: [{name: y, type: %s, shape: n, %s},\n"
                            "            {name: x, type: %s, shape: n, fill: %s}]\n",
                            type, cases[i].output, type, cases[i].input)),
            0);

        assert_string_equal(sweep_statuses(ranking, "mode"), cases[i].statuses);
    }
}

static void gemm_is_right_for_every_type_and_layout(void **state)
{
    static const char *const types[] = {"bf16", "fp16", "fp32"}, *const layouts[] = {"rcr", "rrr",
                                                                                     "ccr", "crr"};
    const char
        *folder = test_folder(),
        *campaign =
            "family: gemm\n"
            "parameters: {tile_rows: 4, tile_vectors: 2, panel_k: 64, block_m: 64, block_n: 64,\n"
            "             block_k: 32, warp_m: 32, warp_n: 32, stages: 2, split_k: [1, 4]}\n"
            "shapes: [{m: 1, n: 1, k: 1}, {m: 101, n: 67, k: 131, batch: 2}]\n"
            "sweeps:\n";

    for (size_t i = 0; i < G_N_ELEMENTS(types) * G_N_ELEMENTS(layouts); i++)
        campaign =
            test_format("%s  - {dtype: %s, layout: %s}\n", campaign, types[i / 4], layouts[i % 4]);
    /* No GPU has both kinds of fp8. */
    bool is_cpu = g_str_equal(sweep_device(), "cpu");
    if (is_cpu)
        campaign = test_format("%s  - {dtype: fp8_e4m3}\n  - {dtype: fp8_e5m2fnuz, layout: crr}\n",
                               campaign);
    assert_exits(test_start(KSWEEP, "run", test_write(folder, "all.yaml", campaign), "--out",
                            folder, "--device", sweep_device()),
                 0);
    const cJSON *report = test_report(folder), *ranking;
    assert_int_equal(cJSON_GetArraySize(test_json(report, "rankings")), is_cpu ? 28 : 24);
    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        assert_int_equal(test_number(ranking, "counts/ok"), test_number(ranking, "planned"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dropped_tile_fails_and_another_order_of_sums_passes),
        cmocka_unit_test(a_lone_sum_passes_in_any_order_whatever_the_seed),
        cmocka_unit_test(a_family_may_set_its_own_tolerance),
        cmocka_unit_test(strides_fills_and_zeroed_outputs_reach_the_kernel),
        cmocka_unit_test(the_finals_catch_a_kernel_that_remembers_the_answer),
        cmocka_unit_test(a_bad_reference_fails_the_shape),
        cmocka_unit_test(the_log_of_a_reference_that_does_not_compile_is_shown_once),
        cmocka_unit_test(with_no_reference_the_most_common_answer_is_right),
        cmocka_unit_test(kernels_that_do_nothing_make_no_majority),
        cmocka_unit_test(gemm_is_right_for_every_type_and_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
