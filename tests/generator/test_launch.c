#include "tests/generator/fixture.h"

#define MATRIX "{name: y, type: bf16, shape: [6, n], role: out}"
#define PLAIN_LAUNCH "launch: {grid: 1, block: 1}\n"
#define WITH_MAP(keys) \
    PLAIN_LAUNCH "arguments: [{name: map, tensor_map: {of: y, " keys "}}, " MATRIX "]\n"
#define WITH_LAUNCH(keys) "launch: {grid: [32, 2], block: 1, " keys "}\n" ARGUMENTS
#define FOR_CUDA(keys) "entry: k\nshapes: {n: 64}\ncuda: {source: k.cu}\n" keys

static void make_call(const char *text, const char *arch, int64_t instance, struct ks_call *call)
{
    g_autoptr(ks_family) family = fixture_open(text, arch);
    g_autoptr(ks_problem) problem = ks_problem_open(family, "{\"n\":64}", 132, NULL);
    struct ks_error err;

    assert_succeeds(ks_problem_call(problem, instance, call, &err), err);
}

static void later_launches_are_made_where_they_are_wanted(void **state)
{
    static const char text[] =
        GPU_HEAD "reference: r\nruntime_parameters: {split: [1, 2]}\n" WITH_LAUNCH(
            "cluster: [split if backend == 'cuda' else 1], overlap: true, then: ["
            "{entry: sum, grid: 8 // (split - 1), block: 2, when: split > 1},"
            "{entry: last, grid: n, block: 3, shared: 40}]");
    struct ks_call call;
    const struct ks_launch *launches = call.launches;

    make_call(text, "sm_90a", 1, &call);
    assert_int_equal(call.launch_count, 3);
    assert_memory_equal(launches[0].cluster, ((int64_t[]){2, 1, 1}), sizeof launches->cluster);
    assert_true(launches[0].overlap && !launches[1].overlap && launches[1].grid[0] == 8);
    make_call(text, "gfx942", 0, &call);
    assert_true(call.launch_count == 2 && !launches[0].overlap);
    assert_true(launches[1].kernel == 2 && launches[1].shared_bytes == 40);
    make_call(text, "sm_90a", KS_UNIT_REFERENCE, &call);
    assert_true(call.launch_count == 1 && !launches[0].overlap && launches[0].grid[0] == 32);
}

static void first_launches_come_before_the_entry(void **state)
{
    static const char text[] =
        GPU_HEAD "reference: r\nruntime_parameters: {packs: [0, 1]}\n" WITH_LAUNCH(
            "then: {entry: last, grid: 3, block: 1}, first: ["
            "{entry: pack, grid: 1, block: 1, when: packs}, {entry: scan, grid: 2, block: 1}]");
    static const struct {
        int64_t instance;
        const char *kernels_and_grids;
    } rows[] = {{0, "2:2 0:32 3:3 "}, {1, "1:1 2:2 0:32 3:3 "}, {KS_UNIT_REFERENCE, "0:32 "}};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *found = "";
        struct ks_call call;

        make_call(text, "sm_90a", rows[i].instance, &call);
        for (size_t j = 0; j < call.launch_count; j++)
            found = test_format("%s%zu:%d ", found, call.launches[j].kernel,
                                (int)call.launches[j].grid[0]);
        assert_string_equal(found, rows[i].kernels_and_grids);
    }
}

static void a_map_follows_its_buffer_unless_it_says_otherwise(void **state)
{
    static const struct {
        const char *text;
        struct ks_tensor_map map;
    } rows[] = {
        {FOR_CUDA(WITH_MAP("box: [2, 64], swizzle: 128, l2_promotion: 256")),
         {1, 2, {6, 64}, {64, 1}, {2, 64}, 0, 128, 256}},
        {FOR_CUDA(WITH_MAP("box: [2, 8], shape: [5, 9], offset: n")),
         {1, 2, {5, 9}, {64, 1}, {2, 8}, 64}},
        {FOR_CUDA(WITH_MAP("box: [1, 1, 8], shape: [6, 4, 16]")),
         {1, 3, {6, 4, 16}, {64, 16, 1}, {1, 1, 8}}},
        {FOR_CUDA(WITH_MAP("box: [1, 8], shape: [1, 9], strides: [9, 1]")),
         {1, 2, {1, 9}, {16, 1}, {1, 8}}},
        {FOR_CUDA(WITH_MAP("box: [1, 1 // (n - 64)], when: n < 64")), {1}},
    };
    struct ks_call call;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        make_call(rows[i].text, "sm_90a", 0, &call);
        assert_memory_equal(&call.arguments[0].map, &rows[i].map, sizeof rows->map);
    }
}

