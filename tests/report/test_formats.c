/* What each format looks like. */
#include "tests/report/fixture.h"

#define AWKWARD "=<b>\"a\",b</b>"

static void add_gpu_time(struct fixture *f, int64_t instance, double time_us, int64_t finals,
                         struct ks_resources resources)
{
    struct ks_timing timing = {time_us, time_us - 0.25, time_us + 0.5, 20};

    add_outcome(f, (struct ks_outcome){instance, KS_OK, "", "", timing, 0.25, resources}, finals);
}

static void add_typical_ranking(struct fixture *f)
{
    add_usual_ranking(f);
    add_gpu_time(f, 7, 10, 2, (struct ks_resources){32, 4096, 0});
    add_gpu_time(f, 10, 10.5, 2, (struct ks_resources){48, 4096, 0});
    add_gpu_time(f, 4, 125, 0, (struct ks_resources){255, 512, 16});
    add_gpu_time(f, 0, 200, 0, (struct ks_resources){16, 0, 0});
    add_failure(f, 2, KS_COMPILE_ERROR, "chunk is too large", "scale.cu:3: error\nmore");
    add_failure(f, 5, KS_COMPILE_ERROR, "chunk is too large", "scale.cu:3: error\nmore");
    add_failure(f, 1, KS_COMPILE_ERROR, "unknown name", "");
    add_failure(f, 3, KS_WRONG, "y differs", "y[9] is 0, not 2");
}

static void text_has_a_table_then_failures_by_cause(void **state)
{
    struct fixture *f = *state;

    add_typical_ranking(f);
    f->options.top = 2;
    assert_string_equal(
        report_as(f, "TEXT"),
        "scale dtype=fp32: n=1000000\n"
        "  Test GPU (sm_90a), cc 1.0, cold cache\n"
        "  Winner: scale_unroll4_chunk128\n"
        "  The device was noisy or throttled: the winner's interval spans 7.5% of its time, so the "
        "order of close times may not hold.\n"
        "\n"
        "  rank  unroll  time us       interval  TFLOP/s   GB/s  % peak  regs  LDS KiB  spill B\n"
        "    =1       4    10.00     9.75-10.50   0.2000  800.0    80.0    32      4.0        0\n"
        "    =1       8    10.50    10.25-11.00   0.1905  761.9    76.2    48      4.0        0\n"
        "     3       2   125.00  124.75-125.50   0.0160   64.0     6.4   255      0.5       16\n"
        "  ... and 1 more\n"
        "  Every row shown has chunk=128.\n"
        "  = Tied: the finals could not tell these apart.\n"
        "\n"
        "  1 wrong: y differs\n"
        "      scale_unroll2_chunk64: y[9] is 0, not 2\n"
        "      ksweep reproduce DIR --row KEY:3\n"
        "  2 compile_error: chunk is too large\n"
        "      such as scale_unroll1_chunk192: scale.cu:3: error\n"
        "      ksweep reproduce DIR --row KEY:2\n"
        "  1 compile_error: unknown name\n"
        "      scale_unroll1_chunk128\n"
        "      ksweep reproduce DIR --row KEY:1\n"
        "\n"
        "8 results in 1 ranking: 4 ok, 1 wrong, 3 compile_error.\n");
}

static void text_for_a_cpu_keeps_its_digits_and_drops_empty_columns(void **state)
{
    static const struct ks_model cpu = {"Test CPU", "cpu", "x86-64-v3", 2};
    struct fixture *f = *state;

    add_ranking(f, scale_family("bytes:\nreference:\ncache: warm"), &cpu, "{\"n\":1000000}");
    add_time(f, 0, 2500, 10, 2);
    add_time(f, 1, 5000, 10, 2);
    add_failure(f, 2, KS_WRONG, "y differs", "");
    const char *text = report_as(f, "text");

    assert_contains(text, "  rank  chunk  time ms     interval   TFLOP/s\n"
                          "     1     64    2.500  2.490-2.510  0.000800\n"
                          "     2    128    5.000  4.990-5.010  0.000400\n");
    assert_contains(text, "warm cache");
    assert_null(strstr(text, "noisy"));
    assert_contains(text, "checked by agreement among instances: 2 of 3 agreed.\n");
    report_json(f);
    assert_string_equal(json_at(f, "rankings.0.verification"), "\"agreement\"");
}

