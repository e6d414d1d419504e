/* operation.h - an operation's shape: reading it, completing it, and the work that it means. */
#ifndef KS_PROFILE_OPERATION_H
#define KS_PROFILE_OPERATION_H
#include "workload/profile/rules.h"

/* Whether it has a type, and a value for each trait that has no usual one. */
bool ks_operation_has_shape(const struct ks_operation *operation);

/* False, and no change, for a size that is no whole number from 1 to 2^40. */
bool ks_operation_set(struct ks_operation *operation, size_t trait, struct ks_value value);

/* Set traits and `dtype` from a map, which may use AutoKernel's names. Any other key is an error.
 */
int ks_operation_read(struct ks_operation *operation, const struct ks_node *map,
                      struct ks_error *err);

/* The rest need a shape. */

struct ks_value ks_operation_usual(const struct ks_operation *operation, size_t trait);

/* The known value, or else the usual one. */
struct ks_value ks_operation_value(const struct ks_operation *operation, size_t trait);

/* Whether the trait must be stated: it has no usual value, or is known to differ from that. */
bool ks_operation_needs(const struct ks_operation *operation, size_t trait);

/* Append those, as in "m=16 n=4096 k=4096 layout=rrr bf16". */
void ks_operation_append(GString *text, const struct ks_operation *operation);

/* The same with each size times `factor`: at least 1, with halves rounded to even. */
struct ks_operation ks_operation_scale(const struct ks_operation *operation, double factor);

/* The work and the least traffic of one call. False without a shape or an element type. */
bool ks_operation_cost(const struct ks_operation *operation, double *flops, double *bytes);
#endif
