/* The summary that counts each shape by its calls. */
#include "report/time_text.h"
#include "tests/report/fixture.h"

/* With a time of 0 it has no winner. */
static void add_shape(struct fixture *f, const struct ks_model *model, int n, double weight,
                      double time_us)
{
    f->weight = weight;
    add_ranking(f, scale_family(""), model, test_format("{\"n\":%d}", n));
    if (time_us > 0)
        add_time(f, 0, time_us, 0, 2);
    else
        add_failure(f, 0, KS_WRONG, "y differs", "");
}

static void add_shapes(struct fixture *f)
{
    add_shape(f, &test_gpu, 1, 1, 250);
    add_shape(f, &test_gpu, 2, 30, 25);
    add_shape(f, &test_gpu, 3, 5, 0);
    add_shape(f, &test_gpu, 4, 0, 9000);
}

static void text_lists_the_costliest_and_names_those_without_a_winner(void **state)
{
    struct fixture *f = *state;

    add_shapes(f);
    assert_contains(report_as(f, "text"),
                    "Weighted by calls, the winners of 3 shapes take 1.000 ms on Test GPU:\n"
                    "   share     weight   one call  shape\n"
                    "   75.0%         30   25.00 us  scale dtype=fp32: n=2\n"
                    "   25.0%          1   250.0 us  scale dtype=fp32: n=1\n"
                    "    0.0%          0   9.000 ms  scale dtype=fp32: n=4\n"
                    "  Not counted, as it has no winner: scale dtype=fp32: n=3 (weight 5)\n");
    f->options.top = 1;
    assert_contains(report_as(f, "text"), "n=2\n   25.0% in 2 more\n  Not counted");
}

static void a_time_has_four_digits_in_the_unit_that_suits(void **state)
{
    static const struct {
        double us;
        const char *text;
    } cases[] = {{0, "0 us"}, {0.083879, "0.08388 us"}, {21610, "21.61 ms"}, {5e10, "50000 s"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(ks_time_text(cases[i].us).text, cases[i].text);
}

static void json_keeps_models_apart_and_invents_no_time(void **state)
{
    static const struct ks_model other = {"Other GPU", "cuda", "sm_90a", 100};
    static const char *const expected[][2] = {
        {"rankings.1.weight", "30"},
        {"weighted.0.time_us", "1000"},
        {"weighted.0.without_winner", "1"},
        {"weighted.0.shapes.1.share", "0.75"},
        {"weighted.0.shapes.2.time_us", "null"},
        {"weighted.0.shapes.2.share", "null"},
        {"weighted.0.shapes.3.share", "0"},
        {"weighted.1.device", "\"Other GPU\""},
        {"weighted.1.time_us", "null"},
        {"weighted.1.shapes.0.ranking", "4"},
    };
    struct fixture *f = *state;

    add_shapes(f);
    add_shape(f, &other, 1, 1, 0);
    report_json(f);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(json_at(f, expected[i][0]), expected[i][1]);
}

static void weights_that_are_all_zero_give_no_shares(void **state)
{
    struct fixture *f = *state;

    add_shape(f, &test_gpu, 1, 0, 10);
    add_shape(f, &test_gpu, 2, 0, 10);
    assert_null(strstr(report_as(f, "text"), "share "));
    report_json(f);
    assert_string_equal(json_at(f, "weighted.0.shapes.0.share"), "null");
}

static void the_gain_is_over_the_shapes_with_a_baseline_and_losses_are_named(void **state)
{
    /* The third ties with its baseline. */
    static const struct {
        double weight, time_us, baseline_us;
    } shapes[] = {{10, 10, 30}, {1, 100, 80}, {0, 100, 99.9}, {1, 500}};
    struct fixture *f = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        f->weight = shapes[i].weight;
        add_ranking(f, scale_family("baselines: [{name: vendor, source: scale.cu, entry: other}]"),
                    &test_gpu, test_format("{\"n\":%zu}", i + 1));
        add_time(f, 0, shapes[i].time_us, 0, 2);
        if (shapes[i].baseline_us > 0)
            add_time(f, ks_baseline_index(0, 0), shapes[i].baseline_us, 0, 2);
    }
    assert_contains(
        report_as(f, "text"),
        "  On the 3 with a baseline they take 200.0 us against its 380.0 us: 1.900x as fast.\n"
        "  Slower than the baseline, at 0.800x: scale dtype=fp32: n=2\n\n");
    report_json(f);
    assert_string_equal(json_at(f, "weighted.0.speedup"), "1.9");
    assert_string_equal(json_at(f, "weighted.0.slower"), "1");
    assert_string_equal(json_at(f, "weighted.0.shapes.3.baseline_us"), "null");
}

static void a_call_that_several_rankings_time_counts_once(void **state)
{
    static const double times_us[] = {0, 20, 10, 30};
    struct fixture *f = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(times_us); i++) {
        f->weight = i ? 2 : 5;
        add_ranking(f, scale_family(test_format("parameters: {unroll: [%zu]}", i + 1)), &test_gpu,
                    "{\"n\":1}");
        if (times_us[i] > 0)
            add_time(f, 0, times_us[i], 0, 2);
    }
    report_json(f);
    assert_string_equal(json_at(f, "weighted.0.time_us"), "50");
    assert_string_equal(json_at(f, "weighted.0.shapes.1.weight"), "0");
    assert_string_equal(json_at(f, "weighted.0.shapes.2.share"), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        report_test(text_lists_the_costliest_and_names_those_without_a_winner),
        cmocka_unit_test(a_time_has_four_digits_in_the_unit_that_suits),
        report_test(json_keeps_models_apart_and_invents_no_time),
        report_test(a_call_that_several_rankings_time_counts_once),
        report_test(weights_that_are_all_zero_give_no_shares),
        report_test(the_gain_is_over_the_shapes_with_a_baseline_and_losses_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
