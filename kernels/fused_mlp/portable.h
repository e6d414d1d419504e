/* portable.h - the instances without `wgmma`, for any size, alignment and GPU. */
#ifndef KS_FUSED_MLP_PORTABLE_H
#define KS_FUSED_MLP_PORTABLE_H
#include "../common/overlap.h"
#include "../gemm/portable_product.h"
#include "gated.h"
#include "gpu_types.h"

extern __shared__ ks::Chunk mlp_shared[];

KS_KERNEL(ks::block_threads) fused_mlp(KS_MLP_PARAMETERS)
{
    ks::wait_for_earlier_kernels();
    ks::portable_product<ks::GatedProduct>(h, x, {gate, up}, batch, hidden, dim, 1, up_splits,
                                           partials, arrivals, (char *)mlp_shared);
}

KS_KERNEL(ks::block_threads) fused_mlp_down(KS_MLP_PARAMETERS)
{
    ks::wait_for_earlier_kernels();
    ks::portable_product<ks::PlainProduct>(y, h, {down}, batch, dim, hidden, 1, down_splits,
                                           partials, arrivals, (char *)mlp_shared);
}

#endif
