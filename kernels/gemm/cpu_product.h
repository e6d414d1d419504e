/* cpu_product.h - C = A B on one CPU core. gemm's family.yaml gives the macros and sizes the
 * scratch.
 *
 * Panels of A and B are widened to fp32 and packed into slivers, each as wide as the register
 * tile, so that the inner loop is the same for every type, layout and size. */
#ifndef KS_GEMM_CPU_PRODUCT_H
#define KS_GEMM_CPU_PRODUCT_H
#include "../common/cpu_vector.h"
#include "cpu_types.h"

#define TILE_COLS (tile_vectors * vector_lanes)

_Static_assert(panel_m % tile_rows == 0 && panel_n % TILE_COLS == 0, "tiles must divide panels");

/* B, or two of them. Then C is what `combine` leaves in the first of their products' tiles. */
struct factors {
    int count;
    const operand *b[2];
    void (*combine)(float *first, const float *second);
};

/* Packs `count` rows of A, or columns of B, as sliver[depth][width]. The rest of each row is zero.
 * `pitch` separates rows in memory, which run along k if `k_major`. */
static inline __attribute__((always_inline)) void pack_sliver(float *restrict sliver, int width,
                                                              const operand *restrict from,
                                                              int64_t pitch, int k_major,
                                                              int64_t count, int64_t depth)
{
    if (count < width) {
        __builtin_memset(sliver, 0, depth * width * sizeof *sliver);
    } else if (!k_major) {
        for (int64_t p = 0; p < depth; p++)
            for (int i = 0; i < width; i++)
                sliver[p * width + i] = widen_operand(from[p * pitch + i]);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        for (int64_t p = 0; p < depth; p++)
            sliver[p * width + i] = widen_operand(from[k_major ? i * pitch + p : p * pitch + i]);
}

static void pack_a(float *packed, const operand *a, int64_t m, int64_t k, int64_t top, int64_t rows,
                   int64_t front, int64_t depth)
{
    for (int64_t i = 0; i < rows; i += tile_rows)
        pack_sliver(packed + i * depth, tile_rows,
                    a + (a_is_k_major ? (top + i) * k + front : front * m + top + i),
                    a_is_k_major ? k : m, a_is_k_major, lesser(tile_rows, rows - i), depth);
}

/* The factors' slivers take turns. */
static void pack_b(float *packed, struct factors factors, int64_t n, int64_t k, int64_t left,
                   int64_t cols, int64_t front, int64_t depth)
{
    for (int64_t j = 0; j < cols; j += TILE_COLS)
        for (int f = 0; f < factors.count; f++, packed += TILE_COLS * depth)
            pack_sliver(packed, TILE_COLS,
                        factors.b[f] +
                            (b_is_k_major ? (left + j) * k + front : front * n + left + j),
                        b_is_k_major ? k : n, b_is_k_major, lesser(TILE_COLS, cols - j), depth);
}

/* Sets `sums` to the product of two slivers, plus `earlier`. Kept out of line so that the loop has
 * every register. */
static __attribute__((noinline)) WHOLE_VECTORS void
multiply_tile(vector *sums, const vector *earlier, const float *a, const vector *b, int64_t depth)
{
    vector tile[tile_rows * tile_vectors];

#pragma GCC unroll 64
    for (int i = 0; i < tile_rows * tile_vectors; i++)
        tile[i] = (vector){0};
    for (int64_t p = 0; p < depth; p++, a += tile_rows, b += tile_vectors) {
#pragma GCC unroll 64
        for (int i = 0; i < tile_rows * tile_vectors; i++)
            tile[i] += a[i / tile_vectors] * b[i % tile_vectors];
    }
#pragma GCC unroll 64
    for (int i = 0; i < tile_rows * tile_vectors; i++)
        sums[i] = earlier[i] + tile[i];
}

static __attribute__((noinline)) void store_tile(element *restrict c, int64_t pitch,
                                                 const float *restrict sums, int64_t rows,
                                                 int64_t cols)
{
    for (int64_t i = 0; i < rows; i++) {
        element row[TILE_COLS];

        for (int j = 0; j < TILE_COLS; j++)
            row[j] = narrow(sums[i * TILE_COLS + j]);
        if (cols >= TILE_COLS)
            __builtin_memcpy(c + i * pitch, row, sizeof row);
        else
            __builtin_memcpy(c + i * pitch, row, cols * sizeof *row);
    }
}

/* Multiplies packed panels, adding `partials` unless `is_first`. The result goes to `c` if
 * `is_last`, and otherwise back to `partials`. */
static void multiply_panels(element *c, int64_t pitch, float *partials, const float *packed_a,
                            const float *packed_b, struct factors factors, int64_t rows,
                            int64_t cols, int64_t depth, int is_first, int is_last)
{
    static const vector zeros[tile_rows * tile_vectors];
    vector total[2][tile_rows * tile_vectors];
    vector *partial = (vector *)partials;

    for (int64_t j = 0; j < cols; j += TILE_COLS) {
        for (int64_t i = 0; i < rows; i += tile_rows) {
            for (int f = 0; f < factors.count; f++, partial += tile_rows * tile_vectors)
                multiply_tile(
                    is_last ? total[f] : partial, is_first ? zeros : partial, packed_a + i * depth,
                    (const vector *)(packed_b + (j * factors.count + f * TILE_COLS) * depth),
                    depth);
            if (is_last && factors.count == 2)
                factors.combine((float *)total[0], (const float *)total[1]);
            if (is_last)
                store_tile(c + i * pitch + j, pitch, (const float *)total[0],
                           lesser(tile_rows, rows - i), cols - j);
        }
    }
}

/* `partials` holds the fp32 sums of one panel of columns between panels of k, tile after tile. It
 * and `packed_b` are twice as large with two factors. */
static void multiply(element *c, const operand *a, struct factors factors, int64_t m, int64_t n,
                     int64_t k, float *packed_a, float *packed_b, float *partials)
{
    for (int64_t left = 0; left < n; left += panel_n) {
        const int64_t cols = lesser(panel_n, n - left);
        const int64_t padded_cols = (cols + TILE_COLS - 1) / TILE_COLS * TILE_COLS;

        for (int64_t front = 0; front < k; front += panel_k) {
            const int64_t depth = lesser(panel_k, k - front);

            pack_b(packed_b, factors, n, k, left, cols, front, depth);
            for (int64_t top = 0; top < m; top += panel_m) {
                const int64_t rows = lesser(panel_m, m - top);

                pack_a(packed_a, a, m, k, top, rows, front, depth);
                multiply_panels(c + top * n + left, n, partials + top * padded_cols * factors.count,
                                packed_a, packed_b, factors, rows, cols, depth, front == 0,
                                front + depth == k);
            }
        }
    }
}

#endif
