/* traits.h - an instance as a point for the model, from its parameters' values alone.
 *
 * Two instances differ in a trait by the squared distance of its values, but by no more than 1. */
#ifndef KS_TRAITS_H
#define KS_TRAITS_H
#include "coordinator/search/shapes.h"
#include "generator/space.h"

#define KS_MAX_TRAITS (3 * KS_MAX_PARAMETERS)

struct ks_traits;

/* The space must outlive the result. */
struct ks_traits *ks_traits_create(const struct ks_space *space, const struct ks_shapes *shapes);
void ks_traits_destroy(struct ks_traits *traits);

/* How much each trait is expected to matter, before anything is measured. */
const double *ks_traits_weights(const struct ks_traits *traits, size_t *count);

void ks_traits_of(const struct ks_traits *traits, int64_t index, float *point);

/* How many of its values are no power of two, where the parameter has some that are, and divide no
 * dim of a shape. */
double ks_traits_oddities(const struct ks_traits *traits, int64_t index);
#endif
