/* hip_prelude.h - the core of HIP's device language, for a clang that has no ROCm beside it.
 *
 * It comes before a unit's macros. Its own macros expand only to reserved names, since a parameter
 * may be called `shared` or `global`. */
#ifndef KS_HIP_PRELUDE_H
#define KS_HIP_PRELUDE_H

#define __global__ __attribute__((__global__))
#define __device__ __attribute__((__device__))
#define __host__ __attribute__((__host__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
#define __forceinline__ inline __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))

#define KS_HIP_BOUNDS(threads, waves, ...) \
    __attribute__((__amdgpu_flat_work_group_size__(1, threads), __amdgpu_waves_per_eu__(waves)))
#define __launch_bounds__(...) KS_HIP_BOUNDS(__VA_ARGS__, 1, 1)

#define KS_HIP_INLINE __device__ __forceinline__

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#ifdef __GFX9__
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

/* Positions and sizes. */

#define KS_HIP_AXIS(axis, value)                             \
    __declspec(property(get = ks_get_##axis)) unsigned axis; \
    static KS_HIP_INLINE unsigned ks_get_##axis()            \
    {                                                        \
        return value(axis);                                  \
    }
#define KS_HIP_TRIPLE(name, value) \
    struct ks_hip_##name {         \
        KS_HIP_AXIS(x, value)      \
        KS_HIP_AXIS(y, value)      \
        KS_HIP_AXIS(z, value)      \
    };                             \
    static constexpr __device__ ks_hip_##name name{};

#define KS_HIP_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define KS_HIP_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define KS_HIP_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
#define KS_HIP_BLOCKS(axis) (__builtin_amdgcn_grid_size_##axis() / KS_HIP_THREADS(axis))

KS_HIP_TRIPLE(threadIdx, KS_HIP_THREAD)
KS_HIP_TRIPLE(blockIdx, KS_HIP_BLOCK)
KS_HIP_TRIPLE(blockDim, KS_HIP_THREADS)
KS_HIP_TRIPLE(gridDim, KS_HIP_BLOCKS)

/* Barriers and fences. */

KS_HIP_INLINE void __syncthreads()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define KS_HIP_FENCE(name, scope)                        \
    KS_HIP_INLINE void name()                            \
    {                                                    \
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope); \
    }
KS_HIP_FENCE(__threadfence_block, "workgroup")
KS_HIP_FENCE(__threadfence, "agent")
KS_HIP_FENCE(__threadfence_system, "")

/* Atomics: relaxed, and among all threads of the device. */

#define KS_HIP_ATOMIC(name, operation, type)                              \
    KS_HIP_INLINE type name(type *address, type value)                    \
    {                                                                     \
        return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, \
                                        __HIP_MEMORY_SCOPE_AGENT);        \
    }
#define KS_HIP_INTEGER_ATOMICS(type)                                                      \
    KS_HIP_ATOMIC(atomicAdd, fetch_add, type)                                             \
    KS_HIP_ATOMIC(atomicMax, fetch_max, type)                                             \
    KS_HIP_ATOMIC(atomicMin, fetch_min, type)                                             \
    KS_HIP_ATOMIC(atomicAnd, fetch_and, type)                                             \
    KS_HIP_ATOMIC(atomicOr, fetch_or, type)                                               \
    KS_HIP_ATOMIC(atomicXor, fetch_xor, type)                                             \
    KS_HIP_ATOMIC(atomicExch, exchange, type)                                             \
    KS_HIP_INLINE type atomicCAS(type *address, type expected, type value)                \
    {                                                                                     \
        __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, \
                                             __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
        return expected;                                                                  \
    }
KS_HIP_INTEGER_ATOMICS(int)
KS_HIP_INTEGER_ATOMICS(unsigned)
KS_HIP_INTEGER_ATOMICS(unsigned long long)
KS_HIP_ATOMIC(atomicAdd, fetch_add, float)
KS_HIP_ATOMIC(atomicAdd, fetch_add, double)

/* Exchanges within a wave, of values of four bytes. */

