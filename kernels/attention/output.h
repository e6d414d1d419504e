/* output.h - how a task's sums become output. Where keys are shared among several tasks, each
 * leaves its sums and a second kernel joins them: `scratch` then holds v_dim sums for each row and
 * share, followed by a Weighing for each. */
#ifndef KS_ATTENTION_OUTPUT_H
#define KS_ATTENTION_OUTPUT_H
#include "softmax.h"

namespace ks
{

constexpr int join_threads = 64, join_columns = chunked ? 4 : 1;

KS_DEVICE float *sums_of(const Problem &p, i64 row)
{
    return p.scratch + row * p.splits * p.v_dim;
}

KS_DEVICE Weighing *weighings_of(const Problem &p, i64 row)
{
    return (Weighing *)sums_of(p, p.output_rows()) + row * p.splits;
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

/* Stores the 16 rows of the tile from `first_row`, or leaves them for join_shares. */
template <int Count>
KS_DEVICE void store_rows(const Problem &p, const Task &task, int first_row,
                          const float (&sums)[Count], Softmax softmax)
{
    const int columns = p.v_dim - task.column;

    softmax.finish();
#pragma unroll
    for (int slot = 0; slot < lane_rows; slot++) {
        const TileRow row(p, first_row + row_of_slot(slot));
        const i64 at = row.in_tensor(p, task);

        if (!row.is_inside(task))
            continue;
        if (p.splits == 1) {
            store_row(p.o + at * p.v_dim + task.column, columns, sums, slot,
                      normaliser(softmax.rows[slot].total));
            continue;
        }
        if (task.column + sum_col(0) == 0)
            weighings_of(p, at)[task.split] = softmax.rows[slot];
        store_row(sums_of(p, at) + (i64)task.split * p.v_dim + task.column, columns, sums, slot, 1);
    }
}

template <class T> struct alignas(join_columns * sizeof(T)) Columns {
    T at[join_columns];
};

/* Works out some neighbours in the output. Shares are read in batches, to wait once for each. */
KS_DEVICE void join_shares(const Problem &p, i64 row, int column)
{
    constexpr int together = 16;
    const Weighing *weighings = weighings_of(p, row);
    const float *shares = sums_of(p, row) + column;
    Weighing joined = {lowest_peak, 0};
    Columns<float> sums = {};
    Columns<Element> means;

    for (int first = 0; first < p.splits; first += together) {
        Weighing weighing[together];
        Columns<float> share[together];

#pragma unroll
        for (int i = 0; i < together; i++) {
            const i64 split = lesser(first + i, p.splits - 1);

            weighing[i] = weighings[split];
            share[i] = *(const Columns<float> *)(shares + split * p.v_dim);
        }
#pragma unroll
        for (int i = 0; i < together; i++) {
            const float peak = fmaxf(joined.peak, weighing[i].peak);
            const float earlier = power_of_two(joined.peak - peak);
            const float later = first + i < p.splits ? power_of_two(weighing[i].peak - peak) : 0;

            joined = {peak, joined.total * earlier + weighing[i].total * later};
#pragma unroll
            for (int j = 0; j < join_columns; j++)
                sums.at[j] = sums.at[j] * earlier + share[i].at[j] * later;
        }
    }
#pragma unroll
    for (int j = 0; j < join_columns; j++)
        means.at[j] = narrow<Element>(sums.at[j] * normaliser(joined.total));
    *(Columns<Element> *)(p.o + row * p.v_dim + column) = means;
}

} // namespace ks
#endif
