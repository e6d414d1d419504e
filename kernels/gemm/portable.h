/* portable.h - the instances without `wgmma`, for any size, alignment and GPU. */
#ifndef KS_GEMM_PORTABLE_H
#define KS_GEMM_PORTABLE_H
#include "../common/tile_order.h"
#include "epilogue.h"
#ifdef __HIP__
#include "pipeline_amd.h"
#else
#include "pipeline_nvidia.h"
#endif

namespace ks
{

/* multiply_pipelined for operands of any alignment. It stays rolled, since every instance pays for
 * compiling it. */
KS_DEVICE void multiply_unaligned(WarpTile &sums, OperandA a, OperandB b, int tiles, char *shared)
{
#pragma unroll 1
    for (int tile = 0; tile < tiles; tile++) {
        a.copy_elements(shared);
        b.copy_elements(shared + stage_b_offset);
        a.advance();
        b.advance();
        sums.add_stored(shared);
        __syncthreads();
    }
}

} // namespace ks

/* One block for each tile of C and each of the `splits` shares of k. A share may be empty. */
KS_KERNEL(ks::block_threads) gemm(KS_GEMM_PARAMETERS)
{
    using namespace ks;
    extern __shared__ Chunk gemm_shared[];
    char *shared = (char *)gemm_shared;

    const TileOrder<block_m, block_n> order(batch, m, n);
    const unsigned split = blockIdx.x / order.count, tile = blockIdx.x % order.count;
    const Corner at = order.corner(tile);

    const i64 share = (i64)cdiv(cdiv(k, block_k), splits) * block_k;
    const int k_begin = lesser<i64>(split * share, k);
    const int k_end = lesser<i64>(k_begin + share, k);
    const int k_tiles = k_begin < k_end ? cdiv(k_end - k_begin, block_k) : 0;

    const OperandA from_a(a + (i64)at.matrix * m * k, m, at.row, k, k_begin, k_end);
    const OperandB from_b(b + (i64)at.matrix * n * k, n, at.col, k, k_begin, k_end);
    WarpTile sums = {};

    if (from_a.is_chunked && from_b.is_chunked)
        multiply_pipelined(sums, from_a, from_b, k_tiles, shared);
    else
        multiply_unaligned(sums, from_a, from_b, k_tiles, shared);

    if (splits == 1) {
        put_sums(shared, sums);
    } else {
        Quad *shares = (Quad *)(partials + (i64)tile * splits * (block_m * block_n));

        if (!hand_in(sums, shares, arrivals + tile, split, splits, shared))
            return;
        put_total(shared, shares, splits);
    }
    __syncthreads();
    store_result(shared, c + ((i64)at.matrix * m + at.row) * n + at.col, n, m - at.row, n - at.col);
}

#endif
