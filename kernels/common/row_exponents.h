/* row_exponents.h - a sum of exponentials, as a summary for a row operator. */
#ifndef KS_KERNELS_ROW_EXPONENTS_H
#define KS_KERNELS_ROW_EXPONENTS_H
#include "row_math.h"

namespace ks
{

struct Summary {
    float peak; /* the largest element, but never -inf, which could not be subtracted from itself */
    float sum;  /* of exp(x - peak) */

    static KS_DEVICE Summary empty()
    {
        return {-largest_float, 0};
    }

    template <class Each> static KS_DEVICE Summary of(Each each, float)
    {
        Summary all = empty();

        each([&](float x) { all.peak = larger(x, all.peak); });
        each([&](float x) { all.sum += exponential(x - all.peak); });
        return all;
    }

    KS_DEVICE Summary operator+(Summary other) const
    {
        const float top = larger(peak, other.peak);

        return {top, sum * exponential(peak - top) + other.sum * exponential(other.peak - top)};
    }
};

} // namespace ks
#endif
