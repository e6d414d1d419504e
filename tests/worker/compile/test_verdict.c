/* What compilers say when they fail, and whose fault that is. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/support/testing.h"
#include "worker/compile/verdict.h"

#define FAILED W_EXITCODE(1, 0)

static void test_failures_are_told_apart(void **state)
{
    static const struct {
        int wait_status;
        enum ks_verdict verdict;
        const char *log, *cause;
    } cases[] = {
        {0, KS_COMPILED, "a.c:1:1: warning: No space left on device"},
        {FAILED, KS_REJECTED, "error.c: In function 'f':\nerror.c:3:9: error: 'x' undeclared\n",
         "'x' undeclared"},
        {FAILED, KS_REJECTED,
         "a.c:1:1: warning: error: no\na.c:2:5: error: expected ';'\n"
         "    2 | puts(\"Cannot allocate memory\")\n",
         "expected ';'"},
        {FAILED, KS_REJECTED, "a.c:2:2: error: #error memory exhausted\n"},
        {FAILED, KS_REJECTED, "a.cu(4): error #20: identifier \"x\" is undefined\n",
         "identifier \"x\" is undefined"},
        {W_EXITCODE(255, 0), KS_REJECTED, "ptxas error   : Entry function uses too much\n",
         "Entry function uses too much"},
        {FAILED, KS_REJECTED, "error: <unknown>:0:0: local memory (70000) exceeds limit\n",
         "local memory (70000) exceeds limit"},
        {FAILED, KS_REFUSED, "a.c:1:10: fatal error: x.h: No such file or directory\n"},
        {FAILED, KS_REFUSED, "a.cu(1): catastrophic error: cannot open source file \"x.h\"\n"},
        {FAILED, KS_REFUSED,
         "u.c:(.text+0x1): undefined reference to `f'\ncollect2: error: ld returned 1 exit status",
         "undefined reference to `f'"},
        {FAILED, KS_REFUSED, "", "the compiler failed without a message"},
        {FAILED, KS_REFUSED, "\nHIPRTC_ERROR_COMPILATION\n", "HIPRTC_ERROR_COMPILATION"},
        {SIGSEGV, KS_CRASHED, "a.c:1:1: error: first this\n"},
        {FAILED, KS_CRASHED, "a.c:9:1: internal compiler error: in expand, at expr.c:1\n"},
        {FAILED, KS_CRASHED, "nvcc error   : 'cicc' died due to signal 11 (Invalid memory)\n"},
        {SIGKILL, KS_KILLED, ""},
        {W_EXITCODE(128 + SIGTERM, 0), KS_KILLED, ""},
        {SIGABRT, KS_KILLED, "LLVM ERROR: out of memory\n"},
        {FAILED, KS_KILLED, "cc: internal compiler error: Killed (program cc1)\n"},
        {FAILED, KS_KILLED, "collect2: fatal error: ld terminated with signal 9 [Killed]\n"},
        {FAILED, KS_KILLED, "nvcc error   : 'ptxas' died due to signal 9 (Kill signal)\n"},
        {FAILED, KS_KILLED,
         "clang: error: unable to execute command: Killed\n"
         "clang: error: amdgcn-link command failed due to signal\n"},
        {FAILED, KS_KILLED, "\ncc1plus: out of memory allocating 65536 bytes\n"},
        {FAILED, KS_BROKEN, "a.c:9:1: fatal error: error writing to x.s: No space left on device"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *cause = ks_log_cause(cases[i].log);
        enum ks_verdict verdict = ks_verdict_of(cases[i].wait_status, cases[i].log);

        if (verdict != cases[i].verdict)
            fail_msg("verdict %d, not %d, for: %s", verdict, cases[i].verdict, cases[i].log);
        if (cases[i].cause)
            assert_string_equal(cause, cases[i].cause);
    }
}

static void test_a_long_log_keeps_its_first_error(void **state)
{
    g_autoptr(GString) log = g_string_new(NULL);

    for (int i = 0; i < 2000; i++)
        g_string_append(log, i == 1000 ? "/s+/1/tmp/a.c:1:1: error: this\n" : "a.c: warning: no\n");
    g_autofree char *tidy = ks_log_tidy(log->str, "/s+/1");
    assert_contains(tidy, "\na.c:1:1: error: this\n");
    assert_true(strlen(tidy) < 8192);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_failures_are_told_apart),
        cmocka_unit_test(test_a_long_log_keeps_its_first_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
