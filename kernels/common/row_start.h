/* row_start.h - what a memory-bound kernel can do while the kernel before it ends. A prefetch into
 * L2 reads no value, so it is right even while that kernel writes. It saves about 1 us on an H100.
 */
#ifndef KS_KERNELS_ROW_START_H
#define KS_KERNELS_ROW_START_H
#include "overlap.h"

namespace ks
{

/* Whether this block is among those that a large GPU holds at once. Later ones gain nothing. */
KS_DEVICE bool starts_at_once()
{
    return blockIdx.x * blockDim.x < 1 << 18;
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
KS_DEVICE void prefetch(const void *from)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(from));
}

/* `from` is aligned like a chunk. */
KS_DEVICE void prefetch(const void *from, int chunks)
{
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                 :
                 : "l"(from), "r"(chunks * chunk_bytes));
}
#else
KS_DEVICE void prefetch(const void *, int = 0)
{
}
#endif

/* In the other order, the blocks of several waiting kernels pile up on a few SMs. */
KS_DEVICE void start_in_turn()
{
    wait_for_earlier_kernels();
    let_later_kernels_start();
}

} // namespace ks
#endif
