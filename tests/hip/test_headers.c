/* What we assume of the vendors' interfaces, against those of their headers that this host has. */
#include "tests/support/program.h"

#include <unistd.h>

static void compare_with(const char *toolkit, const char *header, const char *platform)
{
    const char *program = test_format("%s/headers", test_folder());

    if (access(test_format("%s/include/%s", toolkit, header), R_OK) < 0)
        skip();

    const char *command =
        test_format("c++ -std=gnu++17 -fpermissive -w -I '%s' -isystem '%s/include' %s %s "
                    "'%s/tests/hip/headers.cc' -o '%s'",
                    KS_TEST_ROOT, toolkit, platform,
                    test_out(assert_exits(test_start("pkg-config", "--cflags", "glib-2.0"), 0)),
                    KS_TEST_ROOT, program);
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(command, NULL, &words, NULL));
    assert_exits(test_start_argv((const char *const *)words), 0);
    assert_exits(test_start(program), 0);
}

static void cuda_and_nvrtc_are_as_we_call_them(void **state)
{
    compare_with(g_getenv("CUDA_HOME") ?: "/usr/local/cuda", "nvrtc.h", "");
}

static void hip_and_hiprtc_are_as_we_call_them(void **state)
{
    compare_with(g_getenv("KS_TEST_ROCM") ?: g_getenv("ROCM_PATH") ?: "/opt/rocm", "hip/hiprtc.h",
                 "-D__HIP_PLATFORM_AMD__ -D__HIP_DISABLE_CPP_FUNCTIONS__");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_and_nvrtc_are_as_we_call_them),
        cmocka_unit_test(hip_and_hiprtc_are_as_we_call_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
