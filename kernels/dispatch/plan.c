/* Working out a call's sizes from its expressions' values, within the limits that ksweep keeps. */
#include <float.h>
#include <string.h>

#include "tables.h"

#define MOST_BUFFER_BYTES (INT64_C(1) << 56)
#ifdef KSWEEP_CUDA
#define MOST_GRID_ROWS 65535 /* in y and z */
#else
#define MOST_GRID_ROWS INT32_MAX
#endif

static int64_t bounded(struct call *call, value number, int64_t least, int64_t most,
                       const char *cause)
{
    number = narrowed(number);
    if (number.kind == KIND_INTEGER && number.integer >= least && number.integer <= most)
        return number.integer;
    fault(&call->frame, cause);
    return least;
}

void require(struct frame *f, value verdict, const char *constraint)
{
    if (!truth(verdict))
        fault(f, constraint);
}

void plan_scalar(struct call *call, int position, value number)
{
    static const char cause[] = "a scalar does not fit its type";
    struct ks_format format = call->sweep->parameters[position].format;
    uint64_t *scalar = &call->arguments[position].scalar;

    if (format.encoding == KS_SIGNED || format.encoding == KS_UNSIGNED) {
        int bits = 8 * format.bytes - (format.encoding == KS_SIGNED);
        int64_t most = bits < 63 ? (INT64_C(1) << bits) - 1 : INT64_MAX;

        /* ksweep runs on little-endian machines alone. */
        *scalar = (uint64_t)bounded(call, number, format.encoding == KS_SIGNED ? -most - 1 : 0,
                                    most, cause);
    } else if (!is_number(number) ||
               !(fabs(as_real(number)) <= (format.bytes == 4 ? FLT_MAX : DBL_MAX))) {
        fault(&call->frame, cause);
    } else if (format.bytes == 4) {
        memcpy(scalar, &(float){(float)as_real(number)}, sizeof(float));
    } else {
        memcpy(scalar, &(double){as_real(number)}, sizeof(double));
    }
}

static int64_t amount(struct call *call, value number)
{
    return bounded(call, number, 0, INT64_MAX, "a size or a stride is negative, or no integer");
}

static int64_t saturated(__int128 number)
{
    return number > INT64_MAX ? INT64_MAX : (int64_t)number;
}

void plan_buffer(struct call *call, int position, int rank, const value *sizes,
                 const value *strides)
{
    const struct parameter *parameter = &call->sweep->parameters[position];
    struct argument *buffer = &call->arguments[position];
    int64_t count = 1, extent = 1;

    buffer->rank = rank;
    for (int i = rank - 1; i >= 0; i--) {
        int64_t size = buffer->sizes[i] = amount(call, sizes[i]);

        buffer->strides[i] = strides ? amount(call, strides[i]) : count;
        count = saturated((__int128)count * size);
        extent = saturated(extent + (__int128)(size ? size - 1 : 0) * buffer->strides[i]);
    }
    buffer->extent = count ? extent : 0;
    if (!count && parameter->role != KS_SCRATCH)
        fault(&call->frame, "a buffer is empty");
    if (buffer->extent > MOST_BUFFER_BYTES / parameter->format.bytes)
        fault(&call->frame, "a buffer is larger than any memory");
    if (parameter->content &&
        (size_t)buffer->extent * parameter->format.bytes != parameter->content_bytes)
        fault(&call->frame, "a file does not have the size of the scratch that it fills");
}

void plan_map(struct call *call, int position, int of, int rank, const value *sizes,
              const value *strides, const value *box, const value *rest)
{
    const struct parameter *parameter = &call->sweep->parameters[of];
    const struct argument *buffer = &call->arguments[of];
    struct ks_tensor_map *map = &call->arguments[position].map;
    int64_t dense = 1;

    map->of = (size_t)of;
    map->rank = rank;
    for (int i = rank - 1; i >= 0; i--) {
        map->sizes[i] = sizes ? amount(call, sizes[i]) : buffer->sizes[i];
        map->strides[i] = strides                ? amount(call, strides[i])
                          : rank == buffer->rank ? buffer->strides[i]
                                                 : dense;
        map->box[i] = amount(call, box[i]);
        dense = saturated((__int128)dense * map->sizes[i]);
    }
    ks_map_settle_strides(map);
    map->offset = amount(call, rest[0]);
    map->swizzle_bytes = amount(call, rest[1]);
    map->l2_promotion_bytes = amount(call, rest[2]);
    if (!call->sweep->limits.is_sm90_or_later ||
        ks_map_broken_rule(map, parameter->format.bytes, buffer->extent, parameter->role))
        fault(&call->frame, "a tensor map cannot describe its buffer");
}

void plan_launch(struct call *call, int kernel, const value *grid, const value *block,
                 const value *cluster, value shared, value overlap)
{
    static const int64_t most_blocks[] = {INT32_MAX, MOST_GRID_ROWS, MOST_GRID_ROWS};
    static const char cause[] = "a launch's size is out of range";
    struct ks_launch *launch = &call->launches[call->launch_count++];

    launch->kernel = (size_t)kernel;
    for (int axis = 0; axis < 3; axis++) {
        launch->grid[axis] = bounded(call, grid[axis], 1, most_blocks[axis], cause);
        launch->block[axis] = bounded(call, block[axis], 1, INT32_MAX, cause);
        launch->cluster[axis] = bounded(call, cluster[axis], 1, INT32_MAX, cause);
    }
    launch->shared_bytes = bounded(call, shared, 0, INT32_MAX, cause);
    launch->overlap = truth(overlap) && call->sweep->limits.is_sm90_or_later;
    if (ks_launch_broken_limit(launch, call->sweep->limits))
        fault(&call->frame, "a launch passes the device's limits");
}
