/* portable.h - attention on mma.sync or MFMA, with one block for each task. The values arrive
 * while the scores are worked out, and the next keys while the values are weighted. */
#ifndef KS_ATTENTION_PORTABLE_H
#define KS_ATTENTION_PORTABLE_H
#include "../common/overlap.h"
#include "output.h"
#include "portable_tiles.h"

namespace ks
{

using Keys = KeyBlock<head_tile, true>;
using Values = KeyBlock<value_tile, false>;

constexpr int shared_alignment = 128;
constexpr int wave_strips = warp_m / core_side;

/* Adds A B to the sums of columns 16 core to 16 core + 15. */
template <int Count>
KS_DEVICE void add_product(float (&sums)[Count], int core, const Chunk &a, const Chunk &b)
{
    Accumulator d;

#pragma unroll
    for (int e = 0; e < lane_sums; e++)
        d.sum[e] = sums[core * lane_sums + e];
    multiply_add<Element>(d, a, b);
#pragma unroll
    for (int e = 0; e < lane_sums; e++)
        sums[core * lane_sums + e] = d.sum[e];
}

/* 16 rows of the tile. */
struct Strip {
    Queries queries;
    Mask mask;
    Softmax softmax;
    float scores[block_n / core_side * lane_sums], sums[value_tile / core_side * lane_sums];

    KS_DEVICE void begin(const Problem &p, const Task &task, int first_row)
    {
        queries.set(p, task, first_row);
        mask.set(p, task, first_row);
        softmax.reset();
#pragma unroll
        for (float &sum : sums)
            sum = 0;
    }

    KS_DEVICE void weigh(const Problem &p, const Task &task, int first_key)
    {
        if (first_key + block_n > task.clear_end)
            mask.apply(scores, first_key);
        softmax.cover(scores, p.scale).multiply(sums);
        softmax.add(softmax.weigh(scores, scores));
    }
};

/* Adds one step of A B to each strip's `sums`, where a_of(strip) is its fragment of A. */
template <int Count, class A, class B>
KS_DEVICE void add_step(Strip (&strips)[wave_strips], float (Strip::*sums)[Count], A a_of,
                        const B &block, int step)
{
    Chunk a[wave_strips];

#pragma unroll
    for (int i = 0; i < wave_strips; i++)
        a[i] = a_of(strips[i]);
#pragma unroll
    for (int core = 0; core < Count / lane_sums; core++) {
        const Chunk b = block.fragment(core, step);

#pragma unroll
        for (int i = 0; i < wave_strips; i++)
            add_product(strips[i].*sums, core, a[i], b);
    }
}

KS_DEVICE void score(Strip (&strips)[wave_strips], const Keys &keys)
{
#pragma unroll
    for (Strip &strip : strips)
#pragma unroll
        for (float &score : strip.scores)
            score = 0;
#pragma unroll(Queries::are_held ? Queries::steps : 2)
    for (int step = 0; step < Queries::steps; step++) {
        const auto queries = [=](const Strip &strip) { return strip.queries.fragment(step); };

        add_step(strips, &Strip::scores, queries, keys, step);
    }
}

KS_DEVICE void add_values(Strip (&strips)[wave_strips], const Values &values)
{
#pragma unroll
    for (int step = 0; step < block_n / step_size; step++) {
        const auto weights = [=](const Strip &strip) {
            return weight_fragment(strip.scores, step);
        };

        add_step(strips, &Strip::sums, weights, values, step);
    }
}

KS_DEVICE void attend(const Problem &p, char *shared)
{
    const Task task = Tasks(p).at(blockIdx.x);
    const int first_row = wave_index() * warp_m;
    /* A wave past the last row, as in decoding, only helps to fetch. */
    const bool has_rows = first_row < (task.heads - 1) * p.tile_tokens + task.tokens;
    Keys keys(p, task, shared);
    Values values(p, task, shared + Keys::bytes);
    Strip strips[wave_strips];

    wait_for_earlier_kernels();
    let_later_kernels_start();
    keys.start(task.key_begin);
#pragma unroll
    for (int i = 0; i < wave_strips; i++)
        strips[i].begin(p, task, first_row + i * core_side);
#pragma unroll 1
    for (int key = task.key_begin; key < task.key_end; key += block_n) {
        keys.finish();
        __syncthreads();
        values.start(key);
        if (has_rows)
            score(strips, keys);
        values.finish();
        __syncthreads();
        keys.start(key + block_n);
        if (has_rows) {
#pragma unroll
            for (Strip &strip : strips)
                strip.weigh(p, task, key);
            add_values(strips, values);
        }
    }
    keys.finish();
#pragma unroll
    for (int i = 0; i < wave_strips; i++)
        store_rows(p, task, first_row + i * core_side, strips[i].sums, strips[i].softmax);
}

} // namespace ks
#endif
