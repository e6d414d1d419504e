#include "generator/space_private.h"

struct ks_space *ks_space_create(const struct ks_parameter *parameters, size_t parameter_count,
                                 const struct ks_expr *const *constraints, size_t constraint_count,
                                 struct ks_error *err)
{
    static const struct ks_value nothing = {KS_VALUE_INT};
    g_autofree struct ks_space *space =
        g_malloc0(sizeof *space + constraint_count * sizeof space->constraints[0]);

    g_assert(parameter_count <= KS_MAX_PARAMETERS);
    space->parameters[0] = (struct ks_parameter){.values = &nothing, .count = 1};
    space->strides[0] = space->size = space->unit_size = 1;
    space->count = parameter_count;
    space->first = -1;
    for (size_t i = parameter_count; i-- > 0;) {
        space->parameters[i] = parameters[i];
        space->strides[i] = space->size;
        if (__builtin_mul_overflow(space->size, parameters[i].count, &space->size)) {
            ks_error_set(err, EINVAL, "the parameters have 2^63 combinations or more");
            return NULL;
        }
        if (parameters[i].is_runtime)
            space->unit_size = space->size;
    }
    space->constraint_count = constraint_count;
    for (size_t i = 0; i < constraint_count; i++)
        space->constraints[i] = constraints[i];
    return g_steal_pointer(&space);
}

void ks_space_destroy(struct ks_space *space)
{
    g_free(space);
}

const struct ks_parameter *ks_space_parameters(const struct ks_space *space, size_t *count)
{
    *count = space->count;
    return space->parameters;
}

int64_t ks_space_size(const struct ks_space *space)
{
    return space->size;
}

void ks_space_values(const struct ks_space *space, int64_t index, struct ks_value *values)
{
    g_assert(index >= 0 && index < space->size);
    for (size_t i = 0; i < space->count; i++) {
        values[i] = space->parameters[i].values[index / space->strides[i]];
        index %= space->strides[i];
    }
}

int64_t ks_space_unit(const struct ks_space *space, int64_t index)
{
    return index - index % space->unit_size;
}

const struct ks_expr *ks_space_broken_constraint(const struct ks_space *space, int64_t index)
{
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(space, index, values);
    for (size_t i = 0; i < space->constraint_count; i++)
        if (ks_expr_test(space->constraints[i], (struct ks_variables){values}, NULL) <= 0)
            return space->constraints[i];
    return NULL;
}

static bool count_down(void *left, int64_t index)
{
    return --*(int64_t *)left >= 0;
}

int64_t ks_space_count(const struct ks_space *space, int64_t most, struct ks_error *err)
{
    return ks_space_walk(space, count_down, &most, err);
}

static bool keep_first(void *context, int64_t index)
{
    *(int64_t *)context = index;
    return false;
}

int ks_space_first(struct ks_space *space, int64_t *index, struct ks_error *err)
{
    if (space->first < 0 && ks_space_walk(space, keep_first, &space->first, err) < 0)
        return -1;
    *index = space->first;
    return 0;
}
