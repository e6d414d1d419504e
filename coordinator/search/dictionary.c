/* For each old parameter, a dictionary has each value's translation, whose index is what that value
 * adds to an index of the new space. */
#include "coordinator/search/dictionary.h"

#include <math.h>

#include "generator/space_sample.h"
#include "util/order.h"

struct entry {
    const char *word; /* interned; NULL for a number */
    double number;
    size_t digit;
};

int ks_find_parameter(const struct ks_space *space, const char *name)
{
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++)
        if (g_str_equal(parameters[i].name, name))
            return (int)i;
    return -1;
}

static struct entry entry_of(const struct ks_parameter *parameter, size_t digit)
{
    struct ks_value value = parameter->values[digit];

    return ks_value_is_number(value) ? (struct entry){NULL, ks_value_real(value), digit}
                                     : (struct entry){value.string, 0, digit};
}

static int by_value(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return a->word != b->word ? KS_ORDER((uintptr_t)a->word, (uintptr_t)b->word)
                              : KS_ORDER(a->number, b->number);
}

static double gap_between(const struct entry *a, const struct entry *b)
{
    return a->word == b->word ? fabs(a->number - b->number) : INFINITY;
}

static struct entry *sort_values(const struct ks_parameter *parameter)
{
    struct entry *entries = g_new(struct entry, parameter->count);

    for (size_t digit = 0; digit < parameter->count; digit++)
        entries[digit] = entry_of(parameter, digit);
    qsort(entries, parameter->count, sizeof *entries, by_value);
    return entries;
}

static void translate_values(const struct ks_parameter *old, const struct ks_space *to,
                             size_t place, struct ks_translation *terms)
{
    size_t count;
    const struct ks_parameter *parameter = &ks_space_parameters(to, &count)[place];
    g_autofree struct entry *olds = sort_values(old);
    g_autofree struct entry *news = sort_values(parameter);
    const struct entry *above = news, *last = news + parameter->count - 1;

    for (const struct entry *value = olds; value < olds + old->count; value++) {
        while (above < last && by_value(above, value) < 0)
            above++;
        const struct entry *below = above - (above > news);
        const struct entry *nearest =
            gap_between(below, value) <= gap_between(above, value) ? below : above;
        double gap = gap_between(nearest, value);

        terms[value->digit] = (struct ks_translation){
            ks_space_with_digit(to, 0, place, isinf(gap) ? 0 : nearest->digit), gap == 0};
    }
}

GPtrArray *ks_dictionary_create(const struct ks_space *from, const struct ks_space *to)
{
    size_t count;
    const struct ks_parameter *olds = ks_space_parameters(from, &count);
    GPtrArray *dictionary = g_ptr_array_new_with_free_func(g_free);

    for (const struct ks_parameter *old = olds; old < olds + count; old++) {
        int place = ks_find_parameter(to, old->name);
        struct ks_translation *terms = place < 0 ? NULL : g_new(struct ks_translation, old->count);

        if (terms)
            translate_values(old, to, (size_t)place, terms);
        g_ptr_array_add(dictionary, terms);
    }
    return dictionary;
}

struct ks_translation ks_dictionary_translate(const GPtrArray *dictionary,
                                              const struct ks_space *from, int64_t index)
{
    struct ks_translation whole = {0, true};

    for (guint i = 0; i < dictionary->len; i++) {
        const struct ks_translation *terms = dictionary->pdata[i];

        if (!terms)
            continue;
        struct ks_translation term = terms[ks_space_digit(from, index, i)];
        whole = (struct ks_translation){whole.index + term.index, whole.is_exact && term.is_exact};
    }
    return whole;
}
