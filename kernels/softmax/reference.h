/* reference.h - softmax of one row, with the sum in fp64. */
#ifndef KS_SOFTMAX_REFERENCE_H
#define KS_SOFTMAX_REFERENCE_H
#include "../common/row_reference.h"

namespace ks
{

KS_DEVICE void reference_row(const Operator &op, const Row &row)
{
    const double peak = row.peak(op.x);
    const double scale = 1 / row.sum(op.x, [&](double x) { return expf(x - peak); });

    row.each(op.x, [&](double x, i64 column) {
        op.y[row.offset(column)] = to_element(expf(x - peak) * scale);
    });
}

} // namespace ks
#endif
