/* kernels/support/element.h, against the formats' published definitions. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/support/element.h"
#include "tests/support/testing.h"
#include "tests/worker/measure/formats.h"

enum specials { AS_IN_IEEE, NAN_IS_ALL_ONES, NAN_IS_MINUS_ZERO };

static const struct definition {
    const char *name;
    int exponent_bits, mantissa_bits, bias;
    enum specials specials;
    double largest;
    int nan_count;
} definitions[] = {
    {"fp16", 5, 10, 15, AS_IN_IEEE, 65504, 2046},
    {"bf16", 8, 7, 127, AS_IN_IEEE, 0x1.fep127, 254},
    {"fp8_e4m3", 4, 3, 7, NAN_IS_ALL_ONES, 448, 2},
    {"fp8_e5m2", 5, 2, 15, AS_IN_IEEE, 57344, 6},
    {"fp8_e4m3fnuz", 4, 3, 8, NAN_IS_MINUS_ZERO, 240, 1},
    {"fp8_e5m2fnuz", 5, 2, 16, NAN_IS_MINUS_ZERO, 57344, 1},
};

static unsigned sign_of(const struct definition *it)
{
    return 1U << (it->exponent_bits + it->mantissa_bits);
}

static double defined_value(const struct definition *it, unsigned code)
{
    unsigned sign = sign_of(it), steps = 1U << it->mantissa_bits;
    int exponent = (int)(code % sign / steps);
    double fraction = (double)(code % steps) / steps;
    double magnitude =
        exponent ? ldexp(1 + fraction, exponent - it->bias) : ldexp(fraction, 1 - it->bias);

    if (it->specials == AS_IN_IEEE && exponent == (1 << it->exponent_bits) - 1)
        magnitude = fraction > 0 ? NAN : INFINITY;
    if ((it->specials == NAN_IS_ALL_ONES && code % sign == sign - 1) ||
        (it->specials == NAN_IS_MINUS_ZERO && code == sign))
        magnitude = NAN;
    return code >= sign ? -magnitude : magnitude;
}

static void every_code_decodes_as_defined(void **state)
{
    for (size_t row = 0; row < G_N_ELEMENTS(definitions); row++) {
        const struct definition *it = &definitions[row];
        struct ks_format format = FORMAT(it->name);
        double largest = 0;
        int nan_count = 0;

        for (unsigned code = 0; code < 2 * sign_of(it); code++) {
            double expected = defined_value(it, code), found = ks_decode_element(format, code);

            if (isnan(expected) ? !isnan(found)
                                : found != expected || !signbit(found) != !signbit(expected))
                fail_msg("%s 0x%x is %g, not %g", it->name, code, found, expected);
            assert_int_equal(ks_is_finite(format, code), !!isfinite(expected));
            nan_count += !!isnan(found);
            largest = isfinite(found) ? fmax(largest, found) : largest;
        }
        assert_true(largest == it->largest);
        assert_true(ks_decode_element(format, ks_largest(format)) == it->largest);
        assert_int_equal(nan_count, it->nan_count);
        assert_true(isnan(defined_value(it, (unsigned)ks_nan(format))));
    }
}

static void values_encode_to_the_nearest_code(void **state)
{
    for (size_t row = 0; row < G_N_ELEMENTS(definitions); row++) {
        const struct definition *it = &definitions[row];
        struct ks_format format = FORMAT(it->name);

        for (unsigned code = 0; defined_value(it, code) < it->largest; code++) {
            double low = defined_value(it, code), high = defined_value(it, code + 1);

            assert_int_equal(ks_encode_element(format, low), code);
            assert_int_equal(ks_encode_element(format, low + 0.499 * (high - low)), code);
            assert_int_equal(ks_encode_element(format, low + 0.501 * (high - low)), code + 1);
            assert_int_equal(ks_encode_element(format, -high), sign_of(it) + code + 1);
        }
    }
}

static void values_out_of_range_stay_finite(void **state)
{
    for (size_t row = 0; row < G_N_ELEMENTS(definitions); row++) {
        const struct definition *it = &definitions[row];
        struct ks_format format = FORMAT(it->name);
        const double beyond[] = {1.07 * it->largest, 2 * it->largest, DBL_MAX};

        for (size_t i = 0; i < G_N_ELEMENTS(beyond); i++) {
            assert_true(defined_value(it, ks_encode_element(format, beyond[i])) == it->largest);
            assert_true(defined_value(it, ks_encode_element(format, -beyond[i])) == -it->largest);
        }
        /* A negative zero would be NaN in the FNUZ formats. */
        assert_true(defined_value(it, ks_encode_element(format, -DBL_MIN)) == 0);
        assert_true(defined_value(it, ks_encode_element(format, -0.0)) == 0);
    }
}

