/* reference.cu - C = A B with sums in fp64. */
#include "gpu_reference.h"

/* Takes blocks of 256 threads, in a grid of any length. */
KS_KERNEL(256) gemm_reference(KS_GEMM_PARAMETERS)
{
    using namespace ks;
    const i64 down = cdiv(m, tile_side), across = cdiv(n, tile_side);

    for (i64 tile = blockIdx.x; tile < batch * down * across; tile += gridDim.x) {
        const i64 matrix = tile / across / down;

        ReferenceTile(a + matrix * m * k, b + matrix * n * k, m, n, k,
                      tile / across % down * tile_side, tile % across * tile_side)
            .store(c + matrix * m * n, m, n);
    }
}
