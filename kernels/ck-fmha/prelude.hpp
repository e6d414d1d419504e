/* prelude.hpp - what the sweep's instances share. It needs only the headers that ROCm installs. */
#if !__has_include(<ck_tile/ops/fmha.hpp>)
#error "ck_tile/ops/fmha.hpp was not found; add CK's include folder to the campaign's `include`"
#endif
#include <hip/hip_runtime.h>

#include <ck_tile/core.hpp>
#include <ck_tile/host/kernel_launch.hpp>
#include <ck_tile/ops/epilogue.hpp>
#include <ck_tile/ops/fmha.hpp>

#include "../ck/probe.hpp"
#include "attention.h"
#include "common.hpp"
#include "forward.hpp"

namespace ksweep
{

template <class Element> struct SumsInFloat {
    using QDataType = Element;
    using KDataType = Element;
    using VDataType = Element;
    using BiasDataType = Element;
    using PDataType = Element;
    using ODataType = Element;
    using RandValOutputDataType = unsigned char;
    using LSEDataType = float;
    using SaccDataType = float;
    using SMPLComputeDataType = float;
    using OaccDataType = float;
};

/* Set by name, since the list that MakeKargs takes differs in every version. What later versions
 * add is off when it is zero. */
template <class Kernel> auto arguments_for(const ks_attention &p)
{
    constexpr bool is_row_major =
        std::is_same_v<typename Kernel::VLayout, ck_tile::tensor_layout::gemm::RowMajor>;
    typename Kernel::Kargs a{};

    a.q_ptr = p.q;
    a.k_ptr = p.k;
    a.v_ptr = p.v;
    a.o_ptr = p.o;
    a.seqlen_q = p.seqlen_q;
    a.seqlen_k = p.seqlen_k;
    a.hdim_q = p.hdim_q;
    a.hdim_v = p.hdim_v;
    a.num_head_q = p.heads_q;
    a.nhead_ratio_qk = p.heads_q / p.heads_k;
    a.scale_s = (CK_TILE_FMHA_FWD_FAST_EXP2 ? M_LOG2E : 1) / std::sqrt(double(p.hdim_q));
    a.stride_q = p.heads_q * p.hdim_q;
    a.stride_k = p.heads_k * p.hdim_q;
    a.stride_v = is_row_major ? p.heads_k * p.hdim_v : p.batch * p.seqlen_k;
    a.stride_o = p.heads_q * p.hdim_v;
    a.nhead_stride_q = a.nhead_stride_k = p.hdim_q;
    a.nhead_stride_v = is_row_major ? p.hdim_v : p.hdim_v * a.stride_v;
    a.nhead_stride_o = p.hdim_v;
    if constexpr (Kernel::kIsGroupMode) {
        a.seqstart_q_ptr = p.starts_q;
        a.seqstart_k_ptr = p.starts_k;
    } else {
        a.batch_stride_q = p.seqlen_q * a.stride_q;
        a.batch_stride_k = p.seqlen_k * a.stride_k;
        a.batch_stride_v = p.seqlen_k * (is_row_major ? a.stride_v : 1);
        a.batch_stride_o = p.seqlen_q * a.stride_o;
    }
    if constexpr (Kernel::BiasEnum == Bias::ELEMENTWISE_BIAS) {
        a.bias_ptr = p.biases;
        a.stride_bias = p.seqlen_k;
        a.nhead_stride_bias = p.seqlen_q * p.seqlen_k;
        a.batch_stride_bias = p.heads_q * a.nhead_stride_bias;
    } else if constexpr (Kernel::BiasEnum == Bias::ALIBI) {
        a.alibi_slope_ptr = p.slopes;
    }
    if constexpr (Kernel::kHasMask) {
        a.window_size_left = p.window_left;
        a.window_size_right = p.window_right;
        a.mask_type = static_cast<ck_tile::GenericAttentionMaskEnum>(p.mask);
    }
    if constexpr (Kernel::kStoreLSE) {
        a.lse_ptr = p.log_sums;
        a.nhead_stride_lse = p.batch * p.seqlen_q;
        if constexpr (!Kernel::kIsGroupMode)
            a.batch_stride_lse = p.seqlen_q;
    }
    return a;
}

/* Not 0 if HIP refuses the launch. */
template <class Kernel> int launch(const ks_attention &p, hipStream_t stream)
{
    const dim3 grid = Kernel::GridSize(p.batch, p.heads_q, p.seqlen_q, p.hdim_v);

    launcher<Kernel>(grid, arguments_for<Kernel>(p), 0)(ck_tile::stream_config{stream});
    return hipGetLastError();
}

} // namespace ksweep
