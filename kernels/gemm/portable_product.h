/* portable_product.h - a matrix product for any size, alignment and GPU, as a function for kernels
 * to call. gemm's family.yaml has its macros, its scratch and the launch.
 *
 * Its Plan has `b_parts`, 1 or 2, and `combine`: C = combine(A B[0], A B[1]), element by element.
 * Each B then fills half of block_n. */
#ifndef KS_GEMM_PORTABLE_PRODUCT_H
#define KS_GEMM_PORTABLE_PRODUCT_H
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
        a.copy_unaligned(shared);
        b.copy_unaligned(shared + stage_b_offset);
        a.advance();
        b.advance();
        sums.add_stored(shared);
        __syncthreads();
    }
}

/* One block for each tile of C and each of the `splits` shares of k. A share may be empty. */
template <class Plan>
KS_DEVICE void portable_product(Result *c, const Element *a,
                                const Element *const (&b)[Plan::b_parts], int m, int n, int k,
                                int batch, int splits, float *partials, int *arrivals, char *shared)
{
    const TileOrder<block_m, block_n / Plan::b_parts> order(batch, m, n);
    const unsigned split = blockIdx.x / order.count, tile = blockIdx.x % order.count;
    const Corner at = order.corner(tile);

    const i64 share = (i64)cdiv(cdiv(k, block_k), splits) * block_k;
    const int k_begin = lesser<i64>(split * share, k);
    const int k_end = lesser<i64>(k_begin + share, k);
    const int k_tiles = k_begin < k_end ? cdiv(k_end - k_begin, block_k) : 0;

    const Element *matrices[Plan::b_parts];

#pragma unroll
    for (int part = 0; part < Plan::b_parts; part++)
        matrices[part] = b[part] + (i64)at.matrix * n * k;

    const OperandA from_a({a + (i64)at.matrix * m * k}, m, at.row, k, k_begin, k_end);
    const OperandB from_b(matrices, n, at.col, k, k_begin, k_end);
    WarpTile sums = {};

    if (from_a.is_chunked && from_b.is_chunked)
        multiply_pipelined(sums, from_a, from_b, k_tiles, shared);
    else
        multiply_unaligned(sums, from_a, from_b, k_tiles, shared);

    if (splits == 1) {
        put_sums<Plan>(shared, sums);
    } else {
        Quad *shares = (Quad *)(partials + (i64)tile * splits * (block_m * block_n));

        if (!hand_in(sums, shares, arrivals + tile, split, splits, shared))
            return;
        put_total<Plan>(shared, shares, splits);
    }
    __syncthreads();
    store_result<Plan>(shared, c + ((i64)at.matrix * m + at.row) * n + at.col, n, m - at.row,
                       n - at.col);
}

} // namespace ks
#endif
