#include "worker/measure/launch.h"

static int allow(const struct ks_driver *driver, void *function, int attribute, int64_t value)
{
    if (value > INT32_MAX)
        return KS_GPU_INVALID_VALUE;
    return driver->function_set && value ? driver->function_set(function, attribute, (int)value)
                                         : 0;
}

int ks_driver_launch(const struct ks_driver *driver, void *function, const struct ks_launch *launch,
                     void *stream, void **arguments)
{
    int code = allow(driver, function, KS_CUDA_FUNCTION_MAX_DYNAMIC_SHARED, launch->shared_bytes);

    if (!code)
        code = allow(driver, function, KS_CUDA_FUNCTION_LARGE_CLUSTERS,
                     ks_volume(launch->cluster) > KS_PORTABLE_CLUSTER_BLOCKS);
    return code ? code : ks_queue_launch(&driver->launchers, function, launch, stream, arguments);
}

int ks_driver_encode_map(const struct ks_driver *driver, const struct ks_argument *argument,
                         char *data, void *encoded)
{
    const struct ks_type *type = argument->signature.type;

    return ks_encode_map(&driver->launchers, &argument->map, type->name, type->format.bytes, data,
                         encoded);
}
