/* --budget, --from and --replay, end to end. */
#include <stdlib.h>
#include <zlib.h>

#include "tests/cli/sweeping.h"

#define RECORDS KS_TEST_ROOT "/../shared/data/records/"

#define CACHE_HEAD                                                                             \
    "{\"device_name\": \"Card\", \"kernel_name\": \"k\", \"problem_size\": [64, 2],\n"         \
    "\"tune_params_keys\": [\"n\", \"mode\"], \"objective\": \"time\", \"cache\": {\n"         \
    "\"1,a}\": {\"n\": 1, \"mode\": \"a}\", \"time\": 0.5, \"rate\": NaN},\n"                  \
    "\"2,a}\": {\"n\": 2, \"mode\": \"a}\", \"time\": \"CompilationFailedConfig\"},\n"         \
    "\"3,b\": {\"n\": 3, \"mode\": \"b\", \"time\": 0.1, \"__error__\": \"InvalidConfig\"},\n" \
    "\"4,b\": {\"n\": 4, \"mode\": \"b\", \"time\": 1e20, \"rate\": -Infinity},\n"             \
    "\"0,b\": {\"n\": 0, \"mode\": \"b\", \"time\": 0.25}"

#define KERNEL                                       \
    "void kernel(float *y, const float *x, int n)\n" \
    "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }\n" SCALE_REFERENCE
#define FAMILY(parameters) \
    "reference: reference\n" SCALE_ARGUMENTS "shapes: [{n: 64}, {n: 128}]\n" parameters

