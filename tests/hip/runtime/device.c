/* What the runtime says of itself and its devices. */
#include <glib.h>
#include <string.h>

#include "tests/hip/runtime/control.h"
#include "tests/hip/runtime/gpu.h"

static int current;

int gpu_current(void)
{
    return current;
}

static hipError_t check(int device)
{
    return device >= 0 && device < control_gpu_count() ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipInit(unsigned flags)
{
    if (flags)
        return hipErrorInvalidValue;
    return control_gpu_count() ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipRuntimeGetVersion(int *version)
{
    *version = HIP_VERSION;
    return hipSuccess;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text)
{
    static const char *const texts[] = {
        [hipErrorInvalidValue] = "invalid argument",
        [hipErrorOutOfMemory] = "out of memory",
        [hipErrorNoDevice] = "no ROCm-capable device is detected",
        [hipErrorInvalidDevice] = "invalid device ordinal",
        [hipErrorInvalidImage] = "device kernel image is invalid",
        [hipErrorNoBinaryForGpu] = "no kernel image is available for execution on the device",
        [hipErrorInvalidHandle] = "invalid resource handle",
        [hipErrorNotFound] = "named symbol not found",
        [hipErrorNotReady] = "device not ready",
        [hipErrorLaunchFailure] = "unspecified launch failure",
    };

    *text = error < G_N_ELEMENTS(texts) ? texts[error] : NULL;
    return *text ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipGetLastError(void)
{
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = control_gpu_count();
    return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return check(ordinal);
}

hipError_t hipDeviceGetName(char *name, int size, int device)
{
    g_strlcpy(name, "AMD Instinct MI300X", (size_t)size);
    return check(device);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    static const int values[] = {
        [hipDeviceAttributeClockRate] = 2100000,
        [hipDeviceAttributeL2CacheSize] = 4 << 20, /* of one of the eight dies */
        [hipDeviceAttributeMemoryBusWidth] = 8192,
        [hipDeviceAttributeMemoryClockRate] = 1300000,
        [hipDeviceAttributeMultiprocessorCount] = 304,
        [hipDeviceAttributeMaxSharedMemoryPerBlock] = GPU_LDS_BYTES,
    };

    if (attribute >= G_N_ELEMENTS(values) || !values[attribute])
        g_error("the stand-in has no device attribute %d", attribute);
    *value = values[attribute];
    return check(device);
}

hipError_t hipDeviceTotalMem(size_t *bytes, int device)
{
    *bytes = GPU_MEMORY_BYTES;
    return check(device);
}

hipError_t hipDeviceGetPCIBusId(char *address, int size, int device)
{
    if (g_snprintf(address, (gulong)size, "0000:c%x:00.0", device) >= size)
        return hipErrorInvalidValue;
    return check(device);
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device)
{
    /* So that a read at any other offset finds no architecture. */
    memset(properties, '?', sizeof *properties);
    g_strlcpy(properties->gcnArchName, GPU_TARGET, sizeof properties->gcnArchName);
    return check(device);
}

hipError_t hipGetDevice(int *device)
{
    *device = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int device)
{
    if (check(device) == hipSuccess)
        current = device;
    return check(device);
}
