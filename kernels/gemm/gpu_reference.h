/* gpu_reference.h - one tile of A B with sums in fp64, for a block of 256 threads. */
#ifndef KS_GEMM_GPU_REFERENCE_H
#define KS_GEMM_GPU_REFERENCE_H
#include "gpu_types.h"

namespace ks
{

constexpr int side = 16, each = 4, tile_side = side * each;

/* Element [i, p] of A, or [p, i] of B, or zero outside it. */
KS_DEVICE double element(const Element *matrix, bool k_major, i64 extent, i64 k, i64 i, i64 p)
{
    return i < extent && p < k ? widen(matrix[k_major ? i * k + p : p * extent + i]) : 0;
}

/* A thread's part of the tile whose corner is [top, left]. */
struct ReferenceTile {
    const i64 top, left;
    double sums[each][each];

    KS_DEVICE ReferenceTile(const Element *a, const Element *b, i64 m, i64 n, i64 k, i64 top,
                            i64 left)
        : top(top), left(left), sums()
    {
        static __shared__ double a_tile[side][tile_side + 1], b_tile[side][tile_side + 1];
        const int x = threadIdx.x % side, y = threadIdx.x / side;

        for (i64 first = 0; first < k; first += side) {
            for (int i = y; i < tile_side; i += side) {
                a_tile[x][i] = element(a, a_is_k_major, m, k, top + i, first + x);
                b_tile[x][i] = element(b, b_is_k_major, n, k, left + i, first + x);
            }
            __syncthreads();
            for (int p = 0; p < side; p++)
                for (int i = 0; i < each; i++)
                    for (int j = 0; j < each; j++)
                        sums[i][j] += a_tile[p][y + i * side] * b_tile[p][x + j * side];
            __syncthreads();
        }
    }

    KS_DEVICE void store(Result *c, i64 m, i64 n) const
    {
        const int x = threadIdx.x % side, y = threadIdx.x / side;

        for (int i = 0; i < each; i++) {
            for (int j = 0; j < each; j++) {
                const i64 row = top + y + i * side, col = left + x + j * side;

                if (row < m && col < n)
                    c[row * n + col] = narrow<Result>((float)sums[i][j]);
            }
        }
    }
};

} // namespace ks
#endif
