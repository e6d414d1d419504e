#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/workload/profile/fixture.h"
#include "workload/profile/report.h"

#define CALL(name, thread, start, args) EVENT("cuda_runtime", name, thread, start, 1, args)
#define LAUNCHED(name, correlation, duration) \
    EVENT("kernel", name, 7, 0, duration, "'correlation': " #correlation)

/* clang-format off */
static const char training_step[] = TRACE(
    KERNEL("nvjet_a", 1, 300)
    OPERATOR("aten::mm", 1, PRODUCT(4096, 4096, 4096))
    KERNEL("splitKreduce", 1, 20.5)
    OPERATOR("aten::mm", 2, PRODUCT(4096, 4096, 4096))
    KERNEL("nvjet_a", 2, 279.5)
    OPERATOR("aten::mm", 3, PRODUCT(1, 4096, 4096))
    KERNEL("nvjet_b", 3, 99.6)
    OPERATOR("aten::add", 4, "'Input Dims': [[8], [8]]")
    KERNEL("elementwise", 4, 300.4)
    EVENT("gpu_user_annotation", "step", 7, 0, 5000, "")
    EVENT("user_annotation", "ProfilerStep#4", 1, 0, 9, "")
    EVENT("user_annotation", "ProfilerStep#5", 1, 9, 9, "")
    EVENT("overhead", "Activity Buffer Request", 1, 0, 900, "")
    EVENT("gpu_memcpy", "Memcpy HtoD", 7, 0, 40, "'External id': 4"));

static const char indirect_links[] = TRACE(
    EVENT("cpu_op", "outer", 1, 100, 100, "")
    EVENT("cpu_op", "inner", 1, 100, 20, "")
    EVENT("cpu_op", "elsewhere", 2, 140, 20, "")
    EVENT("cpu_op", "by_id", 3, 0, 1, "'External id': 2")
    CALL("launch", 1, 110, "'correlation': 1")
    CALL("launch", 1, 150, "'correlation': 2")
    CALL("launch", 1, 160, "'correlation': 3, 'External id': 2")
    CALL("launch", 1, 300, "'correlation': 4")
    CALL("hipGraphLaunch", 1, 170, "'correlation': 5")
    LAUNCHED("a", 1, 6) LAUNCHED("b", 2, 5) LAUNCHED("c", 3, 4) LAUNCHED("late", 4, 3)
    LAUNCHED("replayed", 5, 1) LAUNCHED("replayed", 5, 1));

static const char wrapper[] = TRACE(
    OPERATOR("custom::block", 1, "'Input Dims': []")
    KERNEL("Cijk_a", 1, 3) KERNEL("shuffle", 1, 2));

static const char nested[] = TRACE(
    EVENT("cpu_op", "my::mlp", 1, 10, 10, "'External id': 1, 'Input Dims': [[6, 8], [40, 8], [8, 20]]")
    EVENT("cpu_op", "aten::mm", 1, 11, 2, "'External id': 2") KERNEL("nvjet", 2, 5)
    EVENT("cpu_op", "aten::silu", 1, 18, 2, "'External id': 3") KERNEL("silu", 3, 4)
    EVENT("cpu_op", "my::mlp", 1, 20, 10, "'External id': 4")
    EVENT("cpu_op", "aten::mm", 1, 21, 2, "'External id': 5") KERNEL("nvjet", 5, 2)
    EVENT("cpu_op", "aten::mm", 2, 11, 2, "'External id': 6") KERNEL("nvjet", 6, 1));

static const char old_trace[] =
    "[" EVENT("Operator", "aten::mm", "1", 0, 1, "'external id': 1, 'Input dims': [[2, 3], [3, 4]]")
    EVENT("Kernel", "k", "stream 7", 1712345678901234.567, 1.5e1, "'external id': 1") "{}]";
/* clang-format on */

static void each_kernel_counts_once_under_its_operator(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(training_step));

    assert_int_equal(profile->time_ns, 1000000);
    assert_int_equal(profile->launches, 5);
    assert_int_equal(profile->hotspots->len, 3);
    assert_string_equal(fixture_describe(profile, 1),
                        "matmul aten::mm m=4096 n=4096 k=4096 bf16: 600000 ns, 2 calls");
    assert_string_equal(fixture_describe(profile, 2), "aten::add: 300400 ns, 1 calls");
}

