#include <math.h>

#include "report/compare.h"
#include "report/noise.h"
#include "tests/report/fixture.h"

struct runs {
    struct fixture *before, *after;
    struct ks_comparison *comparison;
    const char *text;
    struct fixture read; /* holds the JSON */
};

static int setup(void **state)
{
    struct runs *runs = *state = g_new0(struct runs, 1);

    return fixture_setup((void **)&runs->before) | fixture_setup((void **)&runs->after);
}

static int teardown(void **state)
{
    struct runs *runs = *state;

    ks_comparison_destroy(runs->comparison);
    fixture_teardown((void **)&runs->before);
    fixture_teardown((void **)&runs->after);
    cJSON_Delete(runs->read.json);
    g_free(runs);
    return 0;
}

static const char *written(const struct ks_comparison *comparison,
                           void (*write)(const struct ks_comparison *, FILE *))
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    write(comparison, out);
    assert_int_equal(fclose(out), 0);
    return test_format("%s", text);
}

static struct ks_comparison *try_to_compare(struct runs *runs, struct ks_error *err)
{
    return ks_compare((struct ks_store *[]){runs->before->store, runs->after->store},
                      (int64_t[]){0, 0}, KS_USUAL_NOISE, err);
}

/* Returns whether there is a regression. */
static bool compare(struct runs *runs)
{
    struct ks_error err;

    runs->comparison = try_to_compare(runs, &err);
    if (!runs->comparison) {
        fail_msg("%s", err.text);
        return false;
    }
    runs->text = written(runs->comparison, ks_comparison_write_text);
    runs->read.json = cJSON_Parse(written(runs->comparison, ks_comparison_write_json));
    assert_non_null(runs->read.json);
    return runs->comparison->has_regression;
}

/* With a time of 0 nothing passes. */
static void add_shape(struct fixture *fixture, int n, double time_us, double spread_us)
{
    add_ranking(fixture, scale_family(""), &test_gpu, test_format("{\"n\":%d}", n));
    if (time_us > 0)
        add_time(fixture, 0, time_us, spread_us, 2);
}

static void a_shape_changes_only_beyond_its_noise(void **state)
{
    static const struct {
        double before_us, after_us, spread_us;
        const char *verdict;
        bool is_regression;
    } cases[] = {
        {9.32, 9.71, 0.015, "\"same\""}, /* one gemm in two processes, on an H100 */
        {2.52, 2.8, 0.005, "\"same\""},    {2.52, 3.2, 0.005, "\"slower\"", true},
        {100, 101.3, 0.05, "\"same\""},    {100, 105, 0.2, "\"slower\"", true},
        {105, 100, 0.2, "\"faster\""},     {100, 105, 4, "\"same\""},
        {100, 150, 4, "\"slower\"", true}, {100, 0, 0, "\"lost\"", true},
        {0, 100, 0, "\"mended\""},         {0, 0, 0, "\"no_winner\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct runs *runs;

        assert_int_equal(setup((void **)&runs), 0);
        add_shape(runs->before, 1, cases[i].before_us, cases[i].spread_us);
        add_shape(runs->after, 1, cases[i].after_us, cases[i].spread_us);
        assert_int_equal(compare(runs), cases[i].is_regression);
        assert_string_equal(json_at(&runs->read, "shapes.0.verdict"), cases[i].verdict);
        teardown((void **)&runs);
    }
}

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static void among_many_noisy_shapes_only_the_planted_one_is_slower(void **state)
{
    struct runs *runs = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int n = 1; n <= 200; n++) {
        add_shape(runs->before, n, 100, 0.2);
        add_shape(runs->after, n, n == 77 ? 105 : 100 * (1 + KS_USUAL_NOISE * normal(random)), 0.2);
    }
    assert_true(compare(runs));
    assert_int_equal(runs->comparison->counts[KS_CHANGE_SAME], 199);
    assert_string_equal(json_at(&runs->read, "shapes.76.verdict"), "\"slower\"");
    assert_string_equal(json_at(&runs->read, "weighted.0.verdict"), "\"same\"");
}

static void the_total_counts_calls_and_sees_what_single_shapes_hide(void **state)
{
    struct runs *runs = *state;

    for (int n = 1; n <= 20; n++) {
        runs->after->weight = n == 1 ? 0 : 10;
        add_shape(runs->before, n, 100, 3);
        add_shape(runs->after, n, n == 1 ? 50 : 104, 3);
    }
    assert_true(compare(runs));
    assert_int_equal(runs->comparison->counts[KS_CHANGE_SLOWER], 0);
    assert_string_equal(json_at(&runs->read, "weighted.0.before_us"), "19000");
    assert_string_equal(json_at(&runs->read, "weighted.0.after_us"), "19760");
    assert_contains(runs->text, "+4.0%   2.6%  slower     all with both times");
}

