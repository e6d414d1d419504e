/* hopper_workspace.h - split-K for the persistent blocks of hopper_gemm.h. */
#ifndef KS_KERNELS_HOPPER_WORKSPACE_H
#define KS_KERNELS_HOPPER_WORKSPACE_H
#include "hopper_product.h"

namespace ks
{

/* Where warps add up their shares of k through global memory. A part is what one warp has of a
 * tile. */
struct Workspace {
    float *sums;   /* Every share of every part. */
    int *arrivals; /* For each part. Zero at the launch, and again after it. */

    /* Hands in a share. The last to come gets true and the total, added in the order of the shares.
     */
    template <int Slabs, int Cols>
    KS_DEVICE bool add_up(GroupSums<Cols> (&slabs)[Slabs], unsigned part, unsigned split,
                          unsigned splits) const
    {
        constexpr int slab_quads = Cols / 8, quads = Slabs * slab_quads;
        float4 *share = (float4 *)sums + (i64)part * splits * (quads * wave_lanes) + lane_index();
        /* The sum of two is the same in either order, so the later can stay in registers. */
        const bool is_pair = splits == 2;
        const bool is_last = arrive(part) == splits - 1;

        if (!is_last || !is_pair) {
#pragma unroll
            for (int q = 0; q < quads; q++) {
                float *sum = slabs[q / slab_quads].sum + q % slab_quads * 4;

                share[(split * quads + q) * wave_lanes] = {sum[0], sum[1], sum[2], sum[3]};
                sum[0] = sum[1] = sum[2] = sum[3] = 0;
            }
        }
        if (!is_last) {
            mark_written(part);
            return false;
        }
        wait_for_written(part, splits - 1);
#pragma unroll 1
        for (unsigned i = 0; i < splits; i++, share += quads * wave_lanes) {
            if (is_pair && i == split)
                continue;
#pragma unroll
            for (int q = 0; q < quads; q++) {
                float *sum = slabs[q / slab_quads].sum + q % slab_quads * 4;
                const float4 quad = __ldcg(share + q * wave_lanes);

                sum[0] += quad.x;
                sum[1] += quad.y;
                sum[2] += quad.z;
                sum[3] += quad.w;
            }
        }
        return true;
    }

    /* A counter's low half counts the warps that have come, and its high half those that have
     * written. */
    static constexpr int written = 1 << 16;

    KS_DEVICE unsigned arrive(unsigned part) const
    {
        const int earlier = lane_index() == 0 ? atomicAdd(arrivals + part, 1) : 0;

        return __shfl_sync(~0u, earlier, 0) % written;
    }

    KS_DEVICE void mark_written(unsigned part) const
    {
        __threadfence();
        __syncwarp();
        if (lane_index() == 0)
            atomicAdd(arrivals + part, written);
    }

    /* The others have come, so they are running and wait for nothing. */
    KS_DEVICE void wait_for_written(unsigned part, int others) const
    {
        if (lane_index() == 0) {
            while (*(volatile int *)(arrivals + part) < others * written) {
            }
            arrivals[part] = 0;
            __threadfence();
        }
        __syncwarp();
    }
};

} // namespace ks
#endif
