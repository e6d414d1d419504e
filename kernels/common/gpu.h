/* gpu.h - what every GPU kernel needs, for CUDA and HIP, with no vendor header.
 * Kernels keep to C++14, which is what hiprtc compiles by default. */
#ifndef KS_KERNELS_GPU_H
#define KS_KERNELS_GPU_H

#define KS_DEVICE __device__ __forceinline__

/* Without the second bound, ptxas spills to fit more blocks on an SM. */
#ifdef __HIP__
#define KS_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#else
#define KS_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads, 1)
#endif

namespace ks
{

using i64 = long long;

/* HIP's host pass has no target, but must parse CDNA kernels. */
#if defined(__HIP__) && (defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__))
constexpr int wave_lanes = 64;
#else
constexpr int wave_lanes = 32;
#endif

/* The most that one lane moves in one instruction. */
#ifdef __HIP__
/* Clang leaves an array of structs in scratch memory when it is only ever copied whole. */
typedef unsigned Chunk __attribute__((vector_size(16)));
#else
struct alignas(16) Chunk {
    unsigned word[4];
};
#endif

constexpr int chunk_bytes = sizeof(Chunk);
template <class T> constexpr int chunk_elements = chunk_bytes / sizeof(T);

template <class To, class From> KS_DEVICE To copy_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
    To to;
#ifdef __HIP__
    __builtin_memcpy(&to, &from, sizeof to);
#else
    memcpy(&to, &from, sizeof to);
#endif
    return to;
}

/* By value, since CUDA would copy from global memory byte by byte. */
template <class To, class From> KS_DEVICE To bit_cast(From from)
{
    return copy_bits<To>(from);
}

template <class To, class From, int Count> KS_DEVICE To bit_cast(const From (&from)[Count])
{
    return copy_bits<To>(from);
}

template <class T> KS_DEVICE constexpr T lesser(T a, T b)
{
    return a < b ? a : b;
}

/* Division rounded up, for a > 0. Cannot overflow. */
KS_DEVICE unsigned cdiv(unsigned a, unsigned b)
{
    return (a - 1) / b + 1;
}

KS_DEVICE unsigned lane_index()
{
    return threadIdx.x % wave_lanes;
}

KS_DEVICE unsigned wave_index()
{
    return threadIdx.x / wave_lanes;
}

/* Whether every row of a dense matrix is a whole number of aligned chunks. */
template <class T> KS_DEVICE bool rows_are_chunks(const T *matrix, int row_length)
{
    return (unsigned long long)matrix % chunk_bytes == 0 && row_length % chunk_elements<T> == 0;
}

} // namespace ks
#endif
