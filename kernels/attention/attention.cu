/* attention.cu - O = softmax(scale Q K^T) V on matrix cores, for CUDA and HIP, without storing the
 * scores. family.yaml gives the macros and launches. */
#if wgmma
#include "hopper.h"
#else
#include "portable.h"
#endif

KS_KERNEL(ks::block_threads) attention(KS_GPU_PARAMETERS)
{
    using namespace ks;
    extern __shared__ Chunk attention_shared[] __attribute__((aligned(shared_alignment)));

#if wgmma
    attend({KS_GPU_ARGUMENTS}, {o_map, q_map, k_map, v_map}, (char *)attention_shared);
#else
    attend({KS_GPU_ARGUMENTS}, (char *)attention_shared);
#endif
}

/* Follows `attention` if the keys are split, with a thread for each join_columns of the output. */
KS_KERNEL(ks::join_threads) attention_join(KS_GPU_PARAMETERS)
{
    using namespace ks;
    const Problem p = {KS_GPU_ARGUMENTS};
    const unsigned element = (blockIdx.x * join_threads + threadIdx.x) * join_columns;

    /* The next kernel can fetch its first tiles while this one waits. */
    let_later_kernels_start();
    wait_for_earlier_kernels();
    if (element < p.output_rows() * v_dim)
        join_shares(p, element / v_dim, element % v_dim);
}
