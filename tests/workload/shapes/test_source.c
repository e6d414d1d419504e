#include "tests/support/testing.h"
#include "workload/shapes/source.h"

static GPtrArray *notes;

static int expand(const struct ks_shape_request *request, struct ks_node *shapes,
                  struct ks_error *err)
{
    return ks_source_expand(request, shapes, notes, err);
}

/* The first sweep's shapes and then the notes, or the error. */
static const char *load(const char *text)
{
    const char *folder = test_folder(), *found = "";
    g_autoptr(GPtrArray) gathered = notes = g_ptr_array_new_with_free_func(g_free);
    struct ks_error err;

    test_write(folder, "plain.csv", "K,N,M\n3,2,1\n");
    test_write(folder, "calls.csv", "m,n,k,calls\n1,2,3,4\n4,5,6,3\n1,2,3,6\n");
    test_write(folder, "a8w8_untuned_gemm.csv", "M,N,K\n1,2,3\n");
    test_write(folder, "mixed.csv",
               "m,n,k,dtype,layout,batch\n1,2,3,bf16,rcr,1\n4,5,6,half,rcr,1\n"
               "7,8,9,bf16,rrr,1\n2,2,2,bf16,rcr,8\n");
    test_write(folder, "config.json",
               "{hidden_size: 64, intermediate_size: 128, num_hidden_layers: 2, "
               "num_attention_heads: 2, torch_dtype: bfloat16}");
    test_write(
        folder, "grid.yaml",
        "patterns:\n"
        "  matmul: {iterators: {M: [1, 2]}, inputs: ['(M, 8)', '(4, 8)'], outputs: ['(M, 4)']}\n"
        "  other: {inputs: ['(5, 6)'], outputs: ['(7,)']}\n"
        "  fused_attention: {generator_function: _theory_fused_attention}\n"
        "assignments: {MatMul: matmul, Other: other, Fia: fused_attention}\n");

    g_autoptr(ks_campaign) campaign =
        ks_campaign_load_with(test_write(folder, "c.yaml", text), false, expand, &err);
    if (!campaign)
        return test_format("%s", err.text);
    for (size_t i = 0; i < campaign->sweeps->shape_count; i++) {
        const struct ks_sweep_shape *shape = &campaign->sweeps->shapes[i];

        found =
            test_format(shape->weight == 1 ? "%s%s" : "%s%s*%g", found, shape->json, shape->weight);
    }
    for (guint i = 0; i < gathered->len; i++)
        found = test_format("%s %s", found, (char *)gathered->pdata[i]);
    return found;
}

#define MNK(m, n, k) "{\"m\":" #m ",\"n\":" #n ",\"k\":" #k ",\"batch\":1}"

static void test_sources_stand_among_shapes(void **state)
{
    assert_string_equal(
        load("family: gemm\nlayout: rrr\nshapes:\n- {m: 9, n: 9, k: 9}\n- {file: plain.csv}\n"
             "- {grid: grid.yaml, kernel_type: MatMul}\n"
             "- {grid: grid.yaml, kernel_type: Other,\n"
             "   dims: {m: 'inputs[0][0]', n: 'outputs[0][0] * 2', k: 3}}\n"),
        MNK(9, 9, 9) MNK(1, 2, 3) MNK(1, 4, 8) MNK(2, 4, 8) MNK(5, 14, 3));
}

