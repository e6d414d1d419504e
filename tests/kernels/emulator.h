/* emulator.h - runs a kernel's AMD code path on the host, with one fibre for each lane.
 * Include it before the kernel's source, in which a function's shared memory must be declared
 * `static __shared__` or `extern __shared__`. */
#ifndef KS_TEST_EMULATOR_H
#define KS_TEST_EMULATOR_H

#include <math.h>

#define __HIP__ 1
#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)

#include "../../kernels/support/element.h"

struct Index {
    unsigned x, y, z;
};

/* emulate_block sets only the x of the first three. */
extern Index threadIdx, blockIdx, blockDim, gridDim;

/* Runs one block to its end, calling `kernel(context)` in every lane. Each wave runs alone as far
 * as the next barrier, in rising order or `backwards`, so that a missing barrier gives wrong data.
 * Aborts if lanes disagree on where to wait. */
void emulate_block(unsigned block, unsigned threads, bool backwards, void (*kernel)(void *),
                   void *context);

/* Runs `kernel()` in every lane of a grid. `backwards` also reverses the order of its blocks. */
template <class Kernel>
void emulate_grid(unsigned blocks, unsigned threads, bool backwards, Kernel kernel)
{
    gridDim = {blocks, 1, 1};
    for (unsigned i = 0; i < blocks; i++)
        emulate_block(
            backwards ? blocks - 1 - i : i, threads, backwards,
            [](void *context) { (*(Kernel *)context)(); }, &kernel);
}

void __syncthreads();

unsigned __shfl(unsigned value, int source);

inline unsigned __shfl_xor(unsigned value, int mask)
{
    return __shfl(value, threadIdx.x ^ mask);
}

inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}

#define __builtin_amdgcn_exp2f exp2f
#define __builtin_amdgcn_rcpf(x) (1 / (x))

inline void __threadfence()
{
}

inline int atomicAdd(int *counter, int value)
{
    return (*counter += value) - value;
}

typedef float MfmaSums __attribute__((vector_size(16)));

/* The 16 x 16 MFMA with `count` values for each lane. Lane l gives A[l % 16][count * (l / 16) + e]
 * and B[count * (l / 16) + e][l % 16], and holds D[4 * (l / 16) + e][l % 16]. */
MfmaSums emulate_mfma(const float *a, const float *b, int count, MfmaSums c);

inline float mfma_value(short bf16_bits)
{
    const unsigned bits = (unsigned)bf16_bits << 16;
    float value;

    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

inline float mfma_value(_Float16 value)
{
    return value;
}

template <class Vector> MfmaSums emulate_mfma_16(Vector a, Vector b, MfmaSums c)
{
    float x[4], y[4];

    for (int e = 0; e < 4; e++) {
        x[e] = mfma_value(a[e]);
        y[e] = mfma_value(b[e]);
    }
    return emulate_mfma(x, y, 4, c);
}

inline MfmaSums emulate_mfma_32(float a, float b, MfmaSums c)
{
    return emulate_mfma(&a, &b, 1, c);
}

/* Lane l gives elements 8 * (l / 16) to 8 * (l / 16) + 7 of k, in rising bytes. */
inline MfmaSums emulate_mfma_8(int mantissa_bits, long a, long b, MfmaSums c)
{
    const ks_format format = {KS_FNUZ, 1, mantissa_bits};

    for (int half = 0; half < 2; half++) {
        float x[4], y[4];

        for (int e = 0; e < 4; e++, a >>= 8, b >>= 8) {
            x[e] = ks_decode_element(format, a & 0xff);
            y[e] = ks_decode_element(format, b & 0xff);
        }
        c = emulate_mfma(x, y, 4, c);
    }
    return c;
}

#define __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(a, b, c, ...) emulate_mfma_8(3, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8(a, b, c, ...) emulate_mfma_8(2, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, ...) emulate_mfma_16(a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, ...) emulate_mfma_16(a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, c, ...) emulate_mfma_32(a, b, c)

#endif
