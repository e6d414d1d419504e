/* check.cu - the kernels that the runner itself needs on a GPU. */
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

/* Holds the stream until the host has queued a whole sample, which keeps the cost of launching out
 * of it. The bound, some tens of milliseconds, frees a library that waits for the stream itself. */
extern "C" __global__ void __launch_bounds__(64)
    ks_hold_stream(const volatile long long *released, long long ticket)
{
    for (int polls = 0; polls < 20000 && *released < ticket; polls++)
        ;
}
