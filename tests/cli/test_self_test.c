/* With KSWEEP_TEST_DEVICE=cuda or hip, the first of these runs on a GPU. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/cli/sweeping.h"

static void a_sound_device_passes_and_leaves_nothing_behind(void **state)
{
    const char *temporary = test_folder();
    const char *out =
        test_out(assert_exits(test_start(test_format("TMPDIR=%s", temporary), KSWEEP, "doctor",
                                         "--self-test", "--device", sweep_device()),
                              0));

    assert_contains(out, "passed  a kernel that should end as wrong ends as wrong");
    assert_contains(out, "passed  a kernel that should end as crash ends as crash");
    assert_contains(out, "passed  a kernel that should end as timeout ends as timeout");
    assert_contains(out, "passed  gemm: 4 of 4 instances are right");
    assert_contains(out, "The self-test passed.");
    assert_int_equal(rmdir(temporary), 0);
}

static void a_compiler_that_builds_no_kernel_fails_it(void **state)
{
    const char *folder = test_folder();
    const char *compiler = test_write(
        folder, "cc", "#!/bin/sh\ngrep -qs KSWEEP_NAMESPACE -- \"$1\" && exit 1\nexec cc \"$@\"\n");

    assert_int_equal(chmod(compiler, 0700), 0);
    const char *out = test_out(
        assert_exits(test_start(test_format("TMPDIR=%s", folder), test_format("CC=%s", compiler),
                                test_format("CXX=%s", compiler), KSWEEP, "doctor", "--self-test",
                                "--device", "cpu"),
                     1));
    assert_contains(out, "FAILED  gemm: 0 of");
    assert_contains(out, test_format("Please send us all of this output, and %s/", folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_device_passes_and_leaves_nothing_behind),
        cmocka_unit_test(a_compiler_that_builds_no_kernel_fails_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
