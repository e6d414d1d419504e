/* epilogue.h - from the sums in registers to C. portable_product.h describes a Plan. */
#ifndef KS_GEMM_EPILOGUE_H
#define KS_GEMM_EPILOGUE_H
#include "warp_tile.h"

namespace ks
{

/* C goes through shared memory, since a lane's own sums would make short, scattered writes. */
template <class Plan> using ResultTile = SharedTile<Result, block_m, block_n / Plan::b_parts>;

/* Four of a thread's sums, which are numbered in the order of its registers. */
struct alignas(chunk_bytes) Quad {
    float sum[4];
};

constexpr int core_quads = lane_sums / 4;
constexpr int thread_quads = cores_m * cores_n * core_quads;

KS_DEVICE Quad quad_of(const WarpTile &sums, int q)
{
    const float *sum = sums.core[q / core_quads].sum + q % core_quads * 4;

    return {{sum[0], sum[1], sum[2], sum[3]}};
}

template <class Plan> KS_DEVICE void put_quad(char *result, unsigned q, const Quad &quad)
{
    using Tile = ResultTile<Plan>;
    constexpr unsigned parts = Plan::b_parts;
    const unsigned core = q / core_quads;
    const unsigned down = core / cores_n * core_side;
    const unsigned right = core % cores_n * core_side + q % core_quads * (core_side / core_quads);

#pragma unroll
    for (int e = 0; e < 4; e += 2) {
        const unsigned start =
            Tile::element_offset(warp_row() + sum_row(e), (warp_col() + sum_col(e)) / parts);
        Result *to = (Result *)Tile::moved(result, start, down, right / parts);
        float sums[parts];

        sums[parts - 1] = quad.sum[e + 1];
        sums[0] = quad.sum[e];
        if (parts == 1)
            store_pair(to, quad.sum[e], quad.sum[e + 1]);
        else
            *to = narrow<Result>(Plan::combine(sums));
    }
}

template <class Plan> KS_DEVICE void put_sums(char *result, const WarpTile &sums)
{
#pragma unroll
    for (int q = 0; q < thread_quads; q++)
        put_quad<Plan>(result, q, quad_of(sums, q));
}

/* Hands in this block's share of a tile, and returns whether it was the last of `splits` to do so.
 * `partials` is the tile's splits * block_m * block_n floats. `arrivals` must be zero at the
 * launch, and is zero again after it. */
KS_DEVICE bool hand_in(const WarpTile &sums, Quad *partials, int *arrivals, int split, int splits,
                       char *shared)
{
    Quad *mine = partials + (i64)split * (thread_quads * block_threads) + threadIdx.x;
    int *earlier = (int *)shared;

#pragma unroll
    for (int q = 0; q < thread_quads; q++)
        mine[q * block_threads] = quad_of(sums, q);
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
    __syncthreads(); /* Every thread has read *earlier before shared memory is reused. */
    return true;
}

/* Adds the shares in the order of the splits, so that the total is the same in every run. */
template <class Plan> KS_DEVICE void put_total(char *result, const Quad *partials, int splits)
{
    /* All of a large tile's loads at once would set the register count of the whole kernel. */
    constexpr int batch = thread_quads < 8 ? thread_quads : 8;

#pragma unroll 1
    for (int first = 0; first < thread_quads; first += batch) {
        const Quad *share = partials + first * block_threads + threadIdx.x;
        Quad total[batch] = {};

#pragma unroll 1
        for (int split = 0; split < splits; split++, share += thread_quads * block_threads) {
#pragma unroll
            for (int q = 0; q < batch; q++) {
                const Quad quad = share[q * block_threads];

#pragma unroll
                for (int e = 0; e < 4; e++)
                    total[q].sum[e] += quad.sum[e];
            }
        }
#pragma unroll
        for (int q = 0; q < batch; q++)
            put_quad<Plan>(result, first + q, total[q]);
    }
}

/* Copies the tile to C at `corner`, leaving out what lies past `rows` or `cols`. */
template <class Plan>
KS_DEVICE void store_result(const char *result, Result *corner, int pitch, int rows, int cols)
{
    using Tile = ResultTile<Plan>;
    static_assert(block_threads % Tile::row_chunks == 0, "too few threads for a row of the tile");

    rows = lesser(rows, block_m);
    if (rows_are_chunks(corner, pitch)) {
        const int chunk = threadIdx.x % Tile::row_chunks;

        if (chunk * chunk_elements<Result> >= cols)
            return;
#pragma unroll 2
        for (int row = threadIdx.x / Tile::row_chunks; row < rows;
             row += block_threads / Tile::row_chunks)
            ((Chunk *)(corner + (i64)row * pitch))[chunk] =
                *(const Chunk *)(result + Tile::chunk_offset(row, chunk));
    } else {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < (unsigned)rows * Tile::cols; i += block_threads) {
            const int row = i / Tile::cols, col = i % Tile::cols;

            if (col < cols)
                corner[(i64)row * pitch + col] =
                    *(const Result *)(result + Tile::element_offset(row, col));
        }
    }
}

} // namespace ks
#endif
