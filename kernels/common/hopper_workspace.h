/* hopper_workspace.h - split-K for the persistent blocks of hopper_gemm.h. */
#ifndef KS_KERNELS_HOPPER_WORKSPACE_H
#define KS_KERNELS_HOPPER_WORKSPACE_H
#include "hopper_ring.h"

namespace ks
{

/* Every share of every part, in global memory. A part is what one warp has of a tile, and it lies
 * in the order of that warp's registers: a strip of 16 x 8 sums is a quad from each lane. */
template <class L> class Workspace
{
  public:
    static constexpr int strip_cols = 8, slab_strips = L::width / strip_cols;
    static constexpr int part_strips = L::slabs * slab_strips;

    KS_DEVICE Workspace(float *memory, unsigned part, unsigned splits)
        : quads((float4 *)memory + (i64)part * splits * share_quads + lane_index()), splits(splits)
    {
    }

    KS_DEVICE void put(const typename L::Sums &sums, unsigned split) const
    {
        float4 *share = quads + split * share_quads;

#pragma unroll
        for (int strip = 0; strip < part_strips; strip++) {
            const float *sum = sums[strip / slab_strips].sum + strip % slab_strips * 4;

            share[strip * wave_lanes] = {sum[0], sum[1], sum[2], sum[3]};
        }
    }

    /* Adds the shares in their order, so that the total is the same in every run. */
    KS_DEVICE float4 total(unsigned strip) const
    {
        constexpr int burst = 8; /* Loads in flight. */
        const float4 *share = quads + strip * wave_lanes;
        float4 sum = {};

#pragma unroll 1
        for (int left = splits; left > 0; left -= burst, share += burst * share_quads) {
            float4 shares[burst] = {};

#pragma unroll
            for (int i = 0; i < burst; i++)
                if (i < left)
                    shares[i] = __ldcg(share + i * share_quads);
#pragma unroll
            for (const float4 &quad : shares)
                sum = {sum.x + quad.x, sum.y + quad.y, sum.z + quad.z, sum.w + quad.w};
        }
        return sum;
    }

  private:
    static constexpr int share_quads = part_strips * wave_lanes;

    float4 *const quads;
    const unsigned splits;
};

} // namespace ks
#endif
