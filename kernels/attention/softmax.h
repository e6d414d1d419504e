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

/* A row's weights are 2 ^ (score * factor - peak). */
struct Weighing {
    float peak, total;
};

/* A peak is a rounded product, and a weight's product is not rounded. For a huge peak the gap would
 * make every weight infinite or 0, so the factor is then the next power of two, which rounds
 * nothing. Scores so large are too coarse for that to matter. */
KS_DEVICE float factor_for(float peak, float scale)
{
    const float exact = scale * log2_e;

    return fabsf(peak) < 1 << 25 ? exact
                                 : bit_cast<float>(bit_cast<unsigned>(2 * exact) & 0xff800000);
}

struct Softmax {
    Weighing rows[lane_rows]; /* Until `finish`, a total is the lane's own. */
    PerRow factors;           /* Set by `cover`. */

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
            const float top = over_row(tops.of[slot], Max());
            const float peak = fmaxf(row.peak, top * factor_for(top * (scale * log2_e), scale));

            factors.of[slot] = factor_for(peak, scale);
            shrink.of[slot] = power_of_two(row.peak - peak);
            row = {peak, row.total * shrink.of[slot]};
        }
        return shrink;
    }

    /* Returns the weights' sums, for `add`. The two arrays may be one. */
    template <int Count>
    KS_DEVICE PerRow weigh(const float (&scores)[Count], float (&weights)[Count]) const
    {
#pragma unroll
        for (int e = 0; e < Count; e++)
            weights[e] =
                power_of_two(fmaf(scores[e], factors.of[slot_of(e)], -rows[slot_of(e)].peak));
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
        PerRow inverses;

#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++)
            inverses.of[slot] = normaliser(rows[slot].total);
        return inverses;
    }
};

} // namespace ks
#endif
