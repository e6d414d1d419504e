/* gemm.c - C = A B on one CPU core. */
#include "cpu_product.h"

void gemm(element *c, const operand *a, const operand *b, int64_t m, int64_t n, int64_t k,
          int64_t batch, float *packed_a, float *packed_b, float *partials)
{
    for (int64_t i = 0; i < batch; i++)
        multiply(c + i * m * n, a + i * m * k, (struct factors){1, {b + i * n * k}}, m, n, k,
                 packed_a, packed_b, partials);
}
