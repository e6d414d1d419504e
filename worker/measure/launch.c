#include "worker/measure/launch.h"

#include <string.h>

static int allow(const struct ks_driver *driver, void *function, int attribute, int64_t value)
{
    return driver->function_set && value ? driver->function_set(function, attribute, (int)value)
                                         : 0;
}

int ks_driver_launch(const struct ks_driver *driver, void *function, const struct ks_launch *launch,
                     void *stream, void **arguments)
{
    struct ks_cuda_attribute attributes[2], cluster = {KS_CUDA_LAUNCH_CLUSTER};
    struct ks_cuda_launch own = {
        .shared_bytes = (unsigned)launch->shared_bytes, .stream = stream, .attributes = attributes};
    double blocks = 1;

    for (int axis = 0; axis < 3; axis++) {
        if (MAX(MAX(launch->grid[axis], launch->block[axis]), launch->shared_bytes) > INT32_MAX)
            return KS_GPU_INVALID_VALUE;
        own.grid[axis] = (unsigned)launch->grid[axis];
        own.block[axis] = (unsigned)launch->block[axis];
        blocks *= cluster.value[axis] = (unsigned)launch->cluster[axis];
    }
    if (blocks > 1)
        attributes[own.attribute_count++] = cluster;
    if (launch->overlap)
        attributes[own.attribute_count++] = (struct ks_cuda_attribute){KS_CUDA_LAUNCH_OVERLAP, {1}};

    int code = allow(driver, function, KS_CUDA_FUNCTION_MAX_DYNAMIC_SHARED, launch->shared_bytes);
    if (!code)
        code = allow(driver, function, KS_CUDA_FUNCTION_LARGE_CLUSTERS,
                     blocks > KS_PORTABLE_CLUSTER_BLOCKS);
    if (code)
        return code;
    if (own.attribute_count)
        return driver->launch_with ? driver->launch_with(&own, function, arguments, NULL)
                                   : KS_GPU_NOT_SUPPORTED;
    return driver->launch(function, own.grid[0], own.grid[1], own.grid[2], own.block[0],
                          own.block[1], own.block[2], own.shared_bytes, stream, arguments, NULL);
}

/* A CUtensorMapDataType. Beyond the size, it matters only to the copies that add or compare. */
static int map_type(const struct ks_type *type)
{
    static const char *const names[] = {"u8",  "u16",  "u32",  "i32",  "u64",
                                        "i64", "fp16", "fp32", "fp64", "bf16"};

    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        if (strcmp(names[i], type->name) == 0)
            return i;
    return type->format.bytes == 2;
}

int ks_driver_encode_map(const struct ks_driver *driver, const struct ks_argument *argument,
                         char *data, void *encoded)
{
    const struct ks_tensor_map *map = &argument->map;
    int64_t bytes = argument->signature.type->format.bytes;
    uint64_t sizes[KS_MAX_MAP_RANK], stride_bytes[KS_MAX_MAP_RANK];
    uint32_t box[KS_MAX_MAP_RANK], steps[KS_MAX_MAP_RANK];

    if (!driver->encode_map)
        return KS_GPU_NOT_SUPPORTED;
    /* CUDA lists the innermost axis first, and leaves out its stride. */
    for (int64_t i = 0, axis = map->rank - 1; axis >= 0; i++, axis--) {
        sizes[i] = (uint64_t)map->sizes[axis];
        stride_bytes[i] = (uint64_t)(map->strides[axis] * bytes);
        box[i] = (uint32_t)map->box[axis];
        steps[i] = 1;
    }
    /* Both enums count doublings, from 1 for the least span. */
    return driver->encode_map(encoded, map_type(argument->signature.type), (uint32_t)map->rank,
                              data + map->offset * bytes, sizes, stride_bytes + 1, box, steps, 0,
                              __builtin_ffsll(map->swizzle_bytes / 32),
                              __builtin_ffsll(map->l2_promotion_bytes / 64), 0);
}
