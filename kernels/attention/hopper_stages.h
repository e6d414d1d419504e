/* hopper_stages.h - the Hopper path's shared memory, and the one thread that fills it. */
#ifndef KS_ATTENTION_HOPPER_STAGES_H
#define KS_ATTENTION_HOPPER_STAGES_H
#include "../common/hopper.h"
#include "task.h"

namespace ks
{

constexpr int consumer_groups = block_m / group_rows;
constexpr int consumer_warps = consumer_groups * group_warps;
constexpr int block_threads = (consumer_groups + 1) * group_threads;
constexpr int shared_alignment = panel_alignment;

using QueryTile = PanelTile<Element, block_m, head_tile>;
using KeyTile = PanelTile<Element, block_n, head_tile>;
using ValueTile = PanelTile<Element, block_n, value_tile>;
using OutputTile = PanelTile<Element, core_side, output_cols>;

constexpr int panel_cols = KeyTile::panel_cols;

template <int Stages> struct Gates {
    Barrier full[Stages], empty[Stages];

    KS_DEVICE void init()
    {
#pragma unroll
        for (int stage = 0; stage < Stages; stage++) {
            full[stage].init(1);
            empty[stage].init(consumer_warps);
        }
    }
};

/* A task is posted with its queries, and is still read while the next one's are in use. */
constexpr unsigned posted_tasks = 4;
static_assert(posted_tasks >= query_stages + 2, "a task would be overwritten in use");
constexpr int no_task = -1; /* As a key_end. */

struct Stages {
    char queries[query_stages][QueryTile::bytes];
    char keys[stages][KeyTile::bytes];
    char values[stages][ValueTile::bytes];
    char outputs[consumer_warps][OutputTile::bytes];
    Task tasks[posted_tasks];
    Gates<query_stages> query_gates;
    Gates<stages> key_gates, value_gates;
};

static_assert(sizeof(Stages) <= shared_bytes, "family.yaml asks for too little shared memory");

struct Maps {
    const TensorMap &o, &q, &k, &v;
};

/* Where a tile starts in its tensor. */
struct Corner {
    int sequence, head, token, column;
};

/* Fills the next stage of a ring, once it is free. */
template <class Tile, int Count>
KS_DEVICE void load_tile(char (&tiles)[Count][Tile::bytes], Gates<Count> &gates, Turn<Count> &turn,
                         const TensorMap &map, Corner at, int rows = Tile::rows)
{
    Barrier &full = gates.full[turn.stage];

    gates.empty[turn.stage].wait(turn.parity ^ 1);
    full.arrive_expecting(rows * Tile::panels * Tile::Panel::row_bytes);
#pragma unroll
    for (int panel = 0; panel < Tile::panels; panel++)
        load_box(tiles[turn.stage] + panel * Tile::Panel::bytes, map,
                 {at.sequence, at.head, at.token, at.column + panel * panel_cols}, full);
    turn.advance();
}

template <class Tile> KS_DEVICE void prefetch_tile(const TensorMap &map, Corner at)
{
#pragma unroll
    for (int panel = 0; panel < Tile::panels; panel++)
        prefetch_box(map, {at.sequence, at.head, at.token, at.column + panel * panel_cols});
}

/* Has L2 fetch the first stages' tiles, while the kernel before this one may still run. */
KS_DEVICE void prefetch_task(const Maps &maps, const Task &task)
{
    const int end = lesser(task.key_end, task.key_begin + stages * block_n);

    prefetch_tile<QueryTile>(maps.q, {task.sequence, task.head, task.token, 0});
#pragma unroll 1
    for (int key = task.key_begin; key < end; key += block_n) {
        prefetch_tile<KeyTile>(maps.k, {task.sequence, task.kv_head, key, 0});
        prefetch_tile<ValueTile>(maps.v, {task.sequence, task.kv_head, key, task.column});
    }
}

/* Loads tiles in the order in which their stages come free. Values lag one block behind keys.
 *
 * A block starts with the task of its own index, and draws each further one as late as it can.
 * Every task draws once, so the counter wraps to zero by the kernel's end. */
KS_DEVICE void produce(const Problem &p, const Maps &maps, Stages &shared)
{
    const Tasks tasks(p);
    Task task = tasks.at(blockIdx.x);
    Turn<query_stages> query_turn;
    Turn<stages> key_turn, value_turn;
    Corner values = {no_task};
    unsigned posted = 0;

    const auto load_values = [&] {
        load_tile<ValueTile>(shared.values, shared.value_gates, value_turn, maps.v, values);
    };
    const auto post = [&] {
        shared.query_gates.empty[query_turn.stage].wait(query_turn.parity ^ 1);
        shared.tasks[posted++ % posted_tasks] = task;
    };
    const auto load_queries = [&] {
        post();
        load_tile<QueryTile>(shared.queries, shared.query_gates, query_turn, maps.q,
                             {task.sequence, task.head, task.token, 0},
                             p.tile_heads * p.tile_tokens);
    };

    prefetch_task(maps, task);
    wait_for_earlier_kernels();
    for (;;) {
        unsigned next = tasks.count();
        int key = task.key_begin;

        if (query_stages > 1)
            load_queries();
        else
            prefetch_tile<QueryTile>(maps.q, {task.sequence, task.head, task.token, 0});
#pragma unroll 1
        do {
            if (key + block_n >= task.key_end && tasks.count() > gridDim.x)
                next = gridDim.x + atomicInc(p.drawn, tasks.count() - 1);
            load_tile<KeyTile>(shared.keys, shared.key_gates, key_turn, maps.k,
                               {task.sequence, task.kv_head, key, 0});
            if (values.sequence != no_task)
                load_values();
            if (query_stages == 1 && key == task.key_begin)
                load_queries();
            values = {task.sequence, task.kv_head, key, task.column};
            key += block_n;
        } while (key < task.key_end);
        if (next >= tasks.count())
            break;
        task = tasks.at(next);
    }
    load_values();
    task.key_end = no_task;
    post();
    shared.query_gates.full[query_turn.stage].arrive();
}

} // namespace ks
#endif
