/* overlap.h - for a kernel whose launch has `overlap`, and so may start while the kernel before it
 * on the stream still runs. Only sm_90 and later do that; elsewhere these do nothing. */
#ifndef KS_KERNELS_OVERLAP_H
#define KS_KERNELS_OVERLAP_H
#include "gpu.h"

namespace ks
{

/* Must come before a thread's first access to any operand or scratch. */
KS_DEVICE void wait_for_earlier_kernels()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

/* The next kernel may start once every block has called this or ended. Its own wait lasts until
 * this kernel has ended and its stores are visible. */
KS_DEVICE void let_later_kernels_start()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

} // namespace ks
#endif
