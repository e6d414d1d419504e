/* fused_mlp.c - a gated MLP on one CPU core. Each packed panel of x meets both the gate and the up
 * weights. family.yaml gives the macros and sizes the scratch. */
#include "../gemm/cpu_product.h"
#include "activation.h"

static void apply_gate(float *gate, const float *up)
{
    for (int i = 0; i < tile_rows * TILE_COLS; i++)
        gate[i] *= up[i] / (1 + __builtin_expf(-SIGMOID_ARGUMENT(float, gate[i])));
}

void fused_mlp(element *y, const element *x, const element *gate, const element *up,
               const element *down, int64_t batch, int64_t dim, int64_t hidden, element *h,
               float *packed_a, float *packed_b, float *partials)
{
    multiply(h, x, (struct factors){2, {gate, up}, apply_gate}, batch, hidden, dim, packed_a,
             packed_b, partials);
    multiply(y, h, (struct factors){1, {down}}, batch, dim, hidden, packed_a, packed_b, partials);
}
