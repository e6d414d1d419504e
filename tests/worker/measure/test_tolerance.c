#include <math.h>

#include "kernels/support/element.h"
#include "tests/support/testing.h"
#include "tests/worker/measure/formats.h"
#include "worker/measure/tolerance.h"

static double allowed(const char *type, double sum_length, double scale, double expected)
{
    struct ks_problem_facts problem = {.sum_length = sum_length,
                                       .operand_bits = 8 * FORMAT(type).bytes};
    struct ks_tolerance tolerance = ks_tolerance_for(&problem, FORMAT(type), scale);

    return tolerance.absolute + tolerance.relative * fabs(expected);
}

static double rounded(const char *type, double value)
{
    return ks_decode_element(FORMAT(type), ks_encode_element(FORMAT(type), value));
}

static void a_familys_own_tolerance_stands(void **state)
{
    struct ks_problem_facts problem = {.has_tolerance = true, .atol = 0.5, .rtol = 0.25};
    static const char *const types[] = {"fp32", "i8"};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        struct ks_tolerance tolerance = ks_tolerance_for(&problem, FORMAT(types[i]), 100);

        assert_true(tolerance.absolute == 0.5 && tolerance.relative == 0.25);
    }
}

static void integers_must_be_exact(void **state)
{
    assert_true(allowed("i32", 4096, 1e6, 1e6) == 0);
    assert_true(allowed("u8", 1, 100, 100) == 0);
}

static void a_neighbour_passes_in_every_narrow_type(void **state)
{
    static const char *const types[] = {"fp16", "bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz"};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        struct ks_format format = FORMAT(types[i]);

        for (ks_bits code = 0; code < ks_largest(format); code++) {
            double value = ks_decode_element(format, code);

            assert_true(ks_decode_element(format, code + 1) - value <=
                        allowed(types[i], 1, 0, value));
        }
    }
}

static void a_flushed_subnormal_passes_in_wide_types(void **state)
{
    assert_true(allowed("fp32", 1, 0, 0) >= 0x1p-126);
    assert_true(allowed("fp64", 1, 0, 0) >= 0x1p-1022);
}

static void one_element_slightly_off_fails(void **state)
{
    static const struct {
        const char *type;
        double error;
    } cases[] = {{"fp64", 1e-13}, {"fp32", 1e-5}, {"fp16", 3e-3}, {"bf16", 0.025}, {"e4m3", 0.25}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_true(allowed(cases[i].type, 1, 1, 1) < cases[i].error);
}

static double draw(const char *type, long long at)
{
    return rounded(type, ldexp((double)(ks_random(1, at) >> 11), -52) - 1);
}

/* Dot products of values from -1 to 1, summed one by one in fp32, which is the worst honest order.
 */
static void an_honest_sum_passes_and_one_without_16_terms_fails(void **state)
{
    enum { OUTPUTS = 32 };
    static const char *const types[] = {"fp32", "fp16", "bf16"};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        for (int length = 64; length <= 16384; length *= 4) {
            const char *type = types[i];
            int caught = 0;

            for (long long output = 0; output < OUTPUTS; output++) {
                double exact = 0;
                float honest = 0, short_of_16 = 0;

                for (long long at = output * length; at < (output + 1) * length; at++) {
                    double term = draw(type, 2 * at) * draw(type, 2 * at + 1);

                    exact += term;
                    honest += (float)term;
                    short_of_16 += at % length < 16 ? 0 : (float)term;
                }
                exact = rounded(type, exact);
                double limit = allowed(type, length, sqrt(length) / 3, exact);
                assert_true(fabs(rounded(type, honest) - exact) <= limit);
                caught += fabs(rounded(type, short_of_16) - exact) > limit;
            }
            if (caught < OUTPUTS / 3)
                fail_msg("%s, %d terms: only %d outputs show the loss", type, length, caught);
        }
    }
}

static void narrow_operands_widen_a_wide_outputs_tolerance(void **state)
{
    struct ks_problem_facts wide = {.sum_length = 4096, .operand_bits = 64}, narrow = wide;

    narrow.operand_bits = 16;
    assert_true(ks_tolerance_for(&wide, FORMAT("fp64"), 1).absolute < 1e-12);
    assert_true(ks_tolerance_for(&narrow, FORMAT("fp64"), 1).absolute > 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_familys_own_tolerance_stands),
        cmocka_unit_test(integers_must_be_exact),
        cmocka_unit_test(a_neighbour_passes_in_every_narrow_type),
        cmocka_unit_test(a_flushed_subnormal_passes_in_wide_types),
        cmocka_unit_test(one_element_slightly_off_fails),
        cmocka_unit_test(an_honest_sum_passes_and_one_without_16_terms_fails),
        cmocka_unit_test(narrow_operands_widen_a_wide_outputs_tolerance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