KS_HIP_INLINE int __lane_id()
{
    return (int)__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

template <class T> KS_HIP_INLINE T __shfl(T value, int lane, int width = warpSize)
{
    const int source = (__lane_id() & -width) + (lane & (width - 1));

    return __builtin_bit_cast(
        T, __builtin_amdgcn_ds_bpermute(4 * source, __builtin_bit_cast(int, value)));
}

#define KS_HIP_SHUFFLE(name, operation)                                            \
    template <class T> KS_HIP_INLINE T name(T value, int by, int width = warpSize) \
    {                                                                              \
        const int own = __lane_id() & (width - 1), other = own operation by;       \
        return __shfl(value, other >= 0 && other < width ? other : own, width);    \
    }
KS_HIP_SHUFFLE(__shfl_down, +)
KS_HIP_SHUFFLE(__shfl_up, -)
KS_HIP_SHUFFLE(__shfl_xor, ^)

/* The mathematics that needs no device library. */

#define KS_HIP_FUNCTION(result, name, parameters, value) \
    KS_HIP_INLINE result name parameters                 \
    {                                                    \
        return value;                                    \
    }
#define KS_HIP_UNARY(name, type) KS_HIP_FUNCTION(type, name, (type a), __builtin_##name(a))
#define KS_HIP_REALS(f, type)                                                 \
    KS_HIP_UNARY(fabs##f, type)                                               \
    KS_HIP_UNARY(sqrt##f, type)                                               \
    KS_HIP_UNARY(floor##f, type)                                              \
    KS_HIP_UNARY(ceil##f, type)                                               \
    KS_HIP_UNARY(trunc##f, type)                                              \
    KS_HIP_UNARY(rint##f, type)                                               \
    KS_HIP_FUNCTION(type, fmin##f, (type a, type b), __builtin_fmin##f(a, b)) \
    KS_HIP_FUNCTION(type, fmax##f, (type a, type b), __builtin_fmax##f(a, b)) \
    KS_HIP_FUNCTION(type, min, (type a, type b), __builtin_fmin##f(a, b))     \
    KS_HIP_FUNCTION(type, max, (type a, type b), __builtin_fmax##f(a, b))     \
    KS_HIP_FUNCTION(type, fma##f, (type a, type b, type c), __builtin_fma##f(a, b, c))
#define KS_HIP_INTEGERS(type)                                   \
    KS_HIP_FUNCTION(type, min, (type a, type b), a < b ? a : b) \
    KS_HIP_FUNCTION(type, max, (type a, type b), a < b ? b : a)
#define KS_HIP_CAST(name, to, from) KS_HIP_FUNCTION(to, name, (from a), __builtin_bit_cast(to, a))

KS_HIP_REALS(f, float)
KS_HIP_REALS(, double)
KS_HIP_UNARY(expf, float)
KS_HIP_UNARY(exp2f, float)
KS_HIP_UNARY(logf, float)
KS_HIP_UNARY(log2f, float)
KS_HIP_FUNCTION(float, rsqrtf, (float a), 1 / __builtin_sqrtf(a))
KS_HIP_INTEGERS(int)
KS_HIP_INTEGERS(unsigned)
KS_HIP_INTEGERS(long)
KS_HIP_INTEGERS(unsigned long)
KS_HIP_INTEGERS(long long)
KS_HIP_INTEGERS(unsigned long long)
KS_HIP_CAST(__float_as_int, int, float)
KS_HIP_CAST(__float_as_uint, unsigned, float)
KS_HIP_CAST(__int_as_float, float, int)
KS_HIP_CAST(__uint_as_float, float, unsigned)
KS_HIP_CAST(__double_as_longlong, long long, double)
KS_HIP_CAST(__longlong_as_double, double, long long)

/* Short vectors. */

#define KS_HIP_VECTORS(name, type)                                               \
    struct alignas(2 * sizeof(type)) name##2                                     \
    {                                                                            \
        type x, y;                                                               \
    };                                                                           \
    struct alignas(4 * sizeof(type)) name##4                                     \
    {                                                                            \
        type x, y, z, w;                                                         \
    };                                                                           \
    KS_HIP_FUNCTION(name##2, make_##name##2, (type x, type y), (name##2 {x, y})) \
    KS_HIP_FUNCTION(name##4, make_##name##4, (type x, type y, type z, type w),   \
                    (name##4 {x, y, z, w}))
KS_HIP_VECTORS(float, float)
KS_HIP_VECTORS(double, double)
KS_HIP_VECTORS(int, int)
KS_HIP_VECTORS(uint, unsigned)
#endif
