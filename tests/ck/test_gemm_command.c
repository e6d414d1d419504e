/* `ksweep ck-gemm`, with no CK at hand. */
#include <string.h>

#include "tests/support/program.h"

/* CK's configs, and what its own builder makes of them. They are not part of the project. */
#define CK_DATA KS_TEST_ROOT "/../shared/data/ck/"
#define EXAMPLE (KS_TEST_ROOT "/examples/ck-gemm.json")

#define TILE "128x128x64_2x2x1_32x32x16"
#define TRAITS "mem_default_interwave_True_False_False_True"
#define NAME ("gemm_fp16_rcr_" TRAITS "_" TILE)

/* A later flag replaces an earlier one. */
#define generate(folder, ...)                                                                  \
    test_run(KSWEEP, "ck-gemm", "--working_path", folder, "--gpu_target=gfx942", "--datatype", \
             "fp16", "--layout", "rcr", "--config", EXAMPLE, __VA_ARGS__)
#define generate_single(folder, ...)                                               \
    generate(folder, "--gen_single", "--kernel_name", NAME, "--tile_config", TILE, \
             "--trait_combo", TRAITS, __VA_ARGS__)

static const char *contents(const char *folder, const char *name)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents(test_format("%s/%s", folder, name), &text, NULL, NULL))
        fail_msg("cannot read %s in %s", name, folder);
    return test_format("%s", text);
}

/* The example with `old` replaced. */
static const char *config_with(const char *old, const char *new)
{
    g_autoptr(GString) text = g_string_new(contents("", EXAMPLE));

    assert_true(g_string_replace(text, old, new, 0) > 0);
    return test_write(test_folder(), "c.json", text->str);
}

static const char *count_of(const char *config, const char *target, const char *datatype)
{
    const char *folder = test_folder();

    assert_exits(
        generate(folder, "--list", "--config", config, "--gpu", target, "--data", datatype), 0);
    return contents(folder, "gemm_kernel_count.txt");
}

static void need_ck_data(void)
{
    if (!g_file_test(CK_DATA, G_FILE_TEST_IS_DIR))
        skip();
}

static void with_cks_cap_on_lds_every_list_is_cks_own(void **state)
{
    need_ck_data();

    const char *folder = test_folder();
    g_auto(GStrv) rows = g_strsplit(contents(CK_DATA, "gemm_expected.tsv"), "\n", -1);

    assert_true(g_strv_length(rows) > 300);
    for (char **row = rows + 1; *row && **row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);

        assert_exits(generate(folder, "--list_kernels", "--config_json",
                              test_format(CK_DATA "%s", cells[0]), "--gpu_target", cells[1],
                              "--datatype", cells[2], "--layout", cells[3], "--max_lds", "32768"),
                     0);
        g_autofree char *list = NULL;
        assert_true(
            g_file_get_contents(test_format("%s/gemm_kernel_list.txt", folder), &list, NULL, NULL));
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, list, -1);
        assert_string_equal(test_format("%s\t%s\t%s\t%s\t%s\t%s", cells[0], cells[1], cells[2],
                                        cells[3], contents(folder, "gemm_kernel_count.txt"), hash),
                            *row);
    }
}

static void the_cmake_file_is_cks_own(void **state)
{
    need_ck_data();

    const char *folder = test_folder();
    assert_exits(generate(folder, "--gen_all", "--config", (CK_DATA "default_ci_config.json")), 0);
    assert_string_equal(contents(folder, "gemm_individual_targets.cmake"),
                        contents(CK_DATA, "gemm_individual_targets.cmake"));
}

static void the_default_config_has_all_of_its_kernels_in_command_and_family(void **state)
{
    static const char *const rows[][2] = {{"gfx942", "3424"}, {"gfx950", "7076"}};

    need_ck_data();
    const char *campaign = test_write(test_folder(), "c.yaml",
                                      "family: ck-gemm\nconfig: " CK_DATA "default_config.json\n");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_string_equal(count_of(CK_DATA "default_config.json", rows[i][0], "fp16"),
                            rows[i][1]);
        assert_string_equal(
            test_out(test_run(KSWEEP, "list", campaign, "--count", "--target", rows[i][0])),
            test_format("%s\n", rows[i][1]));
    }
}

