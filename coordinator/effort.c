/* The logarithm of a compile's time, as a ridge regression on each parameter's place between its
 * least and greatest value. Before any data, larger values are taken to mean more code. */
#include "coordinator/effort.h"

#include <math.h>

#define TERMS (KS_MAX_PARAMETERS + 1) /* the last in use is the constant */
#define PRIOR_WEIGHT 0.3
#define PRIOR_STRENGTH 0.2
#define FIRST_FIT 8
#define SWEEPS 200

struct ks_effort {
    const struct ks_space *space;
    const struct ks_parameter *parameters;
    size_t count;
    double least[KS_MAX_PARAMETERS], most[KS_MAX_PARAMETERS];
    double products[TERMS][TERMS], targets[TERMS]; /* the normal equations */
    double weights[TERMS];
    int64_t seen, next_fit;
};

/* A number's logarithm, or a word's place in its list. */
static double magnitude(const struct ks_parameter *parameter, struct ks_value value)
{
    size_t place = 0;

    if (ks_value_is_number(value))
        return log1p(fabs(ks_value_real(value)));
    while (place + 1 < parameter->count && (parameter->values[place].kind != value.kind ||
                                            parameter->values[place].string != value.string))
        place++;
    return (double)place;
}

struct ks_effort *ks_effort_create(const struct ks_space *space)
{
    struct ks_effort *effort = g_new0(struct ks_effort, 1);

    effort->space = space;
    effort->parameters = ks_space_parameters(space, &effort->count);
    effort->next_fit = FIRST_FIT;
    for (size_t i = 0; i < effort->count; i++) {
        const struct ks_parameter *parameter = &effort->parameters[i];

        effort->least[i] = INFINITY;
        for (size_t at = 0; at < parameter->count; at++) {
            double value = magnitude(parameter, parameter->values[at]);

            effort->least[i] = fmin(effort->least[i], value);
            effort->most[i] = fmax(effort->most[i], value);
        }
        effort->weights[i] = ks_value_is_number(parameter->values[0]) ? PRIOR_WEIGHT : 0;
        effort->products[i][i] = PRIOR_STRENGTH;
        effort->targets[i] = PRIOR_STRENGTH * effort->weights[i];
    }
    return effort;
}

void ks_effort_destroy(struct ks_effort *effort)
{
    g_free(effort);
}

static void find_terms(const struct ks_effort *effort, int64_t unit, double *terms)
{
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(effort->space, unit, values);
    for (size_t i = 0; i < effort->count; i++) {
        double range = effort->most[i] - effort->least[i];

        terms[i] = range > 0
                       ? (magnitude(&effort->parameters[i], values[i]) - effort->most[i]) / range
                       : 0;
    }
    terms[effort->count] = 1;
}

/* By Gauss and Seidel's method, from the last solution. */
static void fit(struct ks_effort *effort)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = effort->count + 1; i-- > 0;) {
            double rest = effort->targets[i];

            for (size_t j = 0; j <= effort->count; j++)
                rest -= effort->products[i][j] * effort->weights[j];
            effort->weights[i] += rest / effort->products[i][i];
        }
    }
}

bool ks_effort_learn(struct ks_effort *effort, int64_t unit, double compile_s)
{
    double terms[TERMS];

    find_terms(effort, unit, terms);
    for (size_t i = 0; i <= effort->count; i++) {
        effort->targets[i] += terms[i] * log(fmax(compile_s, 1e-3));
        for (size_t j = 0; j <= effort->count; j++)
            effort->products[i][j] += terms[i] * terms[j];
    }
    if (++effort->seen < effort->next_fit)
        return false;
    effort->next_fit += effort->next_fit / 2;
    fit(effort);
    return true;
}

double ks_effort_guess(const struct ks_effort *effort, int64_t unit)
{
    double terms[TERMS], guess = 0;

    find_terms(effort, unit, terms);
    for (size_t i = 0; i < effort->count; i++)
        guess += effort->weights[i] * terms[i];
    return guess;
}
