#include <unistd.h>

#include "tests/support/program.h"

#define TRACE (KS_TEST_ROOT "/tests/workload/profile/linear.json")

static const char *write_stats(void)
{
    return test_write(test_folder(), "stats.csv", "Name,Calls,TotalDurationNs\nCijk_a,4,8000\n");
}

static void profile_prints_a_table_and_writes_the_report(void **state)
{
    const char *out = test_format("%s/report.json", test_folder());
    const char *table = test_out(assert_exits(test_run(KSWEEP, "profile", TRACE, "--out", out), 0));
    const char *json = test_out(
        assert_exits(test_run(KSWEEP, "profile", out, "--format", "json", "--gpu", "MI300X"), 0));

    assert_contains(table, "aten::addmm m=24 n=40 k=56 layout=rrr fp16");
    assert_contains(table, "peaks unknown");
    assert_contains(json, "\"gpu_peak_bandwidth_gb_s\": 5300.0");
    assert_contains(json, "\"roofline\": \"memory-bound\"");
}

/* As /dev/stdout is one. */
static void the_report_is_written_through_a_link(void **state)
{
    const char *folder = test_folder(), *target = test_write(folder, "target", "");
    const char *out = test_format("%s/link", folder);

    assert_int_equal(symlink(target, out), 0);
    assert_exits(test_run(KSWEEP, "profile", TRACE, "--out", out), 0);
    assert_true(g_file_test(out, G_FILE_TEST_IS_SYMLINK));
    assert_contains(test_out(assert_exits(test_run(KSWEEP, "profile", target), 0)), "aten::addmm");
}

static void the_profile_itself_is_never_replaced(void **state)
{
    static const char theirs[] =
        "{\"dtype\": \"float16\", \"top_kernels\": [{\"op_type\": \"matmul\", "
        "\"gpu_time_ms\": 2, \"shape_info\": \"M=8, N=16, K=32\"}]}";
    const char *folder = test_folder(), *report = test_write(folder, "profile_report.json", theirs);
    g_autofree char *after = NULL;

    assert_contains(test_err(assert_exits(test_run(KSWEEP, "profile", report, "--out", report), 2)),
                    "is the profile itself");
    assert_exits(test_run(KSWEEP, "extract", report, "--out", folder), 0);
    assert_true(g_file_get_contents(report, &after, NULL, NULL));
    assert_string_equal(after, theirs);
}

static void an_extracted_campaign_runs_as_it_is(void **state)
{
    const char *out = test_format("%s/it's hot", test_folder()), *store = test_folder();

    assert_exits(test_run(KSWEEP, "extract", TRACE, "--out", out), 0);
    assert_exits(test_run(KSWEEP, "run", test_format("%s/campaign.yaml", out), "--device", "cpu",
                          "--budget", "1", "--out", store),
                 0);

    const cJSON *report = test_report(store);
    assert_int_equal(test_number(report, "counts/ok"), 3);
    assert_int_equal(test_number(report, "rankings/0/shape/k"), 56);
}

static void a_missing_shape_is_asked_for(void **state)
{
    const char *stats = write_stats(), *out = test_folder();
    const char *campaign = test_format("%s/campaign.yaml", out);

    assert_contains(test_out(assert_exits(test_run(KSWEEP, "extract", stats, "--out", out), 1)),
                    "give --shapes '{1: {m: SIZE, n: SIZE, k: SIZE, dtype: TYPE}}'");
    assert_false(g_file_test(campaign, G_FILE_TEST_EXISTS));
    assert_exits(test_run(KSWEEP, "extract", stats, "--out", out, "--shapes",
                          test_write(out, "given.yaml", "1: {m: 8, n: 8, k: 8, dtype: bf16}")),
                 0);
    assert_true(g_file_test(campaign, G_FILE_TEST_EXISTS));
}

static void bad_usage_and_input_end_with_status_2(void **state)
{
    const char *stats = write_stats(), *out = test_folder();

    assert_exits(test_run(KSWEEP, "profile", test_write(out, "cut.json", "{\"traceEvents\": [")),
                 2);
    assert_exits(test_run(KSWEEP, "profile", test_format("%s/absent", out)), 2);
    assert_exits(test_run(KSWEEP, "profile", stats, "--format", "xml"), 2);
    assert_exits(test_run(KSWEEP, "profile", stats, "--gpu", "Z9"), 2);
    assert_exits(test_run(KSWEEP, "extract", stats, "--out", out, "--shapes", "{1: {m: 0}}"), 2);
    assert_exits(test_run(KSWEEP, "extract", stats, "--out", out, "--kernel-type", "mm"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(profile_prints_a_table_and_writes_the_report),
        cmocka_unit_test(the_report_is_written_through_a_link),
        cmocka_unit_test(the_profile_itself_is_never_replaced),
        cmocka_unit_test(an_extracted_campaign_runs_as_it_is),
        cmocka_unit_test(a_missing_shape_is_asked_for),
        cmocka_unit_test(bad_usage_and_input_end_with_status_2),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
