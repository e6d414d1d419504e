/* cpu_numbers_test.cc - every 16-bit float, and every tie between two. A CPU kernel and its
 * reference share these conversions, so no sweep can check them. */
#include "../../kernels/common/cpu_numbers.h"

#include <math.h>
#include <stdio.h>

namespace
{

struct Format {
    const char *name;
    int fraction_bits, bias;
    float (*widen)(uint16_t);
    uint16_t (*narrow)(float);
};

const Format formats[] = {
    {"bf16", 7, 127, ks_bf16_widen, ks_bf16_narrow},
    {"fp16", 10, 15, ks_fp16_widen, ks_fp16_narrow},
};

/* Takes infinity's bits for the next power of two, which is where rounding sees it. */
double magnitude(const Format &f, int bits)
{
    const int one = 1 << f.fraction_bits, exponent = bits / one;

    return ldexp(bits % one + (exponent ? one : 0),
                 (exponent ? exponent : 1) - f.bias - f.fraction_bits);
}

bool converts_exactly(const Format &f, int sign_bit)
{
    const int infinity = (2 * f.bias + 1) << f.fraction_bits;
    const float sign = sign_bit ? -1 : 1;

    for (int i = 0; i < infinity; i++) {
        const int bits = sign_bit | i;
        const float value = sign * magnitude(f, i);
        const float tie = sign * (magnitude(f, i) + magnitude(f, i + 1)) / 2;

        if (ks_float_bits(f.widen(bits)) != ks_float_bits(value) || f.narrow(value) != bits ||
            f.narrow(nextafterf(tie, 0)) != bits || f.narrow(tie) != bits + i % 2 ||
            f.narrow(nextafterf(tie, sign * INFINITY)) != bits + 1)
            return false;
    }
    return f.widen(sign_bit | infinity) == sign * INFINITY &&
           f.narrow(sign * INFINITY) == (sign_bit | infinity) &&
           isnan(f.widen(sign_bit | (infinity + 1))) && isnan(f.widen(f.narrow(sign * NAN)));
}

} // namespace

int main()
{
    for (const Format &f : formats)
        printf("%s %s\n", converts_exactly(f, 0) && converts_exactly(f, 0x8000) ? "ok" : "FAILED",
               f.name);
    return 0;
}
