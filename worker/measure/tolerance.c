#include "worker/measure/tolerance.h"

#include <math.h>

#include "kernels/support/element.h"

struct ks_tolerance ks_tolerance_for(const struct ks_problem_facts *problem,
                                     struct ks_format format, double scale)
{
    if (problem->has_tolerance)
        return (struct ks_tolerance){problem->atol, problem->rtol};
    if (!ks_is_float(format))
        return (struct ks_tolerance){0, 0};

    double ulp = ldexp(1, -format.mantissa_bits);
    double sum_ulp = format.bytes == 8 && problem->operand_bits == 64 ? 0x1p-52 : 0x1p-23;
    /* Rounding errors of a sum add up as a random walk. Matrix cores truncate instead, so on
     * narrow operands a part grows with the length itself. */
    double summing = sum_ulp * (16 + 8 * sqrt(problem->sum_length) +
                                (problem->operand_bits < 32 ? problem->sum_length / 8 : 0));
    /* Near zero: wide types may flush subnormal numbers, and narrow ones round to them. */
    double least = ldexp(format.bytes >= 4 ? 1 : ulp, 1 - ks_bias(format));

    if (format.bytes >= 4)
        return (struct ks_tolerance){summing * scale + least, 32 * fmax(ulp, sum_ulp)};
    /* Two right answers can round to neighbours; 16-bit kernels also round what they keep. */
    if (format.bytes == 2)
        return (struct ks_tolerance){(summing + ulp / 2) * scale + least, 2 * ulp};
    return (struct ks_tolerance){summing * scale + least, ulp};
}
