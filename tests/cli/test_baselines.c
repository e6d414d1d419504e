#include "tests/cli/sweeping.h"

/* The time of each grows with its `passes`. */
#define SOURCE                                                                                \
    SCALE_REFERENCE                                                                           \
    "static void repeat(float *y, const float *x, int n, int count)\n"                        \
    "{ while (count--) { reference(y, x, n); __asm__ volatile(\"\" ::: \"memory\"); } }\n"    \
    "#ifdef passes\n"                                                                         \
    "void kernel(float *y, const float *x, int n) { repeat(y, x, n, passes); }\n"             \
    "#else\n"                                                                                 \
    "int theirs(int way, const float *x, float *y, int n, char *room)\n"                      \
    "{ room[way] = 1; if (way == 9) __builtin_trap(); repeat(y, x, n, way == 2 ? 1 : 900);\n" \
    "  y[0] += way == 1; return way == 0 ? 7 : 0; }\n"                                        \
    "#endif\n"

#define FAMILY                                                                                   \
    "reference: reference\nparameters: {passes: [30, 300]}\nshapes: {n: 2000}\n" SCALE_ARGUMENTS \
    "baselines:\n"

#define THEIRS(name, ways, more)                                                            \
    "  - {name: " name ", source: kernel.c, entry: theirs, runtime_parameters: {way: " ways \
    "}, " more "arguments: [{name: way, type: i32, value: way}, x, y, n,\n"                 \
    "     {name: room, type: u8, shape: way + 1, role: scratch}]}\n"

static const cJSON *run_campaign(struct sweep sweep, const char *choices, const char **text)
{
    const char *campaign =
        test_write(sweep.folder, "campaign.yaml", test_format("family: family.yaml\n%s", choices));

    *text = test_out(assert_exits(
        test_start(KSWEEP, "run", campaign, "--out", sweep.out, "--device", "cpu", "--budget", "2"),
        0));
    return test_json(test_report(sweep.out), "rankings/0");
}

static void the_best_variant_that_is_right_meets_the_winner(void **state)
{
    struct sweep sweep = sweep_write(SOURCE, FAMILY THEIRS("vendor", "[0, 1, 2, 3]", ""));
    const char *text;
    const cJSON *ranking = run_campaign(sweep, "", &text);

    assert_string_equal(test_text(ranking, "winner"), "family_passes30");
    assert_string_equal(test_text(ranking, "baseline/name"), "vendor_way2");
    assert_int_equal(test_number(ranking, "baseline/parameters/way"), 2);
    assert_true(cJSON_IsTrue(test_json(ranking, "baseline/finalist")));
    assert_string_equal(test_text(ranking, "against_baseline"), "slower");
    assert_float_equal(
        test_number(ranking, "speedup"),
        test_number(ranking, "baseline/time_us") / test_number(ranking, "results/0/time_us"), 1e-6);
    assert_contains(text, "The baseline wins");
    assert_contains(text, "2 results in 1 ranking: 2 ok.");
    assert_contains(test_out(test_run(KSWEEP, "report", sweep.out, "--format", "csv")),
                    ",vendor_way2,");
    assert_contains(test_out(test_run(KSWEEP, "report", sweep.out, sweep.out)), "vendor_way2");
}

static void an_instance_is_a_baseline_even_outside_the_search(void **state)
{
    const char *text;
    const cJSON *ranking = run_campaign(sweep_write(SOURCE, FAMILY THEIRS("vendor", "2", "")),
                                        "parameters: {passes: 30}\nconstraints: passes < 100\n"
                                        "baselines: [off, {name: old, instance: {passes: 900}},\n"
                                        "            {name: same, instance: {Passes: 30}}]\n",
                                        &text);

    assert_int_equal(cJSON_GetArraySize(test_json(ranking, "baselines")), 2);
    assert_string_equal(test_text(ranking, "baselines/0/name"), "old");
    assert_string_equal(test_text(ranking, "baseline_name"), "same");
    assert_string_equal(test_text(ranking, "against_baseline"), "tied");
    assert_contains(text, "The winner is ");
    assert_contains(text, "It ties with the winner.");
}

static void one_that_fails_is_absent_with_its_cause_and_harms_nothing(void **state)
{
    static const char *const expected[][2] = {
        {"unsupported", "its entry returns 7"},
        {"wrong", "y differs from the reference"},
        {"crash", "its process"},
        {"compile_error", "no_such_library"},
        {"compile_error", "no-such-compiler"},
        {"unsupported", "the shape fails the constraint n < 9"},
    };
    const char *text;
    const cJSON *ranking = run_campaign(
        sweep_write(SOURCE, FAMILY THEIRS("refuses", "0", "") THEIRS("wrong", "1", "")
                                THEIRS("crashes", "[9, 2]", "")
                                    THEIRS("unlinked", "2", "flags: -lno_such_library, ")
                                        THEIRS("unbuilt", "2", "compiler: no-such-compiler, ")
                                            THEIRS("unsuited", "2", "constraints: n < 9, ")),
        "", &text);

    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const cJSON *baseline = test_json(ranking, test_format("baselines/%zu", i));

        assert_string_equal(test_text(baseline, "status"), expected[i][0]);
        assert_contains(test_text(baseline, "reason"), expected[i][1]);
    }
    assert_true(cJSON_IsNull(test_json(ranking, "baseline")));
    assert_string_equal(test_text(ranking, "against_baseline"), "absent");
    assert_string_equal(test_text(ranking, "state"), "final");
    assert_contains(text, "Baseline refuses is absent (unsupported): its entry returns 7");
    assert_contains(text, "2 results in 1 ranking: 2 ok.");
}

static void one_that_keeps_crashing_is_given_up(void **state)
{
    const char *text;
    struct sweep sweep = sweep_write(SOURCE, FAMILY THEIRS("crashes", "9", ""));

    run_campaign(sweep, "parameters: {passes: 1}\nshapes: {n: [1, 2, 3, 4, 5, 6]}\n", &text);
    assert_contains(text, "is absent (skipped): it crashed or hung on 3 other shapes");
    assert_contains(text, "6 results in 6 rankings: 6 ok.");
}

static void a_resume_holds_the_finals_again_once_a_missing_library_is_there(void **state)
{
    const char *libraries = test_folder(), *text;
    struct sweep sweep = sweep_write(
        SOURCE, test_format(FAMILY THEIRS("vendor", "2", "flags: [-L%s, -ltheirs], "), libraries));
    double time_us = test_number(run_campaign(sweep, "", &text), "results/0/time_us");

    assert_contains(text, "Baseline vendor is absent (compile_error)");
    assert_true(test_number(run_campaign(sweep, "", &text), "results/0/time_us") == time_us);
    test_write(libraries, "libtheirs.a", "!<arch>\n");
    assert_string_equal(test_text(run_campaign(sweep, "", &text), "baseline/name"), "vendor");
    assert_contains(text, "2 results in 1 ranking: 2 ok.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_variant_that_is_right_meets_the_winner),
        cmocka_unit_test(an_instance_is_a_baseline_even_outside_the_search),
        cmocka_unit_test(one_that_fails_is_absent_with_its_cause_and_harms_nothing),
        cmocka_unit_test(one_that_keeps_crashing_is_given_up),
        cmocka_unit_test(a_resume_holds_the_finals_again_once_a_missing_library_is_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
