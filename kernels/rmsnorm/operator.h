/* operator.h - RMS normalisation, as common/row_operator.h describes an operator. */
#ifndef KS_RMSNORM_OPERATOR_H
#define KS_RMSNORM_OPERATOR_H
#include "../common/row_math.h"

#define KS_OPERANDS Element *y, const Element *x, const Element *weight, float epsilon
#define KS_OPERATOR             \
    Operator                    \
    {                           \
        y, x, {weight}, epsilon \
    }

namespace ks
{

struct Summary {
    float squares;

    static KS_DEVICE Summary empty()
    {
        return {0};
    }

    template <class Each> static KS_DEVICE Summary of(Each each, float)
    {
        Summary all = empty();

        each([&](float x) { all.squares += x * x; });
        return all;
    }

    KS_DEVICE Summary operator+(Summary other) const
    {
        return {squares + other.squares};
    }
};

struct Operator {
    Element *y;
    const Element *x;
    const Element *vectors[1]; /* the weight */
    float epsilon;

    struct Map {
        float scale;

        template <class Column> KS_DEVICE float operator()(float x, Column column) const
        {
            return x * scale * column(0);
        }
    };

    KS_DEVICE Map map(Summary all, i64 length) const
    {
        return {rsqrtf(all.squares * inverse(length) + epsilon)};
    }
};

} // namespace ks
#endif
