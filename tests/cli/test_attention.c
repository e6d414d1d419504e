/* The built-in attention on the CPU: what its verification catches, and the shapes that it takes.
 */
#include "tests/support/program.h"

enum { HONEST, MASK_IS_ONE_SHORT, FAULT_COUNT = 5 };

static const cJSON *sweep(const char *campaign)
{
    const char *out = test_folder();

    assert_exits(test_run(KSWEEP, "run", test_write(test_folder(), "c.yaml", campaign), "--device",
                          "cpu", "--out", out),
                 0);
    return test_json(test_report(out), "rankings");
}

static void rounded_weights_pass_and_planted_faults_fail(void **state)
{
    const cJSON *ranking;
    const cJSON *rankings =
        sweep("family: " KS_TEST_ROOT "/tests/cli/families/attention_faults.yaml\n"
              "causal: true\n"
              "shapes:\n"
              "  - {batch: 1, heads: 1, seq_len: 400, head_dim: 32}\n"
              "  - {batch: 1, heads: 2, seq_len: 64, kv_len: 1024, head_dim: 32}\n"
              "  - {batch: 1, heads: 4, kv_heads: 1, seq_len: 1, kv_len: 16384, head_dim: 32}\n");

    assert_int_equal(cJSON_GetArraySize(rankings), 3);
    cJSON_ArrayForEach(ranking, rankings) {
        /* A few queries hardly feel one key in thousands. */
        bool is_decoding = test_number(ranking, "shape/seq_len") == 1;

        for (int fault = 0; fault < FAULT_COUNT; fault++)
            if (!is_decoding || fault != MASK_IS_ONE_SHORT)
                assert_string_equal(test_text(test_result(ranking, "fault", fault), "status"),
                                    fault == HONEST ? "ok" : "wrong");
    }
}

static void the_cpu_kernel_is_right_in_each_type_and_layout(void **state)
{
    const cJSON *ranking;
    const cJSON *rankings =
        sweep("family: attention\n"
              "parameters: {tile_rows: 6, tile_vectors: 1, block_n: 48}\n"
              "sweeps: [{dtype: fp16, layout: bshd, causal: true}, {dtype: fp32}]\n"
              "shapes:\n"
              "  - {batch: 2, heads: 6, kv_heads: 2, seq_len: 37, kv_len: [5, 101], head_dim: 19}\n"
              "  - {batch: 1, heads: 2, kv_heads: 1, seq_len: 1, kv_len: 50, head_dim: 576,\n"
              "     v_dim: 512}\n");

    assert_int_equal(cJSON_GetArraySize(rankings), 6);
    cJSON_ArrayForEach(ranking, rankings)
        assert_string_equal(test_text(ranking, "results/0/status"), "ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounded_weights_pass_and_planted_faults_fail),
        cmocka_unit_test(the_cpu_kernel_is_right_in_each_type_and_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
