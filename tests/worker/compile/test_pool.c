/* The pool's queue, and compilers that die or hang. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/worker/compile/rig.h"
#include "util/file.h"

#define ONCE "[ $(wc -l <\"$folder/compiles\") -gt 1 ] || "

/* The compiler is a script. For each unit that it is to compile, it adds its process id to the file
 * "compiles" and does `mischief` first. Unit n gives n / 2, so each has a twin. */
static void plan(struct rig *rig, const char *mischief)
{
    const char *script = test_write(rig->folder, "faulty-cc",
                                    test_format("#!/bin/sh\n"
                                                "folder='%s'\n"
                                                "case \"$*\" in *' -o '*)\n"
                                                "    if grep -q answer.c \"$1\"; then\n"
                                                "        echo $$ >>\"$folder/compiles\"\n"
                                                "        %s\n"
                                                "    fi\n"
                                                "esac\n"
                                                "exec cc \"$@\"\n",
                                                rig->folder, mischief));

    assert_int_equal(chmod(script, 0755), 0);
    test_write(rig->folder, "compiles", "");
    test_write(rig->folder, "answer.c", "int answer(int *y) { return value; }\n");
    rig_plan(rig,
             test_format("source: answer.c\nentry: answer\ncompiler: %s\n"
                         "parameters: {value: {min: 0, max: 7, step: 1}, unused: [0, 1]}\n"
                         "arguments: [{name: y, type: i32, shape: [1], role: out}]\n",
                         script),
             "cpu");
}

/* How many compiles have begun; `last` gets the process id of the latest. */
static int compiles(const struct rig *rig, long *last)
{
    g_autofree char *text = ks_file_read(test_format("%s/compiles", rig->folder), 4096, NULL, NULL);
    int count = 0;

    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1, count++)
        if (last)
            *last = strtol(line, NULL, 10);
    return count;
}

static bool has_ended(long pid)
{
    g_autofree char *status = ks_file_read(test_format("/proc/%ld/stat", pid), 4096, NULL, NULL);

    return !status || strstr(status, ") Z ");
}

static void assert_all_right(const struct rig *rig)
{
    void *buffer = NULL;

    assert_null(rig->failure);
    for (int i = 0; i < rig->build_count; i++)
        assert_int_equal(rig_call(&rig->builds[i], (void *[]){&buffer}, NULL),
                         rig->builds[i].unit / 2);
}

static void test_a_twin_waits_without_a_process(void **state)
{
    struct rig *rig = *state;

    /* The first compile ends only once the second has begun, which takes the twin's process. */
    plan(rig, "until " ONCE "false; do sleep 0.01; done");
    rig_submit(rig, 0, 2);
    assert_all_right(rig);
    assert_int_equal(compiles(rig, NULL), 2);
    assert_int_equal(rig_compiled(rig), 2);
}

static void test_killed_compilers_are_retried_with_fewer_jobs(void **state)
{
    static const char *const deaths[] = {
        "kill -KILL $$",
        "kill -TERM $$",
        "kill -KILL $PPID",
        "{ echo 'cc: fatal error: Killed signal terminated program cc1' >&2; exit 1; }",
    };
    struct rig *rig = *state;

    for (int i = 0; i < (int)G_N_ELEMENTS(deaths); i++) {
        rig_restart(rig, 2);
        plan(rig, test_format(ONCE "%s", deaths[i]));
        rig_submit(rig, 2L * i, 2L * i + 1);
        assert_all_right(rig);
        assert_int_equal(compiles(rig, NULL), 2);
        assert_contains(rig->notice, "1 of 2 jobs");
    }
}

static void test_jobs_recover_after_a_kill(void **state)
{
    struct rig *rig = *state;

    plan(rig, ONCE "kill -KILL $$");
    rig_submit(rig, 0, 9);
    assert_non_null(rig->notice);
    for (int unit = 10; unit < 16; unit++)
        ks_pool_submit(rig->pool, RIG_PLAN, unit);
    rig_wait(ks_pool_running(rig->pool) == 2);
}

static void test_faults_of_the_host_stop_the_pool(void **state)
{
    static const char *const faults[][2] = {
        {"kill -KILL $$", "runs alone"},
        {"echo 'as: x.o: No space left on device' >&2; exit 1", "No space left"},
    };
    struct rig *rig = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        plan(rig, faults[i][0]);
        rig_submit(rig, 0, 1);
        assert_contains(rig->failure, faults[i][1]);
        assert_int_equal(rig->build_count, 0);
        rig_restart(rig, 2);
    }
    plan(rig, ":");
    assert_false(rig_build(rig, 0).cached);
}

static void test_a_cache_that_cannot_be_written_stops_the_pool(void **state)
{
    struct rig *rig = *state;

    test_write(test_root(), "cache", "a file, where a folder should be");
    plan(rig, ":");
    rig_submit(rig, 0, 0);
    assert_contains(rig->failure, "XDG_CACHE_HOME");
}