static void a_custom_operator_with_a_shape_takes_in_those_that_it_calls(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(nested));

    assert_int_equal(profile->hotspots->len, 2);
    assert_string_equal(fixture_describe(profile, 1),
                        "fused_mlp my::mlp batch=6 dim=8 hidden=20: 9000 ns, 1 calls");
    assert_string_equal(fixture_describe(profile, 2), "matmul aten::mm: 3000 ns, 2 calls");
}

static void the_report_has_shares_priorities_and_both_estimates(void **state)
{
    static const char *const texts[][2] = {
        {"dtype", "bfloat16"},
        {"top_kernels/0/shape_info", "[[4096, 4096], [4096, 4096]]"},
        {"top_kernels/0/layout", "rcr"},
        {"top_kernels/0/roofline", "compute-bound"},
        {"top_kernels/0/kernels/1/name", "splitKreduce"},
        {"top_kernels/1/op_type", "other"},
        {"top_kernels/1/roofline", "likely compute-bound"},
        {"top_kernels/1/optimization_priority", "HIGH"},
        {"top_kernels/2/roofline", "memory-bound"},
        {"top_kernels/2/optimization_priority", "MEDIUM"}, /* 9.96% */
        {"copies_and_fills/0/name", "Memcpy HtoD"},
        {"optimization_summary/estimated_max_speedup",
         "1.9x (Amdahl's law, f=70% supported, 3x per-kernel)"}};
    /* At their rooflines the two products take 2 x 138.9 and 10.0 us. */
    static const struct {
        const char *path;
        double value;
    } numbers[] = {{"profile_iters", 2},
                   {"gpu_peak_tflops_fp16", 989.5},
                   {"top_kernels/0/avg_time_us", 300},
                   {"top_kernels/0/headroom", 2.16},
                   {"top_kernels/1/cumulative_pct", 90},
                   {"top_kernels/2/pct_total", 10},
                   {"top_kernels/2/shape/m", 1},
                   {"optimization_summary/roofline_max_speedup", 1.7}};
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(training_step));
    g_autofree char *text = ks_profile_json(profile);
    cJSON *report = cJSON_Parse(text);

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_string_equal(test_text(report, texts[i][0]), texts[i][1]);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        assert_float_equal(test_number(report, numbers[i].path), numbers[i].value, 1e-6);
    assert_contains(text, "\n  \"input_shape\": [],\n");
    assert_contains(text, "\n  \"total_gpu_time_ms\": 1.0,\n");
    cJSON_Delete(report);
}

static void our_own_report_reads_back_the_same(void **state)
{
    g_autoptr(ks_profile) first = fixture_read(fixture_file(training_step));
    g_autofree char *json = ks_profile_json(first);
    g_autoptr(ks_profile) second = fixture_read(test_write(test_folder(), "report.json", json));
    g_autofree char *before = ks_profile_text(first, 20), *after = ks_profile_text(second, 20);

    assert_string_equal(before, after);
}

static void kernels_without_an_id_are_linked_through_their_launch(void **state)
{
    static const char *const expected[] = {"inner: 6000 ns, 1 calls", "outer: 5000 ns, 1 calls",
                                           "by_id: 4000 ns, 1 calls", "late: 3000 ns, 1 calls",
                                           "replayed: 2000 ns, 2 calls"};
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(indirect_links));

    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(fixture_describe(profile, i + 1), expected[i]);
    assert_contains(profile->notes->pdata[0], "3 of 6 launches have no operator");
}

