/* reference.c - C = A B with sums in fp64, one square block of C at a time. */
#include "cpu_types.h"

enum { SIDE = 64 };

static void reference_block(element *c, const operand *a, const operand *b, int64_t m, int64_t n,
                            int64_t k, int64_t top, int64_t left)
{
    const int64_t rows = lesser(SIDE, m - top), cols = lesser(SIDE, n - left);
    double sums[SIDE][SIDE] = {{0}}, b_row[SIDE] = {0};

    for (int64_t p = 0; p < k; p++) {
        for (int64_t j = 0; j < cols; j++)
            b_row[j] = widen_operand(b[b_is_k_major ? (left + j) * k + p : p * n + left + j]);
        for (int64_t i = 0; i < rows; i++) {
            const double x = widen_operand(a[a_is_k_major ? (top + i) * k + p : p * m + top + i]);

            for (int j = 0; j < SIDE; j++)
                sums[i][j] += x * b_row[j];
        }
    }
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            c[(top + i) * n + left + j] = narrow((float)sums[i][j]);
}

void gemm_reference(element *c, const operand *a, const operand *b, int64_t m, int64_t n, int64_t k,
                    int64_t batch, float *packed_a, float *packed_b, float *partials)
{
    (void)packed_a;
    (void)packed_b;
    (void)partials;
    for (int64_t i = 0; i < batch; i++)
        for (int64_t top = 0; top < m; top += SIDE)
            for (int64_t left = 0; left < n; left += SIDE)
                reference_block(c + i * m * n, a + i * m * k, b + i * n * k, m, n, k, top, left);
}
