/* What a family leaves out for a shape, by its constraints or its shortlist. */
#include "tests/cli/sweeping.h"

#define SOURCE                                       \
    SCALE_REFERENCE                                  \
    "void kernel(float *y, const float *x, int n)\n" \
    "{ reference(y, x, n); y[0] += mode == 1; }\n"

/* On n = 3, mode 0 passes, 1 is wrong, 2 and 3 are off the shortlist, and 4 cannot run. */
#define FAMILY                                                                               \
    "reference: reference\nparameters: {mode: [0, 1, 2, 3, 4, 5]}\nconstraints: mode <= n\n" \
    "shortlist: [mode < 5, mode < n - 1]\n" SCALE_ARGUMENTS

static void what_is_left_out_gets_one_line_and_no_place_in_the_counts(void **state)
{
    struct sweep sweep = sweep_write(SOURCE, FAMILY "shapes: {n: 3}\n");
    struct test_program *run = assert_exits(sweep_start(sweep), 0);
    const cJSON *ranking = test_json(test_report(sweep.out), "rankings/0");

    assert_contains(test_out(run), "\n  Left out for this shape: 2 off the shortlist, 1 "
                                   "unsupported: the shape fails the constraint mode <= n\n\n"
                                   "2 results in 1 ranking: 1 ok, 1 wrong; 3 more left out.\n");
    assert_null(strstr(test_out(run), "mode < n - 1"));
    assert_contains(test_err(run), "ksweep: 2 of 2 results in ");
    assert_contains(test_err(assert_exits(sweep_start(sweep), 0)), "(2 from an earlier run)");
    assert_contains(test_out(test_run(KSWEEP, "status", sweep.out)), "2/2 results (1 not ok)");

    assert_string_equal(sweep_statuses(ranking, "mode"),
                        "ok wrong unsupported unsupported unsupported");
    assert_int_equal(test_number(ranking, "left_out"), 3);
    assert_string_equal(test_text(test_result(ranking, "mode", 2), "cause"),
                        "not tried, as it is off the shortlist for this shape: mode < n - 1");
    assert_contains(test_out(test_run(KSWEEP, "report", sweep.out, "--top", "0")), "mode < n - 1");

    const char *command = test_text(test_result(ranking, "mode", 2), "reproduce");
    assert_exits(test_start(KSWEEP, "reproduce", sweep.out, "--row", strrchr(command, ' ') + 1,
                            "--out", test_format("%s/row", sweep.folder)),
                 0);
}

static void the_rules_are_listed_where_nothing_passed(void **state)
{
    struct sweep sweep = sweep_write(SOURCE, FAMILY "shapes: {n: 3}\n");

    sweep.file =
        test_write(sweep.folder, "campaign.yaml", "{family: family.yaml, constraints: mode > 0}");
    const char *text = test_out(assert_exits(sweep_start(sweep), 1));
    assert_contains(text, "  1 unsupported: the shape fails the constraint mode <= n\n");
    assert_contains(text, "off the shortlist for this shape: mode < n - 1\n");
}

static void a_shortlist_gives_way_where_it_would_leave_a_shape_nothing(void **state)
{
    struct sweep sweep = sweep_write(SOURCE, FAMILY "shapes: {n: 1}\n");

    assert_contains(
        test_out(assert_exits(
            test_start(KSWEEP, "build", sweep.file, "--target", "cpu", "--format", "json"), 0)),
        "family_mode1");
    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"),
                        "ok wrong unsupported unsupported unsupported");
}

static void a_campaign_adds_to_the_shortlist_or_switches_it_off(void **state)
{
    static const struct {
        const char *choices, *count;
    } rows[] = {
        {"", "5\n"},
        {"shortlist: false", "6\n"},
        {"shortlist: Off", "6\n"},
        {"shortlist: true", "5\n"},
        {"constraints: mode == 5", "1\n"},
        {"cpu: {shortlist: no}", "6\n"},
        {"shortlist: mode > 1", "3\n"},
        {"shortlist: [false, mode > 1]", "4\n"},
    };
    struct sweep sweep = sweep_write(SOURCE, FAMILY "shapes: {n: 3}\n");

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *campaign = test_write(sweep.folder, "campaign.yaml",
                                          test_format("family: family.yaml\n%s", rows[i].choices));

        assert_string_equal(
            test_out(assert_exits(test_start(KSWEEP, "list", campaign, "--count"), 0)),
            rows[i].count);
    }
    sweep.file = test_write(sweep.folder, "campaign.yaml", "{family: family.yaml, shortlist: no}");
    assert_string_equal(sweep_statuses(sweep_run(sweep, 0), "mode"),
                        "ok wrong ok ok unsupported unsupported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_gets_one_line_and_no_place_in_the_counts),
        cmocka_unit_test(the_rules_are_listed_where_nothing_passed),
        cmocka_unit_test(a_shortlist_gives_way_where_it_would_leave_a_shape_nothing),
        cmocka_unit_test(a_campaign_adds_to_the_shortlist_or_switches_it_off),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
