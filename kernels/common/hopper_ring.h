/* hopper_ring.h - the main loop of hopper_gemm.h: one thread fills a ring of stages with TMA, and
 * warp groups multiply what arrives. */
#ifndef KS_KERNELS_HOPPER_RING_H
#define KS_KERNELS_HOPPER_RING_H
#include "hopper.h"
#include "tile_order.h"

namespace ks
{

/* `Extent` rows of A or columns of B, by `Depth` of k, as they lie in global memory. `Sharers`
 * blocks need the same tile: each loads its part of every panel's rows, for all of them. */
template <class T, int Extent, int Depth, bool KMajor, int Sharers, int RowBytes = 128>
struct BoxedOperand {
    using Tile = PanelTile<T, KMajor ? Extent : Depth, KMajor ? Depth : Extent, RowBytes>;

    /* Calls visit(bytes into the tile, coordinates) for each of a sharer's boxes in `Span` of the
     * extent, which starts at `offset` in the tile and at `first` in the matrix. */
    template <int Span, class Visit>
    static KS_DEVICE void each_box(int offset, int matrix, int first, int k, unsigned sharer,
                                   Visit visit)
    {
        using Part =
            PanelTile<T, (KMajor ? Span : Depth) / Sharers, KMajor ? Depth : Span, RowBytes>;
        const int row = (KMajor ? first : k) + sharer * Part::rows, col = KMajor ? k : first;
        const unsigned start =
            sharer * Part::Panel::bytes + (KMajor ? offset * Tile::Panel::row_bytes
                                                  : offset / Tile::panel_cols * Tile::Panel::bytes);

#pragma unroll
        for (int panel = 0; panel < Part::panels; panel++) {
            const int at[] = {matrix, row, col + panel * Tile::panel_cols};

            visit(start + panel * Tile::Panel::bytes, at);
        }
    }

    static KS_DEVICE void load(char *to, const TensorMap &map, const int (&at)[3], Barrier &full,
                               Eviction eviction, unsigned short ranks)
    {
        if (Sharers == 1)
            load_box(to, map, at, full, eviction);
        else
            multicast_box(to, map, at, full, eviction, ranks);
    }

