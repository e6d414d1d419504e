/* portable.h - the instances without `wgmma`, for any size, alignment and GPU. */
#ifndef KS_GEMM_PORTABLE_H
#define KS_GEMM_PORTABLE_H
#include "portable_product.h"

KS_KERNEL(ks::block_threads) gemm(KS_GEMM_PARAMETERS)
{
    extern __shared__ ks::Chunk gemm_shared[];

    ks::portable_product<ks::PlainProduct>(c, a, {b}, m, n, k, batch, splits, partials, arrivals,
                                           (char *)gemm_shared);
}

/* The launch names these for every instance on CUDA, but calls them only with `wgmma`. */
#ifndef __HIP__
extern "C" __global__ void gemm_repack(KS_GEMM_PARAMETERS)
{
}

extern "C" __global__ void gemm_add_shares(KS_GEMM_PARAMETERS)
{
}
#endif

#endif
