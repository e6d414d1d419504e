/* row_reference.h - what a family's plain reference needs to share a row among threads. The
 * reference, in reference.h, is `reference_row(Operator, Row)`. */
#ifndef KS_KERNELS_ROW_REFERENCE_H
#define KS_KERNELS_ROW_REFERENCE_H
#include "row_operator.h"

namespace ks
{

/* A thread takes the columns `first`, `first + step` and so on. The row's threads must all make
 * the same calls. */
struct Row {
    i64 index;
    Extent extent;
    int first, step; /* step is a power of two */
    double *slots;   /* one for each thread, and shared by them */

    KS_DEVICE i64 offset(i64 column) const
    {
        return is_row_major ? index * extent.length + column : column * extent.rows + index;
    }

    /* Calls visit(x, column) for this thread's elements. */
    template <class Visit> KS_DEVICE void each(const Element *x, Visit visit) const
    {
        for (i64 column = first; column < extent.length; column += step)
            visit((double)widen(x[offset(column)]), column);
    }

    /* Combines term(x) over the whole row. */
    template <class Term, class Combine>
    KS_DEVICE double fold(const Element *x, double all, Term term, Combine combine) const
    {
        each(x, [&](double value, i64) { all = combine(all, term(value)); });
        slots[first] = all;
        for (int half = step / 2; half; half /= 2) {
            meet();
            if (first < half)
                slots[first] = combine(slots[first], slots[first + half]);
        }
        meet();
        all = slots[0];
        meet();
        return all;
    }

    template <class Term> KS_DEVICE double sum(const Element *x, Term term) const
    {
        return fold(x, 0, term, [](double a, double b) { return a + b; });
    }

    /* The largest of sign * x. */
    KS_DEVICE double peak(const Element *x, int sign = 1) const
    {
        return fold(
            x, -infinity(), [&](double value) { return sign * value; },
            [](double a, double b) { return a > b || a != a ? a : b; });
    }

  private:
    KS_DEVICE void meet() const
    {
#if defined(__CUDACC__) || defined(__HIP__)
        if (step > 1)
            __syncthreads();
#endif
    }
};

} // namespace ks
#endif
