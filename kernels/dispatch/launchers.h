/* launchers.h - launches and tensor maps in the terms of CUDA's driver API and HIP's module API.
 * ksweep and the libraries that it exports both use this. Functions return the driver's code. */
#ifndef KS_DISPATCH_LAUNCHERS_H
#define KS_DISPATCH_LAUNCHERS_H
#include <string.h>

#include "launch.h"

/* Result codes that the two share. */
enum {
    KS_GPU_INVALID_VALUE = 1,
    KS_GPU_OUT_OF_MEMORY = 2,
    KS_GPU_NO_DEVICE = 100,
    KS_GPU_NOT_SUPPORTED = 801
};

/* CUlaunchAttribute and CUlaunchConfig. */
struct ks_cuda_attribute {
    int id;
    _Alignas(8) unsigned value[16];
};

struct ks_cuda_launch {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    struct ks_cuda_attribute *attributes;
    unsigned attribute_count;
};

enum { KS_CUDA_LAUNCH_CLUSTER = 4, KS_CUDA_LAUNCH_OVERLAP = 6 };
enum { KS_CUDA_FUNCTION_MAX_DYNAMIC_SHARED = 8, KS_CUDA_FUNCTION_LARGE_CLUSTERS = 14 };

struct ks_launchers {
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    /* These two are also NULL in a driver from before CUDA 12. */
    int (*launch_with)(const struct ks_cuda_launch *launch, void *function, void **arguments,
                       void **extra);
    int (*encode_map)(void *map, int type, uint32_t rank, void *data, const uint64_t *sizes,
                      const uint64_t *stride_bytes, const uint32_t *box, const uint32_t *steps,
                      int interleave, int swizzle, int l2_promotion, int fill);
};

static inline int ks_queue_launch(const struct ks_launchers *driver, void *function,
                                  const struct ks_launch *launch, void *stream, void **arguments)
{
    struct ks_cuda_attribute attributes[2], cluster = {KS_CUDA_LAUNCH_CLUSTER};
    struct ks_cuda_launch own = {
        .shared_bytes = (unsigned)launch->shared_bytes, .stream = stream, .attributes = attributes};

    for (int axis = 0; axis < 3; axis++) {
        if (launch->grid[axis] > INT32_MAX || launch->block[axis] > INT32_MAX ||
            launch->shared_bytes > INT32_MAX)
            return KS_GPU_INVALID_VALUE;
        own.grid[axis] = (unsigned)launch->grid[axis];
        own.block[axis] = (unsigned)launch->block[axis];
        cluster.value[axis] = (unsigned)launch->cluster[axis];
    }
    if (ks_volume(launch->cluster) > 1)
        attributes[own.attribute_count++] = cluster;
    if (launch->overlap)
        attributes[own.attribute_count++] = (struct ks_cuda_attribute){KS_CUDA_LAUNCH_OVERLAP, {1}};
    if (own.attribute_count)
        return driver->launch_with ? driver->launch_with(&own, function, arguments, NULL)
                                   : KS_GPU_NOT_SUPPORTED;
    return driver->launch(function, own.grid[0], own.grid[1], own.grid[2], own.block[0],
                          own.block[1], own.block[2], own.shared_bytes, stream, arguments, NULL);
}

/* A CUtensorMapDataType. Beyond the size, it matters only to the copies that add or compare. */
static inline int ks_map_type(const char *type, int64_t bytes)
{
    static const char *const names[] = {"u8",  "u16",  "u32",  "i32",  "u64",
                                        "i64", "fp16", "fp32", "fp64", "bf16"};

    for (int i = 0; i < (int)(sizeof names / sizeof *names); i++)
        if (strcmp(names[i], type) == 0)
            return i;
    return bytes == 2;
}

/* `data` is the start of the map's buffer, whose elements are of `type` and have `bytes` each. */
static inline int ks_encode_map(const struct ks_launchers *driver, const struct ks_tensor_map *map,
                                const char *type, int64_t bytes, char *data, void *encoded)
{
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
    return driver->encode_map(encoded, ks_map_type(type, bytes), (uint32_t)map->rank,
                              data + map->offset * bytes, sizes, stride_bytes + 1, box, steps, 0,
                              __builtin_ffsll(map->swizzle_bytes / 32),
                              __builtin_ffsll(map->l2_promotion_bytes / 64), 0);
}
#endif
