/* space.h - the instances of a family, by index, without holding their product in memory.
 *
 * An index is a number whose digits are the parameters' positions in their lists. The first
 * parameter varies slowest, and run-time parameters come last. Only the indexes that meet the
 * constraints are instances. */
#ifndef KS_SPACE_H
#define KS_SPACE_H
#include "generator/value.h"
#include "util/error.h"

#define KS_MAX_PARAMETERS 64

struct ks_space;

struct ks_parameter {
    const char *name;
    const struct ks_value *values;
    size_t count;
    bool is_runtime;
};

const struct ks_parameter *ks_space_parameters(const struct ks_space *space, size_t *count);

/* The size of the product: indexes run from 0 to one less. */
int64_t ks_space_size(const struct ks_space *space);

/* One value for each parameter. `index` must be in range. */
void ks_space_values(const struct ks_space *space, int64_t index, struct ks_value *values);

/* The unit (record.h) that holds this instance's code. The unit's own index need not meet the
 * constraints. Instances of one unit are next to each other in index order. */
int64_t ks_space_unit(const struct ks_space *space, int64_t index);

/* A step is a value that is tried, or a part of a constraint's work (ks_expr_test_metered), and
 * takes about 4 ns. The largest space of Kernel Tuner's paper needs 5 million. */
#define KS_MAX_WALK_STEPS 2000000000
#define KS_WALK_GAVE_UP (-2)

/* Visit the instances in index order until `visit` returns false, testing each constraint as soon
 * as its parameters are set. Returns the number visited, or -1 if a constraint cannot be evaluated
 * or there is no instance at all: then the error names the constraints that reject the most.
 * `visit` may be NULL, to count. A constraint need not be evaluable where another is false.
 * Past its steps it fails with KS_WALK_GAVE_UP, and those visited are only the first. */
int64_t ks_space_walk(const struct ks_space *space, bool (*visit)(void *context, int64_t index),
                      void *context, struct ks_error *err);

/* Likewise, but an empty space gives 0. */
int64_t ks_space_walk_any(const struct ks_space *space, bool (*visit)(void *context, int64_t index),
                          void *context, struct ks_error *err);

/* The number of instances, or `most` + 1 if there are more. Fails as ks_space_walk does. */
int64_t ks_space_count(const struct ks_space *space, int64_t most, struct ks_error *err);

struct ks_expr;

/* The first constraint that is false for this index, or cannot be evaluated. NULL if there is none.
 */
const struct ks_expr *ks_space_broken_constraint(const struct ks_space *space, int64_t index);

/* Parameter n is the one in slot n of the constraints, which use no input. There are at most
 * KS_MAX_PARAMETERS, each with a value or more. The two arrays are copied, but not what they point
 * to. Fails, with no place in the error, if the product does not fit 63 bits. */
struct ks_space *ks_space_create(const struct ks_parameter *parameters, size_t parameter_count,
                                 const struct ks_expr *const *constraints, size_t constraint_count,
                                 struct ks_error *err);
void ks_space_destroy(struct ks_space *space);

/* The lowest instance, which is remembered. Fails as ks_space_walk does. */
int ks_space_first(struct ks_space *space, int64_t *index, struct ks_error *err);
#endif
