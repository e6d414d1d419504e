/* check.cu - the kernels that the runner itself needs on a GPU. */
#include "flip.h"
#include "task.h"

/* Each block leaves its tally in `tallies`, unless that is null. */
extern "C" __global__ void __launch_bounds__(KS_TASK_THREADS)
    ks_run_task(const ks_task task, ks_tally *tallies)
{
    __shared__ ks_tally shared[KS_TASK_THREADS];
    unsigned thread = threadIdx.x;

    shared[thread] = ks_task_run(&task, (long long)blockIdx.x * KS_TASK_THREADS + thread,
                                 (long long)gridDim.x * KS_TASK_THREADS);
    if (!tallies)
        return;
    for (unsigned half = KS_TASK_THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (thread < half)
            ks_tally_merge(&shared[thread], &shared[thread + half]);
    }
    if (!thread)
        tallies[blockIdx.x] = shared[0];
}

/* The bound, some tens of milliseconds, frees a host that waits for the stream itself. */
static __device__ void await_release(const volatile long long *released, long long ticket)
{
    for (int polls = 0; polls < 20000 && *released < ticket; polls++)
        ;
}

/* Holds the stream until the host has queued a whole sample, which keeps the cost of launching out
 * of it. */
extern "C" __global__ void __launch_bounds__(64)
    ks_hold_stream(const volatile long long *released, long long ticket)
{
    await_release(released, ticket);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
/* With `released`, this is the worst producer that an overlapping kernel can follow: it lets that
 * kernel start at once, and writes only when the host has queued it and it has had time to run. */
extern "C" __global__ void __launch_bounds__(KS_TASK_THREADS)
    ks_flip_bits(const __grid_constant__ ks_flips flips, const volatile long long *released,
                 long long ticket)
{
    if (released) {
        asm volatile("griddepcontrol.launch_dependents;");
        if (!threadIdx.x) {
            await_release(released, ticket);
            for (long long start = clock64(); clock64() - start < KS_PRODUCER_DELAY_CYCLES;)
                ;
        }
        __syncthreads();
    }
    for (int i = 0; i < flips.count; i++) {
        const ks_flip &flip = flips.buffers[i];

        for (long long at = (blockIdx.x * KS_TASK_THREADS + threadIdx.x) * flip.step;
             at < flip.count; at += gridDim.x * KS_TASK_THREADS * flip.step)
            ks_store(flip.data, flip.bytes, at, ks_load(flip.data, flip.bytes, at) ^ flip.mask);
    }
}
#endif
