/* Ranks, ties, states and campaigns, which all formats share. */
#include "tests/report/fixture.h"

static void the_latest_finals_decide_the_winner(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_failure(f, 0, KS_TIMEOUT, "hung", "");
    add_time(f, 1, 90, 1, 0);
    add_time(f, 2, 95, 1, 1);
    add_time(f, 3, 120, 1, 2);
    add_time(f, 4, 100, 1, 2);
    add_time(f, 5, 101, 1, 2);
    add_time(f, 6, 110, 1, 0);
    add_failure(f, 7, KS_WRONG, "differs", "");
    report_json(f);
    assert_string_equal(json_column(f, "instance"), "4 5 1 2 6 3 7 0");
    assert_string_equal(json_column(f, "rank"), "1 2 3 4 5 6 null null");
    assert_string_equal(json_column(f, "tie_rank"), "1 1 3 4 5 6 null null");
    assert_string_equal(json_column(f, "tied"), "true true false false false false false false");
    assert_string_equal(json_column(f, "finalist"), "true true false false false true false false");
    assert_string_equal(json_at(f, "rankings.0.winner"), "\"scale_unroll2_chunk128\"");
    assert_contains(report_as(f, "text"), "A time below the winner's was taken outside the finals");
}

static void a_chain_of_near_times_is_not_one_tie(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    for (int i = 0; i < 5; i++)
        add_time(f, i, 100 + 0.4 * i, 0, 2);
    report_json(f);
    assert_string_equal(json_column(f, "tie_rank"), "1 1 3 3 5");
    assert_string_equal(json_column(f, "tied"), "true true true true false");
}

static void a_wide_interval_ties_with_the_winner_past_a_narrow_one(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_time(f, 0, 100, 0.5, 2);
    add_time(f, 1, 102, 0.5, 2);
    add_time(f, 2, 104, 4, 2);
    add_time(f, 3, 100.25, 0.5, 0);
    report_json(f);
    assert_string_equal(json_column(f, "instance"), "0 2 3 1");
    assert_string_equal(json_column(f, "tie_rank"), "1 1 3 4");
}

static void an_unfinished_ranking_is_provisional(void **state)
{
    static const struct {
        struct ks_standing standing;
        const char *reason;
    } cases[] = {
        {{KS_STAGE_SETTLED, 2, 2}, NULL},
        {{KS_STAGE_OPEN, 2, 2}, "the sweep of this shape has not finished"},
        {{KS_STAGE_SETTLED, 12, 2}, "2 of 12 instances have a result"},
        {{KS_STAGE_SETTLED, 2, 0}, "no finals have confirmed the winner"},
        {{KS_STAGE_SETTLED, 2, 3}, "no finals have confirmed the winner"},
    };
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_time(f, 0, 100, 1, 2);
    add_time(f, 1, 200, 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *reason = cases[i].reason;

        set_standing(f, cases[i].standing);
        report_json(f);
        assert_string_equal(json_at(f, "rankings.0.state"),
                            reason ? "\"provisional\"" : "\"final\"");
        assert_contains(report_as(f, "text"),
                        reason ? test_format("provisional: %s.", reason) : "Winner: scale_");
        assert_int_equal(f->summary.without_winner, 0);
    }
}

static void a_failed_shape_has_no_winner(void **state)
{
    struct fixture *f = *state;

    add_usual_ranking(f);
    add_time(f, 0, 100, 1, 2);
    set_standing(f, (struct ks_standing){KS_STAGE_SETTLED, 12, 2, -1, "the reference crashed"});
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":2}");
    add_failure(f, 0, KS_WRONG, "differs", "");
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":3}");
    add_time(f, 0, 100, 1, 2);
    report_json(f);
    assert_string_equal(json_at(f, "rankings.0.state"), "\"failed\"");
    assert_string_equal(json_at(f, "rankings.0.failure"), "\"the reference crashed\"");
    assert_string_equal(json_at(f, "rankings.0.winner"), "null");
    assert_string_equal(json_column(f, "rank"), "null");
    assert_int_equal(f->summary.rankings, 3);
    assert_int_equal(f->summary.without_winner, 2);

    const char *text = report_as(f, "text");
    assert_contains(text, "No winner. This shape failed: the reference crashed\n");
    assert_contains(text, "No winner: no instance has passed.\n");
    assert_contains(text, "3 results in 3 rankings: 2 ok, 1 wrong; 2 rankings without a winner.\n");
}

static void device_models_are_ranked_apart(void **state)
{
    struct fixture *f = *state;
    struct ks_model other = test_gpu;

    other.name = "Other GPU";
    add_usual_ranking(f);
    add_time(f, 0, 100, 1, 2);
    add_ranking(f, scale_family(""), &other, "{\"n\":1000000}");
    add_time(f, 1, 50, 1, 2);
    report_json(f);
    assert_string_equal(json_column(f, "time_us"), "100");
    assert_string_equal(json_at(f, "rankings.1.device"), "\"Other GPU\"");
    assert_string_equal(json_at(f, "rankings.1.results.0.rank"), "1");
    assert_string_equal(json_at(f, "counts.ok"), "2");
}

static void the_latest_campaign_with_rankings_is_shown(void **state)
{
    struct fixture *f = *state;
    struct ks_error err;

    add_usual_ranking(f);
    assert_null(strstr(report_as(f, "text"), "--campaign"));
    assert_succeeds(ks_store_begin_campaign(f->store, "second", "second.yaml", 1, &err), err);
    add_ranking(f, scale_family(""), &test_gpu, "{\"n\":2}");
    assert_succeeds(ks_store_begin_campaign(f->store, "third", "third.yaml", 1, &err), err);
    report_json(f);
    assert_string_equal(json_at(f, "campaign.path"), "\"second.yaml\"");
    assert_string_equal(json_at(f, "rankings.0.shape"), "{\"n\":2}");
    assert_true(g_regex_match_simple("--campaign ID: 3 \\(third.yaml, \\S+, no rankings\\), "
                                     "1 \\(first.yaml, \\S+\\)\\.\\n$",
                                     report_as(f, "text"), 0, 0));
    f->options.campaign = 1;
    report_json(f);
    assert_string_equal(json_at(f, "rankings.0.shape"), "{\"n\":1000000}");
    f->options.campaign = 9;
    assert_int_equal(ks_report_write(f->store, &f->options, stdout, NULL, &err), -1);
    assert_int_equal(err.code, EINVAL);
    assert_contains(err.text, "no campaign 9; it has 3 (third.yaml");
}

static void an_instance_outside_its_family_is_an_error(void **state)
{
    struct fixture *f = *state;
    struct ks_error err;

    add_usual_ranking(f);
    add_time(f, 12, 100, 1, 2);
    f->options.format = "text";
    assert_int_equal(ks_report_write(f->store, &f->options, stdout, NULL, &err), -1);
    assert_contains(err.text, "has no instance 12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        report_test(the_latest_finals_decide_the_winner),
        report_test(a_chain_of_near_times_is_not_one_tie),
        report_test(a_wide_interval_ties_with_the_winner_past_a_narrow_one),
        report_test(an_unfinished_ranking_is_provisional),
        report_test(a_failed_shape_has_no_winner),
        report_test(device_models_are_ranked_apart),
        report_test(the_latest_campaign_with_rankings_is_shown),
        report_test(an_instance_outside_its_family_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
