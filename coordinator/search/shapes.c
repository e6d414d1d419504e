#include "coordinator/search/shapes.h"

bool ks_shape_supports(const struct ks_shapes *shapes, size_t shape, int64_t index)
{
    return !shapes->supports || shapes->supports(shapes->context, shape, index);
}

bool ks_some_shape_supports(const struct ks_shapes *shapes, int64_t index)
{
    for (size_t shape = 0; shape < shapes->count; shape++)
        if (ks_shape_supports(shapes, shape, index))
            return true;
    return false;
}

bool ks_shapes_are_weighted(const struct ks_sweep_shape *items, size_t count)
{
    size_t ones = 0, zeros = 0;

    for (size_t i = 0; i < count; i++) {
        ones += items[i].weight == 1;
        zeros += items[i].weight == 0;
    }
    return ones < count && zeros < count;
}