static void a_search_says_how_much_of_the_space_it_tried(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_time(f, 0, 10, 0, 2);
    set_standing(f, (struct ks_standing){KS_STAGE_SETTLED, .planned = 12, .finals = 2});
    assert_null(strstr(report_as(f, "text"), "Tried"));
    set_standing(f, (struct ks_standing){KS_STAGE_SETTLED, .planned = 1, .finals = 2});
    assert_contains(report_as(f, "text"), "\n  Tried 1 of the 12 instances.\n");
    add_failure(f, 5, KS_UNSUPPORTED, KS_CAUSE_OFF_SHORTLIST "n > 1", "");
    assert_contains(report_as(f, "text"), "\n  Tried 1 of the 12 instances.\n");
}

static void a_replay_is_final_without_finals_and_claims_no_check(void **state)
{
    struct fixture *f = *state;

    f->compiler = "times recorded in cache.json";
    add_ranking(f, scale_family("reference:"), &test_gpu, "{\"n\":8}");
    add_time(f, 0, 10, 1, 0);
    assert_null(strstr(report_as(f, "text"), "agreement"));
    report_json(f);
    assert_string_equal(json_at(f, "rankings.0.state"), "\"final\"");
    assert_string_equal(json_at(f, "rankings.0.verification"), "\"recorded\"");
    assert_string_equal(json_at(f, "rankings.0.space"), "null");
}

static void an_impossible_time_is_marked(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_time(f, 0, 2, 0, 2);
    add_time(f, 1, 5, 0, 2);
    assert_contains(report_as(f, "text"), "\n    !1 ");
    assert_contains(report_as(f, "text"), "\n  ! The device's peak rates rule this time out");
    report_json(f);
    assert_string_equal(json_column(f, "flagged"), "true false");
}

static void a_short_table_keeps_to_the_most_common_causes(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    for (int i = 0; i < 12; i++)
        add_failure(f, i, KS_CRASH, test_format("cause %d", MIN(i, 8)), "");
    assert_contains(report_as(f, "text"), "1 crash: cause 7\n");
    f->options.top = 10;
    assert_contains(report_as(f, "text"), "\n\n  4 crash: cause 8\n");
    assert_contains(report_as(f, "text"), "\n  1 crash with 1 other cause\n");
}

