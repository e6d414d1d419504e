/* operator.h - softmax, as common/row_operator.h describes an operator. */
#ifndef KS_SOFTMAX_OPERATOR_H
#define KS_SOFTMAX_OPERATOR_H
#include "../common/row_exponents.h"

#define KS_OPERANDS Element *y, const Element *x
#define KS_OPERATOR \
    Operator        \
    {               \
        y, x        \
    }

namespace ks
{

struct Operator {
    Element *y;
    const Element *x;

    struct Map {
        float peak, scale;

        template <class Column> KS_DEVICE float operator()(float x, Column) const
        {
            return exponential(x - peak) * scale;
        }
    };

    KS_DEVICE Map map(Summary all, i64) const
    {
        return {all.peak, inverse(all.sum)};
    }
};

} // namespace ks
#endif
