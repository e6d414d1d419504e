/* hopper.h - the instances with `wgmma`. */
#ifndef KS_GEMM_HOPPER_H
#define KS_GEMM_HOPPER_H
#include "../common/hopper_gemm.h"
#include "repack.h"

namespace ks
{

enum class Schedule { tiled, cooperative, pingpong };

struct GemmPlan : PlainProduct {
    using In = Element;
    using Out = Result;
    static constexpr int tile_m = block_m, tile_n = block_n, tile_k = block_k;
    static constexpr bool a_along_k = a_is_k_major, b_along_k = b_is_k_major;
    static constexpr int b_row_bytes = b_panel * sizeof(In);
    static constexpr int group_height = group_warps * (block_m % group_rows ? warp_n : warp_m);
    static constexpr int ring_stages = stages;
    static constexpr int blocks_m = cluster_m, blocks_n = cluster_n;
    static constexpr bool is_persistent = Schedule::schedule != Schedule::tiled;
    static constexpr int teams = Schedule::schedule == Schedule::pingpong ? 2 : 1;
    static constexpr int store_buffers = warp_buffers, shared_size = hopper_shared_bytes;
};

using Gemm = HopperGemm<GemmPlan>;

} // namespace ks

KS_KERNEL(ks::Gemm::block_size) gemm(KS_GEMM_PARAMETERS)
{
    extern __shared__ __align__(ks::panel_alignment) char gemm_shared[];

    ks::Gemm::run({a_pitch ? &packed_a_map : &a_map,
                   {b_pitch ? &packed_b_map : &b_map},
                   &c_map,
                   c,
                   batch,
                   m,
                   n,
                   k,
                   (unsigned)splits,
                   partials},
                  gemm_shared);
}

/* Each operand that has a pitch has a row of the grid. */
extern "C" __global__ void gemm_repack(KS_GEMM_PARAMETERS)
{
    const bool is_b = blockIdx.y > 0 || a_pitch == 0;
    const bool is_k_major = is_b ? b_is_k_major : a_is_k_major;
    const int extent = is_b ? n : m;

    ks::let_later_kernels_start();
    ks::wait_for_earlier_kernels();
    ks::repack(is_b ? packed_b : packed_a, is_b ? b_pitch : a_pitch, is_b ? b : a,
               (ks::i64)batch * (is_k_major ? extent : k), is_k_major ? k : extent);
}

extern "C" __global__ void gemm_add_shares(KS_GEMM_PARAMETERS)
{
    if constexpr (ks::GemmPlan::is_persistent)
        ks::Gemm::add_shares({{}, {}, {}, c, batch, m, n, k, (unsigned)splits, partials});
}

#endif
