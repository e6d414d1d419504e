/* gpu_element.h - the type that the macros dtype_is_bf16 and dtype_is_fp16 choose, or float. */
#ifndef KS_KERNELS_GPU_ELEMENT_H
#define KS_KERNELS_GPU_ELEMENT_H
#include "gpu_numbers.h"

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
