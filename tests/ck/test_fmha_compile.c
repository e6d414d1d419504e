/* The FMHA sources against real CK headers (scripts/ck-headers). Nothing here runs on a GPU. */
#include <stdlib.h>

#include "tests/support/program.h"

static const char *find_rocm(void)
{
    const char *rocm = getenv("KS_TEST_ROCM");

    if (!rocm)
        skip();
    return rocm;
}

/* Runs clang in `folder`, where the shell expands `arguments`. */
static struct test_program *compile(const char *folder, const char *arguments)
{
    return test_run(
        test_format("ROCM_PATH=%s", find_rocm()), "sh", "-c",
        test_format("cd \"$0\" && clang++-19 -x hip --offload-arch=gfx942 -std=c++17 -Werror "
                    "-include hip/hip_runtime.h -isystem \"$ROCM_PATH/include\" "
                    "-isystem \"$ROCM_PATH/share/ck-fmha\" -I. -I\"$1\" %s",
                    arguments),
        folder, KS_TEST_ROOT);
}

static const char *generate(const char *apis, const char *filter)
{
    const char *folder = test_folder();

    assert_exits(test_run((KSWEEP), "ck-fmha", "-a", apis, "-f", filter, "-o", folder), 0);
    return folder;
}

static void test_a_kernel_and_its_api_file_link(void **state)
{
    assert_exits(compile(generate("fwd_appendkv", "*_d32_fp16_*_vr_psk"),
                         "-O1 -Wall -Wextra -fPIC -shared --hip-link -Wl,-z,defs *.cpp"),
                 0);
}

/* What the program does not call stays unresolved. */
static const char *run_on_host(const char *folder, const char *flags)
{
    assert_exits(
        compile(
            folder,
            test_format("--cuda-host-only -no-hip-rt -no-pie -Wl,--unresolved-symbols=ignore-all "
                        "-DCK_TILE_FMHA_FWD_FAST_EXP2=1 %s \"$1/tests/ck/fmha_host.cpp\" -o host",
                        flags)),
        0);
    return test_out(assert_exits(test_run(test_format("%s/host", folder)), 0));
}

static void test_forward_requests_reach_the_right_kernel_with_cks_arguments(void **state)
{
    const char *folder =
        generate("fwd,fwd_splitkv",
                 "*fp16_batch*_nbias_nmask_nlse_ndropout*,@*d64_fp16_batch*_nbias_nmask*");

    assert_string_equal(run_on_host(folder, ""), "64 fwd64:1011\n"
                                                 "40 fwd64:1111\n"
                                                 "60 refused\n"
                                                 "256 fwd256:0000\n"
                                                 "200 fwd256:1111\n"
                                                 "300 refused\n"
                                                 "cap refused\n"
                                                 "splitkv split64:0100 combine64:000\n"
                                                 "splitkv split64:1111 combine64:111\n"
                                                 "splitkv refused\n"
                                                 "same arguments\nsame arguments\nsame arguments\n"
                                                 "0 scores differ\n");
}

static void test_backward_requests_pad_each_kernel_by_its_own_tile(void **state)
{
    assert_string_equal(
        run_on_host(generate("bwd", "@@*d64_fp16_batch*_nbias_ndbias_nmask_ndropout_ndet*"),
                    "-DBACKWARD"),
        "bwd dot64:00 main0:00 convert64:00\n"
        "bwd dot64:10 main0:01 convert64:10\n"
        "bwd dot64:11 main0:11 convert64:11\n");
}

static void test_an_unknown_form_is_named(void **state)
{
    const char *folder = generate("fwd", "none");

    test_write(folder, "changed.cpp",
               "#include \"fmha_fwd.hpp\"\n"
               "template <int, class, char> struct other;\n"
               "#define fmha_fwd_traits_ other\n"
               "#include \"fmha_fwd_api.cpp\"\n"
               "ksweep::FwdKey<ksweep::KeyForms<32, FmhaFwdFp16, false, 1, 1, 1, 1, 1, 1, true,\n"
               "    ck_tile::BlockFmhaPipelineEnum::QRKSVS, void, ksweep::Bias::ALIBI>> *key;\n");
    assert_contains(
        test_err(assert_exits(compile(folder, "--cuda-host-only -fsyntax-only changed.cpp"), 1)),
        "ksweep does not know the form that fmha_fwd_traits_ has in this CK");
}

static void test_the_family_builds_an_instance_and_its_reference(void **state)
{
    const char *campaign =
        test_write(test_folder(), "c.yaml",
                   "family: ck-fmha\nfilter: '*_d64_*_batch_*_psddv_nbias_nmask_nlse_*'\n"
                   "shapes: {batch: 1, heads_q: 2, heads_k: 2, seqlen_q: 64, seqlen_k: 64, hdim_q: "
                   "64, hdim_v: 64}\n");
    struct test_program *build = test_run(test_format("ROCM_PATH=%s", find_rocm()), (KSWEEP),
                                          "build", campaign, "--target", "gfx942", "--jobs", "1");

    assert_contains(test_out(assert_exits(build, 0)), "1 of 1 instances compiled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_kernel_and_its_api_file_link),
        cmocka_unit_test(test_forward_requests_reach_the_right_kernel_with_cks_arguments),
        cmocka_unit_test(test_backward_requests_pad_each_kernel_by_its_own_tile),
        cmocka_unit_test(test_an_unknown_form_is_named),
        cmocka_unit_test(test_the_family_builds_an_instance_and_its_reference),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
