/* The table of winners, from stores that are filled by hand. */
#include "export/library.h"
#include "tests/export/shipping.h"
#include "tests/report/fixture.h"

/* Leaves the table in the fixture's JSON, and returns the summary. */
static const char *export(struct fixture *fixture, int64_t most_kernels)
{
    struct ks_catalog_options options = {"lib", .backends = ~0U, .most_kernels = most_kernels};
    struct ks_error err;
    g_autoptr(ks_catalog) catalog = ks_catalog_read(fixture->store, &options, &err);
    g_autofree char *text = NULL;
    const char *summary;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    assert_non_null(catalog);
    ks_catalog_write_json(catalog, out);
    ks_catalog_write_summary(catalog, out);
    assert_int_equal(fclose(out), 0);
    cJSON_Delete(fixture->json);
    fixture->json = cJSON_ParseWithOpts(text, &summary, false);
    assert_non_null(fixture->json);
    return test_format("%s", summary);
}

/* The times of the instances 0, 1 and 2. With 0 one is unsupported, and with -1 wrong. */
static void add_shape(struct fixture *fixture, int n, double weight, const double times_us[3])
{
    fixture->weight = weight;
    add_ranking(fixture, scale_family(""), &test_gpu, test_format("{\"n\":%d}", n));
    for (int i = 0; i < 3; i++)
        if (times_us[i] > 0)
            add_time(fixture, i, times_us[i], 0, 2);
        else
            add_failure(fixture, i, times_us[i] < 0 ? KS_WRONG : KS_UNSUPPORTED, "no", "");
}

static void few_kernels_lose_least_over_the_weighted_shapes(void **state)
{
    struct fixture *f = *state;

    add_shape(f, 1, 100, (double[]){10, 12, 11});
    add_shape(f, 2, 1, (double[]){0, 100, 200});
    add_shape(f, 3, 1, (double[]){100, 150, 100.5});
    add_shape(f, 4, 1, (double[]){0, 0, 0});
    assert_contains(export(f, 0), "lib_scale_fp32 on Test GPU: 2 kernels for 4 shapes\n"
                                  "  No kernel for n=4: no instance has passed\n");
    assert_string_equal(json_at(f, "tables.0.loss"), "0");
    assert_string_equal(json_at(f, "tables.0.shapes.3"),
                        "{\"shape\":{\"n\":4},\"weight\":1,\"kernel\":null,\"name\":null,"
                        "\"time_us\":null,\"winner_us\":null,\"provisional\":null,"
                        "\"failure\":\"no instance has passed\"}");
    /* The first instance would lose least, but does not serve every shape. */
    assert_contains(export(f, 1), "that is 16.71% slower than the winners: the least possible.");
    assert_string_equal(json_at(f, "tables.0.kernels.0.parameters"),
                        "{\"unroll\":1,\"chunk\":192}");
    assert_string_equal(json_at(f, "tables.0.shapes.1.time_us"), "200");
    assert_string_equal(json_at(f, "tables.0.shapes.1.winner_us"), "100");
}

static void a_kernel_counts_only_where_it_passed(void **state)
{
    struct fixture *f = *state;

    add_shape(f, 1, 1, (double[]){10, 0, 0});
    add_shape(f, 2, 1, (double[]){-1, 20, 0});
    assert_contains(export(f, 1),
                    "  No kernel for n=2: none of the chosen kernels has passed on it\n"
                    "  scale_unroll1_chunk64 was wrong, crashed or hung on a shape");
    assert_string_equal(json_at(f, "tables.0.shapes.1.time_us"), "null");
    assert_string_equal(json_at(f, "tables.0.kernels.0.suspect"), "true");
}

static void a_kernel_that_hung_is_suspect_and_one_that_was_slow_is_not(void **state)
{
    struct fixture *f = *state;

    add_shape(f, 1, 1, (double[]){10, 0, 0});
    add_shape(f, 2, 1, (double[]){0, 2e7, 0});
    add_failure(f, 0, KS_TIMEOUT, "late", "");
    export(f, 0);
    assert_string_equal(json_at(f, "tables.0.kernels.0.suspect"), "false");
    add_shape(f, 3, 1, (double[]){0, 20, 0});
    add_failure(f, 0, KS_TIMEOUT, "late", "");
    export(f, 0);
    assert_string_equal(json_at(f, "tables.0.kernels.0.suspect"), "true");
}

