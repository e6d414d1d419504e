/* cpu_vector.h - a register of `vector_lanes` floats, which may lie anywhere that floats do. */
#ifndef KS_KERNELS_CPU_VECTOR_H
#define KS_KERNELS_CPU_VECTOR_H

typedef float vector __attribute__((vector_size(vector_lanes * 4), aligned(4), may_alias));

/* Clang splits 512-bit vectors in two unless a function asks for them. */
#if __has_attribute(min_vector_width)
#define WHOLE_VECTORS __attribute__((min_vector_width(vector_lanes * 32)))
#else
#define WHOLE_VECTORS
#endif

#endif
