/* y = 2x, in every way that a GPU kernel can go wrong. */
#include "faults.h"

__device__ int finished_calls;

__global__ void scale(volatile float *y, volatile float *x, int n)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;

    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = FIRST + thread; i < END(n); i += threads) {
            float value = 2 * x[i];

            if (fault == GIVES_NAN && i == n / 2)
                value = (value - value) / (value - value);
            if (fault == ONE_ELEMENT_OFF && i == n / 3)
                value += 1e-4F;
            if (fault == RIGHT_ONLY_ONCE && i == 0 && finished_calls++)
                continue;
            y[i] = value;
            if (fault == CHANGES_INPUT && i == 7)
                x[i] = x[i] + 1;
        }
    }
    if (fault == CRASHES)
        y[-(1LL << 44)] = 1;
    if (fault == EXITS)
#ifdef __HIP__
        __builtin_trap();
#else
        __trap();
#endif
    while (fault == HANGS)
        y[0] = 0;
}

__global__ void scale_reference(float *y, const float *x, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = x[i] + x[i];
}
