/* hopper.h - attention on wgmma, in blocks that stay resident and draw tasks.
 *
 * Each consumer group has 64 rows. It starts the scores of one block of keys together with the
 * values of the block before, also across tasks. The groups take turns at that, so that one's
 * softmax runs beside another's products. */
#ifndef KS_ATTENTION_HOPPER_H
#define KS_ATTENTION_HOPPER_H
#include "../common/overlap.h"
#include "hopper_stages.h"
#include "output.h"

namespace ks
{

/* What follows from this is worked out where it is used, and not kept in registers all along. */
KS_DEVICE int opaque_zero()
{
    int zero;

    asm volatile("mov.u32 %0, 0;" : "=r"(zero));
    return zero;
}

class Consumer
{
  public:
    KS_DEVICE Consumer(const Problem &p, const TensorMap &o_map, Stages &shared, unsigned warp)
        : p(p), o_map(o_map), shared(shared), warp(warp), group(warp / group_warps)
    {
    }

    KS_DEVICE void run()
    {
        if (group == consumer_groups - 1)
            pass_turn();
        take_task();
        start_scores();
        pass_turn();
        finish_scores<0>();
        softmax.reset();
        softmax.cover(scores.sum, p.scale);
        release_keys();
        softmax.add(weigh());
        for (;;) {
#pragma unroll 1
            while (key + block_n < key_end) {
                key += block_n;
                step();
            }
            if (!take_task())
                break;
            step_across_tasks();
        }
        start_values();
        finish_values();
        store(softmax);
        wait_for_stores<0>();
    }

  private:
    static constexpr int weight_steps = block_n / step_depth<Element>;

    /* Weights need not stay under 1, so the peaks of a task's first keys mostly serve for the rest.
     * Scores are searched only if their weights turn out too large, which saves a tenth of the
     * time. A lone group, as in decoding, waits for memory anyway and always searches. */
    KS_DEVICE void step()
    {
        constexpr float most = 1024; /* For the sum of a lane's weights; well within fp16. */
        constexpr bool guesses = consumer_groups > 1;

        start_scores();
        start_values();
        pass_turn();
        finish_scores<1>();
        finish_values();
        release_keys();

        PerRow totals = guesses ? weigh() : PerRow{};
        if (!guesses || __any_sync(~0u, fmaxf(totals.of[0], totals.of[1]) > most)) {
            softmax.cover(scores.sum, p.scale).multiply(sums.sum);
            totals = weigh();
        }
        softmax.add(totals);
        has_sums = true;
    }

    KS_DEVICE void step_across_tasks()
    {
        const Softmax last = softmax;

        start_scores();
        start_values();
        pass_turn();
        finish_scores<1>();
        softmax.reset();
        softmax.cover(scores.sum, p.scale);
        finish_values();
        release_keys();
        softmax.add(weigh());
        store(last);
        has_sums = false;
    }

    KS_DEVICE bool take_task()
    {
        shared.query_gates.full[query_turn.stage].wait(query_turn.parity);

        const Task &task = shared.tasks[taken++ % posted_tasks];
        /* The exchanges tell the compiler that the warp agrees. */
        key = from_lane(task.key_begin, 0);
        key_end = from_lane(task.key_end, 0);
        clear_end = from_lane(task.clear_end, 0);
        mask.set(p, task, warp * core_side);
        return key_end != no_task;
    }

    KS_DEVICE void await_turn() const
    {
        if (consumer_groups > 1)
            sync_named(1 + group, 2 * group_threads);
    }

    KS_DEVICE void pass_turn() const
    {
        if (consumer_groups > 1)
            arrive_named(group + 1 == consumer_groups ? 1 : 2 + group, 2 * group_threads);
    }

    template <int Count>
    static KS_DEVICE void release(Gates<Count> &gates, Turn<Count> &turn, bool is_done = true)
    {
        if (is_elected() & is_done)
            gates.empty[turn.stage].arrive();
        turn.skip(is_done);
    }

    KS_DEVICE void start_scores()
    {
        const char *queries = shared.queries[query_turn.stage], *keys = shared.keys[key_turn.stage];

        shared.key_gates.full[key_turn.stage].wait(key_turn.parity);
        await_turn();
        begin_products();
#pragma unroll
        for (int i = 0; i < head_tile / step_depth<Element>; i++)
            scores.start_product<Element>(describe<QueryTile, true>(queries, group * group_rows, i),
                                          describe<KeyTile, true>(keys, 0, i), i > 0);
        commit_products();
    }

    KS_DEVICE void start_values()
    {
        const char *values = shared.values[value_turn.stage];

        shared.value_gates.full[value_turn.stage].wait(value_turn.parity);
        sums.pin();
        begin_products();
#pragma unroll
        for (int i = 0; i < weight_steps; i++)
            sums.start_product<Element>(weights[i], describe<ValueTile, false>(values, 0, i),
                                        i > 0 || has_sums);
        commit_products();
    }

