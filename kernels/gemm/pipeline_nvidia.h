/* pipeline_nvidia.h - the main loop, with cp.async running stages - 1 tiles ahead. */
#ifndef KS_GEMM_PIPELINE_NVIDIA_H
#define KS_GEMM_PIPELINE_NVIDIA_H
#include "../common/async_copy.h"
#include "warp_tile.h"

namespace ks
{

static_assert(stages >= 2, "cp.async needs a stage to fill while another is read");

template <class Op> KS_DEVICE void start_copy(const Op &operand, char *tile)
{
    if (!Op::has_chunks())
        return;
#pragma unroll
    for (int pass = 0; pass < Op::passes; pass++)
        copy_async(Op::chunk_target(tile, pass), operand.chunk_source(pass),
                   operand.chunk_is_inside(pass));
}

KS_DEVICE void start_stage(const OperandA &a, const OperandB &b, char *stage)
{
    start_copy(a, stage);
    start_copy(b, stage + stage_b_offset);
}

KS_DEVICE void commit_stage(OperandA &a, OperandB &b)
{
    commit_copies();
    a.advance();
    b.advance();
}

/* Starts copying the first stages - 1 tiles. */
KS_DEVICE void prime_stages(OperandA &a, OperandB &b, char *shared)
{
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; stage++) {
        start_stage(a, b, shared + stage * stage_bytes);
        commit_stage(a, b);
    }
}

constexpr unsigned last_stage = (stages - 1) * stage_bytes;

KS_DEVICE unsigned stage_after(unsigned stage)
{
    return stage == last_stage ? 0 : stage + stage_bytes;
}

/* multiply_pipelined adds `tiles` tiles of chunked operands to `sums`, and leaves shared memory
 * free for reuse. Copies past the last tile only write zeros, so the loop needs no tail. */

KS_DEVICE void multiply_pipelined(WarpTile &sums, OperandA a, OperandB b, int tiles, char *shared)
{
    unsigned reading = 0, filling = last_stage;
    Fragments fragments[2];

    prime_stages(a, b, shared);
    wait_for_copies<stages - 2>();
    __syncthreads();
    fragments[0].load(shared, 0);

    /* Fragments load one step ahead of their product, so a tile's last product follows the barrier
     * for the next tile. The copies go in one burst: spreading them over the steps, or giving the
     * waves turns, was no faster on an H100. */
#pragma unroll 1
    for (int tile = 0; tile < tiles; tile++) {
#pragma unroll
        for (int step = 1; step < stage_steps; step++) {
            fragments[step % 2].load(shared + reading, step);
            if (step == 1)
                start_stage(a, b, shared + filling);
            sums.add_product(fragments[(step - 1) % 2]);
        }
        commit_stage(a, b);
        wait_for_copies<stages - 2>();
        __syncthreads();
        filling = reading;
        reading = stage_after(reading);
        fragments[0].load(shared + reading, 0);
        sums.add_product(fragments[1]);
    }
    wait_for_copies<0>();
    __syncthreads();
}

} // namespace ks
#endif
