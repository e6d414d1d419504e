/* hopper_sync.h - how warps, warp groups and the blocks of a cluster wait for each other. */
#ifndef KS_KERNELS_HOPPER_SYNC_H
#define KS_KERNELS_HOPPER_SYNC_H
#include "gpu.h"

namespace ks
{

constexpr int group_warps = 4;
constexpr int group_threads = group_warps * wave_lanes;

KS_DEVICE unsigned shared_address(const void *shared)
{
    return (unsigned)__cvta_generic_to_shared(shared);
}

/* The shuffle tells the compiler that the warp agrees, so what follows from the index can stay in
 * uniform registers, where wgmma and TMA want it. The whole warp must call these two. */
KS_DEVICE unsigned uniform_warp_index()
{
    return __shfl_sync(~0u, wave_index(), 0);
}

/* True in one lane, the same one each time. */
KS_DEVICE bool is_elected()
{
    unsigned elected;

    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

/* A warp group's registers per thread: a multiple of 8 from 24 to 256. Each role must be one branch
 * of a single if/else. */
template <int Count> KS_DEVICE void lower_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(Count));
}

template <int Count> KS_DEVICE void raise_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(Count));
}

/* Barrier `id`, from 1 to 15, opens when `threads` have synced or arrived at it. */
KS_DEVICE void sync_named(unsigned id, unsigned threads)
{
    asm volatile("bar.sync %0, %1;" : : "r"(id), "r"(threads) : "memory");
}

KS_DEVICE void arrive_named(unsigned id, unsigned threads)
{
    asm volatile("bar.arrive %0, %1;" : : "r"(id), "r"(threads) : "memory");
}

KS_DEVICE unsigned cluster_rank()
{
    unsigned rank;

    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

/* Where the cluster's block `rank` has what this block has at `shared`. */
KS_DEVICE unsigned address_in(unsigned rank, const void *shared)
{
    unsigned address;

    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(shared)), "r"(rank));
    return address;
}

KS_DEVICE Chunk load_from(unsigned rank, const void *shared)
{
    Chunk chunk;

    asm volatile("ld.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(chunk.word[0]), "=r"(chunk.word[1]), "=r"(chunk.word[2]),
                   "=r"(chunk.word[3])
                 : "r"(address_in(rank, shared))
                 : "memory");
    return chunk;
}

/* A barrier for all the cluster's threads that have not ended. */
KS_DEVICE void sync_cluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

/* The same, but it orders no loads or stores, and so does not wait for any. */
KS_DEVICE void meet_cluster()
{
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" : : : "memory");
}

/* Goes between a thread's stores to shared memory and the barrier after which TMA or wgmma reads
 * them. Those read through the async proxy, which a barrier alone does not order. */
KS_DEVICE void fence_for_async()
{
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

/* An mbarrier in shared memory. A phase ends when its arrivals and its expected bytes are in. */
struct Barrier {
    unsigned long long state;

    /* Follow with publish_barriers, then a barrier of the block or cluster. */
    KS_DEVICE void init(unsigned arrivals)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                     :
                     : "r"(shared_address(this)), "r"(arrivals)
                     : "memory");
    }

    KS_DEVICE void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];"
                     :
                     : "r"(shared_address(this))
                     : "memory");
    }

    /* Arrives at this barrier's twin in block `rank`, which must not have ended. */
    KS_DEVICE void arrive_in(unsigned rank)
    {
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];"
                     :
                     : "r"(address_in(rank, this))
                     : "memory");
    }

    KS_DEVICE void arrive_expecting(unsigned bytes)
    {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : "r"(shared_address(this)), "r"(bytes)
                     : "memory");
    }

    /* Waits for the end of a phase of this parity. The first phase has parity 0, and waiting for
     * parity 1 during it returns at once. Define KS_BOUNDED_WAITS to fault instead of hanging. */
    KS_DEVICE void wait(unsigned parity)
    {
#ifdef KS_BOUNDED_WAITS
        /* With a trap in the kernel, ptxas does not use the registers that setmaxnreg adds. */
        const unsigned start = clock();

        while (!has_ended(parity))
            if ((unsigned)clock() - start > 1u << 27)
                asm volatile("st.global.u32 [%0], 0;" : : "l"(0ull));
#else
        while (!has_ended(parity)) {
        }
#endif
    }

  private:
    KS_DEVICE bool has_ended(unsigned parity)
    {
        unsigned ended;

        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     " selp.u32 %0, 1, 0, p; }"
                     : "=r"(ended)
                     : "r"(shared_address(this)), "r"(parity)
                     : "memory");
        return ended;
    }
};

KS_DEVICE void publish_barriers()
{
    asm volatile("fence.mbarrier_init.release.cluster;" : : : "memory");
}

/* A place in a ring of stages. A consumer waits for full[stage] at `parity`, and a producer for
 * empty[stage] at `parity ^ 1`. */
template <int Stages> struct Turn {
    unsigned stage = 0, parity = 0;

    KS_DEVICE void advance()
    {
        if (++stage == Stages) {
            stage = 0;
            parity ^= 1;
        }
    }

    KS_DEVICE void skip(unsigned count)
    {
        stage += count;
        parity ^= stage / Stages % 2;
        stage %= Stages;
    }
};

} // namespace ks
#endif
