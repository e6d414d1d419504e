/* pipeline_nvidia.h - the main loop, with cp.async running stages - 1 tiles ahead. */
#ifndef KS_GEMM_PIPELINE_NVIDIA_H
#define KS_GEMM_PIPELINE_NVIDIA_H
#include "../common/async_copy.h"
#include "warp_tile.h"

namespace ks
{

static_assert(stages >= 2, "cp.async needs a stage to fill while another is read");

/* Starts one of `parts` equal parts of the copy of a tile. */
template <class Op> KS_DEVICE void start_copy(const Op &operand, char *tile, int part, int parts)
{
    const int part_passes = (Op::passes + parts - 1) / parts;

#pragma unroll
    for (int i = 0; i < part_passes; i++) {
        const int pass = part * part_passes + i;

        if (pass < Op::passes && Op::has_chunks())
            copy_async(Op::chunk_target(tile, pass), operand.chunk_source(pass),
                       operand.chunk_is_inside(pass));
    }
}

KS_DEVICE void start_stage(OperandA &a, OperandB &b, char *stage, int part, int parts)
{
    start_copy(a, stage, part, parts);
    start_copy(b, stage + stage_b_offset, part, parts);
    if (part == parts - 1) {
        commit_copies();
        a.advance();
        b.advance();
    }
}

/* Adds `tiles` tiles of chunked operands to `sums`, and leaves shared memory free for reuse.
 * Copies past the last tile only write zeros, so the loop needs no tail. */
KS_DEVICE void multiply_pipelined(WarpTile &sums, OperandA a, OperandB b, int tiles, char *shared)
{
    unsigned reading = 0, filling = (stages - 1) * stage_bytes;
    Fragments fragments[2];

#pragma unroll 1
    for (int stage = 0; stage < stages - 1; stage++)
        start_stage(a, b, shared + stage * stage_bytes, 0, 1);
    wait_for_copies<stages - 2>();
    __syncthreads();
    fragments[0].load(shared, 0);

#pragma unroll 1
    for (int tile = 0; tile < tiles; tile++) {
        /* The copies are spread over the steps, as they share a queue with ldmatrix. */
#pragma unroll
        for (int step = 0; step < stage_steps - 1; step++) {
            fragments[(step + 1) % 2].load(shared + reading, step + 1);
            start_stage(a, b, shared + filling, step, stage_steps - 1);
            sums.add_product(fragments[step % 2]);
        }
        /* Each step loads the next one's fragments, so the last already needs the next stage. */
        wait_for_copies<stages - 2>();
        __syncthreads();
        filling = reading;
        reading = reading == (stages - 1) * stage_bytes ? 0 : reading + stage_bytes;
        fragments[0].load(shared + reading, 0);
        sums.add_product(fragments[1]);
    }
    wait_for_copies<0>();
    __syncthreads();
}

} // namespace ks
#endif
