/* reference.h - RMS normalisation of one row, in fp64. */
#ifndef KS_RMSNORM_REFERENCE_H
#define KS_RMSNORM_REFERENCE_H
#include "../common/row_reference.h"

namespace ks
{

KS_DEVICE void reference_row(const Operator &op, const Row &row)
{
    const double squares = row.sum(op.x, [](double x) { return x * x; });
    const double scale = 1 / sqrt(squares / row.extent.length + op.epsilon);

    row.each(op.x, [&](double x, i64 column) {
        op.y[row.offset(column)] = to_element(x * scale * widen(op.vectors[0][column]));
    });
}

} // namespace ks
#endif
