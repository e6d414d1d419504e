/* cpu_numbers.h - 16-bit floats as bits, in C that compilers vectorise on any CPU.
 * Narrowing rounds to nearest even. */
#ifndef KS_KERNELS_CPU_NUMBERS_H
#define KS_KERNELS_CPU_NUMBERS_H
#include <stdint.h>

static inline float ks_float_from_bits(uint32_t bits)
{
    float x;

    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

static inline uint32_t ks_float_bits(float x)
{
    uint32_t bits;

    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float ks_bf16_widen(uint16_t x)
{
    return ks_float_from_bits((uint32_t)x << 16);
}

static inline uint16_t ks_bf16_narrow(float x)
{
    uint32_t bits = ks_float_bits(x);

    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static inline float ks_fp16_widen(uint16_t x)
{
    uint32_t magnitude = x & 0x7fffu;
    uint32_t normal = (magnitude << 13) + ((127 - 15) << 23);
    uint32_t subnormal = ks_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    /* Masks, since a compiler will not vectorise a branch around float arithmetic. */
    uint32_t is_subnormal = -(uint32_t)(magnitude < 0x400);
    uint32_t is_special = -(uint32_t)(magnitude >= 0x7c00);

    return ks_float_from_bits((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                              (0x7f800000 & is_special) | (x & 0x8000u) << 16);
}

static inline uint16_t ks_fp16_narrow(float x)
{
    uint32_t magnitude = ks_float_bits(x) & 0x7fffffff;
    uint32_t normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* Floats from 0.5 are 2^-24 apart, like fp16's subnormals, so the addition rounds. */
    uint32_t subnormal = ks_float_bits(ks_float_from_bits(magnitude) + 0.5f) - ks_float_bits(0.5f);
    uint32_t is_subnormal = -(uint32_t)(magnitude < ks_float_bits(0x1p-14f));
    uint32_t out = (subnormal & is_subnormal) | (normal & ~is_subnormal);

    out = out < 0x7c00 ? out : 0x7c00;
    out |= magnitude > 0x7f800000 ? 0x200 : 0;
    return out | (ks_float_bits(x) >> 16 & 0x8000);
}

#endif
