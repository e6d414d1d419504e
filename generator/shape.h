/* shape.h - a shape as it was written, and as one value for each dimension. */
#ifndef KS_SHAPE_H
#define KS_SHAPE_H
#include "generator/value.h"
#include "util/doc.h"

#define KS_MAX_DIMS 32

/* Read a map with a single value for each name in the list `dims`, which may be NULL. */
int ks_shape_read(const struct ks_node *dims, const struct ks_node *shape,
                  struct ks_value values[KS_MAX_DIMS], struct ks_error *err);

/* Likewise, but a list of values makes a shape of each, the last dimension varying fastest. Their
 * JSON texts are added to `texts`, for g_free. Each is taken from `budget`. A value that came from
 * the map `defaults`, which may be NULL, can name an earlier dimension to follow. */
int ks_shape_expand(const struct ks_node *dims, const struct ks_node *defaults,
                    const struct ks_node *shape, size_t *budget, GPtrArray *texts,
                    struct ks_error *err);

#define KS_WEIGHT_KEY "weight"

/* Read a weight: a number or a constant expression, from 0 to 1e30. */
int ks_weight_read(const struct ks_node *node, double *weight, struct ks_error *err);

/* The shape without its weight, which is 1 if it has none or `dims` has that name. NULL on failure.
 */
const struct ks_node *ks_shape_take_weight(struct ks_doc *doc, const struct ks_node *dims,
                                           const struct ks_node *shape, double *weight,
                                           struct ks_error *err);

#define KS_MAX_SHAPES 100000 /* a campaign's budget */
#endif
