/* reference.cu - one element to a thread, in a grid of any length. */
#include "reference.h"

using namespace ks;

KS_KERNEL(256)
rotary_embedding_reference(Element *y, const Element *x, const Element *cos, const Element *sin,
                           i64 planes, int seq_len, int head_dim)
{
    for (i64 at = blockIdx.x * blockDim.x + threadIdx.x; at < planes * seq_len * head_dim;
         at += gridDim.x * blockDim.x)
        y[at] = turned(x, cos, sin, at, seq_len, head_dim);
}
