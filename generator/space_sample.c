#include "generator/space_sample.h"

#include "generator/space_private.h"

/* Test the constraints whose last parameter is from `first` to `last`. */
static bool passes(const struct ks_space *space, const struct ks_value *values, size_t first,
                   size_t last)
{
    for (size_t i = 0; i < space->constraint_count; i++) {
        const struct ks_expr *constraint = space->constraints[i];
        size_t level = 63 - (size_t)__builtin_clzll(ks_expr_uses(constraint).parameters | 1);

        if (level >= first && level <= last &&
            ks_expr_test(constraint, (struct ks_variables){values}, NULL) <= 0)
            return false;
    }
    return true;
}

bool ks_space_has(const struct ks_space *space, int64_t index)
{
    struct ks_value values[KS_MAX_PARAMETERS];

    if (index < 0 || index >= space->size)
        return false;
    ks_space_values(space, index, values);
    return passes(space, values, 0, KS_MAX_PARAMETERS);
}

/* Only the parameter that fails a constraint is drawn again. Drawing whole indexes would find
 * nothing where constraints leave one in a million. */
int64_t ks_space_sample(const struct ks_space *space, GRand *random)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    int64_t index = 0;

    for (size_t level = 0; level < space->count; level++) {
        const struct ks_parameter *parameter = &space->parameters[level];
        size_t draws_left = MIN(3 * parameter->count, 256);
        gint32 digit;

        do {
            if (!draws_left--)
                return -1;
            digit = g_rand_int_range(random, 0, (gint32)parameter->count);
            values[level] = parameter->values[digit];
        } while (!passes(space, values, level, level));
        index += digit * space->strides[level];
    }
    return index;
}

size_t ks_space_digit(const struct ks_space *space, int64_t index, size_t parameter)
{
    return (size_t)(index / space->strides[parameter]) % space->parameters[parameter].count;
}

int64_t ks_space_with_digit(const struct ks_space *space, int64_t index, size_t parameter,
                            size_t digit)
{
    int64_t steps = (int64_t)digit - (int64_t)ks_space_digit(space, index, parameter);

    return index + steps * space->strides[parameter];
}
