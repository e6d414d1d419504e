/* cpu_reference.h - A B with sums in fp64, one square block at a time. */
#ifndef KS_GEMM_CPU_REFERENCE_H
#define KS_GEMM_CPU_REFERENCE_H
#include "cpu_types.h"

enum { SIDE = 64 };

/* The block whose corner is [top, left]. */
static void reference_block(double sums[SIDE][SIDE], const operand *a, const operand *b, int64_t m,
                            int64_t n, int64_t k, int64_t top, int64_t left)
{
    const int64_t rows = lesser(SIDE, m - top), cols = lesser(SIDE, n - left);
    double b_row[SIDE] = {0};

    __builtin_memset(sums, 0, SIDE * sizeof *sums);
    for (int64_t p = 0; p < k; p++) {
        for (int64_t j = 0; j < cols; j++)
            b_row[j] = widen_operand(b[b_is_k_major ? (left + j) * k + p : p * n + left + j]);
        for (int64_t i = 0; i < rows; i++) {
            const double x = widen_operand(a[a_is_k_major ? (top + i) * k + p : p * m + top + i]);

            for (int j = 0; j < SIDE; j++)
                sums[i][j] += x * b_row[j];
        }
    }
}

static void store_block(element *c, double sums[SIDE][SIDE], int64_t m, int64_t n, int64_t top,
                        int64_t left)
{
    for (int64_t i = 0; i < lesser(SIDE, m - top); i++)
        for (int64_t j = 0; j < lesser(SIDE, n - left); j++)
            c[(top + i) * n + left + j] = narrow((float)sums[i][j]);
}

static void reference_product(element *c, const operand *a, const operand *b, int64_t m, int64_t n,
                              int64_t k)
{
    double sums[SIDE][SIDE];

    for (int64_t top = 0; top < m; top += SIDE) {
        for (int64_t left = 0; left < n; left += SIDE) {
            reference_block(sums, a, b, m, n, k, top, left);
            store_block(c, sums, m, n, top, left);
        }
    }
}

#endif
