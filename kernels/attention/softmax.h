/* softmax.h - the running softmax of a wave's 16 rows, on sums as matrix cores leave them: one
 * array with each 16 columns' Accumulator after another. */
#ifndef KS_ATTENTION_SOFTMAX_H
#define KS_ATTENTION_SOFTMAX_H
#include "../common/matrix_core.h"
#include "../common/wave.h"
#include "task.h"

namespace ks
{

/* A lane has sums of `lane_rows` rows, each shared by four lanes that lie `row_lane_step` apart. */
constexpr int lane_rows = lane_sums / 4;
constexpr int row_lane_step = lane_rows == 1 ? core_side : 1;

/* Which of the lane's rows holds sum e. */
KS_DEVICE int slot_of(int e)
{
    return e / 2 % lane_rows;
}

KS_DEVICE int row_of_slot(int slot)
{
    return sum_row(2 * slot);
}

/* How far sum e lies to the right of sum 0. */
KS_DEVICE int columns_to(int e)
{
    return e / lane_sums * core_side + (lane_rows == 1 ? e % 4 : e / 4 % 2 * 8 + e % 2);
}

template <class Combine> KS_DEVICE float over_row(float value, Combine combine)
{
    return wave_reduce<4, row_lane_step>(value, combine);
}

/* A number for each of the lane's rows. */
struct PerRow {
    float of[lane_rows];

    template <int Count> KS_DEVICE void multiply(float (&sums)[Count]) const
    {
#pragma unroll
        for (int e = 0; e < Count; e++)
            sums[e] *= of[slot_of(e)];
    }
};

/* Combines the lane's own values of each row, in four chains that can run side by side. */
template <int Count, class Combine>
KS_DEVICE PerRow fold_rows(const float (&values)[Count], Combine combine)
{
    float chains[4];
    PerRow folded = {};

#pragma unroll
    for (int e = 0; e < Count; e++)
        chains[e % 4] = e < 4 ? values[e] : combine(chains[e % 4], values[e]);
#pragma unroll
    for (int e = 0; e < 4; e++)
        folded.of[slot_of(e)] =
            e % (4 / lane_rows) ? combine(folded.of[slot_of(e)], chains[e]) : chains[e];
    return folded;
}

/* Which keys the lane's rows see. */
struct Mask {
    int key_end[lane_rows]; /* Less the column of sum 0. */

    KS_DEVICE void set(const Problem &p, const Task &task, int first_row)
    {
#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++)
            key_end[slot] = TileRow(p, first_row + row_of_slot(slot)).key_end(p, task) - sum_col(0);
    }

    template <int Count> KS_DEVICE void apply(float (&scores)[Count], int first_key) const
    {
#pragma unroll
        for (int e = 0; e < Count; e++)
            if (columns_to(e) >= key_end[slot_of(e)] - first_key)
                scores[e] = -infinity();
    }
};

/* `peak` is one of the row's scores, and `total` the sum of their weights. */
struct Weighing {
    float peak, total;
};

KS_DEVICE float weight_of(float score, float peak, float scale)
{
    return power_of_two((score - peak) * (scale * log2_e));
}

/* One instruction less for each score, but off by the rounding of peak * factor, which for a huge
 * peak would make every weight infinite or 0. A power of two keeps that product exact, and scores
 * so large are too coarse for the difference to matter. */
KS_DEVICE float fused_weight_of(float score, float peak, float scale)
{
    const float exact = scale * log2_e;
    const float factor =
        fabsf(peak) < 1 << 27 ? exact : bit_cast<float>(bit_cast<unsigned>(exact) & 0xff800000);

    return power_of_two(fmaf(score, factor, -peak * factor));
}

struct Softmax {
    Weighing rows[lane_rows]; /* Until `finish`, a total is the lane's own. */

    KS_DEVICE void reset()
    {
#pragma unroll
        for (Weighing &row : rows)
            row = {lowest_peak, 0};
    }

    /* Raises the peaks to cover these scores. Returns the factors for each row's earlier sums. */
    template <int Count> KS_DEVICE PerRow cover(const float (&scores)[Count], float scale)
    {
        const PerRow tops = fold_rows(scores, Max());
        PerRow shrink;

#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++) {
            Weighing &row = rows[slot];
            const float peak = fmaxf(row.peak, over_row(tops.of[slot], Max()));

            shrink.of[slot] = weight_of(row.peak, peak, scale);
            row = {peak, row.total * shrink.of[slot]};
        }
        return shrink;
    }

    /* Returns the weights' sums, for `add`. The two arrays may be one. */
    template <int Count>
    KS_DEVICE PerRow weigh(const float (&scores)[Count], float scale, float (&weights)[Count]) const
    {
#pragma unroll
        for (int e = 0; e < Count; e++)
            weights[e] = fused_weight_of(scores[e], rows[slot_of(e)].peak, scale);
        return fold_rows(weights, Sum());
    }

    KS_DEVICE void add(const PerRow &totals)
    {
#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++)
            rows[slot].total += totals.of[slot];
    }

    KS_DEVICE void finish()
    {
#pragma unroll
        for (Weighing &row : rows)
            row.total = over_row(row.total, Sum());
    }

    KS_DEVICE PerRow normalisers() const
    {
        PerRow factors;

#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++)
            factors.of[slot] = normaliser(rows[slot].total);
        return factors;
    }
};

} // namespace ks
#endif
