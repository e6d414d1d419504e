#include "coordinator/search/traits.h"

#include <math.h>

#include "generator/space_sample.h"

/* Three stages or five unrolled steps are ordinary, where 48 threads are not. */
#define SMALL 8
#define SMALL_ODDITY 0.3

/* The prior weights add up to this, so that two random instances are as alike in any space. */
#define TOTAL_WEIGHT 1.5

enum kind {
    SWITCH,    /* which of two values it is */
    IDENTITY,  /* which of more */
    MAGNITUDE, /* its logarithm, scaled to run from 0 to 1 */
    ODDITY,    /* whether it is no power of two */
};

static const double prior_weights[] = {
    [SWITCH] = 0.25, [IDENTITY] = 0.04, [MAGNITUDE] = 1, [ODDITY] = 0.06};

struct trait {
    enum kind kind;
    size_t parameter;
    float *values; /* by the value's position */
};

struct ks_traits {
    const struct ks_space *space;
    const struct ks_parameter *parameters;
    struct trait items[KS_MAX_TRAITS];
    double weights[KS_MAX_TRAITS];
    size_t count;
};

/* NAN unless all values are numbers. */
static double least_value(const struct ks_parameter *parameter)
{
    double least = INFINITY;

    for (size_t i = 0; i < parameter->count; i++) {
        if (!ks_value_is_number(parameter->values[i]))
            return NAN;
        least = fmin(least, ks_value_real(parameter->values[i]));
    }
    return least;
}

static float measure(enum kind kind, struct ks_value value, size_t position, double least)
{
    if (kind == MAGNITUDE)
        return (float)log(ks_value_real(value) + (least > 0 ? 0 : 1 - least));
    if (kind == ODDITY)
        return value.kind == KS_VALUE_INT && value.integer > 0 &&
               (value.integer & (value.integer - 1));
    return (float)position;
}

/* A trait in which all instances are alike is left out. */
static void add(struct ks_traits *traits, enum kind kind, size_t place)
{
    const struct ks_parameter *parameter = &traits->parameters[place];
    g_autofree float *values = g_new(float, parameter->count);
    double least = least_value(parameter);
    float low = INFINITY, high = -INFINITY;

    if (isnan(least) && kind >= MAGNITUDE)
        return;
    for (size_t i = 0; i < parameter->count; i++) {
        values[i] = measure(kind, parameter->values[i], i, least);
        low = fminf(low, values[i]);
        high = fmaxf(high, values[i]);
    }
    if (!(high > low && isfinite(high - low)))
        return;
    for (size_t i = 0; kind == MAGNITUDE && i < parameter->count; i++)
        values[i] = (values[i] - low) / (high - low);
    traits->weights[traits->count] = prior_weights[kind];
    traits->items[traits->count++] = (struct trait){kind, place, g_steal_pointer(&values)};
}

struct ks_traits *ks_traits_create(const struct ks_space *space)
{
    struct ks_traits *traits = g_new0(struct ks_traits, 1);
    size_t count;

    traits->space = space;
    traits->parameters = ks_space_parameters(space, &count);
    for (size_t i = 0; i < count; i++) {
        if (traits->parameters[i].count <= 2) {
            add(traits, SWITCH, i);
        } else {
            add(traits, IDENTITY, i);
            add(traits, MAGNITUDE, i);
            add(traits, ODDITY, i);
        }
    }
    double total = 0;
    for (size_t i = 0; i < traits->count; i++)
        total += traits->weights[i];
    for (size_t i = 0; i < traits->count; i++)
        traits->weights[i] *= TOTAL_WEIGHT / total;
    return traits;
}

void ks_traits_destroy(struct ks_traits *traits)
{
    for (size_t i = 0; i < traits->count; i++)
        g_free(traits->items[i].values);
    g_free(traits);
}

const double *ks_traits_weights(const struct ks_traits *traits, size_t *count)
{
    *count = traits->count;
    return traits->weights;
}

void ks_traits_of(const struct ks_traits *traits, int64_t index, float *point)
{
    size_t digit = 0;

    for (size_t i = 0; i < traits->count; i++) {
        const struct trait *trait = &traits->items[i];

        if (!i || trait->parameter != trait[-1].parameter)
            digit = ks_space_digit(traits->space, index, trait->parameter);
        point[i] = trait->values[digit];
    }
}

double ks_traits_oddities(const struct ks_traits *traits, int64_t index)
{
    double count = 0;

    for (size_t i = 0; i < traits->count; i++) {
        const struct trait *trait = &traits->items[i];

        if (trait->kind != ODDITY)
            continue;
        size_t digit = ks_space_digit(traits->space, index, trait->parameter);
        if (trait->values[digit] > 0)
            count += traits->parameters[trait->parameter].values[digit].integer < SMALL
                         ? SMALL_ODDITY
                         : 1;
    }
    return count;
}
