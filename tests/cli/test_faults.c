/* Kernels that go wrong in every way. With KSWEEP_TEST_DEVICE=cuda or hip, these run on a GPU. */
#include "tests/cli/families/fault_names.h"
#include "tests/cli/sweeping.h"

static const cJSON *sweep_family(const char *file, struct test_program **run)
{
    const char *out = test_folder();

    *run = assert_exits(test_start(KSWEEP, "run", file, "--out", out, "--device", sweep_device(),
                                   "--timeout", "10"),
                        0);
    return test_report(out);
}

static void each_fault_gets_its_status_and_the_honest_rank_in_order(void **state)
{
    static const struct {
        int fault;
        const char *status, *cause;
    } cases[] = {
        {WRITES_NOTHING, "wrong", "leaves all of y unwritten"},
        {MISSES_LAST, "wrong", "leaves part of y unwritten: 1 of 300007 elements; y[300006]"},
        {GIVES_NAN, "wrong", "gives NaN or infinity in y: 1 of 300007 elements; y[150003]"},
        {OVERRUNS, "wrong", "writes past the end of y"},
        {UNDERRUNS, "wrong", "writes before the start of y"},
        {CHANGES_INPUT, "wrong", "changes its input x"},
        {ONE_ELEMENT_OFF, "wrong", "y differs from the reference: 1 of 300007 elements; y[100002]"},
        {RIGHT_ONLY_ONCE, "wrong", "its first call was right"},
        {CRASHES, "crash", ""},
        {EXITS, "crash", ""},
        {HANGS, "timeout", "does not return in time"},
        {DOES_NOT_COMPILE, "compile_error", "this instance does not compile"},
    };
    struct test_program *run;
    const cJSON *report = sweep_family(FAMILY_FILE("faults.yaml"), &run);
    const cJSON *ranking = test_json(report, "rankings/0");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const cJSON *result = test_result(ranking, "fault", cases[i].fault);

        assert_string_equal(test_text(result, "status"), cases[i].status);
        assert_contains(test_text(result, "reason"), cases[i].cause);
        assert_true(cJSON_IsNull(test_json(result, "time_us")));
    }
    for (int fault = FAST; fault <= SLOWEST; fault++)
        assert_int_equal(test_number(test_result(ranking, "fault", fault), "rank"), fault + 1);
    assert_string_equal(test_text(ranking, "state"), "final");
    assert_contains(test_out(run), "Winner: faults_fault0");
    assert_contains(test_out(run), "3 ok, 8 wrong, 1 compile_error, 2 crash, 1 timeout.");
    assert_int_equal(test_signal_family(run, NULL, 0), 0);
}

static void a_kernel_that_accumulates_verifies_at_any_repeat_count(void **state)
{
    struct test_program *run;
    const cJSON *report = sweep_family(FAMILY_FILE("accumulate.yaml"), &run), *ranking, *result;

    assert_int_equal(test_number(report, "counts/ok"), 6);
    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        assert_true(test_number(ranking, "results/0/samples") >= 3);
        cJSON_ArrayForEach(result, test_json(ranking, "results")) {
            assert_string_equal(test_text(result, "status"),
                                test_number(result, "parameters/twice") == 1 ? "wrong" : "ok");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_gets_its_status_and_the_honest_rank_in_order),
        cmocka_unit_test(a_kernel_that_accumulates_verifies_at_any_repeat_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
