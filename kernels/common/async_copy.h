/* async_copy.h - copies from global to shared memory that bypass registers, for sm_80 and later. */
#ifndef KS_KERNELS_ASYNC_COPY_H
#define KS_KERNELS_ASYNC_COPY_H
#include "gpu.h"

namespace ks
{

/* Starts copying one chunk. If not `valid`, it writes zeros and does not read `global`. */
KS_DEVICE void copy_async(Chunk *shared, const void *global, bool valid)
{
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                 :
                 : "r"((unsigned)__cvta_generic_to_shared(shared)), "l"(global),
                   "r"(valid ? chunk_bytes : 0));
}

/* Makes one group of the copies that this thread has started since its last group. */
KS_DEVICE void commit_copies()
{
    asm volatile("cp.async.commit_group;");
}

/* Waits for all of this thread's groups but the newest `Pending`. */
template <int Pending> KS_DEVICE void wait_for_copies()
{
    asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
}

} // namespace ks
#endif
