/* reference.cc - one element at a time. */
#include "reference.h"

using namespace ks;

void rotary_embedding_reference(Element *y, const Element *x, const Element *cos,
                                const Element *sin, i64 planes, int seq_len, int head_dim)
{
    for (i64 at = 0; at < planes * seq_len * head_dim; at++)
        y[at] = turned(x, cos, sin, at, seq_len, head_dim);
}
