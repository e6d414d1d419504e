/* Exported libraries, built and called. */
#include <unistd.h>

#include "tests/export/shipping.h"

#define RAMP "=r<b>\"a', */ $(touch x) `m` @NAME@ ?\?/ \\p"

static const char *ramp_store(void)
{
    static const char *store;

    return store ? store : (store = sweep(FAMILIES "ramp.yaml", "cpu", 1));
}

static const char *altered_ramp(const char *sql)
{
    const char *copy = test_folder();

    assert_exits(test_start("cp", test_format("%s/ksweep.db", ramp_store()), copy), 0);
    alter(copy, sql);
    return copy;
}

static const char *export(const char *store, int status)
{
    const char *folder = test_format("%s/a library", test_folder());

    assert_exits(test_start(KSWEEP, "export", store, "--out", folder), status);
    return folder;
}

static void gemm_is_right_on_shapes_that_were_not_swept(void **state)
{
    const char *folder = test_folder();
    const char *store = sweep(
        test_write(
            test_folder(), "c.yaml",
            "family: gemm\nparameters: {tile_rows: [2, 6], tile_vectors: [2], panel_k: [64]}\n"
            "shapes: [{m: [1, 48], n: 64, k: 64}]\nsweeps: [{dtype: bf16}, {dtype: fp32}]\n"),
        "cpu", 0);

    assert_exits(test_start(KSWEEP, "export", store, "--out", folder, "--name", "mine"), 0);
    make_library(folder, "all");
    const char *caller = build_caller(folder, "gemm_caller.c", "-l:libmine.a");

    assert_string_equal(test_out(assert_exits(test_start(caller), 0)), "10 right\n");
    assert_contains(read_text(folder, "mine.h"), " *   b: in, bf16 [batch, n, k]\n");
}

static void a_shape_gets_the_nearest_kernel_that_allows_it(void **state)
{
    static const char *const lines[] = {
        "n=8: " RAMP "_tile2_stride1\n",
        "n=12: " RAMP "_tile3_stride1\n",
        "n=10: " RAMP "_tile2_stride1\n",
        "n=600: " RAMP "_tile5_stride1\n",
        "n=630: " RAMP "_tile3_stride1\n", /* which the nearest's entry refuses */
        "n=900: " RAMP "_tile2_stride1\n",
        "n=11 mode=add: for the nearest, " RAMP "_tile3_stride1, the constraint n % tile == 0 is",
        "n=7 mode=add: it was swept, and has no winner\n",
        "n=40000 mode=add: for the nearest, " RAMP "_tile5_stride1, a scalar does not fit its type",
        "n=0 mode=add: for the nearest, " RAMP "_tile2_stride1, a buffer is empty",
        "n=8 mode=ad: no shape with the same words",
        "3: the workspace has 0 bytes, and " RAMP "_tile2_stride1 needs 768\n",
        "3: workspace is NULL, or not aligned to 16 bytes\n"};
    const char *folder = export(ramp_store(), 1);

    make_library(folder, "all");
    const char *out = test_out(
        assert_exits(test_start(build_caller(folder, "ramp_caller.c", "-ltuned"), "8", "add", "12",
                                "add", "10", "add", "600", "add", "630", "add", "900", "take", "11",
                                "add", "7", "add", "40000", "add", "0", "add", "8", "ad"),
                     0));

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_contains(out, lines[i]);
    cJSON *table = cJSON_Parse(read_text(folder, "winners.json"));

    assert_string_equal(test_text(table, "tables/0/family"), RAMP);
    cJSON_Delete(table);
    assert_exits(test_start("c++", "-fsyntax-only", "-Wall", "-Werror", "-x", "c++",
                            test_format("%s/tuned.h", folder)),
                 0);
}

static void another_device_is_refused_by_the_field_that_differs(void **state)
{
    const char *folder = export(altered_ramp("UPDATE models SET name = 'Other \"CPU\"'"), 1);

    make_library(folder, "all");
    const char *caller = build_caller(folder, "ramp_caller.c", "-ltuned");

    assert_contains(test_out(test_run(caller, "8", "add")), "2: this device's name is '");
    assert_contains(test_out(test_run(caller, "8", "add")), "was tuned for 'Other \"CPU\"'");
    make_library(folder, "ANY_NAME=1");
    assert_contains(test_out(test_run(caller, "8", "add")), "n=8: ");
}

