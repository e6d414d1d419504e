/* The formats that have no events: profilers' CSVs and AutoKernel's report. */
#include "tests/workload/profile/fixture.h"

static void each_profiler_s_table_gives_the_same_row(void **state)
{
    static const char *const tables[] = {
        "Kind,Kernel_Name,Start_Timestamp,End_Timestamp\n"
        "KERNEL_DISPATCH,'gemm<a, b>',9007199254740993,9007199254741994\n"
        "MEMORY_COPY,other,0,9000\n"
        "KERNEL_DISPATCH,'gemm<a, b>',9007199254740995,9007199254741494\n\n",
        "'Name','Calls','TotalDurationNs','Percentage'\n'gemm<a, b> [clone .kd]',2,1500,7\n",
        "\xef\xbb\xbfKernels of run 4\r\n\r\ntotaldurationns;NAME;calls\r\n1500;gemm<a, "
        "b>.kd;2\r\n",
        "Name,Calls,TotalDurationNs\n'gemm<a, b>',2,1500\nTOTAL,2,1500\n",
        "Generating SQLite file a.sqlite\nProcessing [a.sqlite]...\n"
        "Time (%),Total Time (ns),Instances,Name\n100.0,1500,2,'gemm<a, b>'",
        "Time (%),Total Time (us),Instances,Name\n100.0,1.5,2,'gemm<a, b>'\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(ks_profile) profile = fixture_read(fixture_file(tables[i]));

        assert_int_equal(profile->time_ns, 1500);
        assert_string_equal(fixture_describe(profile, 1), "matmul gemm<a, b>: 1500 ns, 2 calls");
    }
}

static void the_runtime_s_copies_are_not_ranked(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(
        fixture_file("Name,Calls,TotalDurationNs\n__amd_rocclr_copyBuffer,1,90\nb,1,5\na,1,5\n"));

    assert_int_equal(profile->time_ns, 100);
    assert_int_equal(profile->transfers->len, 1);
    assert_string_equal(fixture_describe(profile, 1), "b: 5 ns, 1 calls");
}

static void a_report_that_counts_twice_is_counted_once(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(
        "{'model': 'net', 'dtype': 'float16', 'total_gpu_time_ms': 0.022, 'top_kernels': ["
        "{'name': 'Cijk_ONLL1', 'op_type': 'cross_entropy', 'shape_info': '', 'gpu_time_ms': 0.01},"
        "{'name': 'Activity Buffer Request', 'shape_info': '[]', 'gpu_time_ms': 0.002},"
        "{'name': 'aten::addmm', 'op_type': 'other', 'shape_info': '[[4], [2, 3], [3, 4], [], []]',"
        " 'gpu_time_ms': 0.01, 'call_count': 2, 'avg_time_us': 5.04}]}"));

    assert_int_equal(profile->time_ns, 10080);
    assert_string_equal(profile->model, "net");
    assert_string_equal(fixture_describe(profile, 1),
                        "matmul aten::addmm m=2 n=4 k=3 fp16: 10080 ns, 2 calls");
    assert_contains(profile->notes->pdata[0], "counts work twice");
}

static void a_written_report_may_use_other_keys_and_list_only_a_part(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(
        fixture_file("{'model_name': 'net', 'total_gpu_time_ms': 10, 'bottleneck_kernels': ["
                     "{'op_type': 'softmax', 'shapes': {'M': 5, 'N': 6}, 'total_gpu_time_ms': 1},"
                     "{'name': 'x', 'op_type': 'flash_attention', 'shape': 'B=1, H=2, N = 3, D=4', "
                     "'gpu_time_ms': 2}]}"));

    assert_int_equal(profile->time_ns, 10000000);
    assert_string_equal(
        fixture_describe(profile, 1),
        "flash_attention x batch=1 heads=2 seq_len=3 head_dim=4: 2000000 ns, 1 calls");
    assert_string_equal(fixture_describe(profile, 2),
                        "softmax softmax rows=5 cols=6: 1000000 ns, 1 calls");
}

static void bad_summaries_are_refused_with_their_place(void **state)
{
    static const char *const cases[][2] = {
        {"Name,Calls,TotalDurationNs\nk,1,5\nk,one,5\n", "profile:3: "},
        {"Name,Calls,TotalDurationNs\n,1,5\n", "profile:2: the row has no 'Name'"},
        {"Kernel_Name,Start_Timestamp,End_Timestamp\nk,9,5\n", ":2: the kernel ends before it"},
        {"Kernel_Name,Start_Timestamp,End_Timestamp\nk,1.2E+15,1.3E+15\n", "lost its digits"},
        {"Name,Calls,TotalDurationNs\nhipMemcpy,1,5\nhipLaunchKernel,1,5\n", "of API calls"},
        {"Time (%),Total Time (ns),Num Calls,Name\n1,2,3,cudaMalloc\n", "no CSV header"},
        {"{'kernels': [\n{'name': 'k'}]}", "profile:2: the entry has no 'gpu_time_ms'"},
        {"{'kernels': [{'gpu_time_ms': -1}]}", "profile:1: '-1' is no time"},
        {"{'kernels': [{'op_type': 'cross_entropy', 'shape': 'M=4, N=8', 'gpu_time_ms': 1}]}",
         "cross_entropy has no 'M', only batch, vocab, dtype"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(fixture_refusal(fixture_file(cases[i][0])), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_profiler_s_table_gives_the_same_row),
        cmocka_unit_test(the_runtime_s_copies_are_not_ranked),
        cmocka_unit_test(a_report_that_counts_twice_is_counted_once),
        cmocka_unit_test(a_written_report_may_use_other_keys_and_list_only_a_part),
        cmocka_unit_test(bad_summaries_are_refused_with_their_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
