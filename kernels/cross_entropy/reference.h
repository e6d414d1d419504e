/* reference.h - the loss of one row, with the sum in fp64. */
#ifndef KS_CROSS_ENTROPY_REFERENCE_H
#define KS_CROSS_ENTROPY_REFERENCE_H
#include "../common/row_reference.h"

namespace ks
{

KS_DEVICE void reference_row(const Operator &op, const Row &row)
{
    const double peak = row.peak(op.x);
    const double sum = row.sum(op.x, [&](double x) { return expf(x - peak); });
    const i64 label = op.labels[row.index];

    if (row.first != 0)
        return;
    if (label < 0 || label >= row.extent.length)
        op.y[row.index] = 0;
    else
        op.y[row.index] = logf(sum) + peak - widen(op.x[row.offset(label)]);
}

} // namespace ks
#endif
