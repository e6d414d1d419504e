/* reference.cu - C = A B with sums in fp64, 4 x 4 elements to a thread. */
#include "gpu_types.h"

namespace ks
{

constexpr int side = 16, each = 4, tile_side = side * each;

/* Element [i, p] of A, or [p, i] of B, or zero outside it. */
KS_DEVICE double element(const Element *matrix, bool k_major, i64 extent, i64 k, i64 i, i64 p)
{
    return i < extent && p < k ? widen(matrix[k_major ? i * k + p : p * extent + i]) : 0;
}

KS_DEVICE void reference_tile(Result *c, const Element *a, const Element *b, i64 m, i64 n, i64 k,
                              i64 top, i64 left)
{
    static __shared__ double a_tile[side][tile_side + 1], b_tile[side][tile_side + 1];
    const int x = threadIdx.x % side, y = threadIdx.x / side;
    double sums[each][each] = {};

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
    for (int i = 0; i < each; i++) {
        for (int j = 0; j < each; j++) {
            const i64 row = top + y + i * side, col = left + x + j * side;

            if (row < m && col < n)
                c[row * n + col] = narrow<Result>((float)sums[i][j]);
        }
    }
}

} // namespace ks

/* Takes blocks of 256 threads, in a grid of any length. */
KS_KERNEL(256) gemm_reference(KS_GEMM_PARAMETERS)
{
    using namespace ks;
    const i64 down = cdiv(m, tile_side), across = cdiv(n, tile_side);

    for (i64 tile = blockIdx.x; tile < batch * down * across; tile += gridDim.x) {
        const i64 matrix = tile / across / down;

        reference_tile(c + matrix * m * n, a + matrix * m * k, b + matrix * n * k, m, n, k,
                       tile / across % down * tile_side, tile % across * tile_side);
    }
}
