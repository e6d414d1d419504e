/* The architectures that spell a config.json in their own way. */
#include <string.h>

#include "tests/support/testing.h"
#include "workload/shapes/layers.h"
#include "workload/shapes/output.h"

#define SIZES "hidden_size: 64, intermediate_size: 96, num_hidden_layers: 6, num_attention_heads: 4"
#define EXPERTS SIZES ", num_experts: 8, num_experts_per_tok: 2, moe_intermediate_size: 16"

/* The shapes of three decoding tokens as CSV, then the notices; or the error. */
static const char *derive(const char *keys)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_serving serving = {{(long[]){3}, 1}, .tp = 1, .context = 1000};
    struct ks_error err;
    g_autoptr(ks_shape_list) list = ks_layers_derive(
        test_write(test_folder(), "config.json", test_format("{%s}", keys)), &serving, notes, &err);

    if (!list)
        return test_format("%s", err.text);
    ks_shape_list_append(text, list, KS_SHAPES_CSV);
    for (guint i = 0; i < notes->len; i++)
        g_string_append(text, notes->pdata[i]);
    return test_format("%s", text->str);
}

static void test_each_spelling_gives_the_architectures_shapes(void **state)
{
    /* A row is the op, its type and layout, the layers, and then batch, m, n and k. */
    static const char *const cases[][4] = {
        {SIZES ", moe_num_experts: 8, moe_k: 2, moe_intermediate_size: 16, "
               "moe_num_shared_experts: 2, moe_layer_start_index: 1",
         ",expert_down,,rcr,5,8,1,64,16,", ",shared_down,,rcr,5,1,3,64,32,",
         ",down,,rcr,1,1,3,64,96,"},
        {"text_config: {model_type: llama4_text, " SIZES ", num_local_experts: 8, "
         "num_experts_per_tok: 1, intermediate_size_mlp: 128, interleave_moe_layer_step: 2}",
         ",expert_down,,rcr,3,8,1,64,96,", ",shared_down,,rcr,3,1,3,64,96,",
         ",down,,rcr,3,1,3,64,128,"},
        {EXPERTS ", mlp_layer_types: [dense, dense, sparse, sparse, sparse, sparse]",
         ",router,,rcr,4,", ",down,,rcr,2,"},
        {"torch_dtype: bfloat16, text_config: {model_type: gemma3_text, " SIZES
         ", sliding_window: 100}",
         ",o,bf16,rcr,6,1,3,64,1024,", ",window_decode,bf16,,5,3,,,,4,4,1,100,256,256",
         ",gqa_decode,bf16,,1,3,,,,4,4,1,1000,256,256"},
        {"model_type: qwen3_next, " SIZES ", full_attention_interval: 3, linear_num_key_heads: 2, "
         "linear_key_head_dim: 8, linear_num_value_heads: 4, linear_value_head_dim: 10",
         ",qkv,,rcr,2,1,3,256,64,", ",linear_qkvz,,rcr,4,1,3,112,64,", ",gqa_decode,,,2,"},
        {SIZES ", layer_types: [conv, conv, full_attention, conv, conv, conv]", ",qkv,,rcr,1,",
         "of the 5 layers without attention"},
        {"llm_config: {model_type: starcoder2, " SIZES ", sliding_window: 100}, vision_config: {}",
         ",up,,rcr,6,1,3,96,64,", "without its sliding window of 100", "the vision tower"},
        {SIZES ", quantization_config: {quant_method: compressed-tensors, config_groups: {g: "
               "{weights: {num_bits: 8}, input_activations: {num_bits: 8, type: float}}}}",
         ",qkv,fp8_e4m3,"},
        {SIZES ", quantization_config: {quant_method: compressed-tensors, config_groups: {g: "
               "{weights: {num_bits: 4}, input_activations: null}}}",
         ",qkv,,", "the weights are quantised"},
        {SIZES ", moe_intermediate_size: 16, experts_in_all: 8", "needs 'num_experts'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t j = 1; j < G_N_ELEMENTS(cases[i]) && cases[i][j]; j++)
            assert_contains(derive(cases[i][0]), cases[i][j]);
}

static void test_parts_that_are_switched_off_change_nothing(void **state)
{
    assert_string_equal(derive(SIZES ", vocab_size: 64, attn_output_gate: false, "
                                     "enable_moe_block: false, num_experts: null, "
                                     "sliding_window: 10, use_sliding_window: false"),
                        derive(SIZES ", vocab_size: 64"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_spelling_gives_the_architectures_shapes),
        cmocka_unit_test(test_parts_that_are_switched_off_change_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
