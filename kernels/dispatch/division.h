/* division.h - Python's `/`, `//` and `%`. ksweep and the libraries that it exports both use this.
 * No divisor is 0, and an integer one for `//` or `%` is not -1. */
#ifndef KS_DISPATCH_DIVISION_H
#define KS_DISPATCH_DIVISION_H
#include <math.h>
#include <stdint.h>

static inline uint64_t ks_magnitude(int64_t integer)
{
    return integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
}

/* Rounded once, even where the operands have more digits than a double. */
static inline double ks_divide_exactly(int64_t a, int64_t b)
{
    if (a == 0 || (ks_magnitude(a) | ks_magnitude(b)) >> 53 == 0)
        return (double)a / (double)b;

    int shift = 64 + __builtin_clzll(ks_magnitude(a));
    unsigned __int128 scaled = (unsigned __int128)ks_magnitude(a) << shift;
    unsigned __int128 quotient = (scaled / ks_magnitude(b)) | (scaled % ks_magnitude(b) != 0);
    return ldexp((a < 0) == (b < 0) ? (double)quotient : -(double)quotient, -shift);
}

static inline int64_t ks_floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a % b < 0) != (b < 0));
}

static inline int64_t ks_modulo(int64_t a, int64_t b)
{
    return a % b + (a % b != 0 && (a % b < 0) != (b < 0) ? b : 0);
}

static inline double ks_real_modulo(double a, double b)
{
    double remainder = fmod(a, b);

    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : copysign(remainder, b);
}

static inline double ks_real_floor_divide(double a, double b)
{
    double remainder = fmod(a, b);
    /* This is whole but for rounding, which floor(a / b) would let through: 1 // 0.1 is 9. */
    double quotient = (a - remainder) / b - (remainder != 0 && (remainder < 0) != (b < 0));
    double whole = floor(quotient);

    return quotient == 0 ? copysign(0, a / b) : whole + (quotient - whole > 0.5);
}
#endif
