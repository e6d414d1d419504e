/* timing.h - timing calls as ksweep does: cold, rested, and free of launch cost. */
#ifndef TIMING_H
#define TIMING_H
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MOST_COPIES 16

/* The median time of one call. `call` queues one on the given copy of its operands. */
double median_us(void (*call)(int copy), cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
