/* The real ksweep and a real AMD compiler, on the stand-in runtime of tests/hip/runtime. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "util/file.h"
#include "util/intern.h"

#define STAND_IN KS_TEST_BUILD "/tests/hip/libamdhip64-stand-in.so"
#define SCALE "family: " KS_TEST_ROOT "/tests/hip/families/scale.yaml\n"
#define ONE_SHAPE "shapes: [{n: 1000}]\n"
#define GPU_0 "0000:c0:00.0"
#define GPU_1 "0000:c1:00.0"

static const char *hiprtc; /* the path that the environment gave, or NULL */
static const char *folder; /* of this test's GPUs */

static void install_gpus(int count)
{
    folder = test_folder();
    g_setenv("STAND_IN_FOLDER", folder, TRUE);
    g_setenv("STAND_IN_GPUS", test_format("%d", count), TRUE);
    g_setenv("KSWEEP_LOCK_DIR", folder, TRUE);
    g_setenv("KSWEEP_HIP", STAND_IN, TRUE);
    g_setenv("KSWEEP_HIPRTC", test_format("%s/no-hiprtc.so", folder), TRUE);
}

static void switch_off(const char *name)
{
    assert_int_equal(unlink(test_format("%s/%s", folder, name)), 0);
}

static const char *journal(void)
{
    g_autofree char *text = ks_file_read(test_format("%s/journal", folder), 1 << 20, NULL, NULL);

    return test_format("%s", text ? text : "");
}

struct run {
    struct test_program *program;
    const char *out;
};

static struct run start(const char *campaign)
{
    const char *own = test_folder(), *out = test_format("%s/out", own);

    return (struct run){test_start(KSWEEP, "run", test_write(own, "campaign.yaml", campaign),
                                   "--device", "hip", "--out", out, "--timeout", "600"),
                        out};
}

static const cJSON *finish(struct run run)
{
    assert_exits(run.program, 0);
    return test_report(run.out);
}

static void wait_for_note(struct run run, const char *note)
{
    test_until(strstr(journal(), note) || test_has_ended(run.program));
    if (!strstr(journal(), note))
        fail_msg("no \"%s\" in the journal; ksweep printed:\n%s", note, test_err(run.program));
}

static const char *many_shapes(int count)
{
    const char *text = SCALE "shapes:\n";

    for (int i = 0; i < count; i++)
        text = test_format("%s  - {n: %d}\n", text, 1000 + i);
    return text;
}

static int results_from(const cJSON *report, const char *address)
{
    const cJSON *ranking, *result;
    int count = 0;

    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        cJSON_ArrayForEach(result, test_json(ranking, "results"))
            count += g_str_equal(test_text(result, "address"), address);
    }
    return count;
}

static void check_gemm(const char *compiler)
{
    struct run run = start("family: gemm\ndtype: bf16\nlayout: rcr\n"
                           "parameters: {block_m: [64], block_n: [64], block_k: [32], stages: [2],"
                           " warp_m: [32], warp_n: [32, 64], split_k: [1, 2]}\n"
                           "shapes: [{m: 9, n: 7, k: 64}]\n");
    const cJSON *report = finish(run), *ranking = test_json(report, "rankings/0"), *result;
    /* The stand-in takes 100 us for each block, and 1 us for each of a block's threads. */
    static const double times_us[] = {228, 328, 356, 456};
    const double *time_us = times_us;

    assert_int_equal(test_number(report, "counts/ok"), 4);
    assert_string_equal(test_text(ranking, "device"), "AMD Instinct MI300X");
    assert_contains(test_text(ranking, "arch"), "gfx942");
    assert_contains(test_text(ranking, "compiler"), compiler);
    assert_string_equal(test_text(ranking, "state"), "final");
    cJSON_ArrayForEach(result, test_json(ranking, "results")) {
        double sums = 32 * test_number(result, "parameters/warp_n") / 64;
        double flops = 2 * 9 * 7 * 64, bytes = 2 * (9 * 64 + 7 * 64 + 9 * 7);

        assert_float_equal(test_number(result, "time_us"), *time_us, 0.01);
        assert_float_equal(1e6 * test_number(result, "tflops"), flops / *time_us, 0.01);
        assert_float_equal(test_number(result, "peak_share") * 5.3248e6, bytes / *time_us, 0.01);
        assert_in_range(test_number(result, "registers"), sums + 1, 256);
        assert_int_equal(test_number(result, "shared_bytes"), 2 * (64 + 64) * 32 * 2);
        assert_int_equal(test_number(result, "spill_bytes"), 0);
        time_us++;
    }
    assert_contains(test_out(run.program), "regs  LDS KiB");
}

