#include "coordinator/search/traits.h"

#include <cJSON.h>
#include <math.h>

#include "generator/space_sample.h"

/* Three stages or five unrolled steps are ordinary, where 48 threads are not. */
#define SMALL 8
#define SMALL_ODDITY 0.3
#define MAX_SHAPES_READ 64 /* for their dims, spread evenly */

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
    float *values;   /* by the value's position */
    float *oddities; /* likewise, for ODDITY */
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

/* Of double. */
static GArray *read_dims(const struct ks_shapes *shapes)
{
    GArray *dims = g_array_new(FALSE, FALSE, sizeof(double));
    size_t count = MIN(shapes->count, MAX_SHAPES_READ);

    for (size_t i = 0; i < count; i++) {
        cJSON *shape = cJSON_Parse(shapes->items[i * shapes->count / count].json), *dim;

        cJSON_ArrayForEach(dim, shape) {
            if (cJSON_IsNumber(dim) && dim->valuedouble > 0)
                g_array_append_val(dims, dim->valuedouble);
        }
        cJSON_Delete(shape);
    }
    return dims;
}

/* A size that divides a dim cuts it into whole tiles, which is as good a reason as a power of two.
 */
static float oddity_of(int64_t value, const GArray *dims)
{
    for (guint i = 0; i < dims->len; i++)
        if (fmod(g_array_index(dims, double, i), (double)value) == 0)
            return 0;
    return value < SMALL ? (float)SMALL_ODDITY : 1;
}

static void find_oddities(struct trait *trait, const struct ks_parameter *parameter,
                          const GArray *dims)
{
    trait->oddities = g_new0(float, parameter->count);
    for (size_t i = 0; i < parameter->count; i++)
        if (trait->values[i] > 0)
            trait->oddities[i] = oddity_of(parameter->values[i].integer, dims);
}

struct ks_traits *ks_traits_create(const struct ks_space *space, const struct ks_shapes *shapes)
{
    struct ks_traits *traits = g_new0(struct ks_traits, 1);
    g_autoptr(GArray) dims = read_dims(shapes);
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
    for (struct trait *trait = traits->items; trait < traits->items + traits->count; trait++)
        if (trait->kind == ODDITY)
            find_oddities(trait, &traits->parameters[trait->parameter], dims);

    double total = 0;
    for (size_t i = 0; i < traits->count; i++)
        total += traits->weights[i];
    for (size_t i = 0; i < traits->count; i++)
        traits->weights[i] *= TOTAL_WEIGHT / total;
    return traits;
}

void ks_traits_destroy(struct ks_traits *traits)
{
    for (size_t i = 0; i < traits->count; i++) {
        g_free(traits->items[i].values);
        g_free(traits->items[i].oddities);
    }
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

        if (trait->oddities)
            count += trait->oddities[ks_space_digit(traits->space, index, trait->parameter)];
    }
    return count;
}