static void what_a_device_would_refuse_is_known_before_compiling(void **state)
{
    static const struct {
        const char *text, *arch, *limit;
    } rows[] = {
        {FOR_CUDA(WITH_MAP("box: [257, 8]")), "sm_90a", "map has a box with sizes from 1 to 256"},
        {FOR_CUDA(WITH_MAP("box: [1, 4]")), "sm_90a", "rows are a multiple of 16 bytes"},
        {FOR_CUDA(WITH_MAP("box: [1, 64], swizzle: 64")), "sm_90a", "rows fit its swizzle"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], strides: [60, 1]")), "sm_90a", "outer strides"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], strides: [8, 2]")), "sm_90a", "last stride of 1"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], shape: [0, 8]")), "sm_90a", "sizes from 1 to 2^32"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], offset: 4")), "sm_90a", "an offset that is a multiple"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], offset: 8")), "sm_90a", "lies within its buffer"},
        {FOR_CUDA(PLAIN_LAUNCH "arguments: [{name: map, tensor_map: {of: y, box: [1, 8]}},"
                               " {name: y, type: bf16, shape: [1, n + 1], role: out}]\n"),
         "sm_90a", "whole 16-byte pieces of its output"},
        {FOR_CUDA(WITH_MAP("box: [1, 8]")), "sm_80", "tensor maps need CUDA and sm_90"},
        {GPU_HEAD WITH_MAP("box: [1, 8], when: n"), "gfx942", "tensor maps need CUDA and sm_90"},
        {FOR_CUDA(WITH_LAUNCH("cluster: [16, 2]")), "sm_90a", "at most 16 blocks"},
        {FOR_CUDA(WITH_LAUNCH("cluster: [1, 3]")), "sm_90a", "whole clusters"},
        {GPU_HEAD WITH_LAUNCH("cluster: n // 32"), "gfx942", "clusters need CUDA"},
        {GPU_HEAD WITH_LAUNCH("then: {entry: e, grid: 1, block: 2048}"), "gfx942", "1024 threads"},
    };
    struct ks_call call;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(rows[i].text, rows[i].arch);
        g_autoptr(ks_problem) problem = ks_problem_open(family, "{\"n\":64}", 132, NULL);
        const char *limit = "";

        assert_int_equal(ks_problem_allows(problem, 0, &limit, NULL), 0);
        assert_contains(limit, rows[i].limit);
        assert_int_equal(ks_problem_call(problem, KS_UNIT_REFERENCE, &call, NULL), 0);
    }
}

static void a_value_out_of_range_is_an_error_of_the_call(void **state)
{
    static const char *const rows[][2] = {
        {FOR_CUDA(WITH_LAUNCH("cluster: [2 & 1]")), "a cluster's size must be at least 1"},
        {FOR_CUDA(WITH_LAUNCH("cluster: [1, -1]")), "a cluster's size must be at least 1"},
        {FOR_CUDA(WITH_LAUNCH("shared: -n")), "shared memory must be at least 0"},
        {FOR_CUDA(WITH_LAUNCH("then: {entry: e, grid: n - 64, block: 1}")), "a grid's size"},
        {FOR_CUDA(WITH_MAP("box: [1, 0]")), "a box with sizes from 1"},
        {FOR_CUDA(WITH_MAP("box: [1, -8]")), "a box's size must be at least 0"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], swizzle: 48")), "swizzle must be 0, 32, 64 or 128"},
        {FOR_CUDA(WITH_MAP("box: [1, 8], strides: [2 ** 62, 1]")), "outer strides"},
    };
    struct ks_call call;
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(rows[i][0], "sm_90a");
        g_autoptr(ks_problem) problem = ks_problem_open(family, "{\"n\":64}", 132, NULL);

        assert_true(ks_problem_allows(problem, 0, NULL, NULL) >= 0);
        assert_int_equal(ks_problem_call(problem, 0, &call, &err), -1);
        assert_contains(err.text, rows[i][1]);
    }
}

static void slips_are_refused_at_their_line(void **state)
{
    static const struct refusal rows[] = {
        {GPU_HEAD WITH_MAP("box: [1, 8]"), 5, "only CUDA has tensor maps"},
        {CPU_HEAD WITH_MAP("box: [1, 8]"), 5, "only a CUDA module takes tensor maps"},
        {GPU_HEAD WITH_LAUNCH("cluster: 2"), 4, "only CUDA has clusters"},
        {FOR_CUDA(WITH_MAP("box: 8")), 5, "for each of the map's dimensions: 2, not 1"},
        {FOR_CUDA(WITH_MAP("swizzle: 32")), 5, "needs the key 'box'"},
        {FOR_CUDA(WITH_MAP("box: 8, shape: [1, 1, 1, 1, 1, 8]")), 5, "at most 5 dimensions"},
        {FOR_CUDA(PLAIN_LAUNCH "arguments: [{name: m, tensor_map: {of: m}}, " MATRIX "]"), 5,
         "no buffer among the arguments is named 'm'"},
        {FOR_CUDA(PLAIN_LAUNCH "arguments: {name: m, type: u8, tensor_map: {of: m}}"), 5,
         "no 'type' of its own"},
        {GPU_HEAD WITH_LAUNCH("then: {grid: 1, block: 1}"), 4, "needs the key 'entry'"},
        {GPU_HEAD WITH_LAUNCH("when: n"), 4, "when"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_launches_are_made_where_they_are_wanted),
        cmocka_unit_test(first_launches_come_before_the_entry),
        cmocka_unit_test(a_map_follows_its_buffer_unless_it_says_otherwise),
        cmocka_unit_test(what_a_device_would_refuse_is_known_before_compiling),
        cmocka_unit_test(a_value_out_of_range_is_an_error_of_the_call),
        cmocka_unit_test(slips_are_refused_at_their_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
