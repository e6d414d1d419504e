/* reference.cu - the MLP with sums in fp64, rounding only h and y to their type. Both
 * kernels take blocks of 256 threads, in a grid of any length. */
#include "../gemm/gpu_reference.h"
#include "activation.h"
#include "gpu_types.h"

KS_KERNEL(256) fused_mlp_reference(KS_MLP_PARAMETERS)
{
    using namespace ks;
    const i64 across = cdiv(hidden, tile_side);

    for (i64 tile = blockIdx.x; tile < cdiv(batch, tile_side) * across; tile += gridDim.x) {
        const i64 top = tile / across * tile_side, left = tile % across * tile_side;
        const ReferenceTile gates(x, gate, batch, hidden, dim, top, left);
        ReferenceTile result(x, up, batch, hidden, dim, top, left);

        for (int i = 0; i < each * each; i++) {
            const double g = gates.sums[i / each][i % each];

            result.sums[i / each][i % each] *=
                g / (1.0 + expf((float)-SIGMOID_ARGUMENT(double, g)));
        }
        result.store(h, batch, hidden);
    }
}

KS_KERNEL(256) fused_mlp_reference_down(KS_MLP_PARAMETERS)
{
    using namespace ks;
    const i64 across = cdiv(dim, tile_side);

    for (i64 tile = blockIdx.x; tile < cdiv(batch, tile_side) * across; tile += gridDim.x)
        ReferenceTile(h, down, batch, dim, hidden, tile / across * tile_side,
                      tile % across * tile_side)
            .store(y, batch, dim);
}