static void wide_floats_agree_with_the_processor(void **state)
{
    for (long long i = 0; i < 100000; i++) {
        ks_bits bits = ks_random(7, i);
        uint32_t half = (uint32_t)bits;
        float single;
        double wide;

        memcpy(&single, &half, sizeof single);
        memcpy(&wide, &bits, sizeof wide);
        assert_int_equal(ks_is_finite(FORMAT("fp32"), half), !!isfinite(single));
        assert_int_equal(ks_is_finite(FORMAT("fp64"), bits), !!isfinite(wide));
        if (isfinite(single)) {
            assert_true(ks_decode_element(FORMAT("fp32"), half) == single);
            assert_int_equal(ks_encode_element(FORMAT("fp32"), single), half);
        }
        if (isfinite(wide)) {
            assert_true(ks_decode_element(FORMAT("fp64"), bits) == wide);
            assert_int_equal(ks_encode_element(FORMAT("fp64"), wide), bits);
        }
    }
}

static void every_short_integer_decodes_and_encodes(void **state)
{
    static const struct {
        const char *name;
        int least, count;
    } cases[] = {{"i8", -128, 256}, {"u8", 0, 256}, {"i16", -32768, 65536}, {"u16", 0, 65536}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_format format = FORMAT(cases[i].name);

        for (int value = cases[i].least; value < cases[i].least + cases[i].count; value++) {
            ks_bits code = (ks_bits)(value < 0 ? value + cases[i].count : value);

            assert_true(ks_decode_element(format, code) == value);
            assert_int_equal(ks_encode_element(format, value), code);
            assert_true(ks_is_finite(format, code));
        }
    }
}

static void integers_saturate(void **state)
{
    static const struct {
        const char *name;
        ks_bits least, most;
    } cases[] = {{"i8", 0x80, 0x7f},
                 {"u8", 0, 0xff},
                 {"i32", 0x80000000, INT32_MAX},
                 {"u32", 0, UINT32_MAX},
                 {"i64", 1ULL << 63, INT64_MAX},
                 {"u64", 0, UINT64_MAX}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(ks_encode_element(FORMAT(cases[i].name), -0x1p64), cases[i].least);
        assert_int_equal(ks_encode_element(FORMAT(cases[i].name), 0x1p64), cases[i].most);
    }
}

static void a_store_touches_only_its_element(void **state)
{
    for (int bytes = 1; bytes <= 8; bytes *= 2) {
        void *data = g_malloc0(24);

        ks_store(data, bytes, 1, UINT64_MAX);
        for (int at = 0; at < 24; at++)
            assert_int_equal(ks_load(data, 1, at), at / bytes == 1 ? 0xff : 0);
        assert_int_equal(ks_load(data, bytes, 1), UINT64_MAX >> (64 - 8 * bytes));
        g_free(data);
    }
}

static void random_bits_are_those_of_splitmix64(void **state)
{
    assert_int_equal(ks_random(0, 0), 0xe220a8397b1dcdafULL);
    assert_int_equal(ks_random(0, 1), 0x6e789e6aa1b965f4ULL);
    assert_int_equal(ks_random(1234567, 0), 6457827717110365317ULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_decodes_as_defined),
        cmocka_unit_test(values_encode_to_the_nearest_code),
        cmocka_unit_test(values_out_of_range_stay_finite),
        cmocka_unit_test(wide_floats_agree_with_the_processor),
        cmocka_unit_test(every_short_integer_decodes_and_encodes),
        cmocka_unit_test(integers_saturate),
        cmocka_unit_test(a_store_touches_only_its_element),
        cmocka_unit_test(random_bits_are_those_of_splitmix64),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