static void test_other_types_are_left_out_with_a_notice(void **state)
{
    const char *found = load("family: gemm\nshapes: [{file: mixed.csv}]");

    assert_true(g_str_has_prefix(found, MNK(1, 2, 3) "{\"m\":2,\"n\":2,\"k\":2,\"batch\":8} "));
    assert_contains(load("source: k.c\nentry: k\ntexts: {k.c: ';'}\nname: gemm\ndims: [m, n, k]\n"
                         "arguments: {name: y, type: i8, shape: m, role: out}\n"
                         "shapes: {file: mixed.csv}"),
                    "the family has no 'batch'");
    assert_contains(found, "c.yaml:2: left out 2 of 4 shapes (dtype is fp16, not bf16; layout is "
                           "rrr, not rcr)");
    assert_true(g_str_has_prefix(load("family: gemm\ndtype: half\nshapes: {file: mixed.csv}"),
                                 MNK(4, 5, 6) " "));
    assert_contains(load("family: gemm\nshapes: {file: a8w8_untuned_gemm.csv}"),
                    "suits the sweep (dtype is a8w8, not bf16)");
    assert_contains(load("family: gemm\ndtype: fp8_e4m3\nshapes: {file: a8w8_untuned_gemm.csv}"),
                    MNK(1, 2, 3));
    assert_contains(
        load("family: gemm\ndtype: fp8_e4m3fnuz\nshapes: {file: mixed.csv, dtype: fp8}"),
        MNK(1, 2, 3));
    assert_string_equal(load("family: gemm\nshapes: {file: a8w8_untuned_gemm.csv, dtype: bf16}"),
                        MNK(1, 2, 3));
}

static void test_a_model_feeds_products_and_attention(void **state)
{
    const char *found = load("family: gemm\nshapes: {model: config.json, tp: 2, tokens: [5]}");

    assert_true(g_str_has_prefix(
        found, MNK(5, 96, 64) "*2" MNK(5, 64, 32) "*2" MNK(5, 128, 64) "*2" MNK(5, 64, 64) "*2 "));
    assert_contains(found, "(it is attention)");
    assert_contains(load("family: fused_mlp\nshapes: {model: config.json, tp: 2, tokens: 3}"),
                    "{\"batch\":3,\"dim\":64,\"hidden\":64}*2 ");
    assert_contains(load("family: attention\nshapes: {model: config.json, tokens: 3}"),
                    "{\"batch\":3,\"heads\":2,\"seq_len\":1,\"head_dim\":32,\"kv_heads\":2,\"kv_"
                    "len\":4096,\"v_dim\":32}*2");
    assert_contains(load("family: ck-fmha\ndtype: bf16\nshapes: {model: config.json, tokens: 512}"),
                    "{\"batch\":1,\"heads_q\":2,\"heads_k\":2,\"seqlen_q\":512,\"seqlen_k\":512,"
                    "\"hdim_q\":32,\"hdim_v\":32,");
    assert_contains(
        load("family: ck-fmha\ndtype: bf16\nshapes: {grid: grid.yaml, kernel_type: Fia, "
             "target_models: [config.json]}"),
        "{\"batch\":32,\"heads_q\":1,\"heads_k\":1,\"seqlen_q\":1,\"seqlen_k\":8192,"
        "\"hdim_q\":32,\"hdim_v\":32,");
}

static void test_calls_become_weights_times_the_entry_s_own(void **state)
{
    assert_string_equal(
        load("family: gemm\nshapes: [{File: calls.csv, WEIGHT: 0.5}, {file: plain.csv}]"),
        MNK(1, 2, 3) "*6" MNK(4, 5, 6) "*1.5");
}

static void test_mistakes_name_the_entry(void **state)
{
    static const char *const cases[][2] = {
        {"{file: gone.csv}", "c.yaml:2: cannot read "},
        {"{model: config.json, token: 1}", "c.yaml:2: unknown key 'token'"},
        {"{file: plain.csv, weight: -1}", "c.yaml:2: a weight must be"},
        {"{grid: grid.yaml}", "c.yaml:2: a grid needs 'kernel_type'"},
        {"{grid: grid.yaml, kernel_type: Other}", "needs 'dims'"},
        {"{grid: grid.yaml, kernel_type: Other, dims: {m: 'inputs[3][0]'}}", "in 'inputs[3][0]'"},
        {"{grid: grid.yaml, kernel_type: Other, dims: {m: 1}}", "it has no 'n'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(load(test_format("family: gemm\nshapes: %s", cases[i][0])), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sources_stand_among_shapes),
        cmocka_unit_test(test_other_types_are_left_out_with_a_notice),
        cmocka_unit_test(test_a_model_feeds_products_and_attention),
        cmocka_unit_test(test_calls_become_weights_times_the_entry_s_own),
        cmocka_unit_test(test_mistakes_name_the_entry),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
