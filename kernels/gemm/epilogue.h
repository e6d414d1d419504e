/* epilogue.h - from the sums in registers to C. */
#ifndef KS_GEMM_EPILOGUE_H
#define KS_GEMM_EPILOGUE_H
#include "warp_tile.h"

namespace ks
{

struct alignas(chunk_bytes) Quad {
    float sum[4];
};

constexpr int core_quads = lane_sums / 4;
constexpr int thread_quads = cores_m * cores_n * core_quads;

/* Joins the `splits` blocks that share a tile. The last to arrive returns true with the total in
 * `sums`, added in the order of the splits so that it is the same in every run.
 *
 * `partials` is the tile's splits * block_m * block_n floats, in the order of the registers.
 * `arrivals` must be zero at the launch, and is zero again after it. */
KS_DEVICE bool join_splits(WarpTile &sums, float *partials, int *arrivals, int split, int splits,
                           char *shared)
{
    Quad *quads = (Quad *)partials + threadIdx.x;
    Quad *mine = quads + (i64)split * (thread_quads * block_threads);
    int *earlier = (int *)shared;

#pragma unroll
    for (int q = 0; q < thread_quads; q++) {
        const float *sum = sums.core[q / core_quads].sum + q % core_quads * 4;

        mine[q * block_threads] = {{sum[0], sum[1], sum[2], sum[3]}};
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        *earlier = atomicAdd(arrivals, 1);
        __threadfence();
    }
    __syncthreads();
    if (*earlier != splits - 1)
        return false;
    if (threadIdx.x == 0)
        *arrivals = 0;

    sums = {};
#pragma unroll 1
    for (int s = 0; s < splits; s++, quads += thread_quads * block_threads) {
#pragma unroll
        for (int q = 0; q < thread_quads; q++) {
            const Quad quad = quads[q * block_threads];

#pragma unroll
            for (int e = 0; e < 4; e++)
                sums.core[q / core_quads].sum[q % core_quads * 4 + e] += quad.sum[e];
        }
    }
    __syncthreads(); /* Every thread has read *earlier before shared memory is reused. */
    return true;
}

/* Writes the block's tile at `corner`, leaving out what lies past `rows` or `cols`. It goes through
 * shared memory, since a lane's own sums would make short, scattered writes. */
KS_DEVICE void store_tile(const WarpTile &sums, Element *corner, int pitch, int rows, int cols,
                          char *shared)
{
    using Tile = SharedTile<Element, block_m, block_n>;

#pragma unroll
    for (int i = 0; i < cores_m * cores_n; i++) {
        /* The permutation repeats within 16 rows. */
        char *band = shared + (warp_row() + i / cores_n * core_side) * Tile::row_bytes;
        const unsigned col = warp_col() + i % cores_n * core_side;

#pragma unroll
        for (int e = 0; e < lane_sums; e += 2)
            store_pair((Element *)(band + Tile::element_offset(sum_row(e), col + sum_col(e))),
                       sums.core[i].sum[e], sums.core[i].sum[e + 1]);
    }
    __syncthreads();

    rows = lesser(rows, block_m);
    if (rows_are_chunks(corner, pitch)) {
        const int chunk = threadIdx.x % Tile::row_chunks;

        if (chunk * chunk_elements<Element> >= cols)
            return;
#pragma unroll 2
        for (int row = threadIdx.x / Tile::row_chunks; row < rows;
             row += block_threads / Tile::row_chunks)
            ((Chunk *)(corner + (i64)row * pitch))[chunk] =
                *(const Chunk *)(shared + Tile::chunk_offset(row, chunk));
    } else {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < (unsigned)rows * block_n; i += block_threads) {
            const int row = i / block_n, col = i % block_n;

            if (col < cols)
                corner[(i64)row * pitch + col] =
                    *(const Element *)(shared + Tile::element_offset(row, col));
        }
    }
    static_assert(block_threads % Tile::row_chunks == 0, "too few threads for a row of the tile");
}

} // namespace ks
#endif
