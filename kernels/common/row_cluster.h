/* row_cluster.h - the blocks of a cluster hand one another their summaries, on sm_90 and later.
 * Elsewhere no launch has a cluster. */
#ifndef KS_KERNELS_ROW_CLUSTER_H
#define KS_KERNELS_ROW_CLUSTER_H
#include "wave.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#include "hopper_sync.h"
#endif

namespace ks
{

/* Lives in shared memory. Every thread of the cluster calls open, and later exchange, once. */
template <class T, int Count> struct Mailbox {
    T from[cluster_limit][Count];

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    Barrier full;

    static KS_DEVICE bool is_in_cluster()
    {
        unsigned blocks;

        asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
        return blocks > 1;
    }

    KS_DEVICE void open(int blocks)
    {
        if (threadIdx.x == 0) {
            full.init(1);
            full.arrive_expecting(blocks * sizeof from[0]);
            publish_barriers();
        }
        asm volatile("barrier.cluster.arrive.relaxed;" : : : "memory");
    }

    /* Puts this block's `own` into every block's `from`, and waits for the others'. */
    KS_DEVICE void exchange(int blocks, const T *own)
    {
        asm volatile("barrier.cluster.wait;" : : : "memory");
#pragma unroll 1
        for (int i = threadIdx.x; i < blocks * Count; i += blockDim.x) {
            const Words<T> words = bit_cast<Words<T>>(own[i % Count]);
            const unsigned to = address_in(i / Count, &from[cluster_rank()][i % Count]);

#pragma unroll
            for (int w = 0; w < sizeof(T) / 4; w++)
                asm volatile(
                    "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];"
                    :
                    : "r"(to + 4 * w), "r"(words.word[w]), "r"(address_in(i / Count, &full))
                    : "memory");
        }
        full.wait(0);
    }
#else
    static KS_DEVICE bool is_in_cluster()
    {
        return false;
    }

    KS_DEVICE void open(int)
    {
    }

    KS_DEVICE void exchange(int, const T *)
    {
    }
#endif
};

} // namespace ks
#endif
