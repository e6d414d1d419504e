/* gemm_fp8_test.cc - every 8-bit float, against the decoder that checks results. The CPU kernel and
 * the references share ks_fp8_widen, so no sweep on a CPU can check it. */
#include "../../kernels/common/fp8.h"
#include "../../kernels/support/element.h"

#include <math.h>
#include <stdio.h>

namespace
{

struct Kind {
    const char *name;
    ks_format format;
    float largest;
};

const Kind kinds[] = {
    {"e4m3", {KS_FINITE, 1, 3}, 448},
    {"e5m2", {KS_IEEE, 1, 2}, 57344},
    {"e4m3fnuz", {KS_FNUZ, 1, 3}, 240},
    {"e5m2fnuz", {KS_FNUZ, 1, 2}, 57344},
};

bool widens_exactly(const Kind &kind)
{
    const ks_format format = kind.format;
    float largest = 0;

    for (unsigned bits = 0; bits < 256; bits++) {
        const float value =
            ks_fp8_widen(bits, 7 - format.mantissa_bits, format.encoding == KS_FNUZ);

        if (ks_is_finite(format, bits)) {
            if (value != ks_decode_element(format, bits))
                return false;
            largest = fmaxf(largest, value);
        } else if (format.encoding == KS_IEEE && bits % 4 == 0) {
            if (value != (bits < 128 ? INFINITY : -INFINITY))
                return false;
        } else if (!isnan(value)) {
            return false;
        }
    }
    return largest == kind.largest;
}

} // namespace

int main()
{
    for (const Kind &kind : kinds)
        printf("%s %s\n", widens_exactly(kind) ? "ok" : "FAILED", kind.name);
    return 0;
}
