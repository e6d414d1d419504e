/* shapes.h - what a search knows of its shapes before anything is measured. */
#ifndef KS_SEARCH_SHAPES_H
#define KS_SEARCH_SHAPES_H
#include "generator/campaign.h"

struct ks_shapes {
    const struct ks_sweep_shape *items;
    size_t count;
    /* Whether the shape's constraints allow the instance. NULL if they allow all. */
    bool (*supports)(const void *context, size_t shape, int64_t index);
    const void *context;
};

bool ks_shape_supports(const struct ks_shapes *shapes, size_t shape, int64_t index);
bool ks_some_shape_supports(const struct ks_shapes *shapes, int64_t index);

/* Whether the weights say anything: they do not if all are 1, as by default, or all are 0. */
bool ks_shapes_are_weighted(const struct ks_sweep_shape *items, size_t count);
#endif
