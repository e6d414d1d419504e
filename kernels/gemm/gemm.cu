/* gemm.cu - C = A B on matrix cores, for CUDA and HIP. family.yaml gives the macros and launch. */
#if wgmma
#include "hopper.h"
#else
#include "portable.h"
#endif
