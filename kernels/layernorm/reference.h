/* reference.h - layer normalisation of one row, in fp64. */
#ifndef KS_LAYERNORM_REFERENCE_H
#define KS_LAYERNORM_REFERENCE_H
#include "../common/row_reference.h"

namespace ks
{

KS_DEVICE void reference_row(const Operator &op, const Row &row)
{
    const double length = row.extent.length;
    const double mean = row.sum(op.x, [](double x) { return x; }) / length;
    const double squares = row.sum(op.x, [&](double x) { return (x - mean) * (x - mean); });
    const double scale = 1 / sqrt(squares / length + op.epsilon);

    row.each(op.x, [&](double x, i64 column) {
        const double weight = widen(op.vectors[0][column]), bias = widen(op.vectors[1][column]);

        op.y[row.offset(column)] = to_element((x - mean) * scale * weight + bias);
    });
}

} // namespace ks
#endif
