/* row_math.h - the arithmetic of row operators, with the same names on GPUs and on the CPU. */
#ifndef KS_KERNELS_ROW_MATH_H
#define KS_KERNELS_ROW_MATH_H

#if defined(__CUDACC__) || defined(__HIP__)
#include "gpu_element.h"
#else
#include "cpu_element.h"
#define KS_DEVICE inline __attribute__((always_inline))
#endif

namespace ks
{

constexpr float log2_e = 1.44269504f, largest_float = 3.40282347e38f;

#if defined(__CUDACC__) || defined(__HIP__)
KS_DEVICE float infinity()
{
    return bit_cast<float>(0x7f800000);
}

KS_DEVICE Element to_element(float x)
{
    return narrow<Element>(x);
}

KS_DEVICE float larger(float a, float b)
{
    return fmaxf(a, b);
}

/* These two are within 2 ulp, and flush subnormal numbers to zero. */
KS_DEVICE float power_of_two(float x)
{
#ifdef __HIP__
    return __builtin_amdgcn_exp2f(x);
#else
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#endif
}

KS_DEVICE float inverse(float x)
{
#ifdef __HIP__
    return __builtin_amdgcn_rcpf(x);
#else
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#endif
}
#else
using Element = element;
using i64 = int64_t;

#define logf __builtin_logf
#define expf __builtin_expf
#define sqrt __builtin_sqrt
#define rsqrtf(x) (1 / __builtin_sqrtf(x))

KS_DEVICE float infinity()
{
    return __builtin_inff();
}

KS_DEVICE Element to_element(float x)
{
    return narrow(x);
}

KS_DEVICE float larger(float a, float b)
{
    return a > b ? a : b;
}

/* For x up to 0, in a form that compilers vectorise. It gives 0 from -126.5 down. */
KS_DEVICE float power_of_two(float x)
{
    /* Floats of this size are whole numbers, and its low bits are the exponent's bias. */
    constexpr float shift = 12582912 + 127;
    const float bounded = larger(-127, x), shifted = bounded + shift;
    const float t = (bounded - (shifted - shift)) * (1 / log2_e);
    float series = 1.0f / 720;

    series = series * t + 1.0f / 120;
    series = series * t + 1.0f / 24;
    series = series * t + 1.0f / 6;
    series = series * t + 0.5f;
    series = series * t + 1;
    return (series * t + 1) * ks_float_from_bits(ks_float_bits(shifted) << 23);
}

KS_DEVICE float inverse(float x)
{
    return 1 / x;
}
#endif

KS_DEVICE float exponential(float x)
{
    return power_of_two(x * log2_e);
}

} // namespace ks
#endif
