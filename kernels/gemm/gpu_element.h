/* gpu_element.h - the type of A, B and C on a GPU. */
#ifndef KS_GEMM_GPU_ELEMENT_H
#define KS_GEMM_GPU_ELEMENT_H
#include "../common/gpu_numbers.h"

namespace ks
{

#if dtype_is_bf16
using Element = bf16;
#elif dtype_is_fp16
using Element = fp16;
#else
using Element = float;
#endif

} // namespace ks
#endif
