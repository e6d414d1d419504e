/* element.h - reading, writing and drawing elements of any format. Compiled for the host and for
 * GPUs, so it uses no library. */
#ifndef KS_ELEMENT_H
#define KS_ELEMENT_H
#include "format.h"

#if defined(__CUDACC__) || defined(__HIP__)
#define KS_INLINE static __device__ inline
#else
#define KS_INLINE static inline
#endif

typedef unsigned long long ks_bits;

union ks_double {
    ks_bits bits;
    double value;
};

KS_INLINE double ks_double_of(ks_bits bits)
{
    union ks_double both = {bits};

    return both.value;
}

KS_INLINE double ks_power_of_two(int exponent)
{
    return ks_double_of((ks_bits)(exponent + 1023) << 52);
}

KS_INLINE double ks_abs(double value)
{
    return value < 0 ? -value : value;
}

KS_INLINE int ks_is_float(struct ks_format format)
{
    return format.encoding >= KS_IEEE;
}

KS_INLINE ks_bits ks_sign_bit(struct ks_format format)
{
    return 1ULL << (8 * format.bytes - 1);
}

KS_INLINE int ks_bias(struct ks_format format)
{
    return (1 << (8 * format.bytes - format.mantissa_bits - 2)) - (format.encoding != KS_FNUZ);
}

KS_INLINE ks_bits ks_nan(struct ks_format format)
{
    return format.encoding == KS_FNUZ ? ks_sign_bit(format) : 2 * ks_sign_bit(format) - 1;
}

/* The magnitude bits of the largest finite number. */
KS_INLINE ks_bits ks_largest(struct ks_format format)
{
    ks_bits ones = ks_sign_bit(format) - 1;

    if (format.encoding == KS_IEEE)
        return ones - (1ULL << format.mantissa_bits);
    return format.encoding == KS_FINITE ? ones - 1 : ones;
}

KS_INLINE int ks_is_finite(struct ks_format format, ks_bits bits)
{
    return !ks_is_float(format) ||
           (bits != ks_nan(format) && (bits & (ks_sign_bit(format) - 1)) <= ks_largest(format));
}

KS_INLINE double ks_decode_element(struct ks_format format, ks_bits bits)
{
    ks_bits sign = ks_sign_bit(format), one = 1ULL << format.mantissa_bits;

    if (format.encoding == KS_UNSIGNED)
        return (double)bits;
    if (format.encoding == KS_SIGNED)
        return (double)(long long)((bits ^ sign) - sign);
    if (format.bytes == 8)
        return ks_double_of(bits);
    int exponent = (int)((bits & (sign - 1)) >> format.mantissa_bits);
    ks_bits mantissa = bits & (one - 1);
    double magnitude;
    if (!ks_is_finite(format, bits))
        magnitude =
            ks_double_of(format.encoding == KS_IEEE && !mantissa ? 0x7ffULL << 52 : 0xfffULL << 51);
    else
        magnitude =
            (double)(int)(exponent ? one + mantissa : mantissa) *
            ks_power_of_two((exponent ? exponent : 1) - ks_bias(format) - format.mantissa_bits);
    return bits & sign ? -magnitude : magnitude;
}

/* The nearest element to a finite value; one out of range gives the nearest end. */
KS_INLINE ks_bits ks_encode_element(struct ks_format format, double value)
{
    ks_bits sign = ks_sign_bit(format), ones = 2 * sign - 1;
    union ks_double both;

    if (format.encoding == KS_UNSIGNED)
        return value <= 0 ? 0 : value >= (double)ones ? ones : (ks_bits)value;
    if (format.encoding == KS_SIGNED)
        return value <= -(double)sign        ? sign
               : value >= (double)(sign - 1) ? sign - 1
                                             : (ks_bits)(long long)value & ones;
    both.value = value;
    if (format.bytes == 8)
        return both.bits;
    int exponent = (int)(both.bits >> 52 & 0x7ff) - 1023, least = 1 - ks_bias(format);
    if (exponent < least)
        exponent = least;
    /* A mantissa that rounds up to two carries into the exponent by itself. */
    double scaled = ks_abs(value) * ks_power_of_two(format.mantissa_bits - exponent);
    ks_bits magnitude =
        ((ks_bits)(exponent - least) << format.mantissa_bits) + ((unsigned)(2 * scaled) + 1) / 2;
    if (magnitude > ks_largest(format))
        magnitude = ks_largest(format);
    return magnitude && value < 0 ? sign | magnitude : magnitude;
}

KS_INLINE ks_bits ks_load(const void *data, int bytes, long long at)
{
    return bytes == 4   ? ((const unsigned *)data)[at]
           : bytes == 2 ? ((const unsigned short *)data)[at]
           : bytes == 1 ? ((const unsigned char *)data)[at]
                        : ((const ks_bits *)data)[at];
}

KS_INLINE void ks_store(void *data, int bytes, long long at, ks_bits bits)
{
    if (bytes == 4)
        ((unsigned *)data)[at] = (unsigned)bits;
    else if (bytes == 2)
        ((unsigned short *)data)[at] = (unsigned short)bits;
    else if (bytes == 1)
        ((unsigned char *)data)[at] = (unsigned char)bits;
    else
        ((ks_bits *)data)[at] = bits;
}

/* Number `at` of a stream of random bits: the SplitMix64 generator, which can start anywhere. */
KS_INLINE ks_bits ks_random(ks_bits seed, long long at)
{
    ks_bits bits = seed + (ks_bits)(at + 1) * 0x9e3779b97f4a7c15ULL;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}
#endif
