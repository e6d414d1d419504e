/* Real profiles, which are kept beside the project. */
#include <string.h>

#include "tests/workload/profile/fixture.h"

#define SAMPLES KS_TEST_ROOT "/../shared/data/profiles/"

enum { FILE_NAME, LAUNCHES, NAMES, TOTAL_NS, TOP_NS, LINKED, TOP_NAME, COLUMN_COUNT };

static struct ks_profile *read_sample(const char *name)
{
    return fixture_read(test_format(SAMPLES "%s", name));
}

static void skip_without_samples(void)
{
    if (!g_file_test(SAMPLES, G_FILE_TEST_IS_DIR))
        skip();
}

static void add_kernel_times(GHashTable *times, const GPtrArray *hotspots)
{
    for (size_t i = 0; i < hotspots->len; i++) {
        const GArray *kernels = ((const struct ks_hotspot *)hotspots->pdata[i])->kernels;

        for (size_t j = 0; j < kernels->len; j++) {
            struct ks_kernel_time kernel = g_array_index(kernels, struct ks_kernel_time, j);
            size_t before_ns = GPOINTER_TO_SIZE(g_hash_table_lookup(times, kernel.name));

            g_hash_table_insert(times, (void *)kernel.name,
                                GSIZE_TO_POINTER(before_ns + kernel.time_ns));
        }
    }
}

static void check_row(char **cells)
{
    g_autoptr(ks_profile) profile = read_sample(cells[FILE_NAME]);
    g_autoptr(GHashTable) times = g_hash_table_new(g_str_hash, g_str_equal);
    void *name, *time_ns, *top_name = "", *top_ns = NULL;
    GHashTableIter kernels;

    add_kernel_times(times, profile->hotspots);
    add_kernel_times(times, profile->transfers);
    for (g_hash_table_iter_init(&kernels, times);
         g_hash_table_iter_next(&kernels, &name, &time_ns);) {
        if (GPOINTER_TO_SIZE(time_ns) > GPOINTER_TO_SIZE(top_ns)) {
            top_ns = time_ns;
            top_name = name;
        }
    }

    const int64_t found[] = {[LAUNCHES] = profile->launches,
                             [NAMES] = g_hash_table_size(times),
                             [TOTAL_NS] = profile->time_ns,
                             [TOP_NS] = (int64_t)GPOINTER_TO_SIZE(top_ns),
                             [LINKED] = profile->linked_launches};
    for (int column = LAUNCHES; column <= LINKED; column++)
        assert_int_equal(found[column], g_ascii_strtoll(cells[column], NULL, 10));
    assert_true(g_str_has_prefix(top_name, cells[TOP_NAME]));
}

static void every_sample_has_its_expected_totals(void **state)
{
    skip_without_samples();

    g_autofree char *table = NULL;
    assert_true(g_file_get_contents(SAMPLES "expected.tsv", &table, NULL, NULL));

    g_auto(GStrv) lines = g_strsplit(g_strchomp(table), "\n", -1);
    assert_true(g_strv_length(lines) > 10);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", COLUMN_COUNT);

        check_row(cells);
    }
}

static void the_h100_traces_have_their_totals_and_leaders(void **state)
{
    skip_without_samples();

    g_autoptr(ks_profile) llama = read_sample("h100_llama_prefill.json.gz");
    g_autoptr(ks_profile) gpt2 = read_sample("h100_gpt2_train.json.gz");
    assert_int_equal(llama->launches, 182);
    assert_int_equal(llama->time_ns, 10043098);
    assert_string_equal(fixture_describe(llama, 1),
                        "matmul aten::mm m=2048 n=128256 k=4096 bf16: 2695498 ns, 1 calls");
    assert_int_equal(gpt2->launches, 337);
    assert_int_equal(gpt2->time_ns, 15427905);
    assert_string_equal(fixture_describe(gpt2, 1),
                        "matmul aten::mm m=4096 n=50257 k=768 fp16: 3102548 ns, 1 calls");
}

static void autokernel_s_report_gives_the_time_and_shapes_of_its_trace(void **state)
{
    skip_without_samples();

    g_autoptr(ks_profile) report = read_sample("profile_report.json");
    assert_in_range(report->time_ns, 390500, 391500);
    assert_contains(fixture_describe(report, 2), "matmul aten::addmm m=141 n=512 k=512 bf16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_has_its_expected_totals),
        cmocka_unit_test(the_h100_traces_have_their_totals_and_leaders),
        cmocka_unit_test(autokernel_s_report_gives_the_time_and_shapes_of_its_trace),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
