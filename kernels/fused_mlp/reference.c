/* reference.c - the MLP with sums and the activation in fp64. Only h and y are rounded. */
#include "../gemm/cpu_reference.h"
#include "activation.h"

void fused_mlp_reference(element *y, const element *x, const element *gate, const element *up,
                         const element *down, int64_t batch, int64_t dim, int64_t hidden,
                         element *h, float *packed_a, float *packed_b, float *partials)
{
    double gates[SIDE][SIDE], results[SIDE][SIDE];

    (void)packed_a;
    (void)packed_b;
    (void)partials;
    for (int64_t top = 0; top < batch; top += SIDE) {
        for (int64_t left = 0; left < hidden; left += SIDE) {
            reference_block(gates, x, gate, batch, hidden, dim, top, left);
            reference_block(results, x, up, batch, hidden, dim, top, left);
            for (int i = 0; i < SIDE * SIDE; i++) {
                const double g = gates[i / SIDE][i % SIDE];

                results[i / SIDE][i % SIDE] *=
                    g / (1 + __builtin_exp(-SIGMOID_ARGUMENT(double, g)));
            }
            store_block(h, results, batch, hidden, top, left);
        }
    }
    reference_product(y, h, down, batch, dim, hidden);
}