/* Of the example's 6 tiles and 4 sets of traits, only compv4 with 256x128x64 needs over 64 KiB. */
static void each_pipeline_and_target_has_its_own_limit_on_lds(void **state)
{
    const char *folder = test_folder();

    assert_string_equal(count_of(EXAMPLE, "gfx942:sramecc+:xnack-", "fp16"), "23");
    assert_string_equal(count_of(EXAMPLE, "gfx950", "fp16"), "24");
    assert_string_equal(count_of(EXAMPLE, "gfx950;gfx90a", "fp16"), "23");
    assert_string_equal(test_out(generate(folder, "--list", "--max_lds=32768")),
                        "Listed 20 kernel configurations\n");
}

static void gfx1201_has_one_warp_tile_for_every_type(void **state)
{
    const char *config = config_with("\"warp_n\": {\"values\": [2]}", "\"warp_n\": [4]");

    assert_string_equal(count_of(config, "gfx1201", "bf16"), "0");
    assert_string_equal(count_of(config, "gfx1201", "fp8"), "0");
}

static void configs_may_be_loosely_written(void **state)
{
    static const char *const rows[][3] = {
        {"[128]", "[128, 128]", "23"},
        {"[128]", "[]", "0"},
        {"[128]", "[128, 0, -128]", "23"},
        {", \"exclude\": [192]", "", "30"},
        {"{\"values\": [2]}", "{\"min\": 2, \"max\": 3, \"step\": 1}", "23"},
        {"persistent", "other", "23"},
    };
    const char *folder = test_folder();

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(count_of(config_with(rows[i][0], rows[i][1]), "gfx942", "fp16"),
                            rows[i][2]);
    assert_exits(generate(folder, "--list", "--config", config_with("[true]", "[\"true\"]")), 0);
    assert_true(g_str_has_prefix(
        contents(folder, "gemm_kernel_list.txt"),
        "gemm_fp16_rcr_compv3_cshuffle_intrawave_True_False_False_False_64x128x32_2x2x1_32x32x16|"
        "64x128x32_2x2x1_32x32x16|compv3_cshuffle_intrawave_True_False_False_False\n"));
}

static void each_line_of_the_list_gives_the_header_that_all_at_once_does(void **state)
{
    const char *all = test_format("%s/made/now", test_folder()), *single = test_folder();

    assert_string_equal(test_out(generate(all, "--gen_all_individual", "--num_workers", "3")),
                        test_format("Generated 23 individual kernel files in %s\n", all));
    assert_false(g_file_test(test_format("%s/gemm_kernel_list.txt", all), G_FILE_TEST_EXISTS));
    assert_exits(generate(single, "--gen_single", "--list_kernels"), 0);

    g_auto(GStrv) lines = g_strsplit(contents(single, "gemm_kernel_list.txt"), "\n", -1);
    for (char **line = lines; **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", -1);
        const char *name = test_format("gemm_single_%s.hpp", fields[0] + strlen("gemm_"));

        assert_string_equal(
            test_out(generate(single, "--gen_single", "--kernel_name", fields[0], "--tile_config",
                              fields[1], "--trait_combo", fields[2])),
            test_format("Generated %s/%s\n", single, name));
        assert_string_equal(contents(single, name), contents(all, name));
    }
}

static void a_header_holds_its_choices(void **state)
{
    static const char *const parts[] = {
        NAME,
        "BLayout = ck_tile::tensor_layout::gemm::ColumnMajor;",
        "TileK = 64;",
        "kPadM = true;",
        "kPadN = false;",
        "UsePersistentKernel = true;",
        "DoubleSmemBuffer = false;",
        "ck_tile::GemmPipelineAgBgCrMem<",
        "GemmPipelineScheduler::Interwave",
        "DefaultGemm2DEpilogue<",
        "MaxOccupancyGridSize",
        "make_kernel<2>",
    };
    const char *folder = test_folder();

    assert_exits(
        generate_single(folder, "--trait_combo", "mem_default_interwave_true_false_False_TRUE",
                        "--config",
                        config_with("\"trait_config\"", "\"k_block_per_cu\": 2, \"trait_config\"")),
        0);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(contents(folder, "gemm_single_fp16_rcr_" TRAITS "_" TILE ".hpp"), parts[i]);
}

