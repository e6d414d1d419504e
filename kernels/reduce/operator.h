/* operator.h - a sum, mean, maximum or minimum, as common/row_operator.h describes an operator. */
#ifndef KS_REDUCE_OPERATOR_H
#define KS_REDUCE_OPERATOR_H
#include "../common/row_math.h"

#define KS_OPERANDS Element *y, const Element *x
#define KS_OPERATOR \
    Operator        \
    {               \
        y, x        \
    }

namespace ks
{

struct Summary {
    float value;

    static KS_DEVICE Summary empty()
    {
        return {extreme_sign == 0 ? 0 : extreme_sign > 0 ? -infinity() : infinity()};
    }

    template <class Each> static KS_DEVICE Summary of(Each each, float)
    {
        Summary all = empty();

        each([&](float x) { all = all + Summary{x}; });
        return all;
    }

    /* A NaN wins, as in PyTorch. */
    KS_DEVICE Summary operator+(Summary other) const
    {
        const bool is_beyond = extreme_sign > 0 ? value > other.value : value < other.value;

        if (extreme_sign == 0)
            return {value + other.value};
        return {is_beyond | (value != value) ? value : other.value};
    }
};

struct Operator {
    Element *y;
    const Element *x;

    struct Note {
    };

    KS_DEVICE Note note(i64, i64) const
    {
        return {};
    }

    KS_DEVICE void write(i64 row, Summary all, i64 length, Note) const
    {
        y[row] = to_element(is_mean ? all.value / length : all.value);
    }
};

} // namespace ks
#endif
