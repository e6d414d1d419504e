#include "tests/support/testing.h"
#include "workload/profile/operation.h"

static int load_rules(void **state)
{
    struct ks_error err;

    if (!(*state = ks_op_rules_load(&err)))
        print_error("%s\n", err.text);
    return *state ? 0 : -1;
}

static int destroy_rules(void **state)
{
    ks_op_rules_destroy(*state);
    return 0;
}

static void names_are_classed_by_their_words(void **state)
{
    static const char *const cases[][2] = {
        {"Cijk_Alik_Bljk_BBS_BH_MT16x16_ONLL1", "matmul"},
        {"nvjet_sm90_tst_256x128", "matmul"},
        {"sm90_xmma_gemm_bf16bf16", "matmul"},
        {"aten::addmm", "matmul"},
        {"void mul_mat_q<2>()", "matmul"},
        {"attn_fwd", "flash_attention"},
        {"flash_fwd_kernel<cutlass::gemm>", "flash_attention"},
        {"soft_max_f32", "softmax"},
        {"cunn_SoftMaxForward", "softmax"},
        {"LayerNorm2d", "layernorm"},
        {"RMSNormKernel", "rmsnorm"},
        {"fused_mlp_kernel", "fused_mlp"},
        {"nll_loss_forward", "cross_entropy"},
        {"rope_norm", "rotary_embedding"},
        {"aten::sum", "reduce"},
        {"ncclDevKernel_AllReduce_Sum", "collective"},
        {"igemm_fwd_gtcx3", "convolution"},
        {"sm90_xmma_fprop_implicit_gemm", "convolution"},
        {"flash_bwd_kernel", "backward"},
        {"aten::gelu", "activation"},
        {"reshape_and_cache_flash_kernel", "kv_cache"},
        {"__amd_rocclr_copyBuffer", "transfer"},
        {"Memcpy DtoD (Device -> Device)", "transfer"},
        {"triton_poi_fused_addmm_gelu_3", "activation"},
        {"triton_poi_fused__scaled_dot_product_flash_attention_clone_1", "elementwise"},
        {"triton_poi_fused__scaled_dot_product_flash_attention_add_cat_mul_neg_2",
         "rotary_embedding"},
        {"triton_per_fused__to_copy_add_mean_mm_mul_pow_rsqrt_0", "rmsnorm"},
        {"triton_red_fused_addmm_native_layer_norm_4", "layernorm"},
        {"triton_tem_fused_mm_0", "matmul"},
        {"getDeviceProperties", "none"},
        {"convert_unary", "none"},
        {"commit_summary", "none"},
        {"", "none"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *class = ks_op_rules_classify(*state, cases[i][0]).class;

        assert_string_equal(class ? class : "none", cases[i][1]);
    }
}

static void operators_give_their_shapes(void **state)
{
    static const struct {
        const char *name;
        struct ks_op_arguments arguments;
        const char *shape;
    } cases[] = {
        {"aten::mm", {"[[2, 3], [3, 4]]", "[float]", "[[3, 1], [1, 3]]", ""}, "m=2 n=4 k=3 fp32"},
        {"aten::mm", {"[[2, 3], [3, 4]]", "", "[[1, 2], [4, 1]]", ""}, "m=2 n=4 k=3 layout=crr"},
        {"aten::addmm",
         {"[[4], [2, 3], [3, 4], [], []]", "[float, \"c10::Half\"]", "", ""},
         "m=2 n=4 k=3 fp16"},
        {"aten::bmm", {"[[5.0, 2, 3], [5, 3, 4]]", "", "", ""}, "m=2 n=4 k=3 batch=5"},
        {"aten::linear", {"[[5, 2, 3], [4, 3], []]", "", "", ""}, "m=10 n=4 k=3"},
        {"aten::_flash_attention_forward",
         {"[[1, 9, 8, 64], [1, 20, 2, 64]]", "", "", "[a, a, a, a, a, 9, 20, 0., True]"},
         "batch=1 heads=8 seq_len=9 head_dim=64 kv_heads=2 kv_len=20 causal=true"},
        {"aten::scaled_dot_product_attention",
         {"[[1, 8, 9, 64], [1, 8, 9, 64]]", "", "", "[a, a, a, a, 0., False]"},
         "batch=1 heads=8 seq_len=9 head_dim=64"},
        {"aten::native_layer_norm", {"[[2, 3, 4], [], [3, 4]]", "", "", ""}, "batch=2 dim=12"},
        {"aten::native_layer_norm",
         {"[[2, 3, 4], [], []]", "", "", "[\"\", \"[4]\"]"},
         "batch=6 dim=4"},
        {"aten::_fused_rms_norm", {"[[2, 3, 4], [], [4]]", "", "", ""}, "m=6 n=4"},
        {"aten::_softmax", {"[[2, 3, 4]]", "", "", "[\"\", -1]"}, "rows=6 cols=4"},
        {"aten::_log_softmax", {"[[2, 3, 4]]", "", "", "[\"\", 1]"}, "rows=8 cols=3 layout=c"},
        {"aten::nll_loss_forward", {"[[7, 100], [7]]", "", "", ""}, "batch=7 vocab=100"},
        {"aten::mean", {"[[2, 3, 4], [], []]", "", "", "[\"\", \"[1, -1]\"]"}, "m=2 n=12 op=mean"},
        {"aten::sum", {"[[2, 3, 4], [], []]", "", "", "[\"\", \"[0]\"]"}, "m=12 n=2 layout=c"},
        {"aten::sum", {"[[2, 3, 4], [], []]", "", "", "[\"\", \"[]\"]"}, "m=1 n=24"},
        {"aten::_scaled_mm",
         {"[[2, 3], [3, 4]]", "[\"c10::Float8_e4m3fn\"]", "", ""},
         "m=2 n=4 k=3 fp8_e4m3"},
        {"aten::_grouped_mm", {"[[9, 3], [2, 3, 4], [2]]", "", "", ""}, "m=5 n=4 k=3 batch=2"},
        {"aten::scaled_dot_product_attention",
         {"[[1, 8, 9, 64], [1, 8, 20, 64], [1, 8, 20, 32]]", "", "[[], [10240, 64, 512, 1]]",
          "[a, a, a, a, 0., True]"},
         "batch=1 heads=8 seq_len=9 head_dim=64 v_dim=32 causal=true layout=bshd"},
        {"triton_red_fused_add_embedding_mean_mul_pow_rsqrt_0",
         {"[[2, 3], [50, 8], [8], [2, 3, 8], [], []]", "[long, half, half, float]", "",
          "[a, a, a, a, 6, 8]"},
         "m=6 n=8 fp32"},
        {"triton_per_fused__softmax_1", {"[[6, 8], [], []]", "", "", "[a, 6, 8]"}, "rows=6 cols=8"},
        {"triton_per_fused__log_softmax_nll_loss_forward_sub_1",
         {"[[], [6], [6, 30], [6, 1], [], []]", "", "", ""},
         "batch=6 vocab=30"},
        {"_C::rms_norm_static_fp8_quant",
         {"[[6, 8], [6, 8], [8], [1], []]", "[e4m3, half]", "", ""},
         "m=6 n=8 fp16"},
        {"LigerLayerNormFunction", {"[[2, 3, 8], [8], [8], []]", "", "", ""}, "batch=6 dim=8"},
        {"_C::rotary_embedding",
         {"[[5], [5, 256], [5, 64], [], [99, 64]]", "", "", "[a, a, a, 64, a, False]"},
         "batch=1 heads=5 seq_len=5 head_dim=64 pairing=interleaved"},
        {"LigerRopeFunction",
         {"[[2, 8, 5, 64], [2, 2, 5, 64], [1, 5, 64], [1, 5, 64]]", "", "", ""},
         "batch=2 heads=10 seq_len=5 head_dim=64"},
        {"ApplyRotaryEmb",
         {"[[2, 5, 8, 64], [5, 32], [5, 32], []]", "", "", ""},
         "batch=2 heads=8 seq_len=5 head_dim=64"},
        {"my::mlp",
         {"[[2, 3, 8], [20, 8], [20, 8], [8, 20]]", "", "", ""},
         "batch=6 dim=8 hidden=20"},
        {"my::mlp", {"[[6, 8], [40, 8], [8, 20]]", "", "", ""}, "batch=6 dim=8 hidden=20"},
        /* What is not recorded, or makes no sense, is not made up. */
        {"aten::mm", {"", "", "", ""}, "none"},
        {"aten::mm", {"[[0, 3], [3, 4]]", "", "", ""}, "none"},
        {"aten::mm", {"[[x, 3], 7]", "", "", ""}, "none"},
        {"aten::sum", {"[[2, 3, 4], [], []]", "", "", ""}, "none"},
        {"aten::_softmax", {"[[2, 3, 4]]", "", "", ""}, "none"},
        {"aten::_flash_attention_forward", {"[[9, 8, 64], [9, 8, 64]]", "", "", ""}, "none"},
        {"aten::native_layer_norm_backward", {"[[2, 4], [2, 4], [4]]", "", "", ""}, "none"},
        {"my::mlp", {"[[20, 8], [20, 8], [8, 20]]", "", "", ""}, "none"},
        {"my::rope", {"[[2, 5, 8, 64], [999, 32]]", "", "", ""}, "none"},
        {"my::rmsnorm", {"[[6, 8], [7]]", "", "", ""}, "none"},
        {"aten::_grouped_mm", {"[[9, 3], [3, 4], [2]]", "", "", ""}, "none"},
        {"triton_red_fused_sum_0", {"[[6, 8], [8], [], []]", "", "", "[a, a, 8, 6]"}, "none"},
        {"aten::gelu", {"[[2, 4]]", "", "", ""}, "none"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_operation operation =
            ks_op_rules_recognize(*state, cases[i].name, &cases[i].arguments);
        g_autoptr(GString) shape = g_string_new(NULL);

        if (ks_operation_has_shape(&operation))
            ks_operation_append(shape, &operation);
        assert_string_equal(shape->len ? shape->str : "none", cases[i].shape);
    }
}

static void each_type_has_its_cost(void **state)
{
    /* With sizes of 2, 3, 5 and 7 in the order of the type's dimensions, and 2 bytes each. */
    static const struct {
        const char *type;
        int flops, elements;
    } cases[] = {{"matmul", 60, 31},
                 {"flash_attention", 4200, 840},
                 {"layernorm", 48, 18},
                 {"softmax", 30, 12},
                 {"cross_entropy", 24, 8},
                 {"fused_mlp", 180, 57},
                 {"rmsnorm", 36, 15},
                 {"reduce", 6, 8},
                 {"rotary_embedding", 1260, 455}};
    static const int sizes[] = {2, 3, 5, 7};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_operation operation = {.type = ks_op_rules_type(*state, cases[i].type),
                                         .dtype = ks_type_find("bf16")};
        double flops, bytes;

        for (size_t j = 0; j < G_N_ELEMENTS(sizes) && !ks_operation_has_shape(&operation); j++)
            ks_operation_set(&operation, j, ks_value_int(sizes[j]));
        assert_true(ks_operation_cost(&operation, &flops, &bytes));
        assert_int_equal(flops, cases[i].flops);
        assert_int_equal(bytes, 2 * cases[i].elements);
    }
}

static void halves_round_to_even_and_stay_above_zero(void **state)
{
    static const int cases[][2] = {{1, 1}, {3, 2}, {5, 2}, {7, 4}, {141, 70}};
    struct ks_operation operation = {.type = ks_op_rules_type(*state, "rmsnorm")};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ks_operation_set(&operation, 0, ks_value_int(cases[i][0]));
        ks_operation_set(&operation, 1, ks_value_int(8));
        assert_int_equal(ks_operation_scale(&operation, 0.5).values[0].integer, cases[i][1]);
    }
}

static void peaks_follow_real_device_names(void **state)
{
    static const struct {
        const char *name;
        int gbps;
    } cases[] = {{"NVIDIA H100 80GB HBM3", 3352},
                 {"NVIDIA H100 PCIe", 2039},
                 {"NVIDIA H200", 4800},
                 {"NVIDIA H200 NVL", 0},
                 {"NVIDIA A100-SXM4-80GB", 2039},
                 {"NVIDIA A10", 600},
                 {"NVIDIA L40", 0},
                 {"AMD Instinct MI300X VF", 5300},
                 {"AMD Radeon Graphics", 0},
                 {"", 0}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(ks_op_rules_peaks(*state, cases[i].name).gbps, cases[i].gbps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_classed_by_their_words),
        cmocka_unit_test(operators_give_their_shapes),
        cmocka_unit_test(each_type_has_its_cost),
        cmocka_unit_test(halves_round_to_even_and_stay_above_zero),
        cmocka_unit_test(peaks_follow_real_device_names),
    };

    return cmocka_run_group_tests(tests, load_rules, destroy_rules);
}
