/* row_kernel.cu - the GPU kernels of a row operator. The second runs only where the blocks that
 * share a row are no cluster, and so leave their summaries in `partials`. */
#include "overlap.h"
#include "row_operator.h"

namespace ks
{
KS_DEVICE void start()
{
#if pdl % 2 == 1
    let_later_kernels_start();
#endif
    wait_for_earlier_kernels();
#if pdl % 2 == 0
    let_later_kernels_start();
#endif
}
} // namespace ks

#if is_row_major
#include "row_major.h"
#else
#include "row_strips.h"
#endif

using namespace ks;

#undef KS_KERNEL
#if min_blocks
#define KS_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads, min_blocks)
#else
#define KS_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#endif

KS_KERNEL(block_threads)
row_operator(KS_OPERANDS, i64 rows, i64 length, int splits, float *partials)
{
    first_pass(KS_OPERATOR, {rows, length}, splits, (Summary *)partials);
}

KS_KERNEL(block_threads)
row_operator_merge(KS_OPERANDS, i64 rows, i64 length, int splits, float *partials)
{
    second_pass(KS_OPERATOR, {rows, length}, splits, (const Summary *)partials);
}
