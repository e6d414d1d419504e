/* The ck-gemm family as a worker sees it. */
#include "tests/generator/fixture.h"

#define FAMILY "family: ck-gemm\nshapes: {m: 256, n: 512, k: 9216}\n"

static void eight_bit_types_follow_the_target(void **state)
{
    static const char *const rows[][4] = {
        {"fp8", "gfx942", "fp8_e4m3fnuz", "fp16"}, {"bf8", "gfx90a", "fp8_e5m2fnuz", "fp16"},
        {"fp8", "gfx950", "fp8_e4m3", "fp16"},     {"bf8", "gfx950", "fp8_e5m2", "fp16"},
        {"bf16", "gfx942", "bf16", "bf16"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family =
            fixture_open(test_format(FAMILY "dtype: %s\n", rows[i][0]), rows[i][1]);
        size_t count;
        const struct ks_signature *arguments = ks_family_signature(family, &count);

        assert_string_equal(arguments[0].type->name, rows[i][3]);
        assert_string_equal(arguments[1].type->name, rows[i][2]);
        assert_contains(fixture_macros(family, 0),
                        test_format("#define input_format %s_format\n", rows[i][2]));
    }
}

static void layouts_reach_ck_and_the_reference_alike(void **state)
{
    g_autoptr(ks_family) family = fixture_open(FAMILY "layout: crr\n", "gfx942");

    assert_contains(fixture_macros(family, 0),
                    "#define ck_a_layout ColumnMajor\n#define ck_b_layout RowMajor\n");
    assert_contains(fixture_macros(family, 0), "#define a_is_k_major 0\n#define b_is_k_major 0\n");
}

static void splits_share_a_unit_and_widen_the_tolerance(void **state)
{
    g_autoptr(ks_family) whole = fixture_open(FAMILY "dtype: bf16\n", "gfx942");
    g_autoptr(ks_family) split =
        fixture_open(FAMILY "dtype: bf16\nparameters: {split_k: [1, 3]}\n", "gfx942");
    g_autoptr(ks_problem) problem = ks_problem_open(split, "{m: 256, n: 512, k: 9216}", 304, NULL);
    g_autoptr(GString) name = g_string_new(NULL);

    assert_contains(fixture_macros(whole, 0), "#define may_split 0\n");
    assert_contains(fixture_macros(split, 0), "#define may_split 1\n");
    assert_int_equal(ks_space_unit(ks_family_space(split), 1), 0);
    assert_true(ks_problem_facts(problem)->rtol == 4.0 / 128);
    assert_float_equal(ks_problem_facts(problem)->atol, 1.2544, 1e-4);
    ks_family_instance_name(split, 1, name);
    assert_string_equal(name->str,
                        "gemm_bf16_rcr_compv3_cshuffle_intrawave_False_False_False_False_"
                        "64x64x32_1x1x1_16x16x16_split_k3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_bit_types_follow_the_target),
        cmocka_unit_test(layouts_reach_ck_and_the_reference_alike),
        cmocka_unit_test(splits_share_a_unit_and_widen_the_tolerance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
