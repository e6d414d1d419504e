/* operator.h - cross-entropy, as common/row_operator.h describes an operator. */
#ifndef KS_CROSS_ENTROPY_OPERATOR_H
#define KS_CROSS_ENTROPY_OPERATOR_H
#include "../common/row_exponents.h"

#define KS_OPERANDS float *losses, const Element *logits, const i64 *labels
#define KS_OPERATOR            \
    Operator                   \
    {                          \
        losses, logits, labels \
    }

namespace ks
{

struct Operator {
    float *y;
    const Element *x;
    const i64 *labels;

    /* A label outside the vocabulary, such as PyTorch's -100, gives a loss of 0. */
    struct Note {
        Element logit;
        bool counts;
    };

    KS_DEVICE Note note(i64 row, i64 length) const
    {
        const i64 label = labels[row];
        const bool counts = label >= 0 && label < length;

        return {x[row * length + (counts ? label : 0)], counts};
    }

    KS_DEVICE void write(i64 row, Summary all, i64, Note label) const
    {
        y[row] = label.counts ? logf(all.sum) + (all.peak - widen(label.logit)) : 0;
    }
};

} // namespace ks
#endif
