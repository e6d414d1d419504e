/* gemm's shortlist: it must be short, and still leave something for every shape. */
#include "tests/generator/fixture.h"

struct tally {
    const struct ks_problem *problem;
    int allowed, enough;
};

static bool count_allowed(void *context, int64_t instance)
{
    struct tally *tally = context;
    struct ks_error err;
    int verdict = ks_problem_allows(tally->problem, instance, NULL, &err);

    assert_succeeds(verdict, err);
    tally->allowed += verdict;
    return tally->allowed < tally->enough;
}

static int allowed_on(const struct ks_family *family, const char *shape, int enough)
{
    struct ks_error err;
    g_autoptr(ks_problem) problem = ks_problem_open(family, shape, 132, &err);
    struct tally tally = {problem, 0, enough};

    assert_succeeds(problem ? 0 : -1, err);
    ks_space_walk(ks_family_space(family), count_allowed, &tally, NULL);
    return tally.allowed;
}

static void every_shape_has_an_instance(void **state)
{
    static const char *const sweeps[][2] = {
        {"sm_90a", "dtype: bf16"},
        {"sm_90a", "dtype: fp16\nlayout: crr"},
        {"sm_90a", "dtype: fp8_e4m3"},
        {"sm_90a", "dtype: fp8_e5m2\nlayout: rrr"},
        {"sm_90a", "dtype: fp32"},
        {"sm_90a", "parameters: {stages: [3, 4]}"},
        {"sm_90a", "parameters: {wgmma: 0}"},
        {"sm_90a", "parameters: {block_k: 32}"},
        {"sm_80", "dtype: bf16"},
        {"gfx942", "dtype: bf16"},
        {"gfx942", "dtype: fp8_e4m3fnuz"},
    };
    static const int sides[] = {1, 9, 16, 40, 129, 1000, 70000}, depths[] = {1, 16, 8192};
    const size_t count = G_N_ELEMENTS(sides);

    for (size_t s = 0; s < G_N_ELEMENTS(sweeps); s++) {
        g_autoptr(ks_family) family =
            fixture_open(test_format("family: gemm\n%s", sweeps[s][1]), sweeps[s][0]);

        for (size_t i = 0; i < count * count * G_N_ELEMENTS(depths); i++) {
            const char *shape =
                test_format("{m: %d, n: %d, k: %d, batch: %d}", sides[i % count],
                            sides[i / count % count], depths[i / count / count], i % 5 ? 1 : 140);

            if (!allowed_on(family, shape, 1))
                fail_msg("none on %s with %s for %s", sweeps[s][0], sweeps[s][1], shape);
        }
    }
}

static void a_shape_has_few_instances_on_hopper(void **state)
{
    static const int heights[] = {1, 16, 128, 512, 4096};
    g_autoptr(ks_family) family = fixture_open("family: gemm", "sm_90a");

    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++) {
        const char *shape = test_format("{m: %d, n: 4096, k: 4096, batch: 1}", heights[i]);

        assert_in_range(allowed_on(family, shape, G_MAXINT), 20, 80);
    }
}

static void only_a_tiled_split_widens_the_cluster(void **state)
{
    static const struct {
        const char *schedule;
        int blocks;
    } rows[] = {{"tiled", 6}, {"cooperative", 2}};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(
            test_format(
                "family: gemm\nparameters: {block_m: 128, block_n: 128, block_k: 64, warp_m: 16,\n"
                "  warp_n: 128, wgmma: 1, cluster_m: 2, stages: 4, split_k: 3, schedule: %s}",
                rows[i].schedule),
            "sm_90a");
        g_autoptr(ks_problem) problem =
            ks_problem_open(family, "{m: 512, n: 512, k: 8192, batch: 1}", 132, NULL);
        struct ks_call call;
        struct ks_error err;

        assert_succeeds(ks_problem_call(problem, 0, &call, &err), err);
        assert_int_equal(call.launches[0].cluster[0], rows[i].blocks);
    }
}