static void test_a_second_crash_is_an_error_that_is_not_cached(void **state)
{
    struct rig *rig = *state;

    plan(rig, "kill -SEGV $$");
    rig_reject(rig, 0, "signal 11");
    assert_int_equal(compiles(rig, NULL), 2);
    plan(rig, ONCE "kill -ABRT $PPID");
    assert_false(rig_build(rig, 0).cached);
    assert_null(rig->notice);
}

static void test_a_hung_compiler_is_killed(void **state)
{
    struct rig *rig = *state;
    long pid = 0;

    g_setenv("KSWEEP_COMPILE_TIMEOUT", "2", TRUE);
    rig_restart(rig, 2);
    plan(rig, ONCE "exec sleep 600");
    rig_reject(rig, 0, "KSWEEP_COMPILE_TIMEOUT");
    assert_int_equal(compiles(rig, &pid), 1);
    rig_wait(has_ended(pid));
    assert_false(rig_build(rig, 0).cached);
}

static void test_a_bad_timeout_is_refused(void **state)
{
    struct ks_error err;

    g_setenv("KSWEEP_COMPILE_TIMEOUT", "soon", TRUE);
    assert_null(ks_pool_create(1, NULL, NULL, &err));
    assert_int_equal(err.code, EINVAL);
}

static void test_a_held_pool_starts_nothing_and_keeps_its_order(void **state)
{
    struct rig *rig = *state;

    rig_restart(rig, 1);
    plan(rig, ":");
    ks_pool_hold(rig->pool, true);
    for (int unit = 4; unit >= 0; unit -= 2)
        ks_pool_submit(rig->pool, RIG_PLAN, unit);
    rig_wait(!g_main_context_pending(NULL));
    assert_int_equal(ks_pool_running(rig->pool), 0);
    assert_int_equal(ks_pool_waiting(rig->pool), 3);
    /* A worker says so after every event, which must not be one more. */
    ks_pool_hold(rig->pool, true);
    assert_false(g_main_context_pending(NULL));
    ks_pool_hold(rig->pool, false);
    rig_wait(rig->build_count == 3);
    for (int i = 0; i < 3; i++)
        assert_int_equal(rig->builds[i].unit, 4 - 2 * i);
}

static void test_forgotten_work_reaches_only_the_cache(void **state)
{
    struct rig *rig = *state;

    rig_restart(rig, 1);
    plan(rig, ":");
    for (int first = 0; first <= 4; first += 4) {
        rig->build_count = 0;
        ks_pool_submit(rig->pool, RIG_PLAN, first);
        ks_pool_submit(rig->pool, RIG_PLAN, first + 2);
        rig_wait(ks_pool_running(rig->pool) == 1);
        if (first)
            ks_pool_cancel(rig->pool);
        else {
            rig->is_answered = false;
            ks_pool_add_plan(rig->pool, RIG_PLAN, &rig->campaign->sweeps[0].spec, "cpu");
        }
        assert_int_equal(ks_pool_waiting(rig->pool), 0);
        rig_wait(rig->is_answered && !ks_pool_running(rig->pool));
        assert_int_equal(rig->build_count, 0);
        assert_true(rig_build(rig, first).cached);
        assert_false(rig_build(rig, first + 2).cached);
    }
}

static int scratch_folders(const struct rig *rig)
{
    g_autoptr(GDir) entries = g_dir_open(rig->folder, 0, NULL);
    int count = 0;

    for (const char *name; (name = g_dir_read_name(entries));)
        count += g_str_has_prefix(name, "ksweep-build-");
    return count;
}

static void test_only_stale_scratch_is_swept(void **state)
{
    struct rig *rig = *state;

    plan(rig, ":");
    test_write(rig->folder, test_format("ksweep-build-%s-killed/1/x", g_get_host_name()), "");
    struct ks_pool *other = ks_pool_create(1, NULL, NULL, NULL);
    assert_int_equal(scratch_folders(rig), 2);
    ks_pool_destroy(other);
    rig_build(rig, 0);
}

static void test_nothing_outlives_the_pool(void **state)
{
    struct rig *rig = *state;
    long pid = 0;

    plan(rig, "exec sleep 600");
    ks_pool_submit(rig->pool, RIG_PLAN, 0);
    rig_wait(compiles(rig, &pid));
    g_clear_pointer(&rig->pool, ks_pool_destroy);
    assert_int_equal(scratch_folders(rig), 0);
    rig_wait(has_ended(pid));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_twin_waits_without_a_process),
        RIG_TEST(test_killed_compilers_are_retried_with_fewer_jobs),
        RIG_TEST(test_jobs_recover_after_a_kill),
        RIG_TEST(test_faults_of_the_host_stop_the_pool),
        RIG_TEST(test_a_cache_that_cannot_be_written_stops_the_pool),
        RIG_TEST(test_a_second_crash_is_an_error_that_is_not_cached),
        RIG_TEST(test_a_hung_compiler_is_killed),
        RIG_TEST(test_a_bad_timeout_is_refused),
        RIG_TEST(test_a_held_pool_starts_nothing_and_keeps_its_order),
        RIG_TEST(test_forgotten_work_reaches_only_the_cache),
        RIG_TEST(test_only_stale_scratch_is_swept),
        RIG_TEST(test_nothing_outlives_the_pool),
    };

    rig_serve_if_compiler(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