static void gemm_from_clang_is_ranked_with_its_resources(void **state)
{
    install_gpus(1);
    check_gemm("clang");
}

static void gemm_from_hiprtc_is_ranked_with_its_resources(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* ASan's dlopen ignores the RUNPATH by which hiprtc finds its own compiler. */
#endif
    if (!hiprtc)
        skip();
    install_gpus(1);
    g_setenv("KSWEEP_HIPRTC", hiprtc, TRUE);
    check_gemm("hiprtc");
}

static void doctor_lists_each_gpu_with_its_peaks(void **state)
{
    install_gpus(2);
    const char *out = test_out(assert_exits(test_start(KSWEEP, "doctor"), 0));

    assert_contains(out, "AMD Instinct MI300X, gfx942:sramecc+:xnack-, 304 compute units, "
                         "192 GiB, HIP 6.4, " GPU_0);
    assert_contains(out, GPU_1);
    assert_contains(out, "1307 TFLOP/s, 5325 GB/s");
    assert_contains(out, "uses the hip back end.");
}

static void a_runtime_without_gpus_is_refused_by_name(void **state)
{
    install_gpus(0);
    struct test_program *program = test_wait(start(SCALE ONE_SHAPE).program);

    assert_int_not_equal(program->status, 0);
    assert_contains(test_err(program), "the HIP runtime sees no device");
}

static void the_real_runtime_has_every_symbol(void **state)
{
    g_autofree char *beside = g_path_get_dirname(hiprtc ? hiprtc : "");
    const char *runtime = test_format("%s/libamdhip64.so", beside);

    if (!hiprtc || access(runtime, R_OK) < 0 || access("/dev/kfd", F_OK) == 0)
        skip();
    install_gpus(0);
    g_setenv("KSWEEP_HIP", runtime, TRUE);
    /* A conda build needs its own libstdc++, and libzmq would load the system's first. */
    const char *cxx = test_format("%s/libstdc++.so.6", beside);
    const char *preload = test_format("LD_PRELOAD=%s", access(cxx, R_OK) == 0 ? cxx : "");
    /* The runtime is asked for devices only once every symbol is bound. */
    assert_contains(test_out(test_run(preload, KSWEEP, "doctor")),
                    "the HIP runtime sees no device");
}

static void the_flush_empties_the_infinity_cache(void **state)
{
    install_gpus(1);
    const cJSON *ranking = test_json(finish(start(SCALE ONE_SHAPE)), "rankings/0");
    const char *flush = strstr(journal(), "flushes ");

    assert_non_null(flush);
    assert_true(g_ascii_strtoll(flush + strlen("flushes "), NULL, 10) > 256 << 20);
    for (int passes = 1; passes <= 3; passes++)
        assert_float_equal(test_number(test_result(ranking, "passes", passes), "time_us"),
                           20 * passes, 0.01);
}

static void a_warm_sweep_finds_its_inputs_in_the_cache(void **state)
{
    install_gpus(1);
    const cJSON *report = finish(start(SCALE ONE_SHAPE "cache: warm\n"));

    assert_float_equal(test_number(report, "rankings/0/results/0/time_us"), 10, 0.01);
    assert_null(strstr(journal(), "flushes"));
}

static void a_memory_fault_is_one_crash(void **state)
{
    install_gpus(1);
    const cJSON *report = finish(
        start(SCALE ONE_SHAPE "parameters: {passes: [1], shift: [0, 0x100000000000], lds: [0]}\n"));
    const cJSON *crash = test_json(report, "rankings/0/results/1");

    assert_int_equal(test_number(report, "counts/ok"), 1);
    assert_int_equal(test_number(report, "counts/crash"), 1);
    assert_true(test_number(crash, "parameters/shift") > 0);
    assert_contains(test_text(crash, "cause"), "signal 6");
    assert_contains(test_text(crash, "detail"), "Memory access fault by GPU");
}

static void a_refused_launch_is_unsupported(void **state)
{
    static const struct {
        const char *parameter;
        int allowed, refused;
        const char *cause;
    } cases[] = {
        {"threads", 256, 512, "HIP error 719"}, /* above the kernel's launch bounds */
        {"threads", 256, 2048, "at most 1024 threads"},
        {"lds", 65536 - 1024, 65536, "too much shared memory"}, /* with its static 1,024 */
    };

    install_gpus(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *name = cases[i].parameter;
        const cJSON *report =
            finish(start(test_format(SCALE ONE_SHAPE "parameters: {passes: [1], %s: [%d, %d]}\n",
                                     name, cases[i].allowed, cases[i].refused)));
        const cJSON *ranking = test_json(report, "rankings/0");
        const cJSON *allowed = test_result(ranking, name, cases[i].allowed);
        const cJSON *refused = test_result(ranking, name, cases[i].refused);

        assert_string_equal(test_text(allowed, "status"), "ok");
        assert_int_equal(test_number(allowed, "shared_bytes"),
                         1024 + test_number(allowed, "parameters/lds"));
        assert_string_equal(test_text(refused, "status"), "unsupported");
        assert_contains(test_text(refused, "cause"), cases[i].cause);
    }
}