static void the_summary_leaves_a_failures_log_to_the_table(void **state)
{
    struct fixture *f = *state;

    add_shape(f, 1, 1, (double[]){0, 0, 0});
    set_standing(f, (struct ks_standing){KS_STAGE_SETTLED, .failure = "no reference\nits log"});
    assert_contains(export(f, 0), "  No kernel for n=1: no reference\n");
    assert_contains(json_at(f, "tables.0.shapes.0.failure"), "its log");
}

static void sweeps_share_a_function_if_they_are_called_alike(void **state)
{
    static const char *const changes[] = {"", "parameters: {unroll: [16]}",
                                          "options: {dtype: [fp32], exact: [true]}\nname: scale_x",
                                          "options: {dtype: [fp32], exact: [false]}\nname: scale_x",
                                          "options: {dtype: [fp32_query]}"};
    struct fixture *f = *state;
    struct ks_model other = test_gpu;

    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        add_ranking(f, scale_family(changes[i]), &test_gpu, "{\"n\":1}");
        add_time(f, 0, 10 - (double)i, 0, 2);
    }
    other.units = 1;
    add_ranking(f, scale_family(""), &other, "{\"n\":1}");
    add_time(f, 0, 1, 0, 2);
    export(f, 0);
    assert_string_equal(json_at(f, "tables.0.shapes.0.name"), "\"scale_unroll16\"");
    assert_string_equal(json_at(f, "tables.1.function"), "\"lib_scale_fp32\"");
    assert_string_equal(json_at(f, "tables.1.units"), "1");
    assert_string_equal(json_at(f, "tables.2.function"), "\"lib_scale_x_fp32_exact\"");
    assert_string_equal(json_at(f, "tables.3.function"), "\"lib_scale_x_fp32\"");
    assert_string_equal(json_at(f, "tables.4.function"), "\"lib_scale_fp32_query_2\"");
}

static void cks_winners_are_listed_as_ck_lists_them(void **state)
{
    static const char hash[] = "0123456789012345678901234567890123456789";
    static const struct ks_model mi300 = {"MI300X", "hip", "gfx942", 304};
    struct fixture *f = *state;
    const char *folder = test_folder();
    struct ks_error err;

    /* The first and the last differ only in split_k. */
    for (int i = 0; i < 3; i++) {
        int64_t instance = (int64_t[]){3, 0, 2}[i];
        struct ks_stored_build build = {
            1, "gfx942", {"cc 1.0", "-O2", ""}, instance / 2 * 2, {hash, hash, "ksweep_call"}};

        add_ranking(
            f,
            "family: ck-gemm\nparameters: {tile_m: [128, 64], tile_n: 64, tile_k: 32, warp_m: 2,"
            " warp_n: 2, warp_tile_m: 16, warp_tile_n: 16, warp_tile_k: 16, pipeline: mem,"
            " epilogue: default, scheduler: intrawave, split_k: [1, 2]}\n",
            &mi300, test_format("{\"m\":%d,\"n\":256,\"k\":256}", 128 << i));
        add_time(f, instance, 10, 0, 2);
        assert_succeeds(ks_store_add_build(f->store, &build, &err), err);
    }
    g_autoptr(ks_catalog) catalog =
        ks_catalog_read(f->store, &(struct ks_catalog_options){"lib", .backends = ~0U}, &err);

    assert_succeeds(ks_library_write(catalog, folder, &err), err);
    assert_string_equal(
        read_text(folder, "lists/lib_ck_gemm_fp16_rcr/gemm_kernel_list.txt"),
        "gemm_fp16_rcr_mem_default_intrawave_False_False_False_False_128x64x32_2x2x1_16x16x16|"
        "128x64x32_2x2x1_16x16x16|mem_default_intrawave_False_False_False_False\n"
        "gemm_fp16_rcr_mem_default_intrawave_False_False_False_False_64x64x32_2x2x1_16x16x16|"
        "64x64x32_2x2x1_16x16x16|mem_default_intrawave_False_False_False_False\n");
    assert_string_equal(read_text(folder, "lists/lib_ck_gemm_fp16_rcr/gemm_kernel_count.txt"), "2");
    assert_contains(read_text(folder, "sources/1/bundle/ksweep-unit-2.hip"), "#define tile_m 64\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        report_test(few_kernels_lose_least_over_the_weighted_shapes),
        report_test(a_kernel_counts_only_where_it_passed),
        report_test(a_kernel_that_hung_is_suspect_and_one_that_was_slow_is_not),
        report_test(the_summary_leaves_a_failures_log_to_the_table),
        report_test(sweeps_share_a_function_if_they_are_called_alike),
        report_test(cks_winners_are_listed_as_ck_lists_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
