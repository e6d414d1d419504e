/* split.h - keys shared among several tasks: each leaves its sums, and a second kernel joins them.
 * `scratch` holds a Weighing for each row and share, and then v_dim sums for each. */
#ifndef KS_ATTENTION_SPLIT_H
#define KS_ATTENTION_SPLIT_H
#include "softmax.h"

namespace ks
{

constexpr int join_threads = 256;

KS_DEVICE Weighing *weighings_of(const Problem &p, i64 row)
{
    return (Weighing *)p.scratch + row * p.splits;
}

KS_DEVICE float *sums_of(const Problem &p, i64 row)
{
    return (float *)weighings_of(p, p.output_rows()) + row * p.splits * p.v_dim;
}

/* Stores the lane's sums of one row, from `to` and short of `columns`. */
template <class T, int Count>
KS_DEVICE void store_row(T *to, int columns, const float (&sums)[Count], int slot, float factor)
{
    to += sum_col(0);
    columns -= sum_col(0);
#pragma unroll
    for (int e = 0; e < Count; e += 2) {
        if (slot_of(e) != slot || columns_to(e) >= columns)
            continue;
        if (chunked) {
            store_pair(to + columns_to(e), sums[e] * factor, sums[e + 1] * factor);
        } else {
            to[columns_to(e)] = narrow<T>(sums[e] * factor);
            if (columns_to(e) + 1 < columns)
                to[columns_to(e) + 1] = narrow<T>(sums[e + 1] * factor);
        }
    }
}

/* Leaves the 16 rows of the tile from `first_row` for join_shares. */
template <int Count>
KS_DEVICE void store_share(const Problem &p, const Task &task, int first_row,
                           const float (&sums)[Count], const Softmax &softmax)
{
#pragma unroll
    for (int slot = 0; slot < lane_rows; slot++) {
        const TileRow row(p, first_row + row_of_slot(slot));

        if (!row.is_inside(task))
            continue;

        const i64 at = row.in_tensor(p, task);
        if (task.column + sum_col(0) == 0)
            weighings_of(p, at)[task.split] = softmax.rows[slot];
        store_row(sums_of(p, at) + (i64)task.split * p.v_dim + task.column, p.v_dim - task.column,
                  sums, slot, 1);
    }
}

/* Works out one element of the output. Shares are read in batches, to wait once for each. */
KS_DEVICE void join_shares(const Problem &p, i64 row, int column)
{
    constexpr int together = 16;
    const Weighing *weighings = weighings_of(p, row);
    const float *sums = sums_of(p, row) + column;
    float peak = lowest_peak, total = 0, sum = 0;

    for (int first = 0; first < p.splits; first += together) {
        Weighing weighing[together];
        float part[together], top = peak;

#pragma unroll
        for (int i = 0; i < together; i++) {
            weighing[i] = {lowest_peak, 0};
            part[i] = 0;
            if (first + i < p.splits) {
                weighing[i] = weighings[first + i];
                part[i] = sums[(i64)(first + i) * p.v_dim];
            }
        }
#pragma unroll
        for (int i = 0; i < together; i++)
            top = fmaxf(top, weighing[i].peak);
        total *= power_of_two(peak - top);
        sum *= power_of_two(peak - top);
        peak = top;
#pragma unroll
        for (int i = 0; i < together; i++) {
            total += weighing[i].total * power_of_two(weighing[i].peak - peak);
            sum += part[i] * power_of_two(weighing[i].peak - peak);
        }
    }
    p.o[row * p.v_dim + column] = narrow<Element>(sum * normaliser(total));
}

} // namespace ks
#endif