static void runs_match_across_compilers_and_families_and_say_what_differs(void **state)
{
    struct runs *runs = *state;

    add_shape(runs->before, 1, 100, 0);
    add_shape(runs->before, 2, 100, 0);
    runs->after->compiler = "cc \x1b<2>";
    add_ranking(runs->after, scale_family("parameters: {unroll: [2, 1], chunk: [64, 128, 192]}"),
                &test_gpu, "{\"n\":1}");
    add_time(runs->after, 0, 90, 0, 2);
    add_shape(runs->after, 3, 100, 0);
    assert_false(compare(runs));
    assert_contains(runs->text,
                    "What differs:\n"
                    "  compiler, on 1 shape\n"
                    "    before: cc 1.0\n"
                    "    after:  cc \\x1b<2>\n"
                    "  key cuda.parameters.unroll, on 1 shape\n"
                    "    before: [1,2,4,8]\n"
                    "    after:  [2,1]\n\n"
                    "Test GPU (sm_90a)\n"
                    "   before us   after us   change  noise  verdict    shape\n"
                    "      100.00      90.00   -10.0%   2.2%  faster     scale dtype=fp32: n=1\n"
                    "      The winner was scale_unroll1_chunk64, and is scale_unroll2_chunk64.\n"
                    "      100.00          -        -      -  removed    scale dtype=fp32: n=2\n"
                    "           -     100.00        -      -  added      scale dtype=fp32: n=3\n\n"
                    "No regression. Shapes: 1 faster, 1 removed, 1 added.\n");
    assert_string_equal(json_at(&runs->read, "differences.0.after"), "\"cc \\u001b<2>\"");
    assert_string_equal(json_at(&runs->read, "shapes.1.before"), "null");
}

static void an_instance_that_no_longer_passes_is_a_regression(void **state)
{
    static const struct {
        double before_us;
        enum ks_status status;
        bool is_regression;
    } cases[] = {{200, KS_WRONG, true},
                 {200, KS_CRASH, true},
                 {200, KS_COMPILE_ERROR, true},
                 {200, KS_TIMEOUT, true},
                 {9e5, KS_TIMEOUT},
                 {200, KS_UNSUPPORTED},
                 {0, KS_WRONG}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct runs *runs;

        assert_int_equal(setup((void **)&runs), 0);
        add_shape(runs->before, 1, 100, 0);
        if (cases[i].before_us > 0)
            add_time(runs->before, 4, cases[i].before_us, 0, 0);
        /* Here the instance has another index. */
        add_ranking(runs->after, scale_family("parameters: {unroll: [1, 2], chunk: [64, 128]}"),
                    &test_gpu, "{\"n\":1}");
        add_time(runs->after, 0, 100, 0, 2);
        add_failure(runs->after, 3, cases[i].status, "why", "");
        assert_int_equal(compare(runs), cases[i].is_regression);
        assert_string_equal(json_at(&runs->read, "shapes.0.broken.0.name"),
                            cases[i].is_regression ? "\"scale_unroll2_chunk128\"" : "(missing)");
        teardown((void **)&runs);
    }
}

static void awkward_names_stay_text(void **state)
{
    struct runs *runs = *state;
    const char *family = scale_family("name: \"=<b>\\\"a\\\",%s\\e\"");

    add_ranking(runs->before, family, &test_gpu, "{\"n\":1}");
    add_ranking(runs->after, family, &test_gpu, "{\"n\":1}");
    compare(runs);
    assert_contains(runs->text, "no_winner  =<b>\"a\",%s\\x1b dtype=fp32: n=1\n");
    assert_string_equal(json_at(&runs->read, "shapes.0.family"), "\"=<b>\\\"a\\\",%s\\u001b\"");
}

static void other_device_models_are_not_compared(void **state)
{
    struct runs *runs = *state;
    struct ks_model other = test_gpu;
    struct ks_error err;

    other.name = "Other GPU";
    add_shape(runs->before, 1, 100, 0);
    add_ranking(runs->after, scale_family(""), &other, "{\"n\":1}");
    assert_null(try_to_compare(runs, &err));
    assert_int_equal(err.code, EINVAL);
    assert_contains(err.text, "n=1 on Other GPU (sm_90a, 132 units)");
}

#define compare_test(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shape_changes_only_beyond_its_noise),
        compare_test(among_many_noisy_shapes_only_the_planted_one_is_slower),
        compare_test(the_total_counts_calls_and_sees_what_single_shapes_hide),
        compare_test(runs_match_across_compilers_and_families_and_say_what_differs),
        cmocka_unit_test(an_instance_that_no_longer_passes_is_a_regression),
        compare_test(awkward_names_stay_text),
        compare_test(other_device_models_are_not_compared),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
