/* gemm.cu - C = A B on matrix cores, for CUDA and HIP. family.yaml gives the macros and launch. */
#include "epilogue.h"
#ifdef __HIP__
#include "pipeline_amd.h"
#else
#include "pipeline_nvidia.h"
#endif

namespace ks
{

struct Corner {
    int row, col;
};

/* Tiles run down bands of rows, so that the blocks resident together cover a patch of C that is
 * nearly square, and share their operands in L2. */
KS_DEVICE Corner tile_corner(unsigned tile, unsigned tiles_m, unsigned tiles_n)
{
    constexpr unsigned band_rows = 2048;
    constexpr unsigned band_tiles_m = band_rows / block_m;
    const unsigned top = tile / tiles_n / band_tiles_m * band_tiles_m;
    const unsigned height = lesser(band_tiles_m, tiles_m - top);
    const unsigned in_band = tile - top * tiles_n;

    return {(int)(top + in_band % height) * block_m, (int)(in_band / height) * block_n};
}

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
KS_KERNEL(ks::block_threads)
gemm(ks::Element *c, const ks::Element *a, const ks::Element *b, int m, int n, int k, int splits,
     float *partials, int *arrivals)
{
    using namespace ks;
    extern __shared__ Chunk gemm_shared[] __attribute__((aligned(stage_alignment)));
    char *shared = (char *)gemm_shared;

    const unsigned tiles_m = cdiv(m, block_m), tiles_n = cdiv(n, block_n);
    const unsigned split = blockIdx.x / (tiles_m * tiles_n);
    const unsigned tile = blockIdx.x % (tiles_m * tiles_n);
    const Corner at = tile_corner(tile, tiles_m, tiles_n);

    const i64 share = (i64)cdiv(cdiv(k, block_k), splits) * block_k;
    const int k_begin = lesser<i64>(split * share, k);
    const int k_end = lesser<i64>(k_begin + share, k);
    const int k_tiles = k_begin < k_end ? cdiv(k_end - k_begin, block_k) : 0;

    const OperandA from_a(a, m, at.row, k, k_begin, k_end);
    const OperandB from_b(b, n, at.col, k, k_begin, k_end);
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
    store_result(shared, c + (i64)at.row * n + at.col, n, m - at.row, n - at.col);
}
