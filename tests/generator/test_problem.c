#include "tests/generator/fixture.h"

static const char family_text[] =
    "source: k.cu\nentry: k\nshapes: {m: 6, n: 10}\n"
    "reference: {entry: r, launch: {grid: units, block: 1}}\n"
    "parameters: {block: [32, 64]}\nruntime_parameters: {split: [1, 2]}\n"
    "constraints: [block <= 8 * m]\n"
    "launch: {grid: [cdiv(n, 4), split], block: block, shared: block * 4}\n"
    "flops: 2 * m * n * 7\ntolerance: {rtol: 1e-3}\n"
    "arguments:\n"
    "- {name: y, type: fp32, shape: [m, n], strides: [1, m + 2], role: out, zeroed: true}\n"
    "- {name: in, type: half, shape: [m, n]}\n"
    "- {name: rows, type: i32, shape: m, fill: {value: i * n}}\n"
    "- {name: labels, type: u32, shape: m, role: inout, fill: {min: 0, max: n - 1}}\n"
    "- {name: work, type: fp32, shape: (split - 1) * n, role: scratch}\n"
    "- {name: n, type: i16, value: -n * split}\n"
    "- {name: alpha, type: float, value: 1 / m}\n";

static struct ks_problem *open_problem(const struct ks_family *family, const char *shape)
{
    struct ks_error err;
    struct ks_problem *problem = ks_problem_open(family, shape, 132, &err);

    assert_succeeds(problem ? 0 : -1, err);
    return problem;
}

static void facts_follow_from_the_shape(void **state)
{
    g_autoptr(ks_family) family = fixture_open(family_text, "sm_90a");
    g_autoptr(ks_problem) problem = open_problem(family, "{\"m\":6,\"n\":10}");
    const struct ks_problem_facts *facts = ks_problem_facts(problem);

    assert_string_equal(facts->label, "m=6 n=10");
    assert_true(facts->flops == 840 && facts->bytes == 0 && facts->sum_length == 10);
    assert_true(facts->has_tolerance && facts->rtol == 1e-3 && facts->atol == 0);
    assert_int_equal(facts->operand_bits, 16);
    assert_int_equal(facts->input_bytes, 120 + 24 + 24);
    assert_int_equal(facts->output_bytes, 78 * 4 + 24);
}

static void calls_differ_in_scalars_scratch_and_launch(void **state)
{
    g_autoptr(ks_family) family = fixture_open(family_text, "gfx942");
    g_autoptr(ks_problem) problem = open_problem(family, "{\"m\":6,\"n\":10}");
    struct ks_call call;
    const struct ks_argument *arguments = call.arguments;
    int32_t element;

    assert_int_equal(ks_problem_call(problem, 3, &call, NULL), 0);
    assert_memory_equal(call.launches[0].grid, ((int64_t[]){3, 2, 1}),
                        sizeof call.launches[0].grid);
    assert_true(call.count == 7 && call.launches[0].block[0] == 64 &&
                call.launches[0].shared_bytes == 256);
    assert_true(arguments[0].count == 60 && arguments[0].extent == 78 && arguments[0].zeroed);
    assert_int_equal(arguments[0].fill, KS_FILL_NONE);
    assert_true(arguments[1].strides[0] == 10 && arguments[1].strides[1] == 1);
    assert_true(arguments[1].fill_min == -1 && arguments[1].fill_max == 1);
    assert_int_equal(arguments[2].fill, KS_FILL_FORMULA);
    assert_int_equal(ks_problem_given(problem, 2, KS_GIVEN_FILL, 5, 1, &element, NULL), 0);
    assert_int_equal(element, 50);
    assert_true(arguments[3].fill == KS_FILL_UNIFORM && arguments[3].fill_max == 9);
    assert_int_equal(arguments[4].extent, 10);
    assert_memory_equal(arguments[5].scalar, &(int16_t){-20}, sizeof(int16_t));
    assert_memory_equal(arguments[6].scalar, &(float){1.0F / 6}, sizeof(float));

    assert_int_equal(ks_problem_call(problem, KS_UNIT_REFERENCE, &call, NULL), 0);
    assert_true(call.launches[0].grid[0] == 132 && call.launches[0].block[0] == 1 &&
                call.launches[0].shared_bytes == 0);
    assert_true(arguments[4].count == 0 && arguments[4].extent == 0);
    assert_int_equal(ks_problem_call(problem, 4, &call, NULL), -1);
}

