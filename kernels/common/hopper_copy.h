/* hopper_copy.h - TMA, which copies a box of a tensor to or from shared memory while the one thread
 * that asked runs on; and stmatrix, which lays sums out for it.
 *
 * Coordinates count elements and go outermost first, like a family's `shape` and `box`. A box lies
 * at a multiple of 1,024 bytes if it has the 128-byte swizzle. Outside the tensor, loads give zeros
 * and count as bytes that arrived, and stores do nothing. */
#ifndef KS_KERNELS_HOPPER_COPY_H
#define KS_KERNELS_HOPPER_COPY_H
#include "hopper_sync.h"
#include "tensor_map.h"

namespace ks
{

/* A map is no operand, so this may come before wait_for_earlier_kernels. */
KS_DEVICE void prefetch_map(const TensorMap &map)
{
    asm volatile("prefetch.tensormap [%0];" : : "l"(&map) : "memory");
}

/* How soon L2 gives up what a load brings in. */
struct Eviction {
    unsigned long long policy;
};

KS_DEVICE Eviction evict_first()
{
    Eviction eviction;

    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(eviction.policy));
    return eviction;
}

/* The policy that asks for nothing. With createpolicy's evict_normal, a product whose blocks read
 * the same tiles took up to a fifth longer on an H100. */
KS_DEVICE Eviction evict_normally()
{
    return {1ull << 60};
}

/* For a map of 2, 3 or 4 axes, with `at` in braces:
 *
 *   load_box(to, map, at, full, eviction)   The box's bytes count towards `full`.
 *   multicast_box(..., ranks)               The same in each block whose bit is in `ranks`.
 *   store_box(map, at, from)                Follow with commit_stores. */
#define KS_BOXES(axes, slots, ...)                                                               \
    KS_DEVICE void load_box(void *to, const TensorMap &map, const int(&at)[axes], Barrier &full, \
                            Eviction eviction = evict_normally())                                \
    {                                                                                            \
        asm volatile("cp.async.bulk.tensor." #axes "d.shared::cluster.global"                    \
                     ".mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1, " slots            \
                     "], [%2], %3;"                                                              \
                     :                                                                           \
                     : "r"(shared_address(to)), "l"(&map), "r"(shared_address(&full)),           \
                       "l"(eviction.policy), "n"(0), __VA_ARGS__                                 \
                     : "memory");                                                                \
    }                                                                                            \
    KS_DEVICE void multicast_box(void *to, const TensorMap &map, const int(&at)[axes],           \
                                 Barrier &full, Eviction eviction, unsigned short ranks)         \
    {                                                                                            \
        asm volatile("cp.async.bulk.tensor." #axes "d.shared::cluster.global"                    \
                     ".mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint"           \
                     " [%0], [%1, " slots "], [%2], %4, %3;"                                     \
                     :                                                                           \
                     : "r"(shared_address(to)), "l"(&map), "r"(shared_address(&full)),           \
                       "l"(eviction.policy), "h"(ranks), __VA_ARGS__                             \
                     : "memory");                                                                \
    }                                                                                            \
    KS_DEVICE void store_box(const TensorMap &map, const int(&at)[axes], const void *from)       \
    {                                                                                            \
        asm volatile("cp.async.bulk.tensor." #axes "d.global.shared::cta.bulk_group"             \
                     " [%1, " slots "], [%0];"                                                   \
                     :                                                                           \
                     : "r"(shared_address(from)), "l"(&map), "n"(0), "n"(0), "n"(0), __VA_ARGS__ \
                     : "memory");                                                                \
    }

KS_BOXES(2, "{%6, %5}", "r"(at[0]), "r"(at[1]))
KS_BOXES(3, "{%7, %6, %5}", "r"(at[0]), "r"(at[1]), "r"(at[2]))
KS_BOXES(4, "{%8, %7, %6, %5}", "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]))
#undef KS_BOXES

/* Asks L2 to fetch a box. That gives the kernel no value, and L2 sees every later store, so it may
 * come before wait_for_earlier_kernels. */
KS_DEVICE void prefetch_box(const TensorMap &map, const int (&at)[3])
{
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%3, %2, %1}];"
                 :
                 : "l"(&map), "r"(at[0]), "r"(at[1]), "r"(at[2]));
}

KS_DEVICE void prefetch_box(const TensorMap &map, const int (&at)[4])
{
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%4, %3, %2, %1}];"
                 :
                 : "l"(&map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]));
}

/* Makes one group of the stores that this thread has started since its last group. */
KS_DEVICE void commit_stores()
{
    asm volatile("cp.async.bulk.commit_group;" : : : "memory");
}

/* Waits until all of this thread's groups but the newest `Pending` have read their shared memory.
 * A block must not end before all have. */
template <int Pending> KS_DEVICE void wait_for_stores()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(Pending) : "memory");
}

/* The warp stores 16 x 16 elements of 16 bits, of which `pairs` is a lane's eight sums in order.
 * Lane l says where chunk l / 16 of row l % 16 goes. */
KS_DEVICE void store_matrices(void *to, const Chunk &pairs)
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(shared_address(to)), "r"(pairs.word[0]), "r"(pairs.word[1]),
                   "r"(pairs.word[2]), "r"(pairs.word[3])
                 : "memory");
}

} // namespace ks
#endif
