/* gpu_types.h - the types of the operands on a GPU, and the kernels' parameters. */
#ifndef KS_GEMM_GPU_TYPES_H
#define KS_GEMM_GPU_TYPES_H
#include "../common/gpu_numbers.h"
#include "../common/tensor_map.h"

namespace ks
{

using Element = in_type;
using Result = out_type;

/* The part of a plan which says that C is just A B. */
struct PlainProduct {
    static constexpr int b_parts = 1;

    static KS_DEVICE float combine(const float (&parts)[b_parts])
    {
        return parts[0];
    }
};

} // namespace ks

/* The `arguments` of family.yaml. */
#ifdef __HIP__
#define KS_GEMM_FOR_TMA
#else
#define KS_MAP const __grid_constant__ ks::TensorMap
#define KS_GEMM_FOR_TMA                                                                     \
    , ks::Element *packed_a, ks::Element *packed_b, int a_pitch, int b_pitch, KS_MAP a_map, \
        KS_MAP b_map, KS_MAP packed_a_map, KS_MAP packed_b_map, KS_MAP c_map
#endif
#define KS_GEMM_PARAMETERS                                                                     \
    ks::Result *c, const ks::Element *a, const ks::Element *b, int m, int n, int k, int batch, \
        int splits, float *partials, int *arrivals KS_GEMM_FOR_TMA

#endif
