/* format.h - how an element's bits stand for a number. Compiled for the host and for GPUs. */
#ifndef KS_FORMAT_H
#define KS_FORMAT_H

enum ks_encoding {
    KS_SIGNED,
    KS_UNSIGNED,
    KS_IEEE,   /* the top exponent is for infinities and NaNs: fp64 to fp8_e5m2 */
    KS_FINITE, /* no infinity, and NaN is all ones: fp8_e4m3 */
    KS_FNUZ    /* no infinity, the bias is one higher, and NaN stands where -0 would */
};

struct ks_format {
    int encoding; /* enum ks_encoding */
    int bytes;
    int mantissa_bits; /* stored ones: 23 for fp32, 0 for integers */
};
#endif
