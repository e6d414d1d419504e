/* reference.c - C = A B with sums in fp64. */
#include "cpu_reference.h"

void gemm_reference(element *c, const operand *a, const operand *b, int64_t m, int64_t n, int64_t k,
                    int64_t batch, float *packed_a, float *packed_b, float *partials)
{
    (void)packed_a;
    (void)packed_b;
    (void)partials;
    for (int64_t i = 0; i < batch; i++)
        reference_product(c + i * m * n, a + i * m * k, b + i * n * k, m, n, k);
}
