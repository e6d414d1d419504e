#include <math.h>

#include "report/rates.h"
#include "tests/support/testing.h"

#define MIB (1024.0 * 1024)

static const struct ks_model gpu = {
    .peak_flops_32 = 1e12, .peak_flops_16 = 4e12, .peak_bytes = 1e12, .peak_margin = 1};
static const struct ks_model fp8_gpu = {
    .peak_flops_16 = 4e12, .peak_flops_8 = 8e12, .peak_margin = 1};
static const struct ks_model cpu = {.peak_flops_32 = 1e11, .peak_bytes = 1e10, .peak_margin = 8};
static const struct ks_model unknown = {.peak_margin = 1};

static void the_share_and_the_flag_follow_the_peaks(void **state)
{
    /* Each takes 100 us. */
    static const struct {
        const struct ks_model *model;
        double flops, bytes, input_bytes, share;
        int bits;
        bool warm, flagged;
    } cases[] = {
        {&gpu, 5e7, 1e7, 1e7, 0.5, 32},
        {&gpu, 5e7, 8e7, 8e7, 0.8, 32},
        {&gpu, 5e7, 0, 0, 0.125, 16},
        {&gpu, 3.9e8, 0, 0, 3.9, 32},
        {&gpu, 4.1e8, 0, 0, 4.1, 32, .flagged = true},
        {&gpu, 4.1e8, 0, 0, 1.025, 16, .warm = true, .flagged = true},
        {&gpu, 7e8, 0, 0, NAN, 8},
        {&fp8_gpu, 7e8, 1e9, 1e9, 0.875, 8},
        {&fp8_gpu, 9e8, 0, 0, 1.125, 8, .flagged = true},
        {&gpu, 0, 1.04e8, 1.04e8, 1.04, 32},
        {&gpu, 0, 1.06e8, 1.06e8, 1.06, 32, .flagged = true},
        {&gpu, 0, 1.06e8, 1.06e8, 1.06, 32, .warm = true},
        {&gpu, 0, 5e7, 1e9, 0.5, 32},
        {&gpu, 0, 1e8 + 256 * MIB, 5e7, 3.68435456, 32},
        {&gpu, 0, 1.1e8 + 256 * MIB, 5e7, 3.78435456, 32, .flagged = true},
        {&cpu, 7e7, 0, 0, 7, 32},
        {&cpu, 9e7, 0, 0, 9, 32, .flagged = true},
        {&unknown, 1e15, 1e15, 1e15, NAN, 32},
        {&gpu, 0, 0, 1e12, NAN, 32},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_problem_facts problem = {.flops = cases[i].flops,
                                           .bytes = cases[i].bytes,
                                           .operand_bits = cases[i].bits,
                                           .input_bytes = cases[i].input_bytes};
        struct ks_rates rates = ks_rates_of(cases[i].model, &problem, cases[i].warm, 100);

        assert_string_equal(test_format("%zu: %.6g %d", i, rates.peak_share, rates.flagged),
                            test_format("%zu: %.6g %d", i, cases[i].share, cases[i].flagged));
    }
}

static void no_time_gives_no_rates(void **state)
{
    struct ks_problem_facts problem = {.flops = 1e9, .bytes = 1e9, .input_bytes = 1000000000};
    struct ks_rates rates = ks_rates_of(&gpu, &problem, false, 0);

    assert_true(isnan(rates.tflops) && isnan(rates.gbps) && isnan(rates.peak_share));
    assert_false(rates.flagged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_share_and_the_flag_follow_the_peaks),
        cmocka_unit_test(no_time_gives_no_rates),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
