/* cuda.h - declares what our kernels use of CUDA's device language, since clang 14 cannot parse the
 * toolkit's own headers. It is only for clang-tidy, which sees the code for sm_90a. */
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#define __CUDACC__

#define __global__ __attribute__((__global__))
#define __device__ __attribute__((__device__))
#define __host__ __attribute__((__host__))
#define __constant__ __attribute__((__constant__))
#define __shared__ __attribute__((__shared__))
#define __forceinline__ inline __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __launch_bounds__(...) __attribute__((__launch_bounds__(__VA_ARGS__)))
#define __grid_constant__

#include <__clang_cuda_builtin_vars.h>

typedef __SIZE_TYPE__ size_t;
struct alignas(16) float4 {
    float x, y, z, w;
};

__device__ void *memcpy(void *, const void *, size_t);
__device__ size_t __cvta_generic_to_shared(const void *);
__device__ void __syncwarp(unsigned = ~0U), __threadfence(), __trap();
__device__ long long clock64();
__device__ int __any_sync(unsigned, int);
__device__ unsigned __float_as_uint(float), atomicInc(unsigned *, unsigned);
__device__ float __uint_as_float(unsigned), expf(float), exp2f(float), logf(float), rsqrtf(float),
    fabsf(float), fminf(float, float), fmaxf(float, float), fmaf(float, float, float);
__device__ double exp(double), log(double), rint(double), sqrt(double), tanh(double);
template <class T> __device__ T __shfl_sync(unsigned, T, int, int = 32);
template <class T> __device__ T __shfl_xor_sync(unsigned, T, int, int = 32);
template <class T, class U> __device__ T atomicAdd(T *, U);
template <class T> __device__ T __ldcg(const T *);
template <class T> __device__ T atomicCAS(T *, T, T);
