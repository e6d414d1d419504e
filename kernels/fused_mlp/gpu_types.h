/* gpu_types.h - the kernels' parameters, which are the `arguments` of family.yaml. */
#ifndef KS_FUSED_MLP_GPU_TYPES_H
#define KS_FUSED_MLP_GPU_TYPES_H
#include "../gemm/gpu_types.h"

#ifdef __HIP__
#define KS_MLP_MAPS
#else
#define KS_MLP_MAPS                                                                 \
    , KS_MAP x_map, KS_MAP gate_map, KS_MAP up_map, KS_MAP h_out_map, KS_MAP h_map, \
        KS_MAP down_map, KS_MAP y_map
#endif
#define KS_MLP_PARAMETERS                                                                        \
    ks::Element *y, const ks::Element *x, const ks::Element *gate, const ks::Element *up,        \
        const ks::Element *down, int batch, int dim, int hidden, int up_splits, int down_splits, \
        ks::Element *h, float *partials, int *arrivals KS_MLP_MAPS

#endif
