#include "tests/cli/sweeping.h"

static void its_fills_and_tolerance_catch_planted_faults(void **state)
{
    const char *out = test_folder();

    assert_exits(
        test_run(KSWEEP, "run", FAMILY_FILE("mlp_faults.yaml"), "--device", "cpu", "--out", out),
        0);

    const cJSON *report = test_report(out);
    assert_string_equal(test_text(report, "rankings/0/results/0/parameters/fault"), "none");
    assert_int_equal(test_number(report, "counts/ok"), 1);
    assert_int_equal(test_number(report, "counts/wrong"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_fills_and_tolerance_catch_planted_faults),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
