/* reference.h - the result of one row, in fp64. */
#ifndef KS_REDUCE_REFERENCE_H
#define KS_REDUCE_REFERENCE_H
#include "../common/row_reference.h"

namespace ks
{

KS_DEVICE void reference_row(const Operator &op, const Row &row)
{
    const double all = extreme_sign ? extreme_sign * row.peak(op.x, extreme_sign)
                                    : row.sum(op.x, [](double x) { return x; });

    if (row.first == 0)
        op.y[row.index] = to_element(is_mean ? all / row.extent.length : all);
}

} // namespace ks
#endif
