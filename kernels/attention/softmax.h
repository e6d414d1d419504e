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

/* A row's weights are 2 ^ (score * scale * log2(e) - peak). */
struct Weighing {
    float peak, total;
};

struct Softmax {
    Weighing rows[lane_rows]; /* Until `finish`, a total is the lane's own. */
    float shrink[lane_rows];

    KS_DEVICE void reset()
    {
#pragma unroll
        for (Weighing &row : rows)
            row = {lowest_peak, 0};
    }

    /* Turns scores into weights. If it returns true, in all lanes, earlier sums need `rescale`. */
    template <int Count> KS_DEVICE bool weigh(float (&scores)[Count], float scale)
    {
        const float to_exponent = scale * log2_e;
        float tops[4], totals[4];

#pragma unroll
        for (int e = 0; e < Count; e++)
            tops[e % 4] = e < 4 ? scores[e] : fmaxf(tops[e % 4], scores[e]);

        const bool has_risen = raise_peaks(tops, to_exponent);
#pragma unroll
        for (int e = 0; e < Count; e++) {
            scores[e] = power_of_two(scores[e] * to_exponent - rows[slot_of(e)].peak);
            totals[e % 4] = e < 4 ? scores[e] : totals[e % 4] + scores[e];
        }
#pragma unroll
        for (int e = 0; e < 4; e++)
            rows[slot_of(e)].total += totals[e];
        return has_risen;
    }

    template <int Count> KS_DEVICE void rescale(float (&sums)[Count]) const
    {
#pragma unroll
        for (int e = 0; e < Count; e++)
            sums[e] *= shrink[slot_of(e)];
    }

    KS_DEVICE void finish()
    {
#pragma unroll
        for (Weighing &row : rows)
            row.total = over_row(row.total, Sum());
    }

  private:
    KS_DEVICE bool raise_peaks(const float (&tops)[4], float to_exponent)
    {
        float top[lane_rows];

#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++) {
            top[slot] = fmaxf(tops[2 * slot], tops[2 * slot + 1]);
            if (lane_rows == 1)
                top[slot] = fmaxf(top[slot], fmaxf(tops[2], tops[3]));
            top[slot] *= to_exponent;
        }
#if !defined(__HIP__) && lazy
        /* Weights may reach 2 ^ slack, so after a row's first keys its peak seldom has to rise. */
        constexpr float slack = 2;

        if (!__any_sync(~0u, fmaxf(top[0] - rows[0].peak, top[1] - rows[1].peak) > slack))
            return false;
#endif
#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++) {
            const float peak = fmaxf(rows[slot].peak, over_row(top[slot], Max()));

            shrink[slot] = power_of_two(rows[slot].peak - peak);
            rows[slot] = {peak, rows[slot].total * shrink[slot]};
        }
        return true;
    }
};

} // namespace ks
#endif
