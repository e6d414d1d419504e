/* abi.h - the part of HIP's ABI that ksweep uses, as the headers of HIP 6.4.3 give it. It shares
 * nothing with worker/measure/driver.c, so that a wrong name or number there fails a test. */
#ifndef KS_HIP_ABI_H
#define KS_HIP_ABI_H
#include <stddef.h>

#define HIP_VERSION 60443484

typedef enum {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorInvalidImage = 200,
    hipErrorNoBinaryForGpu = 209,
    hipErrorInvalidHandle = 400,
    hipErrorNotFound = 500,
    hipErrorNotReady = 600,
    hipErrorLaunchFailure = 719,
} hipError_t;

typedef enum {
    hipDeviceAttributeClockRate = 5,
    hipDeviceAttributeL2CacheSize = 19,
    hipDeviceAttributeMemoryBusWidth = 59,
    hipDeviceAttributeMemoryClockRate = 60,
    hipDeviceAttributeMultiprocessorCount = 63,
    hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
} hipDeviceAttribute_t;

typedef enum { HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1 } hipFunction_attribute;

enum {
    hipStreamNonBlocking = 0x1,
    hipEventBlockingSync = 0x1,
    hipEventDisableSystemFence = 0x20000000,
    hipHostMallocPortable = 0x1,
    hipHostMallocMapped = 0x2,
    hipHostMallocCoherent = 0x40000000,
};

typedef struct {
    _Alignas(8) char before[1160];
    char gcnArchName[256];
    char after[56];
} hipDeviceProp_tR0600;
_Static_assert(sizeof(hipDeviceProp_tR0600) == 1472, "the layout of HIP 6");

typedef struct stream *hipStream_t;
typedef struct event *hipEvent_t;
typedef struct module *hipModule_t;
typedef struct function *hipFunction_t;

#pragma GCC visibility push(default)
hipError_t hipInit(unsigned flags);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipDrvGetErrorString(hipError_t error, const char **text);
hipError_t hipGetLastError(void);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipDeviceGet(int *device, int ordinal);
hipError_t hipDeviceGetName(char *name, int size, int device);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceTotalMem(size_t *bytes, int device);
hipError_t hipDeviceGetPCIBusId(char *address, int size, int device);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device);
hipError_t hipSetDevice(int device);
hipError_t hipGetDevice(int *device);
hipError_t hipDeviceSynchronize(void);
hipError_t hipMalloc(void **memory, size_t bytes);
hipError_t hipFree(void *memory);
hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags);
hipError_t hipHostGetDevicePointer(void **address, void *memory, unsigned flags);
hipError_t hipMemcpyHtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream);
hipError_t hipMemcpyDtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream);
hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t bytes, hipStream_t stream);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleGetGlobal(void **address, size_t *bytes, hipModule_t module, const char *name);
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamIsCapturing(hipStream_t stream, int *status);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop);
#pragma GCC visibility pop
#endif