static void bad_flags_exit_with_2_and_write_nothing(void **state)
{
    static const char *const rows[][2] = {
        {"--datatype=fp32", "--datatype takes one of fp16, bf16, fp8, bf8, not 'fp32'"},
        {"--layout=rcc", "--layout takes one of"},
        {"--gpu_target=gfx942;gfx1100", "'gfx1201'), not 'gfx1100'"},
        {"--gpu_target=mi300", "not 'mi300'"},
        {"--gpu_target=;", "names no target"},
        {"--num_workers=0", "--num_workers takes a whole number"},
        {"--gen", "--gen"},
        {"--kernel_name=", "--kernel_name needs a value"},
        {"--kernel_name=other", "the other flags make gemm_fp16_rcr_" TRAITS},
        {"--tile_config=128x128x64", "--tile_config takes a text like"},
        {"--tile_config=128x128x64_2x2x1_32x32x99999999999999999999", "takes whole numbers"},
        {"--tile_config=0x128x64_2x2x1_32x32x16",
         "breaks the rule 'min(tile_m, tile_n, tile_k) > 0'"},
        {"--tile_config=128x128x64_2x2x1_32x32x64", "breaks the rule 'warp_tile in warp_tiles'"},
        {"--max_lds=1024", "breaks the rule 'lds_bytes <= max_lds'"},
        {"--trait_combo=compv9_default_intrawave_True_True_True_True",
         "takes mem, compv3 or compv4, not 'compv9'"},
        {"--trait_combo=mem_default_intrawave_True_True_True_Maybe", "takes true or false"},
    };
    const char *folder = test_format("%s/never", test_folder());

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_contains(test_err(assert_exits(generate_single(folder, rows[i][0]), 2)), rows[i][1]);
    assert_contains(test_err(assert_exits(generate(folder, "--num_workers=1"), 2)), "needs --list");
    assert_contains(test_err(assert_exits(generate(folder, "--gen_single"), 2)), "needs --kernel");
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static void a_bad_config_or_a_failed_write_exits_with_1(void **state)
{
    const char *folder = test_folder();
    const char *const rows[][2] = {
        {"/no/such.json", "/no/such.json"},
        {config_with("\"step\": 64", "\"step\": -1"), "c.json:3: tile_config.tile_m.step must be"},
        {config_with("\"mem\"", "\"mam\""), "c.json:14: trait_config.pipeline takes mem, compv3"},
        {config_with("pad_k", "pad"), "c.json:13: the key trait_config.pad_k is missing"},
        {config_with("[128]}", "[128}"), "c.json:4: "},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_contains(
            test_err(assert_exits(generate(folder, "--list", "--config", rows[i][0]), 1)),
            rows[i][1]);
    assert_exits(test_run(KSWEEP, "ck-gemm", "--work", folder, "--gpu", "gfx942", "--data", "fp8",
                          "--lay", "rrr", "--list"),
                 1);
    test_write(folder,
               "gemm_single_fp16_rcr_mem_cshuffle_interwave_True_False_False_False_" TILE ".hpp/x",
               "");
    assert_contains(test_err(assert_exits(generate(folder, "--gen_all"), 1)), "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_cks_cap_on_lds_every_list_is_cks_own),
        cmocka_unit_test(the_cmake_file_is_cks_own),
        cmocka_unit_test(the_default_config_has_all_of_its_kernels_in_command_and_family),
        cmocka_unit_test(each_pipeline_and_target_has_its_own_limit_on_lds),
        cmocka_unit_test(gfx1201_has_one_warp_tile_for_every_type),
        cmocka_unit_test(configs_may_be_loosely_written),
        cmocka_unit_test(each_line_of_the_list_gives_the_header_that_all_at_once_does),
        cmocka_unit_test(a_header_holds_its_choices),
        cmocka_unit_test(bad_flags_exit_with_2_and_write_nothing),
        cmocka_unit_test(a_bad_config_or_a_failed_write_exits_with_1),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
