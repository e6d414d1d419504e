#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/program.h"

#define CSV_HEADER "family,op,dtype,layout,weight,batch,m,n,k\r\n"

static const char grid[] =
    "patterns:\n"
    "  mm: {iterators: {M: [16, 2]}, inputs: ['(M, 8)', '(4, 8)', '(4,)'], outputs: ['(M, 4)']}\n"
    "  dfc: {generator_function: _theory_dfc}\n"
    "  fia: {generator_function: _theory_fused_attention}\n"
    "assignments: {MatMulV2: mm, Op: mm, DispatchFFNCombine: dfc, Attention: fia, Off: skip}\n"
    "grids: {MOE_TOKENS_GRID: [3]}\n"
    "models:\n"
    "  tiny: {hidden_size: 8, num_attention_heads: 2, num_experts: 8, num_experts_per_tok: 2,\n"
    "         moe_intermediate_size: 5, tp_sizes: 1, prefill_batches: 2, prefill_lengths: 9,\n"
    "         decode_batches: 2, decode_lengths: 130}\n";

static const char *write_file(const char *text)
{
    return test_write(test_folder(), "input", text);
}

static const char *read_file(const char *path)
{
    g_autofree char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return test_format("%s", text);
}

#define shapes(status, ...) assert_exits(test_run(KSWEEP, "shapes", __VA_ARGS__), status)

static const char *as_csv(const char *text)
{
    return test_out(shapes(0, write_file(text), "--format", "csv"));
}

static void test_spreadsheet_lists_give_the_same_shapes(void **state)
{
    static const char *const lists[] = {
        "M,N,K,dtype\n16,1280,5120,torch.bfloat16\n1,2,3,half\n16,1280,5120,bf16\n33,2562,10243,"
        "Total\n",
        "\xef\xbb\xbfShapes;;;\r\n\r\nk;DType;m;n;Count\r\n5120;BF16;16;1280;2\r\n;;;\r\n3;f16;1;"
        "2\r\n",
        "GemmTunableOp_BFloat16_TN;tn_1280_16_5120\nGemmTunableOp_Half_TN;tn_2_1_3_ld_3_3_2\n"
        "GemmTunableOp_BFloat16_TN;tn_1280_16_5120",
        "- {function: matmul, M: 1280, N: 16, K: 5120, transA: T, a_type: bf16_r, call_count: 2}\n"
        "other output\n[0] hipblaslt-bench -v -m 2 -n 1 -k 3 --transA T --precision f16_r\n",
    };
    const char *expected =
        CSV_HEADER "gemm,,bf16,rcr,2,1,16,1280,5120\r\ngemm,,fp16,rcr,1,1,1,2,3\r\n";

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        assert_string_equal(as_csv(lists[i]), expected);
    assert_string_equal(as_csv(expected), expected);
    assert_string_equal(as_csv("token,model_dim,inter_dim,expert,topk\n9,64,32,4,2\n"),
                        CSV_HEADER "gemm,expert_gate_up,,rcr,1,4,5,64,64\r\n"
                                   "gemm,expert_down,,rcr,1,4,5,64,32\r\n");
}

static void test_bad_lists_get_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"M,N\n1,2\n", "found no header with M, N and K"},
        {"M,N,K\n\n1,x,3\n", "input:3: N must be a whole number"},
        {"M,N,K\n1,024,2,3\n", "input:2: the row has 4 cells"},
        {"M,m,N,K\n1,2,3,4\n", "exactly one column 'm'"},
        {"M,N,K,dtype\n1,2,3,=A1\n", "input:2: '=A1' is not the name of a type"},
        {"Validator,PT_VERSION,2\nGemmTunableOp_Half_TN,tn_1_2\n", "input:2: "},
        {"x\nhipblaslt-bench -m 1 -n 2 -k", "input:2: the call needs a whole number for k"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(test_err(shapes(2, write_file(cases[i][0]))), cases[i][1]);
}

static void test_a_model_is_split_over_ranks(void **state)
{
    const char *config = write_file(
        "{\"hidden_size\": 64, \"intermediate_size\": 96, \"num_hidden_layers\": 5, "
        "\"num_attention_heads\": 8, \"num_key_value_heads\": 1, \"head_dim\": null, "
        "\"vocab_size\": 100, \"num_experts\": 4, \"num_experts_per_tok\": 2, "
        "\"moe_intermediate_size\": 32, \"mlp_only_layers\": [0], \"torch_dtype\": \"float16\"}");
    const char *fused =
        test_out(shapes(0, "--model", config, "--tp", "2", "--tokens", "3,512", "--format", "csv"));
    const char *apart = test_out(shapes(0, "--model", config, "--tp", "2", "--tokens", "3",
                                        "--unfused", "--expert-parallel", "--format", "json"));

    assert_contains(fused, "gemm,qkv,fp16,rcr,5,1,3,48,64,");
    assert_contains(fused, "gemm,gate_up,fp16,rcr,1,1,3,96,64,");
    assert_contains(fused, "gemm,expert_down,fp16,rcr,4,4,256,64,16,");
    assert_contains(fused, "gemm,lm_head,fp16,rcr,1,1,3,64,64,");
    assert_contains(fused, "attention,gqa_decode,fp16,,5,3,,,,4,1,1,4096,8,8\r");
    assert_contains(as_csv(fused), "attention,,fp16,,5,1,,,,4,1,512,512,8,8\r");
    assert_contains(apart,
                    "{\"family\": \"gemm\", \"shape\": {\"m\": 3, \"n\": 8, \"k\": 64}, \"op\": "
                    "\"k_or_v\", \"dtype\": \"fp16\", \"layout\": \"rcr\", \"weight\": 10}");
    assert_contains(apart,
                    "{\"batch\": 2, \"m\": 2, \"n\": 64, \"k\": 32}, \"op\": \"expert_down\"");
    assert_contains(test_err(shapes(2, "--model", config, "--tp", "3")),
                    "tp 3 does not divide num_attention_heads");
    assert_contains(test_err(shapes(2, "--model", write_file("{}"))), "needs 'hidden_size'");
}

