/* cpu_element.h - the type that the macros dtype_is_bf16 and dtype_is_fp16 choose, or float, and
 * its conversions to and from float. */
#ifndef KS_KERNELS_CPU_ELEMENT_H
#define KS_KERNELS_CPU_ELEMENT_H
#include "cpu_numbers.h"

#if dtype_is_bf16
typedef uint16_t element;
#define widen ks_bf16_widen
#define narrow ks_bf16_narrow
#elif dtype_is_fp16
typedef uint16_t element;
#define widen ks_fp16_widen
#define narrow ks_fp16_narrow
#else
typedef float element;
#define widen(x) (x)
#define narrow(x) (x)
#endif

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

#endif
