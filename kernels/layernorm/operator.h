/* operator.h - layer normalisation, as common/row_operator.h describes an operator. */
#ifndef KS_LAYERNORM_OPERATOR_H
#define KS_LAYERNORM_OPERATOR_H
#include "../common/row_math.h"

#define KS_OPERANDS \
    Element *y, const Element *x, const Element *weight, const Element *bias, float epsilon
#define KS_OPERATOR                   \
    Operator                          \
    {                                 \
        y, x, {weight, bias}, epsilon \
    }

namespace ks
{

/* Squares are taken about the mean, so a large mean cancels nothing. */
struct Summary {
    float count, mean, squares;

    static KS_DEVICE Summary empty()
    {
        return {0, 0, 0};
    }

    /* Sums are taken about the first element, which makes the mean of equal ones exact. The few
     * elements of one call keep it within a few deviations of their mean. */
    template <class Each> static KS_DEVICE Summary of(Each each, float count)
    {
        bool is_first = true;
        float first = 0, sum = 0, squares = 0;

        each([&](float x) {
            first = is_first ? x : first;
            is_first = false;
            sum += x - first;
            squares += (x - first) * (x - first);
        });

        const float shift = sum * inverse(count);
        return {count, first + shift, squares - sum * shift};
    }

    /* The update of Chan, Golub and LeVeque. */
    KS_DEVICE Summary operator+(Summary other) const
    {
        const float total = count + other.count, gap = other.mean - mean;
        const float share = count ? other.count * inverse(total) : 1;

        return {total, mean + gap * share, squares + other.squares + gap * count * share * gap};
    }
};

struct Operator {
    Element *y;
    const Element *x;
    const Element *vectors[2]; /* the weight and the bias */
    float epsilon;

    struct Map {
        float mean, scale;

        template <class Column> KS_DEVICE float operator()(float x, Column column) const
        {
            return (x - mean) * scale * column(0) + column(1);
        }
    };

    KS_DEVICE Map map(Summary all, i64 length) const
    {
        return {all.mean, rsqrtf(all.squares * inverse(length) + epsilon)};
    }
};

} // namespace ks
#endif
