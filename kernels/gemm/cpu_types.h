/* cpu_types.h - the type of A and B, and that of C, on the CPU. */
#ifndef KS_GEMM_CPU_TYPES_H
#define KS_GEMM_CPU_TYPES_H
/* Gives C's type as `element`, with `narrow`. */
#include "../common/cpu_element.h"
#include "../common/fp8.h"

#if fp8_exponent_bits
typedef uint8_t operand;
#define widen_operand(x) ks_fp8_widen(x, fp8_exponent_bits, fp8_is_fnuz)
#else
typedef element operand;
#define widen_operand widen
#endif

#endif
