/* hopper.h - attention on wgmma, in blocks that stay resident and draw tasks.
 *
 * Each consumer group has 64 rows. It starts the scores of one block of keys together with the
 * values of the block before, and takes the softmax of the scores while the values are summed. That
 * goes on across tasks. The groups take turns to start products, so that one's softmax also runs
 * beside another's products. */
#ifndef KS_ATTENTION_HOPPER_H
#define KS_ATTENTION_HOPPER_H
#include "../common/overlap.h"
#include "hopper_stages.h"
#include "split.h"

namespace ks
{

/* What follows from this is worked out where it is used, and not kept in registers all along. */
KS_DEVICE unsigned fresh_lane_index()
{
    unsigned lane;

    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

class Consumer
{
  public:
    KS_DEVICE Consumer(const Problem &p, Stages &shared, unsigned warp)
        : p(p), shared(shared), warp(warp), group(warp / group_warps)
    {
    }

    KS_DEVICE void run()
    {
        if (group == consumer_groups - 1)
            pass_turn();
        take_task();
        start_scores();
        pass_turn();
        wait_for_products<0>();
        softmax.reset();
        weigh();
        keep_weights();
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
    }

  private:
    static constexpr int weight_steps = block_n / step_depth<Element>;

    KS_DEVICE void step()
    {
        start_scores();
        start_values();
        pass_turn();
        wait_for_products<1>();

        const bool has_risen = weigh();
        finish_values();
        keep_weights();
        if (has_risen)
            softmax.rescale(sums.sum);
        has_sums = true;
    }

    KS_DEVICE void step_across_tasks()
    {
        const Softmax last = softmax;

        start_scores();
        start_values();
        pass_turn();
        wait_for_products<1>();
        softmax.reset();
        weigh();
        finish_values();
        keep_weights();
        store(last);
        __syncwarp();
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
        if (consumer_groups > 1 && turns)
            sync_named(1 + group, 2 * group_threads);
    }

    KS_DEVICE void pass_turn() const
    {
        if (consumer_groups > 1 && turns)
            arrive_named(group + 1 == consumer_groups ? 1 : 2 + group, 2 * group_threads);
    }

    template <int Count> static KS_DEVICE void release(Gates<Count> &gates, Turn<Count> &turn)
    {
        if (is_elected())
            gates.empty[turn.stage].arrive();
        turn.advance();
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

        sums.pin();
        begin_products();
#pragma unroll
        for (int i = 0; i < weight_steps; i++)
            sums.start_product<Element>(weights[i], describe<ValueTile, false>(values, 0, i),
                                        i > 0 || has_sums);
        commit_products();
    }

    KS_DEVICE bool weigh()
    {
        scores.pin();
        release(shared.key_gates, key_turn);
        if (key + block_n >= key_end)
            release(shared.query_gates, query_turn);
        if (key + block_n > clear_end)
            mask.apply(scores.sum, key);

        const bool has_risen = softmax.weigh(scores.sum, p.scale);
        scores.pin();
        /* Being a loop, this wait also keeps ptxas from moving the next one above the softmax. */
        shared.value_gates.full[awaited_turn.stage].wait(awaited_turn.parity);
        awaited_turn.advance();
        return has_risen;
    }

    KS_DEVICE void finish_values()
    {
        wait_for_products<0>();
        sums.pin();
        release(shared.value_gates, value_turn);
    }

    KS_DEVICE void keep_weights()
    {
        scores.pin();
#pragma unroll
        for (int i = 0; i < weight_steps; i++)
            weights[i] = scores.narrowed<Element>(i);
    }

    /* Stores the task before the one last taken. */
    KS_DEVICE void store(Softmax last)
    {
        const Task &task = shared.tasks[(taken - 2) % posted_tasks];

        last.finish();
        if (p.splits > 1)
            return store_share(p, task, warp * core_side, sums.sum, last);
#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++)
            last.shrink[slot] = normaliser(last.rows[slot].total);
        last.rescale(sums.sum);
        store_output(task);
    }

    /* Each panel passes through shared memory, so that eight lanes store a whole line of a row. */
    KS_DEVICE void store_output(const Task &task)
    {
        constexpr int row_chunks = OutputPanel::row_chunks, pass_rows = wave_lanes / row_chunks;
        constexpr int passes = core_side / pass_rows, cores = panel_cols / core_side;
        const unsigned lane = fresh_lane_index(), chunk = lane % row_chunks;
        const int column = chunk * chunk_elements<Element>;
        const int columns_left = lesser<int>(p.v_dim - task.column, value_tile) - column;
        char *staged = shared.outputs[warp];
        Element *to[passes];
        bool is_inside[passes];

#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const TileRow row(p, warp * core_side + pass * pass_rows + lane / row_chunks);

            to[pass] = p.o + row.in_tensor(p, task) * p.v_dim + task.column + column;
            is_inside[pass] = row.is_inside(task);
        }
#pragma unroll
        for (int panel = 0; panel < ValueTile::panels; panel++) {
            Chunk lines[passes];

#pragma unroll
            for (int i = 0; i < cores; i++)
                if ((panel * cores + i) * core_side < value_tile)
                    store_matrices(staged + OutputPanel::chunk_offset(lane % 16, 2 * i + lane / 16),
                                   sums.narrowed<Element>(panel * cores + i));
            __syncwarp();
#pragma unroll
            for (int pass = 0; pass < passes; pass++)
                lines[pass] =
                    *(const Chunk *)(staged + OutputPanel::chunk_offset(
                                                  pass * pass_rows + lane / row_chunks, chunk));
            __syncwarp();
#pragma unroll
            for (int pass = 0; pass < passes; pass++)
                if (is_inside[pass] && panel * panel_cols < columns_left)
                    *(Chunk *)(to[pass] + panel * panel_cols) = lines[pass];
        }
    }

    const Problem &p;
    Stages &shared;
    const unsigned warp, group;
    Turn<query_stages> query_turn;
    Turn<stages> key_turn, value_turn, awaited_turn;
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

KS_DEVICE void attend(const Problem &p, const Maps &maps, char *memory)
{
    Stages &shared = *(Stages *)memory;
    const unsigned warp = uniform_warp_index();

    if (threadIdx.x == 0) {
        prefetch_map(maps.q);
        prefetch_map(maps.k);
        prefetch_map(maps.v);
        shared.query_gates.init();
        shared.key_gates.init();
        shared.value_gates.init();
        publish_barriers();
    }
    __syncthreads();
    if (warp < group_warps) {
#if block_m > 64
        lower_registers<producer_registers>();
#endif
        if (warp == 0 && is_elected()) {
            const Task first = find_task(p, blockIdx.x);

            wait_for_earlier_kernels();
            produce(p, maps, shared, first);
        }
    } else {
#if block_m > 64
        raise_registers<consumer_registers>();
#endif
        wait_for_earlier_kernels();
        let_later_kernels_start();
        Consumer(p, shared, warp - group_warps).run();
    }
}

} // namespace ks
#endif