#define start_replay(record, out, ...) \
    test_start(KSWEEP, "run", "--replay", record, "--out", out, ##__VA_ARGS__)

static const cJSON *first_ranking(const char *out)
{
    return test_json(test_report(out), "rankings/0");
}

static const cJSON *replayed(const char *record, const char *budget, const char *seed)
{
    const char *out = test_folder();

    assert_exits(start_replay(record, out, "--budget", budget, "--seed", seed), 0);
    return first_ranking(out);
}

/* The names of its results by `order`, which must run from 1 to `count`. */
static const char *names_in_order(const cJSON *ranking, int count)
{
    g_autofree const char **names = g_new0(const char *, count + 1);
    const cJSON *result;

    assert_int_equal(cJSON_GetArraySize(test_json(ranking, "results")), count);
    cJSON_ArrayForEach(result, test_json(ranking, "results")) {
        int order = (int)test_number(result, "order");

        assert_in_range(order, 1, count);
        assert_null(names[order - 1]);
        names[order - 1] = test_text(result, "name");
    }
    g_autofree char *joined = g_strjoinv(" ", (char **)names);
    return test_format("%s ", joined);
}

static const char *gzipped(const char *text)
{
    const char *path = test_format("%s/cache.json.gz", test_folder());
    gzFile file = gzopen(path, "wb");

    assert_true(gzputs(file, text) > 0);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

static void a_cache_is_read_whole_gzipped_or_interrupted(void **state)
{
    const char *records[] = {
        test_write(test_folder(), "c.json", CACHE_HEAD "}\n}"),
        gzipped(CACHE_HEAD "}}"),
        test_write(test_folder(), "c.json", CACHE_HEAD ",\n"),
        test_write(test_folder(), "c.json", CACHE_HEAD ",\n\"5,b\": {\"n\": 5, \"mo"),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        const char *out = test_folder();
        struct test_program *run = assert_exits(start_replay(records[i], out), 0);
        const cJSON *ranking = first_ranking(out);

        assert_contains(test_err(run), "k on Card: tried 5 of 5 recorded instances");
        assert_contains(test_out(run), "times recorded in c");
        assert_string_equal(sweep_statuses(ranking, "n"), "ok ok compile_error unsupported crash");
        assert_string_equal(test_text(ranking, "results/0/parameters/mode"), "b");
        assert_float_equal(test_number(ranking, "results/0/time_us"), 250, 0);
        assert_float_equal(test_number(ranking, "shape/problem_size_0"), 64, 0);
    }
}

static void a_t4_file_is_read_in_its_units(void **state)
{
    const cJSON *ranking = replayed(
        test_write(test_folder(), "t4.json",
                   "{\"metadata\": {\"timeunit\": \"miliseconds\"}, \"results\": [\n"
                   "{\"configuration\": {\"v\": 0}, \"invalidity\": \"correct\",\n"
                   " \"measurements\": [{\"name\": \"time\", \"value\": 2, \"unit\": \"\"}]},\n"
                   "{\"configuration\": {\"v\": 1}, \"invalidity\": \"correct\",\n"
                   " \"measurements\": [{\"name\": \"time\", \"value\": 7, \"unit\": \"µs\"}]},\n"
                   "{\"configuration\": {\"v\": 2}, \"invalidity\": \"correct\",\n"
                   " \"times\": {\"runtimes\": [3, 5]}},\n"
                   "{\"configuration\": {\"v\": 3}, \"invalidity\": \"correctness\",\n"
                   " \"measurements\": [{\"name\": \"time\", \"value\": 0.001}]},\n"
                   "{\"configuration\": {\"v\": 4}, \"invalidity\": \"timeout\"},\n"
                   "{\"configuration\": {\"v\": 3}, \"times\": {\"runtimes\": [1]}}]}"),
        "9", "1");

    assert_string_equal(sweep_statuses(ranking, "v"), "ok ok ok wrong timeout");
    for (int v = 0; v < 3; v++)
        assert_float_equal(test_number(test_result(ranking, "v", v), "time_us"),
                           ((double[]){2000, 7, 4000}[v]), 0);
}

static void a_bad_record_is_refused_with_its_cause(void **state)
{
    static const char *const cases[][2] = {
        {"\n{]", "r.json:2: this is not JSON"},
        {"[]", "neither a Kernel Tuner cache"},
        {"{\"results\": []}", "has no results"},
        {"{\"results\": [{\"configuration\": {\"ksweep.ranking\": 0}}]}", "several rankings"},
        {"{\"results\": [3]}", "it names no parameters"},
        {"{\"tune_params_keys\": [\"a\"], \"cache\": {\"1\": {}}}", "result 1 has no value for a"},
        {"{\"results\": [{\"configuration\": {\"a\": 1}, \"invalidity\": \"hot\"}]}",
         "unknown invalidity \"hot\""},
        {"{\"metadata\": {\"timeunit\": \"cycles\"}, \"results\": [{\"configuration\": {\"a\": "
         "1}}]}",
         "\"cycles\" is no unit of time"},
    };
    const char *out = test_format("%s/out", test_folder());

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *record = test_write(test_folder(), "r.json", cases[i][0]);

        assert_contains(test_err(assert_exits(start_replay(record, out), 2)), cases[i][1]);
    }
    assert_contains(test_err(assert_exits(start_replay("absent", out), 2)), "cannot read absent");
    assert_exits(start_replay(test_folder(), out), 2);
    assert_false(g_file_test(out, G_FILE_TEST_EXISTS));
}

static const char *write_bowl(void)
{
    g_autoptr(GString) text = g_string_new("{\"tune_params_keys\": [\"a\", \"b\"], \"cache\": {");

    for (int a = 1; a <= 30; a++)
        for (int b = 1; b <= 30; b++)
            g_string_append_printf(text, "\"%d,%d\": {\"a\": %d, \"b\": %d, \"time\": %d},\n", a, b,
                                   a, b, 10 + abs(a - 21) + abs(b - 6));
    return test_write(test_folder(), "bowl.json", text->str);
}

static void a_replay_repeats_with_its_seed(void **state)
{
    const char *bowl = write_bowl();
    const cJSON *ranking = replayed(bowl, "80", "3");

    assert_string_equal(test_text(ranking, "results/0/name"), "kernel_a21_b6");
    assert_string_equal(names_in_order(ranking, 80), names_in_order(replayed(bowl, "80", "3"), 80));
    assert_string_not_equal(names_in_order(ranking, 80),
                            names_in_order(replayed(bowl, "80", "4"), 80));
}

static void a_replay_reads_a_store_and_starts_from_one(void **state)
{
    const char *whole = test_folder(), *out = test_folder();

    assert_exits(start_replay(write_bowl(), whole), 0);
    assert_exits(start_replay(whole, out, "--budget", "1", "--from", whole), 0);
    assert_string_equal(names_in_order(first_ranking(out), 1), "kernel_a21_b6 ");
    /* It would become the latest campaign, and the next replay would search only its part. */
    assert_contains(test_err(assert_exits(start_replay(whole, test_format("%s/.", whole)), 2)),
                    "another --out");
}

static int by_value(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Of its 11,130 instances, 19 are that fast. */
static void a_real_record_is_nearly_won_in_60_tries(void **state)
{
    const char *record = RECORDS "dedispersion_MI250X.json.gz";
    const int recorded_best_us = 49572;
    int best_us[3];

    if (!g_file_test(record, G_FILE_TEST_EXISTS))
        skip();
    for (int seed = 0; seed < 3; seed++)
        best_us[seed] =
            (int)test_number(replayed(record, "60", test_format("%d", seed)), "results/0/time_us");
    qsort(best_us, 3, sizeof *best_us, by_value);
    assert_in_range(best_us[1], recorded_best_us, recorded_best_us / 0.95);
}

static void a_budget_searches_a_billion_and_a_larger_one_goes_on(void **state)
{
    struct sweep sweep = sweep_write(
        KERNEL, FAMILY("runtime_parameters: {a: &wide {min: 1, max: 1000}, b: *wide, c: *wide}"));

    assert_contains(test_err(assert_exits(sweep_start(sweep), 2)), "search it with --budget");
    assert_contains(test_out(assert_exits(sweep_start(sweep, "--budget", "6"), 0)),
                    "Tried 6 of too many instances to count");
    assert_string_equal(test_text(first_ranking(sweep.out), "state"), "final");
    const char *first = names_in_order(first_ranking(sweep.out), 6);

    assert_contains(test_err(assert_exits(sweep_start(sweep, "--budget", "9"), 0)),
                    "(12 from an earlier run)");
    assert_true(g_str_has_prefix(names_in_order(first_ranking(sweep.out), 9), first));
}

/* Each test of the constraint counts as 100,000 steps. */
static void a_space_too_long_to_go_through_can_only_be_searched(void **state)
{
    struct sweep sweep =
        sweep_write(KERNEL, FAMILY("runtime_parameters: {a: {min: 1, max: 100000}}\n"
                                   "constraints: a // a in values(a)"));
    const char *refusal = "limit of 2000 million steps";

    assert_contains(test_err(assert_exits(test_start(KSWEEP, "list", sweep.file, "--count"), 2)),
                    refusal);
    assert_contains(
        test_err(assert_exits(test_start(KSWEEP, "build", sweep.file, "--target", "cpu"), 2)),
        refusal);
    assert_contains(test_err(assert_exits(sweep_start(sweep), 2)),
                    "of 'a // a in values(a)' first, or search it with --budget");
    assert_exits(sweep_start(sweep, "--budget", "3"), 0);
    names_in_order(first_ranking(sweep.out), 3);
}

static void a_search_starts_from_an_earlier_store(void **state)
{
    struct sweep old = sweep_write(KERNEL, FAMILY("parameters: {v: [77]}"));
    struct sweep new = sweep_write(KERNEL, FAMILY("parameters: {v: {min: 1, max: 500}}"));

    sweep_run(old, 0);
    assert_contains(test_err(assert_exits(sweep_start(new, "--from", old.out), 2)),
                    "needs --budget or --time-limit");
    assert_exits(sweep_start(new, "--from", old.out, "--budget", "2"), 0);
    assert_float_equal(test_number(test_result(first_ranking(new.out), "v", 77), "order"), 1, 0);
}

static void what_only_python_takes_for_a_number_is_never_read_as_one(void **state)
{
    static const char *const values[] = {"NaN", "Infinity", "-Infinity"};
    const cJSON *ranking = replayed(
        test_write(test_folder(), "t4.json",
                   "{\"results\": [\n"
                   "{\"configuration\": {\"v\": NaN}, \"times\": {\"runtimes\": [1]}},\n"
                   "{\"configuration\": {\"v\": Infinity}, \"times\": {\"runtimes\": [2]}},\n"
                   "{\"configuration\": {\"v\": -Infinity}, \"times\": {\"runtimes\": [3]}},\n"
                   "{\"configuration\": {\"v\": 0}, \"times\": {\"runtimes\": [4]}},\n"
                   "{\"configuration\": {\"v\": 1}, \"times\": {\"runtimes\": [NaN, 1]}},\n"
                   "{\"configuration\": {\"v\": 2}, \"times\": {\"runtimes\": [\"?\", 1]}}]}"),
        "9", "1");

    for (int i = 0; i < 3; i++)
        assert_string_equal(test_text(ranking, test_format("results/%d/parameters/v", i)),
                            values[i]);
    assert_float_equal(test_number(ranking, "results/3/time_us"), 4000, 0);
    assert_string_equal(test_text(ranking, "results/4/status"), "crash");
    assert_string_equal(test_text(ranking, "results/5/status"), "crash");
}

static void a_shape_that_failed_has_no_winner_in_a_replay(void **state)
{
    struct sweep tie = sweep_write("void kernel(float *y, const float *x, int n)\n"
                                   "{ for (int i = 0; i < n; i++) y[i] = v * x[i]; }\n",
                                   SCALE_ARGUMENTS "shapes: [{n: 64}]\nparameters: {v: [1, 2]}");
    const char *out = test_folder();

    sweep_run(tie, 1);
    assert_contains(test_out(assert_exits(start_replay(tie.out, out), 1)), "instances disagree");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_is_read_whole_gzipped_or_interrupted),
        cmocka_unit_test(a_t4_file_is_read_in_its_units),
        cmocka_unit_test(a_bad_record_is_refused_with_its_cause),
        cmocka_unit_test(a_replay_repeats_with_its_seed),
        cmocka_unit_test(a_replay_reads_a_store_and_starts_from_one),
        cmocka_unit_test(a_real_record_is_nearly_won_in_60_tries),
        cmocka_unit_test(a_budget_searches_a_billion_and_a_larger_one_goes_on),
        cmocka_unit_test(a_space_too_long_to_go_through_can_only_be_searched),
        cmocka_unit_test(a_search_starts_from_an_earlier_store),
        cmocka_unit_test(what_only_python_takes_for_a_number_is_never_read_as_one),
        cmocka_unit_test(a_shape_that_failed_has_no_winner_in_a_replay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
