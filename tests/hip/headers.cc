/* Compiles only if what ksweep assumes of CUDA and NVRTC, or of HIP and hiprtc, is what their real
 * headers say. */
#include <cstddef>
#include <glib.h> /* before HIP defines __noinline__ */
#include <type_traits>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#else
#include <cuda.h>
#include <nvrtc.h>
#endif

#define _Alignas alignas
extern "C" {
#include "worker/compile/rtc.h"
#include "worker/measure/driver.h"
#include "worker/measure/vendors.h"
}

/* Handles, addresses and enums are passed as integers of their size. Where both sides say what a
 * pointer leads to, that must have one size too. */
template <class T> constexpr size_t target_bytes()
{
    using Target = std::remove_pointer_t<T>;

    if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Target>)
        return sizeof(Target);
    return 0;
}

template <class A, class B>
constexpr bool passed_alike =
    sizeof(A) == sizeof(B) &&
    std::is_scalar_v<A> &&std::is_scalar_v<B> &&std::is_floating_point_v<A> ==
        std::is_floating_point_v<B> &&
    (!target_bytes<A>() || !target_bytes<B>() || target_bytes<A>() == target_bytes<B>());

template <class Ours> struct Caller;
template <class R, class... Ours> struct Caller<R (*)(Ours...)> {
    template <class S, class... Theirs> static constexpr bool can_call(S (*)(Theirs...))
    {
        return passed_alike<R, S> && (passed_alike<Ours, Theirs> && ...);
    }
};

/* A name that the header redirects, as cuEventElapsedTime, keeps its parameters. */
#define FUNCTION(member, name, optional) \
    static_assert(Caller<decltype(ks_driver().member)>::can_call(&name), #name);
#define RTC(member, name) static_assert(Caller<decltype(ks_rtc::member)>::can_call(&name), #name);
#define CONSTANT(name, value) static_assert(name == (value), #name);
#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #theirs);

#define RTC_FUNCTIONS(prefix, binary)         \
    RTC(version, prefix##Version)             \
    RTC(describe, prefix##GetErrorString)     \
    RTC(create, prefix##CreateProgram)        \
    RTC(compile, prefix##CompileProgram)      \
    RTC(log_size, prefix##GetProgramLogSize)  \
    RTC(log, prefix##GetProgramLog)           \
    RTC(code_size, prefix##Get##binary##Size) \
    RTC(code, prefix##Get##binary)            \
    RTC(destroy, prefix##DestroyProgram)

#ifdef __HIP_PLATFORM_AMD__
KS_HIP_FUNCTIONS(FUNCTION)
KS_HIP_CONSTANTS(CONSTANT)
RTC_FUNCTIONS(hiprtc, Code)
SAME(KS_GPU_INVALID_VALUE, hipErrorInvalidValue)
SAME(KS_GPU_OUT_OF_MEMORY, hipErrorOutOfMemory)
SAME(KS_GPU_NO_DEVICE, hipErrorNoDevice)
SAME(KS_GPU_NOT_SUPPORTED, hipErrorNotSupported)
SAME(KS_HIP_PROPERTIES_BYTES, sizeof(hipDeviceProp_tR0600))
SAME(KS_HIP_ARCH_NAME_OFFSET, offsetof(hipDeviceProp_tR0600, gcnArchName))
#else
KS_CUDA_FUNCTIONS(FUNCTION)
KS_CUDA_CONSTANTS(CONSTANT)
RTC_FUNCTIONS(nvrtc, CUBIN)
SAME(KS_GPU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE)
SAME(KS_GPU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY)
SAME(KS_GPU_NO_DEVICE, CUDA_ERROR_NO_DEVICE)
SAME(KS_GPU_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED)
SAME(KS_CUDA_LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
SAME(KS_CUDA_LAUNCH_OVERLAP, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
SAME(KS_CUDA_FUNCTION_MAX_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
SAME(KS_CUDA_FUNCTION_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
SAME(KS_MAP_BYTES, sizeof(CUtensorMap))
SAME(sizeof(ks_cuda_attribute), sizeof(CUlaunchAttribute))
SAME(offsetof(ks_cuda_attribute, value), offsetof(CUlaunchAttribute, value))
SAME(sizeof(ks_cuda_launch), sizeof(CUlaunchConfig))
SAME(offsetof(ks_cuda_launch, block), offsetof(CUlaunchConfig, blockDimX))
SAME(offsetof(ks_cuda_launch, shared_bytes), offsetof(CUlaunchConfig, sharedMemBytes))
SAME(offsetof(ks_cuda_launch, stream), offsetof(CUlaunchConfig, hStream))
SAME(offsetof(ks_cuda_launch, attributes), offsetof(CUlaunchConfig, attrs))
SAME(offsetof(ks_cuda_launch, attribute_count), offsetof(CUlaunchConfig, numAttrs))

static int encoded[5];

static int encode(void *, int type, uint32_t, void *, const uint64_t *, const uint64_t *,
                  const uint32_t *, const uint32_t *, int interleave, int swizzle, int promotion,
                  int fill)
{
    int given[] = {type, interleave, swizzle, promotion, fill};

    memcpy(encoded, given, sizeof given);
    return 0;
}

static bool encodes(const char *type, int bytes, int span, int want_type, int want_swizzle,
                    int want_promotion)
{
    const int wanted[] = {want_type, CU_TENSOR_MAP_INTERLEAVE_NONE, want_swizzle, want_promotion,
                          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
    const ks_launchers driver = {nullptr, nullptr, encode};
    ks_tensor_map map = {};

    map.swizzle_bytes = span;
    map.l2_promotion_bytes = 2 * span;
    ks_encode_map(&driver, &map, type, bytes, nullptr, nullptr);
    return memcmp(encoded, wanted, sizeof wanted) == 0;
}

#define ENCODES(type, bytes, span, data, swizzle, promotion)                                    \
    encodes(type, bytes, span, CU_TENSOR_MAP_DATA_TYPE_##data, CU_TENSOR_MAP_SWIZZLE_##swizzle, \
            CU_TENSOR_MAP_L2_PROMOTION_##promotion)
#endif

int main()
{
#ifndef __HIP_PLATFORM_AMD__
    return !(ENCODES("fp8_e4m3", 1, 0, UINT8, NONE, NONE) &&
             ENCODES("i16", 2, 32, UINT16, 32B, L2_64B) &&
             ENCODES("bf16", 2, 64, BFLOAT16, 64B, L2_128B) &&
             ENCODES("fp16", 2, 128, FLOAT16, 128B, L2_256B) &&
             ENCODES("fp32", 4, 0, FLOAT32, NONE, NONE) && ENCODES("i64", 8, 0, INT64, NONE, NONE));
#endif
}
