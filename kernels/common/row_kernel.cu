/* row_kernel.cu - the GPU kernels of a row operator. The second runs only where the blocks that
 * share a row are no cluster, and so leave their summaries in `partials`. */
#if tile_length
#include "row_short.h"
#elif is_row_major
#include "row_major.h"
#else
#include "row_strips.h"
#endif

using namespace ks;

/* Under KS_KERNEL, ptxas takes registers that are better spent on more blocks. The largest rounds
 * must be held to 64, or an SM has too few blocks to load one while another computes. */
#if !defined(__HIP__) && is_row_major && one_round && loads == 8 && row_threads >= 256
#define KS_LEAN_KERNEL \
    extern "C" __global__ void __launch_bounds__(block_threads, 1024 / block_threads)
#else
#define KS_LEAN_KERNEL extern "C" __global__ void __launch_bounds__(block_threads)
#endif

KS_LEAN_KERNEL
row_operator(KS_OPERANDS, i64 rows, i64 length, int splits, float *partials)
{
    first_pass(KS_OPERATOR, {rows, length}, splits, (Summary *)partials);
}

KS_LEAN_KERNEL
row_operator_merge(KS_OPERANDS, i64 rows, i64 length, int splits, float *partials)
{
    second_pass(KS_OPERATOR, {rows, length}, splits, (const Summary *)partials);
}