static void a_shape_whose_sweep_is_unfinished_gets_the_nearest_kernel(void **state)
{
    const char *folder = export(altered_ramp("UPDATE rankings SET stage = 0 WHERE id = 1;"
                                             "DELETE FROM measurements WHERE ranking = 1"),
                                1);

    make_library(folder, "all");
    assert_contains(read_text(folder, "winners.json"), "no instance has passed yet");
    assert_contains(
        test_out(test_run(build_caller(folder, "ramp_caller.c", "-ltuned"), "8", "add")),
        "n=8 mode=add: for the nearest, " RAMP "_tile3");
}

static void missing_code_is_compiled_and_another_compiler_is_named(void **state)
{
    const char *store = altered_ramp("UPDATE pins SET compiler = 'cc (It''s $(old)) 1.0'");
    const char *folder = test_folder();
    struct test_program *exporting =
        assert_exits(test_start(test_format("XDG_CACHE_HOME=%s", test_folder()), KSWEEP, "export",
                                store, "--out", folder),
                     1);

    assert_contains(test_out(exporting), "not in this machine's cache: 3.");
    assert_contains(test_out(exporting), "No kernel for n=7 mode=add: no instance has passed");
    assert_contains(test_err(make_library(folder, "all")), "are those of cc (It's $(old)) 1.0.");
    assert_contains(
        test_out(test_run(build_caller(folder, "ramp_caller.c", "-ltuned"), "9", "add")), "n=9: ");
    assert_string_equal(test_out(test_run("find", folder, "-name", "x")), "");
    /* Exporting again leaves none of that code. */
    assert_exits(test_start(KSWEEP, "export", ramp_store(), "--out", folder), 1);
    assert_string_equal(test_err(make_library(folder, "from-source")), "");
}

static void bad_requests_are_refused_and_lose_nothing(void **state)
{
    const char *taken = test_folder(), *store = ramp_store();
    const struct {
        const char *flag, *value, *message;
    } cases[] = {{"--out", taken, "has files that are no export's"},
                 {"--name", "a-b", "--name takes a name for C"},
                 {"--format", "csv", "--format takes c or json"},
                 {"--device", "hip", "no rankings to export for that --device"},
                 {"--max-kernels", "0", "from 1 to"}};

    test_write(taken, "code/mine.c", "mine");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(test_err(assert_exits(
                            test_start(KSWEEP, "export", store, cases[i].flag, cases[i].value), 2)),
                        cases[i].message);
    assert_string_equal(read_text(taken, "code/mine.c"), "mine");
}

static const char *call_weigh(const char *store)
{
    const char *folder = export(store, 0), *gpus = g_getenv("STAND_IN_FOLDER");

    assert_int_equal(symlink(STAND_IN, test_format("%s/libamdhip64.so.6", folder)), 0);
    make_library(folder, "from-source");
    return test_out(assert_exits(
        test_start("ASAN_OPTIONS=detect_leaks=0", test_format("LD_LIBRARY_PATH=%s", folder),
                   build_caller(folder, "weigh_caller.c", "-ltuned -l:libamdhip64.so.6"),
                   test_format("%s/0.captures", gpus)),
        0));
}

static void a_module_runs_on_each_gpu_and_its_scratch_is_filled_when_it_must_be(void **state)
{
    use_stand_in(2);
    g_setenv("KSWEEP_HIPRTC", "no-hiprtc.so", TRUE);
    const char *store = sweep(FAMILIES "weigh.yaml", "hip", 0);

    assert_string_equal(call_weigh(store), "first: filled\nagain: kept\n"
                                           "first: filled\nagain: kept\n"
                                           "unswept: filled\ndedicated: filled\n"
                                           "captured: filled\ncaptured and dedicated: kept\n"
                                           "after a graph: filled\nagain: filled\n");
    assert_contains(
        test_err(assert_exits(
            test_start(KSWEEP, "export", store, ramp_store(), "--out", test_folder()), 2)),
        "a library has one back end");
    alter(store, "UPDATE models SET units = 228");
    assert_contains(call_weigh(store),
                    "this device's units are 304, but tuned_weigh was tuned for 228");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_is_right_on_shapes_that_were_not_swept),
        cmocka_unit_test(a_shape_gets_the_nearest_kernel_that_allows_it),
        cmocka_unit_test(another_device_is_refused_by_the_field_that_differs),
        cmocka_unit_test(a_shape_whose_sweep_is_unfinished_gets_the_nearest_kernel),
        cmocka_unit_test(missing_code_is_compiled_and_another_compiler_is_named),
        cmocka_unit_test(bad_requests_are_refused_and_lose_nothing),
        cmocka_unit_test(a_module_runs_on_each_gpu_and_its_scratch_is_filled_when_it_must_be),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
