/* row_kernel.cc - a row operator on one core. Each of `lanes` keeps a summary, and takes `loads`
 * elements at a step; the compiler makes vectors of the lanes. In a row-major matrix the lanes
 * share a row, and in a column-major one each has its own. */
#include "row_operator.h"

using namespace ks;

namespace
{

/* Stored by field, so that a vector of lanes needs no shuffling. */
struct Summaries {
    float fields[summary_floats][lanes];

    KS_DEVICE Summary get(int lane) const
    {
        Summary summary;

#pragma GCC unroll 4
        for (int i = 0; i < summary_floats; i++)
            ((float *)&summary)[i] = fields[i][lane];
        return summary;
    }

    KS_DEVICE void set(int lane, Summary summary)
    {
#pragma GCC unroll 4
        for (int i = 0; i < summary_floats; i++)
            fields[i][lane] = ((float *)&summary)[i];
    }
};

template <int Count>
KS_DEVICE void add_step(Summaries &__restrict all, const Element *x, i64 stride, int width)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < width; lane++) {
        const auto each = [&](auto visit) __attribute__((always_inline))
        {
#pragma GCC unroll 16
            for (int i = 0; i < Count; i++)
                visit(widen(x[i * stride + lane]));
        };

        all.set(lane, all.get(lane) + Summary::of(each, Count));
    }
}

/* For each of `width` lanes, `count` elements that lie `stride` apart. Halving a long run keeps its
 * rounding errors from piling up. */
Summaries summarise(const Element *x, i64 count, i64 stride, int width)
{
    Summaries all;

    if (count > 64 * loads) {
        const i64 half = count / (2 * loads) * loads;
        const Summaries first = summarise(x, half, stride, width);

        all = summarise(x + half * stride, count - half, stride, width);
        for (int lane = 0; lane < lanes; lane++)
            all.set(lane, all.get(lane) + first.get(lane));
        return all;
    }
    for (int lane = 0; lane < lanes; lane++)
        all.set(lane, Summary::empty());

    i64 i = 0;
    for (; width == lanes && i + loads <= count; i += loads)
        add_step<loads>(all, x + i * stride, stride, lanes);
    for (; i < count; i++)
        add_step<1>(all, x + i * stride, stride, width);
    return all;
}

#if is_row_major
Summary summarise_row(const Element *x, i64 length)
{
    const int rest = length % lanes;

    Summaries all = summarise(x, length / lanes, lanes, lanes);

    add_step<1>(all, x + length - rest, 0, rest);
#pragma GCC unroll 8
    for (int half = lanes / 2; half; half /= 2)
#pragma GCC unroll 1
        for (int lane = 0; lane < half; lane++)
            all.set(lane, all.get(lane) + all.get(lane + half));
    return all.get(0);
}

void run(const Operator op, i64 rows, i64 length)
{
    for (i64 row = 0; row < rows; row++) {
        const Element *x = op.x + row * length;
        const Summary all = summarise_row(x, length);
#if maps_rows
        const Operator::Map map = op.map(all, length);

        for (i64 column = 0; column < length; column++)
            op.y[row * length + column] = map_element(op, map, x[column], column);
#else
        op.write(row, all, length, op.note(row, length));
#endif
    }
}
#else
void run(const Operator op, i64 rows, i64 length)
{
    for (i64 top = 0; top < rows; top += lanes) {
        const int width = lesser(lanes, rows - top);
        const Summaries all = summarise(op.x + top, length, rows, width);
#if maps_rows
        Operator::Map maps[lanes];

        for (int lane = 0; lane < width; lane++)
            maps[lane] = op.map(all.get(lane), length);
        for (i64 column = 0, at = top; column < length; column++, at += rows)
            for (int lane = 0; lane < width; lane++)
                op.y[at + lane] = map_element(op, maps[lane], op.x[at + lane], column);
#else
        for (int lane = 0; lane < width; lane++)
            op.write(top + lane, all.get(lane), length, op.note(top + lane, length));
#endif
    }
}
#endif

} // namespace

void row_operator(KS_OPERANDS, i64 rows, i64 length, int, float *)
{
    static_assert((lanes & (lanes - 1)) == 0, "lanes must be a power of two");
    run(KS_OPERATOR, rows, length);
}
