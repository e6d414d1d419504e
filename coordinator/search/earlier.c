#include "coordinator/search/earlier.h"

#include <math.h>

#include "generator/space_sample.h"

/* They may be wrong for this device or shape, so most of the budget is left to the model. */
#define BUDGET_PER_SUGGESTION 3
#define MAX_SUGGESTIONS 64

static int find_parameter(const struct ks_space *space, const char *name)
{
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++)
        if (g_str_equal(parameters[i].name, name))
            return (int)i;
    return -1;
}

static bool applies(const struct ks_earlier *ranking, const char *family,
                    const struct ks_space *space)
{
    size_t count, shared = 0;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++)
        shared += find_parameter(ranking->space, parameters[i].name) >= 0;
    return shared == count || (shared && g_str_equal(ranking->family, family));
}

static double gap_between(struct ks_value a, struct ks_value b)
{
    if (ks_value_is_number(a) && ks_value_is_number(b))
        return fabs(ks_value_real(a) - ks_value_real(b));
    return a.kind == b.kind && a.string == b.string ? 0 : INFINITY;
}

/* A parameter that is new has its first value. */
static int64_t translate(const struct ks_space *from, int64_t index, const struct ks_space *to)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(to, &count);
    int64_t translated = 0;

    ks_space_values(from, index, values);
    for (size_t i = 0; i < count; i++) {
        int old = find_parameter(from, parameters[i].name);
        size_t nearest = 0;

        for (size_t digit = 1; old >= 0 && digit < parameters[i].count; digit++)
            if (gap_between(parameters[i].values[digit], values[old]) <
                gap_between(parameters[i].values[nearest], values[old]))
                nearest = digit;
        translated = ks_space_with_digit(to, translated, i, nearest);
    }
    return translated;
}

static bool has_shape(const struct ks_sweep *sweep, const char *shape)
{
    for (size_t i = 0; i < sweep->shape_count; i++)
        if (g_str_equal(sweep->shapes[i].json, shape))
            return true;
    return false;
}

size_t ks_earlier_suggest(const GArray *earlier, const struct ks_sweep *sweep,
                          const struct ks_space *space, int64_t budget, struct ks_search *search)
{
    size_t most = (size_t)CLAMP(budget / BUDGET_PER_SUGGESTION, 1, MAX_SUGGESTIONS), count = 0;

    for (size_t rank = 0; rank < KS_EARLIER_LEADERS; rank++) {
        for (int is_own = 1; is_own >= 0; is_own--) {
            for (guint i = 0; i < earlier->len && count < most; i++) {
                const struct ks_earlier *ranking = &g_array_index(earlier, struct ks_earlier, i);

                if (rank < ranking->leader_count && has_shape(sweep, ranking->shape) == is_own &&
                    applies(ranking, sweep->name, space))
                    count += ks_search_suggest(
                        search, translate(ranking->space, ranking->leaders[rank], space));
            }
        }
    }
    return count;
}
