/* y = 2x, `passes` times over and `shift` elements off its place. Only its metadata is ever used:
 * tests/hip/runtime/kernels.c has what runs. */
#include <hip/hip_runtime.h>

extern "C" __global__ void __launch_bounds__(256)
    scale(volatile float *y, const float *x, int n, int passes, long long shift)
{
    __shared__ volatile float staged[256];

    for (int pass = 0; pass < passes; pass++) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            staged[threadIdx.x] = x[i];
            y[shift + i] = 2 * staged[threadIdx.x];
        }
    }
}

extern "C" __global__ void scale_reference(float *y, const float *x, int n, int, long long)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[i] = x[i] + x[i];
}
