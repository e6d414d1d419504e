/* launch.h - launches and tensor maps, and what a GPU allows of them. ksweep and the libraries that
 * it exports both use this. */
#ifndef KS_DISPATCH_LAUNCH_H
#define KS_DISPATCH_LAUNCH_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KS_MAX_ARGUMENTS 64
#define KS_MAX_RANK 8
#define KS_MAX_MAP_RANK 5
#define KS_MAP_BYTES 128
#define KS_MAX_LAUNCHES 8
#define KS_MAX_CLUSTER_BLOCKS 16
#define KS_PORTABLE_CLUSTER_BLOCKS 8 /* a kernel must be allowed more, by an attribute */
#define KS_MAX_BLOCK_THREADS 1024    /* on every GPU */

/* From the description of cuTensorMapEncodeTiled. */
#define KS_MAP_ALIGNMENT 16
#define KS_MAP_MAX_BOX 256
#define KS_MAP_MAX_SIZE (INT64_C(1) << 32)
#define KS_MAP_STRIDE_BOUND_BYTES (INT64_C(1) << 40)

#define KS_TEXT_OF(number) #number
#define KS_DIGITS(number) KS_TEXT_OF(number)

enum ks_role { KS_SCALAR, KS_TENSOR_MAP, KS_IN, KS_OUT, KS_INOUT, KS_SCRATCH };

static inline bool ks_role_is_buffer(enum ks_role role)
{
    return role != KS_SCALAR && role != KS_TENSOR_MAP;
}

static inline bool ks_role_is_output(enum ks_role role)
{
    return role == KS_OUT || role == KS_INOUT;
}

struct ks_launch {
    size_t kernel;                         /* 0 for the entry; from 1, `first` and `then` */
    int64_t grid[3], block[3], cluster[3]; /* each at least 1 */
    int64_t shared_bytes;
    bool overlap; /* never where the target lacks it */
};

struct ks_launch_limits {
    int64_t shared_bytes;
    bool is_sm90_or_later;
};

static inline double ks_volume(const int64_t sizes[3])
{
    return (double)sizes[0] * (double)sizes[1] * (double)sizes[2];
}

/* NULL, or words that can follow "the constraint ". */
static inline const char *ks_launch_broken_limit(const struct ks_launch *launch,
                                                 struct ks_launch_limits limits)
{
    if (ks_volume(launch->block) > KS_MAX_BLOCK_THREADS)
        return "that a block has at most " KS_DIGITS(KS_MAX_BLOCK_THREADS) " threads";
    if (launch->shared_bytes > limits.shared_bytes)
        return "that a block's shared memory fits the device";
    if (ks_volume(launch->cluster) > 1 && !limits.is_sm90_or_later)
        return "that clusters need CUDA and sm_90 or later";
    if (ks_volume(launch->cluster) > KS_MAX_CLUSTER_BLOCKS)
        return "that a cluster has at most " KS_DIGITS(KS_MAX_CLUSTER_BLOCKS) " blocks";
    for (int axis = 0; axis < 3; axis++)
        if (launch->grid[axis] % launch->cluster[axis])
            return "that a grid is made of whole clusters";
    return NULL;
}

/* Axes are outermost first, and amounts are in elements. */
struct ks_tensor_map {
    size_t of;    /* the buffer's position among the call's arguments */
    int64_t rank; /* 0 where the map is not used: KS_MAP_BYTES of zeros are passed */
    int64_t sizes[KS_MAX_MAP_RANK], strides[KS_MAX_MAP_RANK], box[KS_MAX_MAP_RANK];
    int64_t offset;
    int64_t swizzle_bytes, l2_promotion_bytes; /* or 0 */
};

/* The stride of an axis of one element is never taken, yet the encoder judges it. */
static inline void ks_map_settle_strides(struct ks_tensor_map *map)
{
    for (int64_t i = 0; i < map->rank; i++)
        if (map->sizes[i] == 1)
            map->strides[i] = i == map->rank - 1 ? 1 : KS_MAP_ALIGNMENT;
}

/* NULL, or words that can follow "the map". Its buffer has `extent` elements of `bytes` each. */
static inline const char *ks_map_broken_rule(const struct ks_tensor_map *map, int64_t bytes,
                                             int64_t extent, enum ks_role role)
{
    int64_t per_alignment = KS_MAP_ALIGNMENT / bytes;
    int64_t last = map->rank - 1;
    double reach = (double)map->offset;

    for (int i = 0; i <= last; i++) {
        if (map->sizes[i] < 1 || map->sizes[i] > KS_MAP_MAX_SIZE)
            return "has sizes from 1 to 2^32";
        if (map->box[i] < 1 || map->box[i] > KS_MAP_MAX_BOX)
            return "has a box with sizes from 1 to " KS_DIGITS(KS_MAP_MAX_BOX);
        reach += (double)(map->sizes[i] - 1) * (double)map->strides[i];
    }
    if (map->strides[last] != 1)
        return "has a last stride of 1";
    for (int i = 0; i < last; i++)
        if (map->strides[i] % per_alignment || map->strides[i] >= KS_MAP_STRIDE_BOUND_BYTES / bytes)
            return "has outer strides that are multiples of 16 bytes, and under 2^40";
    if (map->offset % per_alignment)
        return "has an offset that is a multiple of 16 bytes";
    if (map->box[last] % per_alignment)
        return "has a box whose rows are a multiple of 16 bytes";
    if (map->swizzle_bytes && map->box[last] * bytes > map->swizzle_bytes)
        return "has a box whose rows fit its swizzle";
    if (reach >= (double)extent)
        return "lies within its buffer";
    /* On an H100, a store wrote the whole 16 bytes in which a row ends. */
    if (ks_role_is_output(role) && reach >= (double)(extent - extent % per_alignment))
        return "lies within the whole 16-byte pieces of its output";
    return NULL;
}
#endif