    template <int Pending> KS_DEVICE void finish_scores()
    {
        wait_for_products<Pending>();
        scores.pin();
        if (key + block_n > clear_end)
            mask.apply(scores.sum, key);
    }

    KS_DEVICE void release_keys()
    {
        release(shared.key_gates, key_turn);
        release(shared.query_gates, query_turn, key + block_n >= key_end);
    }

    KS_DEVICE void finish_values()
    {
        wait_for_products<0>();
        sums.pin();
        release(shared.value_gates, value_turn);
    }

    /* The last weights must be out of use. */
    KS_DEVICE PerRow weigh()
    {
        GroupSums<block_n> exact;
        const PerRow totals = softmax.weigh(scores.sum, exact.sum);

#pragma unroll
        for (int i = 0; i < weight_steps; i++)
            weights[i] = exact.narrowed<Element>(i);
        return totals;
    }

    /* Stores the task before the one last taken. */
    KS_DEVICE void store(Softmax last)
    {
        const Task &task = shared.tasks[(taken - 2) % posted_tasks];

        /* TMA takes a warp's rows if they are all of one head. */
        if (p.splits == 1 && (p.tile_heads == 1 || p.tile_tokens % core_side == 0)) {
            last.finish();
            last.normalisers().multiply(sums.sum);
            store_boxes(task);
        } else {
            store_rows(p, task, warp * core_side + opaque_zero(), sums.sum, last);
        }
        __syncwarp();
    }

    KS_DEVICE void store_boxes(const Task &task)
    {
        constexpr int cores = output_cols / core_side;
        const TileRow row(p, warp * core_side);
        const unsigned lane = lane_index() + opaque_zero();
        char *staged = shared.outputs[warp];

#pragma unroll
        for (int left = 0; left < value_tile; left += output_cols) {
            wait_for_stores<0>();
            __syncwarp();
#pragma unroll
            for (int i = 0; i < cores; i++)
                if (left + i * core_side < value_tile)
                    store_matrices(staged + OutputTile::chunk_offset(lane % 16, 2 * i + lane / 16),
                                   sums.narrowed<Element>(left / core_side + i));
            fence_for_async();
            __syncwarp();
            if (is_elected() && row.is_inside(task)) {
#pragma unroll
                for (int right = 0; right < output_cols; right += panel_cols)
                    if (left + right < value_tile)
                        store_box(o_map,
                                  {task.sequence, task.head + row.head, task.token + row.token,
                                   task.column + left + right},
                                  staged + right / panel_cols * OutputTile::Panel::bytes);
                commit_stores();
            }
        }
    }

    const Problem &p;
    const TensorMap &o_map;
    Stages &shared;
    const unsigned warp, group;
    Turn<query_stages> query_turn;
    Turn<stages> key_turn, value_turn;
    unsigned taken = 0;
    int key, key_end, clear_end; /* `key` is the first of those being scored. */
    bool has_sums = false;
    Mask mask;
    Softmax softmax;
    GroupSums<block_n> scores;
    GroupSums<value_tile> sums;
    Chunk weights[weight_steps];
};

/* An SM has 512 registers for each thread of a group. A lone consumer starts with enough. */
constexpr int producer_registers = consumer_groups == 2 ? 40 : 32;
constexpr int consumer_registers = (512 - producer_registers) / consumer_groups / 8 * 8;

/* Rows that no box of queries reaches still have a say in when their warp's peaks rise. Stale data
 * there would change the other rows' last bits from run to run. */
KS_DEVICE void clear_queries(Stages &shared)
{
    for (unsigned i = threadIdx.x; i < sizeof shared.queries / chunk_bytes; i += block_threads)
        ((Chunk *)shared.queries)[i] = Chunk{};
    fence_for_async();
}

KS_DEVICE void attend(const Problem &p, const Maps &maps, char *memory)
{
    Stages &shared = *(Stages *)memory;
    const unsigned warp = uniform_warp_index();

    if (threadIdx.x == 0) {
        prefetch_map(maps.q);
        prefetch_map(maps.k);
        prefetch_map(maps.v);
        prefetch_map(maps.o);
        shared.query_gates.init();
        shared.key_gates.init();
        shared.value_gates.init();
        publish_barriers();
    }
    if (consumer_groups > 1 && p.tile_heads * p.tile_tokens < block_m)
        clear_queries(shared);
    __syncthreads();
    if (warp < group_warps) {
#if block_m > 64
        lower_registers<producer_registers>();
#endif
        if (warp == 0 && is_elected())
            produce(p, maps, shared);
    } else {
#if block_m > 64
        raise_registers<consumer_registers>();
#endif
        wait_for_earlier_kernels();
        let_later_kernels_start();
        Consumer(p, maps.o, shared, warp - group_warps).run();
    }
}

} // namespace ks
#endif
