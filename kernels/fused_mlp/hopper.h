/* hopper.h - the instances with `wgmma`. */
#ifndef KS_FUSED_MLP_HOPPER_H
#define KS_FUSED_MLP_HOPPER_H
#include "../common/hopper_gemm.h"
#include "gated.h"
#include "gpu_types.h"

namespace ks
{

/* The numbers are those of `plans` in family.yaml. */
template <class Product, int TileN, int GroupHeight, int Stages, int Teams, int Buffers, int Shared>
struct MlpPlan : Product {
    using In = Element;
    using Out = Element;
    static constexpr int tile_m = block_m, tile_n = TileN, tile_k = block_k;
    static constexpr bool a_along_k = true, b_along_k = true;
    static constexpr int b_row_bytes = 128, group_height = GroupHeight, ring_stages = Stages;
    static constexpr int blocks_m = cluster_m, blocks_n = 1;
    static constexpr bool is_persistent = Buffers > 0;
    static constexpr int teams = Teams, store_buffers = Buffers, shared_size = Shared;
};

using Up = HopperGemm<MlpPlan<GatedProduct, up_plan>>;
using Down = HopperGemm<MlpPlan<PlainProduct, down_plan>>;

} // namespace ks

KS_KERNEL(ks::Up::block_size) fused_mlp(KS_MLP_PARAMETERS)
{
    extern __shared__ __align__(ks::panel_alignment) char mlp_shared[];

    ks::Up::run(
        {&x_map, {&gate_map, &up_map}, &h_out_map, h, 1, batch, hidden, dim, (unsigned)up_splits},
        mlp_shared);
}

KS_KERNEL(ks::Down::block_size) fused_mlp_down(KS_MLP_PARAMETERS)
{
    extern __shared__ __align__(ks::panel_alignment) char mlp_shared[];

    ks::Down::run({&h_map, {&down_map}, &y_map, y, 1, batch, dim, hidden, (unsigned)down_splits},
                  mlp_shared);
}

#endif