    static KS_DEVICE Descriptor<KMajor> at(const char *tile, unsigned first, unsigned step)
    {
        return describe<Tile, KMajor>(tile, first, step);
    }
};

/* What follows from a plan. */
template <class Plan> struct Layout : Plan {
    using In = typename Plan::In;
    using A = BoxedOperand<In, Plan::tile_m, Plan::tile_k, Plan::a_along_k, Plan::blocks_n>;
    using B = BoxedOperand<In, Plan::tile_n, Plan::tile_k, Plan::b_along_k, Plan::blocks_m,
                           Plan::b_row_bytes>;
    static constexpr int b_offset = A::Tile::bytes, stage_bytes = b_offset + B::Tile::bytes;
    static constexpr int steps = Plan::tile_k / step_depth<In>;
    static constexpr int out_n = Plan::tile_n / Plan::b_parts;

    /* A tile whose m is no multiple of wgmma's 64 rows is computed transposed. Then n need not be
     * one either: the spare rows read whatever follows B, and their sums are dropped. */
    static constexpr bool is_turned = Plan::tile_m % group_rows != 0;
    static constexpr int height = is_turned ? Plan::tile_n : Plan::tile_m;
    static constexpr int width = is_turned ? Plan::tile_m : Plan::tile_n;

    /* A team of warp groups makes one tile. Each group has slabs of 64 rows. */
    static constexpr int slabs = Plan::group_height / group_rows;
    static constexpr int team_groups = (height - 1) / Plan::group_height + 1;
    static constexpr int team_warps = team_groups * group_warps;
    static constexpr int consumer_warps = Plan::teams * team_warps;
    static constexpr int consumer_threads = consumer_warps * wave_lanes;
    static constexpr int peers = Plan::blocks_m * Plan::blocks_n;

    using Sums = GroupSums<width>[slabs];
    using Order = TileOrder<Plan::tile_m * Plan::blocks_m, out_n * Plan::blocks_n>;

    /* A peer's part of a tile of the Order. */
    static KS_DEVICE Corner part_of(Corner at, unsigned peer)
    {
        return {at.matrix, at.row + (int)(peer % Plan::blocks_m) * Plan::tile_m,
                at.col + (int)(peer / Plan::blocks_m) * out_n};
    }
};

/* One thread's place in the ring. The peers, which share loads, have consecutive ranks. */
template <class L> class Ring
{
  public:
    Turn<L::ring_stages> turn;

    /* `memory` is for the stages, and `barriers` are twice as many. */
    KS_DEVICE Ring(char *memory, Barrier *barriers)
        : memory(memory), full(barriers), empty(barriers + L::ring_stages),
          peer(L::peers > 1 ? cluster_rank() % L::peers : 0),
          first_peer(L::peers > 1 ? cluster_rank() - peer : 0)
    {
    }

    /* The whole cluster must call this first. */
    KS_DEVICE void open()
    {
        if (threadIdx.x < L::ring_stages) {
            full[threadIdx.x].init(1);
            empty[threadIdx.x].init(L::team_warps * L::peers);
            publish_barriers();
        }
        __syncthreads();
        if (L::peers > 1)
            meet_cluster();
    }

    /* This block's part of its peers' tile. */
    KS_DEVICE Corner own(Corner at) const
    {
        return L::part_of(at, peer);
    }

    /* Loads the tiles of k from `begin` to `end`. One thread calls this. */
    template <class Problem> KS_DEVICE void fill(const Problem &p, Corner at, int begin, int end)
    {
        constexpr unsigned every_m = (1 << L::blocks_m) - 1;
        constexpr unsigned every_n = ((1 << L::peers) - 1) / every_m;
        const unsigned a_ranks = every_n << (first_peer + peer_m());
        const unsigned b_ranks = every_m << (first_peer + peer_n() * L::blocks_m);
        const bool b_is_read_once = p.m <= L::tile_m * L::blocks_m;
        const Eviction b_eviction = b_is_read_once ? evict_first() : evict_normally();

#pragma unroll 1
        for (int tile = begin; tile < end; tile++, turn.advance()) {
            Barrier &arrival = full[turn.stage];
            const int k = tile * L::tile_k;

            empty[turn.stage].wait(turn.parity ^ 1);
            arrival.arrive_expecting(L::stage_bytes);
            each_b_box(p, at, k, [&](const TensorMap &map, unsigned to, const int(&box)[3]) {
                L::B::load(stage() + to, map, box, arrival, b_eviction, b_ranks);
            });
            L::A::template each_box<L::tile_m>(
                0, at.matrix, at.row, k, peer_n(), [&](unsigned to, const int(&box)[3]) {
                    L::A::load(stage() + to, *p.a, box, arrival, evict_normally(), a_ranks);
                });
        }
    }

    /* Asks L2 for the B of those tiles. */
    template <class Problem>
    KS_DEVICE void prefetch(const Problem &p, Corner at, int begin, int end) const
    {
#pragma unroll 1
        for (int tile = begin; tile < end; tile++)
            each_b_box(
                p, at, tile * L::tile_k,
                [](const TensorMap &map, unsigned, const int(&box)[3]) { prefetch_box(map, box); });
    }

    /* Starts setting `sums` to the product of the next `count` stages, at least one, for the rows
     * of wgmma from `top`. Calls `meanwhile` while the tensor cores work on each. */
    template <class Task>
    KS_DEVICE void multiply(typename L::Sums &sums, unsigned top, int count, Task meanwhile)
    {
        if (is_promoted) {
#pragma unroll
            for (int slab = 0; slab < L::slabs; slab++)
                sums[slab] = {};
        }
#pragma unroll 1
        for (int tile = 0; tile < count; tile++) {
            full[turn.stage].wait(turn.parity);
            if (is_promoted) {
                add_promoted(sums, top);
                release(turn.stage);
            } else {
                start_products<L::slabs>(sums, top, tile > 0);
                wait_for_products<1>();
                if (tile > 0)
                    release(previous_stage());
            }
            turn.advance();
            meanwhile();
        }
    }

    KS_DEVICE void finish(typename L::Sums &sums)
    {
        if (is_promoted)
            return;
        wait_for_products<0>();
        release(previous_stage());
#pragma unroll
        for (int slab = 0; slab < L::slabs; slab++)
            sums[slab].pin();
    }

  private:
    /* wgmma keeps only about 14 bits of a sum of fp8, so each stage's is added in fp32. */
    static constexpr bool is_promoted = sizeof(typename L::In) == 1;

    KS_DEVICE unsigned peer_m() const
    {
        return peer % L::blocks_m;
    }

    KS_DEVICE unsigned peer_n() const
    {
        return peer / L::blocks_m;
    }

    KS_DEVICE char *stage() const
    {
        return memory + turn.stage * L::stage_bytes;
    }

    template <class Problem, class Visit>
    KS_DEVICE void each_b_box(const Problem &p, Corner at, int k, Visit visit) const
    {
#pragma unroll
        for (int part = 0; part < L::b_parts; part++)
            L::B::template each_box<L::out_n>(
                part * L::out_n, at.matrix, at.col, k, peer_m(),
                [&](unsigned to, const int(&box)[3]) { visit(*p.b[part], L::b_offset + to, box); });
    }

    KS_DEVICE unsigned previous_stage() const
    {
        return (turn.stage == 0 ? L::ring_stages : turn.stage) - 1;
    }

    KS_DEVICE void release(unsigned index)
    {
        if (lane_index() >= L::peers)
            return;
        if (L::peers == 1)
            empty[index].arrive();
        else
            empty[index].arrive_in(first_peer + lane_index());
    }

    template <int Slabs>
    KS_DEVICE void start_products(GroupSums<L::width> *sums, unsigned top, bool adds)
    {
        using In = typename L::In;
        const char *a = stage(), *b = a + L::b_offset;

        begin_products();
#pragma unroll
        for (int i = 0; i < L::steps * Slabs; i++) {
            const unsigned step = i / Slabs, row = top + i % Slabs * group_rows;

            if (L::is_turned)
                sums[i % Slabs].template start_product<In>(L::B::at(b, row, step),
                                                           L::A::at(a, 0, step), adds || step > 0);
            else
                sums[i % Slabs].template start_product<In>(L::A::at(a, row, step),
                                                           L::B::at(b, 0, step), adds || step > 0);
        }
        commit_products();
    }

    KS_DEVICE void add_promoted(typename L::Sums &sums, unsigned top)
    {
#pragma unroll
        for (int slab = 0; slab < L::slabs; slab++) {
            GroupSums<L::width> part;

            start_products<1>(&part, top + slab * group_rows, false);
            wait_for_products<0>();
            part.pin();
#pragma unroll
            for (int e = 0; e < part.count; e++)
                sums[slab].sum[e] += part.sum[e];
            sums[slab].pin();
        }
    }

    char *const memory;
    Barrier *const full, *const empty;
    const unsigned peer, first_peer;
};

} // namespace ks
#endif