static void test_a_grid_prints_rows(void **state)
{
    const char *config = write_file(grid);

    assert_string_equal(
        test_out(shapes(0, "--grid", config, "--kernel-type", "Op", "--format", "json")),
        "[\n {\"inputs\": [[16,8],[4,8],[4]], \"outputs\": [[16,4]]},\n"
        " {\"inputs\": [[2,8],[4,8],[4]], \"outputs\": [[2,4]]}\n]\n");
    assert_contains(
        test_out(shapes(0, "--grid", config, "--kernel-type", "Attention", "--format", "csv",
                        "--target-models", "tiny")),
        "tiny_dense_decode_tp1,2,\"1,2\",2,\"130,130\",130.000000,\"2,2\",\"2,2\",2,2,3,"
        "TND,128,shape_grid_scene_generated,\"2,2,4;16,2,128,4;");
    assert_contains(test_out(shapes(0, "--grid", config)), "Off\tno rows: it is skipped");
    assert_contains(test_err(shapes(2, "--grid", config, "--kernel-type", "MatMulV")), "MatMulV2");
    assert_contains(test_out(shapes(0, "--grid", "--help")), "--max-hbm-gb");
}

static void test_a_database_keeps_what_it_has(void **state)
{
    static const char old[] =
        "Operation,Input Shapes,Input Data Types,Output Shapes,Duration(us),Runtime mode\n"
        "\"a\nb\",\"(2, 8);(8, 4);N/A\",FLOAT;FLOAT;NULL,\"\"\"2,4;\"\"\", 1.50,x";
    const char *config = write_file(grid), *folder = test_folder();
    const char *product = test_write(folder, "sub/MatMulV2.csv", old);
    const char *dispatch = test_write(folder, "DispatchFFNCombine.csv", "Input Shapes\r\n7\r\n");
    const char *other = test_write(folder, "Op.csv", "notes\n");
    struct stat info;

    assert_int_equal(chmod(product, 0640), 0);
    for (int pass = 0; pass < 2; pass++) {
        assert_contains(
            test_out(shapes(0, "--grid", config, "--database", folder, "--target-models", "tiny")),
            pass ? "rows added: 0" : "rows added: 2");
        assert_string_equal(read_file(product),
                            test_format("%s\n\"a\nb\",\"\"\"16,8;4,8;\"\"\",FLOAT;FLOAT;NULL,"
                                        "\"\"\"16,4;\"\"\",,x\n",
                                        old));
        assert_string_equal(
            read_file(dispatch),
            "Input Shapes,EP Size\r\n7,\r\n\"\"\"3,8;1,8,10;1,5,8;3,2;10;8;3,2\"\"\",8\r\n");
        assert_string_equal(read_file(other), "notes\n");
    }
    assert_int_equal(stat(product, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
}

static void test_a_database_can_start_empty(void **state)
{
    const char *config = write_file(grid), *folder = test_folder();

    for (int pass = 0; pass < 2; pass++)
        shapes(0, "--grid", config, "--database", folder, "--kernel-type", "Op");
    assert_string_equal(read_file(test_format("%s/Op.csv", folder)),
                        "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data "
                        "Types,Output Formats\r\n\"\"\"2,8;4,8;4\"\"\",,,\"\"\"2,4\"\"\",,\r\n"
                        "\"\"\"16,8;4,8;4\"\"\",,,\"\"\"16,4\"\"\",,\r\n");
}

static void test_one_bad_file_leaves_all_unchanged(void **state)
{
    const char *folder = test_folder(),
               *good = test_write(folder, "MatMulV2.csv", "Input Shapes\n");

    test_write(folder, "Op.csv", "Input Shapes\n\"1,2\n");
    assert_contains(test_err(shapes(2, "--grid", write_file(grid), "--database", folder)),
                    "Op.csv:2: a quote is not closed");
    assert_string_equal(read_file(good), "Input Shapes\n");
}

static void test_a_campaign_takes_shapes_from_a_profile(void **state)
{
    const char *folder = test_folder();

    test_write(
        folder, "report.json",
        "{\"top_kernels\": ["
        "{\"name\": \"gemm\", \"op_type\": \"matmul\", \"gpu_time_ms\": 2, \"call_count\": 1,"
        " \"shape_info\": \"M=8, N=16, K=32\"},"
        "{\"name\": \"rms_norm\", \"op_type\": \"rmsnorm\", \"gpu_time_ms\": 1, \"call_count\": 1,"
        " \"shape_info\": \"M=8, N=16\"}]}");

    const char *campaign =
        test_write(folder, "c.yaml", "family: gemm\nshapes: {profile: report.json}");
    assert_contains(
        test_err(assert_exits(test_run(KSWEEP, "list", campaign, "--count", "--target", "cpu"), 0)),
        "left out 1 of 2 shapes (it is rmsnorm)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spreadsheet_lists_give_the_same_shapes),
        cmocka_unit_test(test_bad_lists_get_line_and_cause),
        cmocka_unit_test(test_a_model_is_split_over_ranks),
        cmocka_unit_test(test_a_grid_prints_rows),
        cmocka_unit_test(test_a_database_keeps_what_it_has),
        cmocka_unit_test(test_a_database_can_start_empty),
        cmocka_unit_test(test_one_bad_file_leaves_all_unchanged),
        cmocka_unit_test(test_a_campaign_takes_shapes_from_a_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
