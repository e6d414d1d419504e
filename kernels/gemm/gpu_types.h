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
#define KS_GEMM_MAPS
#else
#define KS_GEMM_MAPS                                                                            \
    , const __grid_constant__ ks::TensorMap a_map, const __grid_constant__ ks::TensorMap b_map, \
        const __grid_constant__ ks::TensorMap c_map
#endif
#define KS_GEMM_PARAMETERS                                                                     \
    ks::Result *c, const ks::Element *a, const ks::Element *b, int m, int n, int k, int batch, \
        int splits, float *partials, int *arrivals KS_GEMM_MAPS

#endif
