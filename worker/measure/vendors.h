/* vendors.h - the names and numbers that we take from CUDA's and HIP's headers, which the build
 * does not need. tests/hip/headers.cc compares them with the real ones. */
#ifndef KS_VENDORS_H
#define KS_VENDORS_H

/* A member of struct ks_driver, its function, and whether a runtime may lack it. */
#define KS_CUDA_FUNCTIONS(X)                              \
    X(init, cuInit, false)                                \
    X(version, cuDriverGetVersion, false)                 \
    X(error_string, cuGetErrorString, false)              \
    X(device_count, cuDeviceGetCount, false)              \
    X(device_get, cuDeviceGet, false)                     \
    X(device_name, cuDeviceGetName, false)                \
    X(device_attribute, cuDeviceGetAttribute, false)      \
    X(device_memory, cuDeviceTotalMem_v2, false)          \
    X(device_uuid, cuDeviceGetUuid_v2, false)             \
    X(context_retain, cuDevicePrimaryCtxRetain, false)    \
    X(context_set, cuCtxSetCurrent, false)                \
    X(synchronize, cuCtxSynchronize, false)               \
    X(allocate, cuMemAlloc_v2, false)                     \
    X(release, cuMemFree_v2, false)                       \
    X(allocate_host, cuMemHostAlloc, false)               \
    X(host_address, cuMemHostGetDevicePointer_v2, false)  \
    X(upload, cuMemcpyHtoDAsync_v2, false)                \
    X(copy, cuMemcpyDtoDAsync_v2, false)                  \
    X(set_bytes, cuMemsetD8Async, false)                  \
    X(module_load, cuModuleLoadData, false)               \
    X(module_function, cuModuleGetFunction, false)        \
    X(module_global, cuModuleGetGlobal_v2, false)         \
    X(function_get, cuFuncGetAttribute, false)            \
    X(function_set, cuFuncSetAttribute, false)            \
    X(launchers.launch, cuLaunchKernel, false)            \
    X(launchers.launch_with, cuLaunchKernelEx, true)      \
    X(launchers.encode_map, cuTensorMapEncodeTiled, true) \
    X(stream_create, cuStreamCreate, false)               \
    X(event_create, cuEventCreate, false)                 \
    X(event_record, cuEventRecord, false)                 \
    X(event_elapsed, cuEventElapsedTime, false)

#define KS_HIP_FUNCTIONS(X)                                  \
    X(init, hipInit, false)                                  \
    X(version, hipRuntimeGetVersion, false)                  \
    X(error_string, hipDrvGetErrorString, false)             \
    X(take_last_error, hipGetLastError, false)               \
    X(device_count, hipGetDeviceCount, false)                \
    X(device_get, hipDeviceGet, false)                       \
    X(device_name, hipDeviceGetName, false)                  \
    X(device_attribute, hipDeviceGetAttribute, false)        \
    X(device_memory, hipDeviceTotalMem, false)               \
    X(device_bus, hipDeviceGetPCIBusId, false)               \
    X(device_properties, hipGetDevicePropertiesR0600, false) \
    X(device_set, hipSetDevice, false)                       \
    X(synchronize, hipDeviceSynchronize, false)              \
    X(allocate, hipMalloc, false)                            \
    X(release, hipFree, false)                               \
    X(allocate_host, hipHostMalloc, false)                   \
    X(host_address, hipHostGetDevicePointer, false)          \
    X(upload, hipMemcpyHtoDAsync, false)                     \
    X(copy, hipMemcpyDtoDAsync, false)                       \
    X(set_bytes, hipMemsetD8Async, false)                    \
    X(module_load, hipModuleLoadData, false)                 \
    X(module_function, hipModuleGetFunction, false)          \
    X(module_global, hipModuleGetGlobal, false)              \
    X(function_get, hipFuncGetAttribute, false)              \
    X(launchers.launch, hipModuleLaunchKernel, false)        \
    X(stream_create, hipStreamCreateWithFlags, false)        \
    X(event_create, hipEventCreateWithFlags, false)          \
    X(event_record, hipEventRecord, false)                   \
    X(event_elapsed, hipEventElapsedTime, false)

/* Each becomes a constant with KS_ before its name. */
#define KS_CUDA_CONSTANTS(X)                                     \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                               \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                        \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                 \
    X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)           \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                     \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                    \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 0x2)

#define KS_HIP_CONSTANTS(X)                          \
    X(hipErrorInvalidDevice, 101)                    \
    X(hipDeviceAttributeClockRate, 5)                \
    X(hipDeviceAttributeL2CacheSize, 19)             \
    X(hipDeviceAttributeMemoryBusWidth, 59)          \
    X(hipDeviceAttributeMemoryClockRate, 60)         \
    X(hipDeviceAttributeMultiprocessorCount, 63)     \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74) \
    X(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)       \
    X(hipEventDisableSystemFence, 0x20000000)        \
    X(hipHostMallocMapped, 0x2)                      \
    X(hipHostMallocCoherent, 0x40000000)

#define KS_CONSTANT(name, value) KS_##name = (value),
enum { KS_CUDA_CONSTANTS(KS_CONSTANT) KS_HIP_CONSTANTS(KS_CONSTANT) };

/* Of hipDeviceProp_tR0600. */
enum { KS_HIP_PROPERTIES_BYTES = 1472, KS_HIP_ARCH_NAME_OFFSET = 1160 };
#endif
