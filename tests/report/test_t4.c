/* The T4 format. */
#include "tests/report/fixture.h"
#include "tests/support/program.h"

static const char schema[] = KS_TEST_ROOT "/../shared/data/t1/schema/T4-results-1.0.0.json";

static void report_t4(struct fixture *f)
{
    f->json = cJSON_ParseWithOpts(report_as(f, "t4"), NULL, true);
    assert_non_null(f->json);
}

/* One of each status, then one that never reached a device. */
static void add_every_status(struct fixture *f)
{
    add_usual_ranking(f);
    add_time(f, 0, 500, 1, 2);
    for (int status = KS_WRONG; status < KS_STATUS_COUNT; status++)
        add_failure(f, status, status, "why", "");
    f->device = 0;
    add_failure(f, KS_STATUS_COUNT, KS_UNSUPPORTED, "why", "");
}

static void results_come_in_the_order_of_trial_in_milliseconds(void **state)
{
    struct fixture *f = *state;
    struct ks_stored_build build = {1, test_gpu.arch,           {"cc 1.0", "-O2", ""},
                                    7, {"blob", "id", "scale"}, 0.25};
    struct ks_error err;

    add_usual_ranking(f);
    add_time(f, 7, 500, 1, 2);
    add_time(f, 0, 250, 1, 2);
    assert_succeeds(ks_store_add_build(f->store, &build, &err), err);
    report_t4(f);
    assert_string_equal(
        json_at(f, "results.0"),
        "{\"configuration\":{\"unroll\":4,\"chunk\":128},\"objectives\":[\"time\"],"
        "\"times\":{\"compilation_time\":250,\"compilation\":250,\"framework\":0,"
        "\"search_algorithm\":0,\"validation\":0,\"runtimes\":[0.5]},\"invalidity\":\"correct\","
        "\"correctness\":1,\"measurements\":[{\"name\":\"time\",\"value\":0.5,\"unit\":\"ms\"},"
        "{\"name\":\"GFLOP/s\",\"value\":4,\"unit\":\"GFLOP/s\"},"
        "{\"name\":\"GB/s\",\"value\":16,\"unit\":\"GB/s\"}]}");
    assert_string_equal(json_at(f, "results.1.times.runtimes"), "[0.25]");
    assert_string_equal(json_at(f, "results.1.times.compilation"), "0");
    assert_string_equal(json_at(f, "metadata.timeunit"), "\"milliseconds\"");
    assert_string_equal(json_at(f, "metadata.rankings.0.winner"), "\"scale_unroll1_chunk64\"");
}

static void each_failure_has_its_invalidity_and_no_time(void **state)
{
    static const char *const expected[][2] = {
        {"correctness", "ErrorConfig"},     {"compile", "CompilationFailedConfig"},
        {"runtime", "RuntimeFailedConfig"}, {"runtime", "RuntimeFailedConfig"},
        {"timeout", "RuntimeFailedConfig"}, {"runtime", "RuntimeFailedConfig"},
        {"constraints", "InvalidConfig"},
    };
    struct fixture *f = *state;

    add_every_status(f);
    report_t4(f);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const cJSON *result = test_json(f->json, test_format("results/%zu", i + 1));

        assert_string_equal(test_text(result, "invalidity"), expected[i][0]);
        assert_string_equal(test_text(result, "measurements/0/value"), expected[i][1]);
        assert_string_equal(test_text(result, "reason"), "why");
        assert_int_equal(test_number(result, "correctness"), 0);
        assert_null(test_json(result, "times/runtimes"));
    }
}

static void with_several_rankings_each_configuration_names_its_own(void **state)
{
    struct fixture *f = *state;

    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":4}");
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":8}");
    add_time(f, 0, 10, 0, 2);
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":16}");
    add_time(f, 0, 20, 0, 2);
    report_t4(f);
    assert_string_equal(json_at(f, "results.0.configuration"),
                        "{\"unroll\":1,\"chunk\":64,\"dtype\":\"fp32\",\"n\":8,"
                        "\"ksweep.ranking\":1}");
    assert_string_equal(json_at(f, "results.1.configuration.n"), "16");
    assert_string_equal(json_at(f, "metadata.rankings.1.shape"), "{\"n\":8}");
}

static void an_empty_store_gives_no_results(void **state)
{
    report_t4(*state);
    assert_string_equal(json_at(*state, "results"), "[]");
}

static void it_validates_against_the_published_schema(void **state)
{
    static const char script[] =
        "import json, sys, jsonschema\n"
        "jsonschema.validate(*(json.load(open(path)) for path in sys.argv[1:]))\n";
    struct fixture *f = *state;

    if (!g_file_test(schema, G_FILE_TEST_EXISTS) ||
        test_run("sh", "-c", "python3 -c 'import jsonschema'")->status != 0) {
        print_message("needs %s and Python's jsonschema\n", schema);
        skip();
    }
    add_every_status(f);
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":8}");
    add_time(f, 0, 10, 0, 2);

    const char *report = test_write(test_folder(), "t4.json", report_as(f, "t4"));
    assert_exits(test_start("python3", "-c", script, report, schema), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        report_test(results_come_in_the_order_of_trial_in_milliseconds),
        report_test(each_failure_has_its_invalidity_and_no_time),
        report_test(with_several_rankings_each_configuration_names_its_own),
        report_test(an_empty_store_gives_no_results),
        report_test(it_validates_against_the_published_schema),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
