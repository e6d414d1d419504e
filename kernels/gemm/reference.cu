/* reference.cu - C = A B with sums in fp64, one element to a thread. */
#include "gpu_element.h"

/* Takes blocks of 16 x 16 threads, in a grid of any length. */
KS_KERNEL(256)
gemm_reference(ks::Element *c, const ks::Element *a, const ks::Element *b, int m, int n, int k, int,
               float *, int *)
{
    using namespace ks;
    constexpr int side = 16;
    __shared__ double a_tile[side][side], b_tile[side][side];
    const int x = threadIdx.x, y = threadIdx.y;
    const i64 tiles_m = cdiv(m, side), tiles_n = cdiv(n, side);

    for (i64 tile = blockIdx.x; tile < tiles_m * tiles_n; tile += gridDim.x) {
        const i64 row = tile / tiles_n * side + y, col = tile % tiles_n * side + x;
        double sum = 0;

        for (i64 first = 0; first < k; first += side) {
            const i64 a_k = first + x, b_k = first + y;

            a_tile[y][x] = b_tile[y][x] = 0;
            if (row < m && a_k < k)
                a_tile[y][x] = widen(a[a_is_k_major ? row * k + a_k : a_k * m + row]);
            if (col < n && b_k < k)
                b_tile[y][x] = widen(b[b_is_k_major ? col * k + b_k : b_k * n + col]);
            __syncthreads();
            for (int i = 0; i < side; i++)
                sum += a_tile[y][i] * b_tile[i][x];
            __syncthreads();
        }
        if (row < m && col < n)
            c[row * n + col] = narrow<Element>((float)sum);
    }
}