static void constraints_on_the_shape_rule_instances_out(void **state)
{
    g_autoptr(ks_family) family = fixture_open(family_text, "sm_90a");
    g_autoptr(ks_problem) problem = open_problem(family, "{\"m\":6,\"n\":10}");
    const char *constraint;

    assert_int_equal(ks_problem_allows(problem, 1, &constraint, NULL), 1);
    assert_int_equal(ks_problem_allows(problem, 2, &constraint, NULL), 0);
    assert_string_equal(constraint, "block <= 8 * m");
}

static void a_shortlist_binds_instances_but_no_baseline(void **state)
{
    g_autoptr(ks_family) family =
        fixture_open(CPU_HEAD ARGUMENTS "parameters: {p: [1, 2, 3]}\nshortlist: [p < 3, p < n]\n"
                                        "baselines: {name: old, instance: {p: 3}}",
                     "cpu");
    g_autoptr(ks_problem) problem = open_problem(family, "{\"n\":2}");

    assert_int_equal(ks_space_walk(ks_family_space(family), NULL, NULL, NULL), 2);
    assert_int_equal(ks_problem_allows(problem, 0, NULL, NULL), 1);
    assert_int_equal(ks_problem_allows(problem, 1, NULL, NULL), 0);
    assert_int_equal(ks_problem_allows(problem, KS_FIRST_BASELINE, NULL, NULL), 1);
}

static void an_empty_grid_fails_only_what_is_launched(void **state)
{
    g_autoptr(ks_family) family =
        fixture_open(GPU_HEAD ARGUMENTS "launch: {grid: n // 128, block: 128}", "sm_90a");
    g_autoptr(ks_problem) problem = open_problem(family, "{\"n\":64}");
    struct ks_call call;
    struct ks_error err;

    assert_int_equal(ks_problem_call(problem, 0, &call, &err), -1);
    assert_contains(err.text, "a grid's size must be at least 1, not 0, in 'n // 128' with n=64");
    assert_int_equal(ks_problem_call(problem, KS_UNIT_REFERENCE, &call, &err), 0);
}

static void a_block_that_no_device_can_launch_is_ruled_out(void **state)
{
    static const char text[] =
        GPU_HEAD ARGUMENTS "parameters: {rows: [32, 33], kib: [64, 65]}\n"
                           "launch: {grid: 1, block: [32, rows], shared: 1024 * kib}";
    static const struct {
        const char *arch;
        int64_t instance;
        const char *limit;
    } rows[] = {
        {"gfx942", 0}, {"gfx942", 1, "shared memory"}, {"gfx942", 2, "1024 threads"}, {"sm_90a", 1},
        {"sm_990", 1}, /* whose limit is not known */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = fixture_open(text, rows[i].arch);
        g_autoptr(ks_problem) problem = open_problem(family, "{\"n\":1}");
        const char *limit = NULL;

        assert_int_equal(ks_problem_allows(problem, rows[i].instance, &limit, NULL),
                         !rows[i].limit);
        if (rows[i].limit)
            assert_contains(limit, rows[i].limit);
    }
}

static void symbols_files_and_expected_values_must_suit_their_buffer(void **state)
{
#define GPU_WITH(keys)                                          \
    GPU_HEAD "launch: {grid: 1, block: 1}\narguments: [" OUTPUT \
             ",\n {name: x, type: u8, shape: n, " keys "}]"
    static const struct refusal rows[] = {
        {GPU_WITH("role: inout, symbol: x"), 6, "only an 'in' buffer"},
        {GPU_WITH("passed: false"), 6, "needs a 'symbol'"},
        {GPU_WITH("expected: i"), 6, "only an 'out' or 'inout' buffer"},
        {GPU_WITH("role: out, expected: i"), 6, "need a 'reference'"},
        {GPU_WITH("fill: {file: k.c, value: 1}"), 6, "a 'value' or a 'file'"},
        {GPU_WITH("fill: {file: k.c}"), 3, "k.c has 0 bytes, but the buffer 'x' has 64"},
        {CPU_HEAD "arguments: [" OUTPUT ",\n {name: x, type: u8, shape: n, symbol: x}]", 5,
         "only a GPU module"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_follow_from_the_shape),
        cmocka_unit_test(calls_differ_in_scalars_scratch_and_launch),
        cmocka_unit_test(constraints_on_the_shape_rule_instances_out),
        cmocka_unit_test(a_shortlist_binds_instances_but_no_baseline),
        cmocka_unit_test(an_empty_grid_fails_only_what_is_launched),
        cmocka_unit_test(a_block_that_no_device_can_launch_is_ruled_out),
        cmocka_unit_test(symbols_files_and_expected_values_must_suit_their_buffer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
