/* gpu.h - an MI300X on host memory. Work is done as it is queued, on a simulated clock, and a
 * process uses one GPU from one thread, as ksweep's runners do. */
#ifndef KS_HIP_GPU_H
#define KS_HIP_GPU_H
#include <stdbool.h>

#include "tests/hip/runtime/abi.h"

#define GPU_TARGET "gfx942:sramecc+:xnack-"
#define GPU_MEMORY_BYTES ((size_t)192 << 30)
#define GPU_LDS_BYTES 65536

/* device.c */
int gpu_current(void);

/* stream.c. Claims the GPU until the next hipDeviceSynchronize; false for a bad stream. */
bool gpu_queue(hipStream_t stream);
void gpu_spend(double us);

/* memory.c. A kernel's access, which aborts the process, as AMD's runtime does, unless one
 * allocation holds it all. Returns whether the cache still had it from the last access. */
bool gpu_touch(const void *start, size_t bytes);
_Noreturn void gpu_fault(const void *address);

/* module.c. A variable of the running kernel's module; NULL if the host never asked for it. */
const void *gpu_variable(const char *name);

/* kernels.c. What runs on the host in place of a kernel's machine code. */
struct equivalent {
    const char *name;
    const char *argument_sizes; /* a digit for each, or * for a ks_task */
    void (*run)(void **arguments, unsigned blocks, unsigned threads);
};

/* NULL if there is none. */
const struct equivalent *gpu_equivalent(const char *name);
#endif
