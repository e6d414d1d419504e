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

#endif
