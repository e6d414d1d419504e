/* matrix_core.h - a wave's 16 x 16 matrix product, D += A B, with sums in fp32.
 *
 * Each vendor's header defines, for T = bf16, fp16, float or a kind of fp8 that the GPU has:
 *
 *   step_depth<T>                 How much of k one product covers.
 *   KMajorTile<T, Extent, Depth>  Shared tiles free of bank conflicts for load_fragment: Extent
 *   KMinorTile<T, Extent, Depth>  rows of Depth along k, or Depth rows of Extent.
 *   load_fragment<Tile, KMajor, Side>(tile, first, skip, step)
 *                                 This lane's share of 16 rows (A) or columns (B), starting at
 *                                 first + skip, at the given step of k. The two are multiples of 16
 *                                 with no bits in common; `skip` should be a constant.
 *   multiply_add<T>(d, a, b)      The product. The whole wave must call it.
 *   sum_row(e), sum_col(e)        Where this lane's d.sum[e] lies in D. For even e, sum[e + 1] is
 *                                 the next column. Sums 4 to 7, if any, are 8 columns right of 0
 * to 3.
 */
#ifndef KS_KERNELS_MATRIX_CORE_H
#define KS_KERNELS_MATRIX_CORE_H
#include "gpu.h"

namespace ks
{

constexpr int core_side = 16;
constexpr int lane_sums = core_side * core_side / wave_lanes;

enum class Side { a, b };

struct Accumulator {
    float sum[lane_sums];
};

} // namespace ks

#ifdef __HIP__
#include "matrix_core_amd.h"
#else
#include "matrix_core_nvidia.h"
#endif
#endif
