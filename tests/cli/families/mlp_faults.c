enum { none, other_activation, swapped_weights, lost_chunk };

#undef is_gelu
#define is_gelu (fault == other_activation)
#include "../../../kernels/fused_mlp/fused_mlp.c" /* NOLINT(bugprone-suspicious-include) */

void faulty_mlp(element *y, const element *x, const element *gate, const element *up,
                const element *down, int64_t batch, int64_t dim, int64_t hidden, element *h,
                float *packed_a, float *packed_b, float *partials)
{
    fused_mlp(y, x, fault == swapped_weights ? up : gate, fault == swapped_weights ? gate : up,
              down, batch, dim, hidden, h, packed_a, packed_b, partials);
    if (fault != lost_chunk)
        return;
    for (int64_t row = 1; row <= batch; row++)
        __builtin_memset(h + row * hidden - 8, 0, 8 * sizeof *h);
    multiply(y, h, (struct factors){1, {down}}, batch, dim, hidden, packed_a, packed_b, partials);
}