#define EXTENDED_SCALE "extends: " KS_TEST_ROOT "/tests/hip/families/scale.yaml\n" ONE_SHAPE

static void a_later_launch_is_inside_the_time(void **state)
{
    install_gpus(1);
    const cJSON *ranking =
        test_json(finish(start(EXTENDED_SCALE
                               "runtime_parameters: {passes: 3, again: [0, 1]}\n"
                               "launch: {grid: 1, block: 256, overlap: true, then: {when: again,\n"
                               "         entry: scale_reference, grid: 1, block: 64}}\n")),
                  "rankings/0");

    /* The later kernel finds x in the cache. */
    for (int again = 0; again <= 1; again++)
        assert_float_equal(test_number(test_result(ranking, "again", again), "time_us"),
                           60 + 10 * again, 0.01);
}

static void a_later_launch_with_too_much_lds_is_unsupported(void **state)
{
    install_gpus(1);
    const cJSON *ranking = test_json(
        finish(start(EXTENDED_SCALE
                     "entry: scale_reference\n"
                     "runtime_parameters: {passes: 1, lds: [64512, 65536]}\n"
                     "launch: {grid: 1, block: 64,\n"
                     "         then: {entry: scale, grid: 1, block: 256, shared: lds}}\n")),
        "rankings/0");

    assert_string_equal(test_text(test_result(ranking, "lds", 64512), "status"), "ok");
    assert_string_equal(test_text(test_result(ranking, "lds", 65536), "status"), "unsupported");
}

static void the_hosts_compiler_builds_a_baseline_with_the_toolkit(void **state)
{
    const char *toolkit = test_folder();

    install_gpus(1);
    test_write(toolkit, "include/vendor.h",
               "#ifdef __HIP_PLATFORM_AMD__\n#define BUSY 5\n#endif\n");
    g_setenv("HIP_PATH", toolkit, TRUE);
    const cJSON *report = finish(
        start(EXTENDED_SCALE "texts: {v.c: \"#include <vendor.h>\\nint v(float *y, void *stream) "
                             "{ return BUSY; }\"}\n"
                             "baselines: {name: vendor, source: v.c, entry: v, arguments: y}\n"));
    g_unsetenv("HIP_PATH");

    assert_int_equal(test_number(report, "counts/ok"), 3);
    if (g_getenv("ROCM_PATH"))
        skip();
    assert_string_equal(test_text(report, "rankings/0/baselines/0/cause"), "its entry returns 5");
}

static void every_gpu_works_at_once(void **state)
{
    enum { GPUS = 4, SHAPES = 12 };

    install_gpus(GPUS);
    for (int gpu = 0; gpu < GPUS; gpu++)
        test_write(folder, test_format("%d.hold", gpu), "1");
    struct run run = start(many_shapes(SHAPES));
    for (int gpu = 0; gpu < GPUS; gpu++)
        wait_for_note(run, test_format("%d waits", gpu));
    for (int gpu = 0; gpu < GPUS; gpu++)
        switch_off(test_format("%d.hold", gpu));

    const cJSON *report = finish(run);
    assert_int_equal(test_number(report, "counts/ok"), 3 * SHAPES);
    assert_int_equal(cJSON_GetArraySize(test_json(report, "rankings")), SHAPES);
    for (int gpu = 0; gpu < GPUS; gpu++)
        assert_contains(journal(), test_format("%d runs scale\n", gpu));
    assert_null(strstr(test_err(run.program), "retired"));
}

/* GPU 1 records results while GPU 0 is held. Then it goes bad, with a fault that brings on a new
 * runner and so a new check. */
