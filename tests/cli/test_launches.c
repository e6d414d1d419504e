/* This needs KSWEEP_TEST_DEVICE=cuda, and sm_90 or later. */
#include "tests/cli/sweeping.h"

static void every_launch_is_right_unless_it_overlaps_without_waiting(void **state)
{
    const char *out = test_folder();
    const cJSON *ranking, *result;

    if (!g_str_equal(sweep_device(), "cuda"))
        skip();
    assert_exits(
        test_start(KSWEEP, "run", FAMILY_FILE("launches.yaml"), "--out", out, "--device", "cuda"),
        0);
    const cJSON *report = test_report(out);
    assert_int_equal(test_number(report, "counts/ok"), 48);
    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        cJSON_ArrayForEach(result, test_json(ranking, "results")) {
            const char *cause = test_text(result, "cause");

            if (cJSON_IsTrue(test_json(result, "parameters/tma")) &&
                (int)test_number(ranking, "shape/n") % 4)
                assert_contains(cause, "the map x_map has outer strides");
            else if (cJSON_IsTrue(test_json(result, "parameters/early")) &&
                     test_number(result, "parameters/fault") > 0)
                assert_contains(cause, "has overlap, but uses a buffer before it waits");
            else
                assert_string_equal(test_text(result, "status"), "ok");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_launch_is_right_unless_it_overlaps_without_waiting),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
