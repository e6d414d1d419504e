#include "generator/space_sample.h"

#include "generator/space_private.h"

static bool passes(const struct ks_space *space, const struct ks_value *values, size_t level)
{
    for (size_t i = 0; i < space->constraint_count; i++)
        if (ks_constraint_level(space->constraints[i]) == level &&
            ks_expr_test(space->constraints[i], (struct ks_variables){values}, NULL) <= 0)
            return false;
    return true;
}

bool ks_space_has(const struct ks_space *space, int64_t index)
{
    return index >= 0 && index < space->size && !ks_space_broken_constraint(space, index);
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
        } while (!passes(space, values, level));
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