static void check_retirement(const char *ailment, const char *reason)
{
    enum { SHAPES = 12 };

    install_gpus(2);
    test_write(folder, "0.hold", "1");
    test_write(folder, "1.hold", "4");
    struct run run = start(many_shapes(SHAPES));
    wait_for_note(run, "0 waits");
    wait_for_note(run, "1 waits");
    test_until(results_from(test_report(run.out), GPU_1) > 0);

    test_write(folder, ailment, "");
    test_write(folder, "1.fault", "");
    switch_off("1.hold");
    test_wait_for(run.program, "is retired, and its results will be measured again");
    assert_contains(test_err(run.program), GPU_1);
    assert_contains(test_err(run.program), reason);
    switch_off("0.hold");

    const cJSON *report = finish(run), *ranking;
    assert_int_equal(test_number(report, "counts/ok"), 3 * SHAPES);
    assert_int_equal(results_from(report, GPU_0), 3 * SHAPES);
    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        assert_string_equal(test_text(ranking, "state"), "final");
        assert_float_equal(test_number(ranking, "results/0/time_us"), 20, 0.01);
    }
}

static void a_gpu_that_fails_the_known_good_kernel_is_retired(void **state)
{
    check_retirement("1.wrong", "wrong results for a known-good kernel");
}

static void a_gpu_that_is_slower_than_its_peers_is_retired(void **state)
{
    check_retirement("1.slow", "and its peers");
}

static void a_run_fails_when_its_only_gpu_is_bad(void **state)
{
    install_gpus(1);
    test_write(folder, "0.wrong", "");
    struct run run = start(SCALE ONE_SHAPE);

    assert_contains(test_err(assert_exits(run.program, 1)), "no AMD Instinct MI300X is left");
    assert_null(strstr(journal(), "runs scale"));
}

/* Whoever waits for a turn holds the first byte of the lock's file. */
static bool someone_waits_for_gpu_0(void)
{
    struct flock first = {.l_type = F_WRLCK, .l_len = 1};
    int lock = open(test_format("%s/ksweep-0000-c0-00-0.lock", folder), O_RDWR | O_CLOEXEC);

    assert_int_equal(fcntl(lock, F_GETLK, &first), 0);
    close(lock);
    return first.l_type != F_UNLCK;
}

static void two_runs_take_turns_on_one_gpu(void **state)
{
    install_gpus(1);
    test_write(folder, "0.hold", "1");
    struct run first = start(many_shapes(8));
    wait_for_note(first, "0 waits");
    struct run second = start(many_shapes(8));
    test_until(someone_waits_for_gpu_0() || strstr(journal(), "overlaps"));
    switch_off("0.hold");

    assert_int_equal(test_number(finish(first), "counts/ok"), 24);
    assert_int_equal(test_number(finish(second), "counts/ok"), 24);
    assert_null(strstr(journal(), "overlaps"));
}

/* Without this, the test above could pass because the stand-in sees nothing. */
static void runs_that_share_no_lock_are_seen_to_overlap(void **state)
{
    install_gpus(1);
    test_write(folder, "0.hold", "1");
    struct run first = start(SCALE ONE_SHAPE);
    wait_for_note(first, "0 waits");
    g_setenv("KSWEEP_LOCK_DIR", test_folder(), TRUE);
    struct run second = start(SCALE ONE_SHAPE);
    wait_for_note(second, "0 overlaps");
    switch_off("0.hold");
    finish(first);
    finish(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_from_clang_is_ranked_with_its_resources),
        cmocka_unit_test(gemm_from_hiprtc_is_ranked_with_its_resources),
        cmocka_unit_test(doctor_lists_each_gpu_with_its_peaks),
        cmocka_unit_test(a_runtime_without_gpus_is_refused_by_name),
        cmocka_unit_test(the_real_runtime_has_every_symbol),
        cmocka_unit_test(the_flush_empties_the_infinity_cache),
        cmocka_unit_test(a_warm_sweep_finds_its_inputs_in_the_cache),
        cmocka_unit_test(a_memory_fault_is_one_crash),
        cmocka_unit_test(a_refused_launch_is_unsupported),
        cmocka_unit_test(a_later_launch_is_inside_the_time),
        cmocka_unit_test(a_later_launch_with_too_much_lds_is_unsupported),
        cmocka_unit_test(the_hosts_compiler_builds_a_baseline_with_the_toolkit),
        cmocka_unit_test(every_gpu_works_at_once),
        cmocka_unit_test(a_gpu_that_fails_the_known_good_kernel_is_retired),
        cmocka_unit_test(a_gpu_that_is_slower_than_its_peers_is_retired),
        cmocka_unit_test(a_run_fails_when_its_only_gpu_is_bad),
        cmocka_unit_test(two_runs_take_turns_on_one_gpu),
        cmocka_unit_test(runs_that_share_no_lock_are_seen_to_overlap),
    };

    hiprtc = ks_intern(g_getenv("KSWEEP_HIPRTC"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
