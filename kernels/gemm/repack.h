/* repack.h - copies a matrix whose rows TMA cannot read to one whose rows it can. */
#ifndef KS_GEMM_REPACK_H
#define KS_GEMM_REPACK_H
#include "gpu_types.h"

namespace ks
{

/* The whole grid copies `rows` rows of `cols` elements to rows of `pitch`, a multiple of a chunk.
 * The padding repeats a row's last element. */
KS_DEVICE void repack(Element *to, unsigned pitch, const Element *from, i64 rows, unsigned cols)
{
    constexpr int count = chunk_elements<Element>;
    const unsigned stride = gridDim.x * blockDim.x * count;
    unsigned col = (blockIdx.x * blockDim.x + threadIdx.x) * count;

#pragma unroll 1
    for (i64 row = 0; (row += col / pitch) < rows; col += stride) {
        const Element *source = from + row * cols;
        Element chunk[count];

        col %= pitch;
#pragma unroll
        for (int e = 0; e < count; e++)
            chunk[e] = source[lesser(col + e, cols - 1)];
        *(Chunk *)(to + row * pitch + col) = bit_cast<Chunk>(chunk);
    }
}

} // namespace ks
#endif
