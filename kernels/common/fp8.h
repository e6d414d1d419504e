/* fp8.h - the value of an 8-bit float, in C for the CPU and, after gpu.h, for GPUs. */
#ifndef KS_KERNELS_FP8_H
#define KS_KERNELS_FP8_H

/* `exponent_bits` is 4 or 5. */
#ifdef KS_DEVICE
KS_DEVICE
#else
static inline
#endif
float ks_fp8_widen(unsigned bits, int exponent_bits, int is_fnuz)
{
    const int fraction_bits = 7 - exponent_bits;
    const int bias = (1 << (exponent_bits - 1)) - 1 + is_fnuz;
    const unsigned magnitude = bits & 0x7f;
    union {
        unsigned bits;
        float value;
    } wide = {(magnitude << (23 - fraction_bits)) + ((127 - bias) << 23)};

    if (magnitude >> fraction_bits == 0)
        wide.value = (float)magnitude / (float)(1 << (bias - 1 + fraction_bits));
    if (is_fnuz ? bits == 0x80 : magnitude == 0x7f)
        wide.bits = 0x7fc00000;
    else if (!is_fnuz && exponent_bits == 5 && magnitude >= 0x7c)
        wide.bits = 0x7f800000 | (magnitude & 3) << 21;
    wide.bits |= (bits & 0x80) << 24;
    return wide.value;
}

#endif
