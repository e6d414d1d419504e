/* fused_mlp.cu - a gated MLP as two of gemm's products, for CUDA and HIP. The first multiplies each
 * tile of x by both the gate and the up weights, and stores only h. family.yaml gives the macros
 * and the launches. */
#if wgmma
#include "hopper.h"
#else
#include "portable.h"
#endif
