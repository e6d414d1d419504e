/* Built with KSWEEP_CUDA or KSWEEP_HIP. */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef KSWEEP_CUDA
#define EITHER(cuda, hip) cuda
#else
#define EITHER(cuda, hip) hip
#endif

enum { UNITS = EITHER(16, 63), MOST_SHARED_BYTES = 97, MAJOR = 75, MINOR = 76 }; /* of a device */
enum { STATIC_SHARED_BYTES = 1 };                                                /* of a function */
enum { HIP_PROPERTIES_BYTES = 1472, HIP_ARCH_OFFSET = 1160 };

struct driver driver;
static char problem[256];

static void *open_runtime(void)
{
    static const char *const names[] = {EITHER("libcuda.so.1", "libamdhip64.so.7"),
                                        EITHER(NULL, "libamdhip64.so.6"),
                                        EITHER(NULL, "libamdhip64.so"), NULL};
    void *library = NULL;

    /* The one that the program already uses comes first, since the streams are its own. */
    for (int flags = RTLD_NOLOAD, pass = 0; pass < 2; pass++, flags = 0)
        for (const char *const *name = names; *name && !library; name++)
            library = dlopen(*name, RTLD_NOW | flags);
    return library;
}

static void bind(void *library, void *member, const char *name)
{
    void *address = name ? dlsym(library, name) : NULL;

    if (name && !address)
        snprintf(problem, sizeof problem, "the GPU's runtime is too old: it lacks %s", name);
    memcpy(member, &address, sizeof address);
}

static void start(void)
{
    void *library = open_runtime();

    if (!library) {
        snprintf(problem, sizeof problem, "cannot load the GPU's runtime: %s", dlerror());
        return;
    }
#define BIND(member, cuda, hip) bind(library, &driver.member, EITHER(cuda, hip))
    BIND(start, "cuInit", "hipInit");
    BIND(error_text, "cuGetErrorString", "hipDrvGetErrorString");
    BIND(current_device, "cuCtxGetDevice", "hipGetDevice");
    BIND(name, "cuDeviceGetName", "hipDeviceGetName");
    BIND(attribute, "cuDeviceGetAttribute", "hipDeviceGetAttribute");
    BIND(properties, NULL, "hipGetDevicePropertiesR0600");
    BIND(context_id, "cuCtxGetId", NULL);
    BIND(primary_context, "cuDevicePrimaryCtxRetain", NULL);
    BIND(set_context, "cuCtxSetCurrent", NULL);
    BIND(zero, "cuMemsetD8Async", "hipMemsetD8Async");
    BIND(upload, "cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
    BIND(copy, "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
    BIND(finish, "cuStreamSynchronize", "hipStreamSynchronize");
    BIND(is_capturing, "cuStreamIsCapturing", "hipStreamIsCapturing");
    BIND(load, "cuModuleLoadData", "hipModuleLoadData");
    BIND(function, "cuModuleGetFunction", "hipModuleGetFunction");
    BIND(variable, "cuModuleGetGlobal_v2", "hipModuleGetGlobal");
    BIND(function_get, "cuFuncGetAttribute", NULL);
    BIND(function_set, "cuFuncSetAttribute", NULL);
    BIND(launchers.launch, "cuLaunchKernel", "hipModuleLaunchKernel");
    BIND(launchers.launch_with, "cuLaunchKernelEx", NULL);
    BIND(launchers.encode_map, "cuTensorMapEncodeTiled", NULL);
    if (!*problem && driver_check(driver.start(0), "start the GPU's runtime"))
        snprintf(problem, sizeof problem, "%s", last_failure());
}

int driver_check(int code, const char *doing)
{
    const char *words = NULL;

    if (!code)
        return KSWEEP_OK;
    driver.error_text(code, &words);
    return fail(KSWEEP_FAILED, "cannot %s: error %d (%s)", doing, code, words ? words : "unknown");
}

int driver_current(unsigned long long *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *context = NULL;
    int device = 0, code;

    pthread_once(&once, start);
    if (*problem)
        return fail(KSWEEP_FAILED, "%s", problem);
    if (!driver.context_id) {
        code = driver.current_device(&device);
        *key = (unsigned long long)device;
    } else if ((code = driver.context_id(NULL, key))) {
        /* A thread that has chosen no device is on the first, as in CUDA's runtime API. */
        if (!(code = driver.primary_context(&context, 0)) && !(code = driver.set_context(context)))
            code = driver.context_id(NULL, key);
    }
    return driver_check(code, "find the current GPU");
}

int driver_describe(struct description *found)
{
    _Alignas(8) char properties[HIP_PROPERTIES_BYTES] = "";
    int device = 0, major = 0, minor = 0, code = driver.current_device(&device);

    code = code ? code : driver.name(found->name, sizeof found->name, device);
    code = code ? code : driver.attribute(&found->units, UNITS, device);
    if (driver.properties) {
        code = code ? code : driver.properties(properties, device);
        (void)sscanf(properties + HIP_ARCH_OFFSET, "%255[^:]", found->arch);
    } else {
        code = code ? code : driver.attribute(&major, MAJOR, device);
        code = code ? code : driver.attribute(&minor, MINOR, device);
        code = code ? code : driver.attribute(&found->shared_bytes, MOST_SHARED_BYTES, device);
        snprintf(found->arch, sizeof found->arch, "sm_%d%d", major, minor);
    }
    if (!*found->name)
        memcpy(found->name, found->arch, sizeof found->name);
    return driver_check(code, "read the GPU's properties");
}

/* Once and for all, since a limit that is set for each launch would race between threads. */
int driver_allow(void *function, const struct description *description)
{
    int taken = 0;

    if (!driver.function_set)
        return KSWEEP_OK;
    int code = driver.function_get(&taken, STATIC_SHARED_BYTES, function);

    if (!code)
        code = driver.function_set(function, KS_CUDA_FUNCTION_MAX_DYNAMIC_SHARED,
                                   description->shared_bytes - taken);
    if (!code && strtol(description->arch + strlen("sm_"), NULL, 10) >= 90)
        code = driver.function_set(function, KS_CUDA_FUNCTION_LARGE_CLUSTERS, 1);
    return driver_check(code, "set a kernel's limits");
}
