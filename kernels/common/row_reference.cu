/* row_reference.cu - a row operator's reference, with a block to a row, in a grid of any length. */
#include "reference.h"

using namespace ks;

KS_KERNEL(1024)
row_reference(KS_OPERANDS, i64 rows, i64 length, int, float *)
{
    static __shared__ double slots[1024];

    for (i64 row = blockIdx.x; row < rows; row += gridDim.x)
        reference_row(KS_OPERATOR, {row, {rows, length}, (int)threadIdx.x, (int)blockDim.x, slots});
}
