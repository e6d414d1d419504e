/* The GEMM's C++. Those tests that need real CK headers (scripts/ck-headers) skip without them.
 * Nothing here runs on a GPU. KS_TEST_CK_ALL=1 adds the instances that CI has no time for. */
#include "tests/support/program.h"

#define HERE KS_TEST_ROOT "/tests/ck/"
#define CONFIG KS_TEST_ROOT "/examples/ck-gemm.json"
#define SMALL_TILE "64x64x64_2x2x1_32x32x16"

static const char *rocm_setting(void)
{
    const char *rocm = g_getenv("KS_TEST_ROCM");

    if (!rocm)
        skip();
    return test_format("ROCM_PATH=%s", rocm);
}

static const char *generate(const char *datatype, const char *layout, const char *traits,
                            const char *tile)
{
    const char *folder = test_folder();
    const char *name = test_format("%s_%s_%s_%s", datatype, layout, traits, tile);

    assert_exits(test_run(KSWEEP, "ck-gemm", "--working_path", folder, "--gpu_target", "gfx942",
                          "--datatype", datatype, "--layout", layout, "--config_json", (CONFIG),
                          "--gen_single", "--kernel_name", test_format("gemm_%s", name),
                          "--tile_config", tile, "--trait_combo", traits),
                 0);
    return test_format("%s/gemm_single_%s.hpp", folder, name);
}

#define compile_hip(header, ...)                                                              \
    assert_exits(test_run(rocm_setting(), "clang++-19", "-x", "hip", "--offload-arch=gfx942", \
                          "-std=c++17", "-Wall", "-Wextra", "-Werror", "-include",            \
                          "hip/hip_runtime.h", "-include", header, __VA_ARGS__),              \
                 0)

/* What the program prints, or else the compiler. */
static const char *run_cpp(const char *source, const char *flag, const char *other_flag)
{
    const char *program = test_format("%s/program", test_folder());
    const struct test_program *compiler =
        test_run("c++", "-std=c++17", "-I", KS_TEST_ROOT, flag, other_flag, source, "-o", program);

    return compiler->status ? test_err(compiler) : test_out(test_run(program));
}

static void each_form_of_ck_gets_its_own_arguments(void **state)
{
    assert_string_equal(run_cpp(HERE "gemm_forms.cpp", "-DFORM='A'", "-O0"), "3 loops\nright\n");
    assert_string_equal(run_cpp(HERE "gemm_forms.cpp", "-DFORM='B'", "-O0"), "right\n");
    assert_string_equal(run_cpp(HERE "gemm_forms.cpp", "-DFORM='C'", "-O0"), "right\n");
    assert_contains(run_cpp(HERE "gemm_forms.cpp", "-DFORM=0", "-O0"),
                    "ksweep does not know the form that ck_tile::CShuffleEpilogueProblem has");
}

static void the_reference_is_exact_on_small_integers(void **state)
{
    assert_string_equal(run_cpp(HERE "gemm_reference.cpp", "-Da_is_k_major=1", "-Db_is_k_major=0"),
                        "0 wrong\n");
    assert_string_equal(run_cpp(HERE "gemm_reference.cpp", "-Da_is_k_major=0", "-Db_is_k_major=1"),
                        "0 wrong\n");
}

static void launchers_choose_clear_and_refuse(void **state)
{
    const char *program = test_format("%s/host", test_folder());

    compile_hip(generate("fp16", "rrr", "compv3_cshuffle_intrawave_False_False_False_False",
                         "128x128x64_2x2x1_32x32x16"),
                "-I", KS_TEST_ROOT, (HERE "gemm_host.cpp"), "-o", program, "--cuda-host-only",
                "-Xclang=-fcuda-include-gpubinary", "-Xclang=/dev/null", "-no-hip-rt", "-no-pie",
                "-Wl,--unresolved-symbols=ignore-all");
    assert_string_equal(test_out(assert_exits(test_run(program), 0)),
                        "kernel 0, grid 6x1, block 256, a/1024 b/384 c/384; 0\n"
                        "kernel 0, grid 6x1, block 256, a/2048 b/384 c/384; 0\n"
                        "kernel 1, grid 6x1, block 256, a/64 b/384 c/384; 0\n"
                        "clear 196608; kernel 2, grid 6x4, block 256, a/1024 b/384 c/384; 0\n"
                        "clear 196608; kernel 3, grid 6x4, block 256, a/256 b/384 c/384; 0\n"
                        "1\n"
                        "kernel 4, grid 608x1, block 256, a/1024 b/384 c/384; 0\n"
                        "kernel 5, grid 6x4, block 256, a/1024 b/384 c/384; done\n"
                        "refused\n");
}

static void compile_header(const char *datatype, const char *layout, const char *traits,
                           const char *tile)
{
    const char *user =
        test_write(test_folder(), "user.cpp", "auto launch = SelectedKernel::launch;\n");

    compile_hip(generate(datatype, layout, traits, tile), "-O3", "-c", user, "-o",
                test_format("%s.o", user));
}

static void a_header_compiles_for_gfx942(void **state)
{
    compile_header("bf16", "crr", "compv3_default_intrawave_True_True_True_False", SMALL_TILE);
}

static void so_do_the_other_pipelines_epilogues_and_datatypes(void **state)
{
    static const char *const rows[][4] = {
        {"fp16", "rcr", "compv3_cshuffle_intrawave_False_False_False_False",
         "128x128x64_2x2x1_32x32x16"},
        {"fp8", "rcr", "compv4_cshuffle_intrawave_False_False_False_False", SMALL_TILE},
        {"bf8", "ccr", "compv4_default_intrawave_False_False_False_True", SMALL_TILE},
        {"bf16", "crr", "mem_default_interwave_False_False_False_False",
         "128x128x64_2x2x1_16x16x32"},
        {"bf8", "rcr", "mem_cshuffle_intrawave_False_False_False_False",
         "128x128x128_2x2x1_32x32x16"},
    };

    if (!g_getenv("KS_TEST_CK_ALL"))
        skip();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        compile_header(rows[i][0], rows[i][1], rows[i][2], rows[i][3]);
}

static void the_family_builds_for_gfx942(void **state)
{
    const char *campaign =
        test_write(test_folder(), "c.yaml",
                   "family: ck-gemm\nconfig: " CONFIG "\ndtype: fp8\n"
                   "parameters: {tile_m: 64, tile_n: 64, tile_k: 64, pipeline: compv4, "
                   "epilogue: [cshuffle, default]}\n");
    const struct test_program *build =
        assert_exits(test_run(rocm_setting(), KSWEEP, "build", campaign, "--target", "gfx942",
                              "--format", "json"),
                     0);
    cJSON *root = cJSON_Parse(test_out(build));

    assert_string_equal(
        test_text(root, "sweeps/0/instances/0/name"),
        "gemm_fp8_rcr_compv4_cshuffle_intrawave_True_False_False_False_" SMALL_TILE);
    assert_true(test_number(root, "sweeps/0/instances/0/shared_bytes") >= 2 * (64 + 64) * 64);
    assert_true(test_number(root, "sweeps/0/instances/1/registers") > 0);
    cJSON_Delete(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_ck_gets_its_own_arguments),
        cmocka_unit_test(the_reference_is_exact_on_small_integers),
        cmocka_unit_test(launchers_choose_clear_and_refuse),
        cmocka_unit_test(a_header_compiles_for_gfx942),
        cmocka_unit_test(so_do_the_other_pipelines_epilogues_and_datatypes),
        cmocka_unit_test(the_family_builds_for_gfx942),
    };

    test_root();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
