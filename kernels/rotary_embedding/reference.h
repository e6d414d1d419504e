/* reference.h - one element of the result, in fp64, for both the CPU and GPUs. */
#ifndef KS_ROTARY_EMBEDDING_REFERENCE_H
#define KS_ROTARY_EMBEDDING_REFERENCE_H
#include "../common/row_math.h"

namespace ks
{

KS_DEVICE Element turned(const Element *x, const Element *cos, const Element *sin, i64 at,
                         int seq_len, int head_dim)
{
    const int half = head_dim / 2, column = at % head_dim;

    if (column == 2 * half)
        return x[at];

    const bool is_second = is_interleaved ? column % 2 : column >= half;
    const i64 angle =
        at / head_dim % seq_len * half + (is_interleaved ? column / 2 : column % half);
    const int apart = is_interleaved ? 1 : half;
    const double partner = is_second ? widen(x[at - apart]) : -widen(x[at + apart]);

    return to_element((double)widen(x[at]) * widen(cos[angle]) + partner * widen(sin[angle]));
}

} // namespace ks
#endif