static void a_copy_comes_first_and_a_sum_last_only_where_needed(void **state)
{
    enum { PACKED_A = 10, PACKED_B };
    static const struct {
        const char *layout, *shape;
        int split;
        size_t launches;
        int64_t packed_a, packed_b;
    } rows[] = {
        {"rcr", "m: 200, n: 128, k: 1000, batch: 1", 1, 1, 0, 0},
        {"rcr", "m: 200, n: 128, k: 1000, batch: 1", 5, 2, 0, 0},
        {"rcr", "m: 200, n: 128, k: 1001, batch: 1", 5, 3, 200 * 1024, 128 * 1024},
        {"rrr", "m: 200, n: 128, k: 1001, batch: 3", 1, 2, 3 * 200 * 1024, 0},
        {"crr", "m: 200, n: 128, k: 1001, batch: 1", 1, 1, 0, 0},
        {"crr", "m: 3, n: 128, k: 1000, batch: 1", 1, 2, 1000 * 8, 0},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(
            test_format(
                "family: gemm\nlayout: %s\nparameters: {block_m: 128, block_n: 128,\n"
                "  block_k: 64, warp_m: 16, warp_n: 128, wgmma: 1, cluster_m: 1, stages: 4,\n"
                "  split_k: %d, schedule: cooperative}",
                rows[i].layout, rows[i].split),
            "sm_90a");
        g_autoptr(ks_problem) problem =
            ks_problem_open(family, test_format("{%s}", rows[i].shape), 132, NULL);
        struct ks_call call;
        struct ks_error err;

        assert_int_equal(ks_problem_allows(problem, 0, NULL, &err), 1);
        assert_succeeds(ks_problem_call(problem, 0, &call, &err), err);
        assert_int_equal(call.launch_count, rows[i].launches);
        assert_int_equal(call.launches[rows[i].packed_a > 0].kernel, 0);
        assert_int_equal(call.arguments[PACKED_A].extent, rows[i].packed_a);
        assert_int_equal(call.arguments[PACKED_B].extent, rows[i].packed_b);
    }
}

/* A map of one row has no stride to break a rule, but its stores would pass the row's end. */
static void tma_stores_only_rows_of_whole_chunks(void **state)
{
    static const char gemm[] = "family: gemm\nparameters: {wgmma: 1, schedule: cooperative}";
    static const char mlp[] = "family: fused_mlp\nparameters: {wgmma: 1, block_m: 128}";
    static const struct {
        const char *campaign, *shape;
        int allowed;
    } rows[] = {
        {gemm, "{m: 1, n: 50257, k: 768, batch: 1}", 0},
        {gemm, "{m: 1, n: 50264, k: 768, batch: 1}", 1},
        {mlp, "{batch: 1, dim: 1, hidden: 1}", 0},
        {mlp, "{batch: 1, dim: 8, hidden: 8}", 1},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(rows[i].campaign, "sm_90a");

        assert_int_equal(allowed_on(family, rows[i].shape, 1), rows[i].allowed);
    }
}

static void the_portable_depth_is_a_power_of_two(void **state)
{
    g_autoptr(ks_family) family = fixture_open(
        "family: gemm\nlayout: crr\nparameters: {block_m: 64, block_n: 64, block_k: [48, 64],\n"
        "  warp_m: 32, warp_n: 32, stages: 2, split_k: 1}",
        "sm_80");

    assert_int_equal(allowed_on(family, "{m: 512, n: 512, k: 512, batch: 1}", G_MAXINT), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_has_an_instance),
        cmocka_unit_test(a_shape_has_few_instances_on_hopper),
        cmocka_unit_test(only_a_tiled_split_widens_the_cluster),
        cmocka_unit_test(a_copy_comes_first_and_a_sum_last_only_where_needed),
        cmocka_unit_test(tma_stores_only_rows_of_whole_chunks),
        cmocka_unit_test(the_portable_depth_is_a_power_of_two),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