static void json_has_every_field(void **state)
{
    static const char *const expected[][2] = {
        {"counts", "{\"ok\":4,\"wrong\":1,\"compile_error\":3,\"unsupported\":0,\"crash\":0,"
                   "\"timeout\":0,\"skipped\":0}"},
        {"rankings.0.family", "\"scale\""},
        {"rankings.0.device", "\"Test GPU\""},
        {"rankings.0.backend", "\"cuda\""},
        {"rankings.0.arch", "\"sm_90a\""},
        {"rankings.0.options", "{\"dtype\":\"fp32\"}"},
        {"rankings.0.shape", "{\"n\":1000000}"},
        {"rankings.0.compiler", "\"cc 1.0\""},
        {"rankings.0.flags", "\"-O2\""},
        {"rankings.0.verification", "\"reference\""},
        {"rankings.0.noisy", "true"},
        {"rankings.0.cache", "\"cold\""},
        {"rankings.0.results.0",
         "{\"rank\":1,\"name\":\"scale_unroll4_chunk128\",\"status\":\"ok\",\"time_us\":10,"
         "\"low_us\":9.75,\"high_us\":10.5,\"samples\":20,\"finalist\":true,\"tied\":true,"
         "\"tie_rank\":1,\"tflops\":0.2,\"gbps\":800,\"peak_share\":0.8,\"flagged\":false,"
         "\"registers\":32,\"shared_bytes\":4096,\"spill_bytes\":0,\"error\":0.25,\"instance\":7,"
         "\"order\":1,\"worker\":\"node7\",\"address\":\"GPU-1\",\"cause\":null,\"reason\":null,"
         "\"parameters\":{\"unroll\":4,\"chunk\":128},\"interval_us\":[9.75,10.5],\"detail\":"
         "null,\"reproduce\":\"ksweep reproduce DIR --row KEY:7\"}"},
        {"rankings.0.results.6",
         "{\"rank\":null,\"name\":\"scale_unroll1_chunk192\",\"status\":\"compile_error\","
         "\"time_us\":null,\"low_us\":null,\"high_us\":null,\"samples\":null,\"finalist\":false,"
         "\"tied\":false,\"tie_rank\":null,\"tflops\":null,\"gbps\":null,\"peak_share\":null,"
         "\"flagged\":false,\"registers\":null,\"shared_bytes\":null,\"spill_bytes\":null,"
         "\"error\":null,\"instance\":2,\"order\":5,\"worker\":null,\"address\":null,"
         "\"cause\":\"chunk is too large\",\"reason\":\"chunk is too large: scale.cu:3: error\","
         "\"parameters\":{\"unroll\":1,\"chunk\":192},\"interval_us\":null,"
         "\"detail\":\"scale.cu:3: error\\nmore\",\"reproduce\":\"ksweep reproduce DIR --row "
         "KEY:2\"}"},
    };
    struct fixture *f = *state;

    add_typical_ranking(f);
    f->options.top = 1;
    report_json(f);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(json_at(f, expected[i][0]), expected[i][1]);
}

static void parameters_keep_their_type_and_every_digit(void **state)
{
    struct fixture *f = *state;

    add_ranking(f,
                scale_family("parameters: {a: [9007199254740993], b: [-0.5], c: [true], d: [x]}"),
                &test_gpu, "{\"n\":8}");
    add_time(f, 0, 10, 0, 2);
    assert_contains(report_as(f, "json"),
                    "{\"a\":9007199254740993,\"b\":-0.5,\"c\":true,\"d\":\"x\"}");
    assert_contains(report_as(f, "csv"), ",9007199254740993,-0.5,true,x\r\n");
}

static void csv_has_one_header_for_all_families(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_gpu_time(f, 7, 10, 2, (struct ks_resources){32, 4096, 0});
    add_ranking(f, scale_family("name: other\noptions:\nparameters: {order: [3], chunk: [5]}"),
                &test_gpu, "{\"n\":8}");
    add_failure(f, 0, KS_CRASH, "signal 11", "at 0x0\nmore");
    assert_string_equal(
        report_as(f, "csv"),
        "family,device,backend,arch,units,compiler,flags,verification,cache,state,provisional,"
        "failure,noisy,weight,planned,space,left_out,baseline_name,baseline_us,speedup,against_"
        "baseline,"
        "rank,name,status,time_us,low_us,high_us,samples,"
        "finalist,tied,"
        "tie_rank,"
        "tflops,gbps,peak_share,flagged,registers,shared_bytes,spill_bytes,error,instance,order,"
        "worker,address,cause,reason,dtype,n,unroll,chunk,parameter.order\r\n"
        "scale,Test GPU,cuda,sm_90a,132,cc 1.0,'-O2,reference,cold,final,,,true,1,0,12,0,,,,,1,"
        "scale_unroll4_chunk128,ok,10,9.75,10.5,20,true,false,1,0.2,800,0.8,false,32,4096,0,0.25,7,"
        "1,node7,GPU-1,,,fp32,1000000,4,128,\r\n"
        "other,Test GPU,cuda,sm_90a,132,cc "
        "1.0,'-O2,reference,cold,final,,,false,1,0,1,0,,,,,,other_order3_chunk5,"
        "crash,,,,,false,false,,,,,false,,,,,0,1,node7,GPU-1,signal 11,signal 11: at 0x0,,8,,5,"
        "3\r\n");
}

