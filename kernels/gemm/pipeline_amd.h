/* pipeline_amd.h - the main loop, with the next tile loading into registers during the products.
 * `stages` counts the buffers in LDS: a second one saves a barrier for each tile. */
#ifndef KS_GEMM_PIPELINE_AMD_H
#define KS_GEMM_PIPELINE_AMD_H
#include "warp_tile.h"

namespace ks
{

/* This thread's chunks of one tile, on their way to LDS. */
template <class Op> struct InFlight {
    Chunk chunks[Op::passes];

    KS_DEVICE void fetch(Op &operand)
    {
#pragma unroll
        for (int pass = 0; pass < Op::passes; pass++) {
            chunks[pass] = Chunk{};
            if (Op::has_chunks() && operand.chunk_is_inside(pass))
                chunks[pass] = *operand.chunk_source(pass);
        }
        operand.advance();
    }

    KS_DEVICE void store(char *tile) const
    {
#pragma unroll
        for (int pass = 0; pass < Op::passes; pass++)
            if (Op::has_chunks())
                *Op::chunk_target(tile, pass) = chunks[pass];
    }
};

/* Adds `tiles` tiles of chunked operands to `sums`, and leaves LDS free for reuse.
 * The fetch past the last tile reads nothing, so the loop needs no tail. */
KS_DEVICE void multiply_pipelined(WarpTile &sums, OperandA a, OperandB b, int tiles, char *shared)
{
    InFlight<OperandA> next_a;
    InFlight<OperandB> next_b;

    next_a.fetch(a);
    next_b.fetch(b);
#pragma unroll 1
    for (int tile = 0; tile < tiles; tile++) {
        char *stage = shared + (unsigned)tile % stages * stage_bytes;

        next_a.store(stage);
        next_b.store(stage + stage_b_offset);
        __syncthreads();
        next_a.fetch(a);
        next_b.fetch(b);
#pragma unroll
        for (int step = 0; step < stage_steps; step++) {
            Fragments fragments;

            fragments.load(stage, step);
            sums.add_product(fragments);
        }
        if (stages == 1)
            __syncthreads();
    }
    __syncthreads();
}

} // namespace ks
#endif
