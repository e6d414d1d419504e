/* row_reference.cc - a row operator's reference on the CPU. */
#include "reference.h"

using namespace ks;

void row_reference(KS_OPERANDS, i64 rows, i64 length, int, float *)
{
    double slot;

    for (i64 row = 0; row < rows; row++)
        reference_row(KS_OPERATOR, {row, {rows, length}, 0, 1, &slot});
}