static void awkward_text_stays_text(void **state)
{
    struct fixture *f = *state;
    struct ks_model model = test_gpu;

    model.name = "@\x1b[2J\xc2\x9b\n\xff \xc3\xa9";
    add_ranking(f, scale_family("name: '" AWKWARD "'\nparameters: {tag: ['" AWKWARD "', '+1x']}"),
                &model, "{\"n\":8}");
    add_time(f, 0, 10, 0, 2);
    add_time(f, 1, 20, 0, 2);

    const char *text = report_as(f, "text");
    assert_contains(text,
                    AWKWARD " dtype=fp32: n=8\n  @\\x1b[2J\\xc2\\x9b\\x0a\\xff \xc3\xa9 (sm_90a)");
    assert_contains(text, "     1  " AWKWARD "    10.00");
    assert_contains(text, "     2            +1x    20.00");

    const char *csv = report_as(f, "csv");
    assert_contains(
        csv, "\r\n\"'=<b>\"\"a\"\",b</b>\",\"'@\x1b[2J\xc2\x9b\n\xef\xbf\xbd \xc3\xa9\",cuda,");
    assert_contains(csv, ",'+1x\r\n");

    report_json(f);
    assert_string_equal(json_column(f, "parameters.tag"), "\"=<b>\\\"a\\\",b</b>\" \"+1x\"");
    assert_string_equal(json_at(f, "rankings.0.device"),
                        "\"@\\u001b[2J\xc2\x9b\\n\xef\xbf\xbd \xc3\xa9\"");
}

static void a_store_without_rankings_gives_an_empty_report(void **state)
{
    struct fixture *f = *state;

    assert_true(g_str_has_prefix(report_as(f, "text"), "There are no rankings yet.\n"));
    assert_true(g_str_has_suffix(report_as(f, "csv"), ",cause,reason\r\n"));
    report_json(f);
    assert_string_equal(json_at(f, "rankings"), "[]");
    assert_string_equal(json_at(f, "counts.skipped"), "0");
    assert_int_equal(f->summary.rankings, 0);
}

static void an_unknown_format_is_refused(void **state)
{
    struct ks_error err;

    assert_int_equal(ks_report_check_format("Csv", &err), 0);
    assert_int_equal(ks_report_check_format("xml", &err), -1);
    assert_int_equal(err.code, EINVAL);
    assert_contains(err.text, "'xml'; the formats are text, json, csv, html, t4");
}

static void a_failed_write_is_an_error(void **state)
{
    struct fixture *f = *state;
    FILE *full = fopen("/dev/full", "w");
    struct ks_error err;

    add_typical_ranking(f);
    f->options.format = "json";
    assert_int_equal(ks_report_write(f->store, &f->options, full, NULL, &err), -1);
    assert_int_equal(err.code, ENOSPC);
    (void)fclose(full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        report_test(text_has_a_table_then_failures_by_cause),
        report_test(text_for_a_cpu_keeps_its_digits_and_drops_empty_columns),
        report_test(a_search_says_how_much_of_the_space_it_tried),
        report_test(a_replay_is_final_without_finals_and_claims_no_check),
        report_test(an_impossible_time_is_marked),
        report_test(a_short_table_keeps_to_the_most_common_causes),
        report_test(json_has_every_field),
        report_test(parameters_keep_their_type_and_every_digit),
        report_test(csv_has_one_header_for_all_families),
        report_test(awkward_text_stays_text),
        report_test(a_store_without_rankings_gives_an_empty_report),
        cmocka_unit_test(an_unknown_format_is_refused),
        report_test(a_failed_write_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
