/* row_operator.h - an operator that sums up each row of a matrix `x`, and then either maps the
 * row's elements into `y` or writes one result for it. The family's own operator.h defines:
 *
 * Summary        What is known of some of a row's elements: `summary_floats` floats, with
 * `empty()`,
 *                `+`, and `of(each, count)`. `each(f)` calls f(x) for `count` elements, at least
 *                one, and may be called more than once.
 * Operator       The operands, as its members.
 * KS_OPERANDS    The entry's parameters for them, and KS_OPERATOR the Operator made from those.
 *
 * With the macro `maps_rows`, Operator has `map(summary, length)`. This gives a Map, and
 * Map(x, column) an element of y. column(i) is the element's value in the i-th of the Operator's
 * `column_vectors`, which are its array `vectors`.
 *
 * Without it, Operator has `write(row, summary, length, note)`. The Note comes from
 * `note(row, length)`, which may be called early to hide the latency of its loads. */
#ifndef KS_KERNELS_ROW_OPERATOR_H
#define KS_KERNELS_ROW_OPERATOR_H
#include "operator.h"

namespace ks
{

static_assert(sizeof(Summary) == summary_floats * sizeof(float), "summary_floats is wrong");

struct Extent {
    i64 rows, length;
};

KS_DEVICE const Element *column_vector(const Operator &op, int vector)
{
#if column_vectors
    return op.vectors[vector];
#else
    return (void)op, (void)vector, nullptr;
#endif
}

#if maps_rows
KS_DEVICE Element map_element(const Operator &op, const Operator::Map &map, Element x, i64 column)
{
    return to_element(
        map(widen(x), [&](int vector) { return widen(column_vector(op, vector)[column]); }));
}
#endif

} // namespace ks
#endif