static void a_wrapper_does_not_hide_its_kernels(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(wrapper));

    assert_string_equal(fixture_describe(profile, 1), "matmul Cijk_a: 3000 ns, 1 calls");
    assert_string_equal(fixture_describe(profile, 2), "custom::block: 2000 ns, 1 calls");
}

static void older_spellings_and_a_bare_list_are_read(void **state)
{
    g_autoptr(ks_profile) profile =
        fixture_read(fixture_file(test_format("\xef\xbb\xbf%s", old_trace)));

    assert_string_equal(fixture_describe(profile, 1),
                        "matmul aten::mm m=2 n=4 k=3: 15000 ns, 1 calls");
}

static void a_name_stays_text(void **state)
{
    g_autoptr(ks_profile) profile =
        fixture_read(fixture_file(TRACE(KERNEL("a\\u001b[2J\\n\\'\xff", 0, 1))));
    g_autofree char *text = ks_profile_text(profile, 1), *json = ks_profile_json(profile);

    assert_null(strchr(text, '\x1b'));
    assert_contains(json, "\"a\\u001B[2J\\n\\\"\xef\xbf\xbd\"");
}

static void a_long_gzipped_trace_is_read_and_a_cut_one_refused(void **state)
{
    const char *path = test_format("%s/trace", test_folder());
    gzFile file = gzopen(path, "wb");

    gzputs(file, "[");
    for (int i = 0; i < 5000; i++)
        gzprintf(file, "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"dur\":%d.001},\n", i);
    gzputs(file, "{}]");
    gzclose(file);

    g_autoptr(ks_profile) profile = fixture_read(path);
    assert_string_equal(fixture_describe(profile, 1), "k: 12497505000 ns, 5000 calls");
    assert_int_equal(truncate(path, 9000), 0);
    assert_contains(fixture_refusal(path), "trace: the file is truncated");
}

static void a_trace_cut_anywhere_is_called_truncated(void **state)
{
    for (int size = 1; size < (int)strlen(wrapper); size++)
        assert_contains(fixture_refusal(fixture_file(test_format("%.*s", size, wrapper))),
                        "the file is truncated");
}

static void bad_traces_are_refused_with_their_place(void **state)
{
    static const char *const cases[][2] = {
        {"", "profile: the file is empty"},
        {"{'traceEvents': [\n{},\n{'ph' 1}]}", "profile:3: at byte"},
        {TRACE(KERNEL("k", 0, -1)), "profile:2: at byte 127: the 'dur' of 'k' is absent, negative"},
        {TRACE(KERNEL("k", 0, 1e30)), "the 'dur' of 'k'"},
        {TRACE(KERNEL("k", 0, null)), "the 'dur' of 'k'"},
        {TRACE(OPERATOR("aten::mm", 1, PRODUCT(1, 1, 1))), "was GPU activity recorded?"},
        {"{'a': 1}", "neither a trace's 'traceEvents' nor a report's 'top_kernels'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(fixture_refusal(fixture_file(cases[i][0])), cases[i][1]);
    assert_contains(fixture_refusal(test_folder()), "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_counts_once_under_its_operator),
        cmocka_unit_test(a_custom_operator_with_a_shape_takes_in_those_that_it_calls),
        cmocka_unit_test(the_report_has_shares_priorities_and_both_estimates),
        cmocka_unit_test(our_own_report_reads_back_the_same),
        cmocka_unit_test(kernels_without_an_id_are_linked_through_their_launch),
        cmocka_unit_test(a_wrapper_does_not_hide_its_kernels),
        cmocka_unit_test(older_spellings_and_a_bare_list_are_read),
        cmocka_unit_test(a_name_stays_text),
        cmocka_unit_test(a_long_gzipped_trace_is_read_and_a_cut_one_refused),
        cmocka_unit_test(a_trace_cut_anywhere_is_called_truncated),
        cmocka_unit_test(bad_traces_are_refused_with_their_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
