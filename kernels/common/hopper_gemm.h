/* hopper_gemm.h - a whole matrix product on sm_90a, as a function for kernels to call.
 *
 * Its Plan is a struct of constants:
 *
 *   In, Out                 The types of A and B, and of C.
 *   tile_m, tile_n, tile_k  One block's tile.
 *   a_along_k, b_along_k    Whether the operand's rows in memory run along k.
 *   b_row_bytes             The width of B's panels: 128, or if not b_along_k also 64.
 *   group_height            Rows of wgmma for one warp group: a multiple of 64.
 *   ring_stages             Tiles of k in shared memory, at least 2.
 *   blocks_m, blocks_n      The peers: blocks of a cluster that share B, and that share A.
 *   is_persistent           Whether a block takes job after job, or one: a share of k of a tile.
 *   teams                   1, or if persistent 2, which take the tiles in turn.
 *   store_buffers           If persistent, how many of 2 KiB each consumer warp has.
 *   shared_size             The launch's shared memory. Its last 16 bytes a stage are barriers.
 *   b_parts, combine        C = combine(A B[0], ..., A B[b_parts - 1]), element by element. Each B
 *                           fills an equal part of tile_n.
 *
 * The maps have the axes batch, row and column. gemm's family.yaml has their boxes, and
 * hopper_gemm.yaml the launch.
 */
#ifndef KS_KERNELS_HOPPER_GEMM_H
#define KS_KERNELS_HOPPER_GEMM_H
#include "hopper_results.h"
#include "hopper_workspace.h"
#include "overlap.h"

namespace ks
{

template <class Plan> class HopperGemm
{
    using L = Layout<Plan>;
    static constexpr int thread_sums = L::slabs * L::width / 2;
    static constexpr int promoted_sums = sizeof(typename L::In) == 1 ? L::width / 2 : 0;

    /* setmaxnreg moves registers between whole groups, so it takes a group to produce. */
    static constexpr int consumer_groups = L::consumer_warps / group_warps;
    static constexpr bool moves_registers = consumer_groups > 1 && L::is_persistent;
    static constexpr int producer_registers = consumer_groups == 2 ? 40 : 32;
    static constexpr int consumer_registers = consumer_groups == 2 ? 232 : 160;

    /* One team has no other to hide its stores, so it sends them during its next tile if it can
     * hold them beside the sums and about 40 other registers. */
    static constexpr bool defers_stores =
        L::teams == 1 && thread_sums + promoted_sums + thread_sums / 2 / L::b_parts + 40 <=
                             (consumer_groups == 1 ? 255 : consumer_registers);

    /* On an H100, twice as much B was no better. */
    static constexpr int prefetched_tiles = 65536 / L::B::Tile::bytes;

    enum : unsigned { consumers_barrier = 1, first_team_barrier };

  public:
    static constexpr int block_size =
        L::consumer_threads + (moves_registers ? group_threads : wave_lanes);

    struct Problem {
        const TensorMap *a, *b[Plan::b_parts], *c_boxes; /* c_boxes if persistent, or else c. */
        typename Plan::Out *c;
        int batch, m, n, k;
        /* Shares of k. Unless persistent, at most its tiles, and 8 / peers. */
        unsigned splits;
        float *workspace; /* If persistent and split. Then add_shares must follow. */
    };

    static KS_DEVICE void run(const Problem &p, char *shared)
    {
        Ring<L> ring(shared, (Barrier *)(shared + L::shared_size) - 2 * L::ring_stages);
        const unsigned warp = uniform_warp_index();

        if (warp == L::consumer_warps && is_elected()) {
            prefetch_map(*p.a);
#pragma unroll
            for (int part = 0; part < L::b_parts; part++)
                prefetch_map(*p.b[part]);
            if (L::is_persistent)
                prefetch_map(*p.c_boxes);
        }
        ring.open();
        if (warp >= L::consumer_warps) {
            if constexpr (moves_registers)
                lower_registers<producer_registers>();
            if (warp == L::consumer_warps && is_elected())
                produce(p, ring);
        } else {
            if constexpr (moves_registers)
                raise_registers<consumer_registers>();
            if constexpr (L::is_persistent)
                consume_jobs(p, ring, warp, shared + L::ring_stages * L::stage_bytes);
            else
                consume_share(p, ring, warp, shared);
            /* Other blocks may still arrive at this one's barriers, or read its sums. */
            if (L::peers > 1 || (!L::is_persistent && p.splits > 1))
                meet_cluster();
        }
    }

    /* The body of a later kernel that makes C from the workspace, with a warp for each strip. */
    static KS_DEVICE void add_shares(const Problem &p)
    {
        using Shares = Workspace<L>;
        static_assert(L::b_parts == 1, "the shares of several B cannot be added up");
        const unsigned warp = blockIdx.x * (blockDim.x / wave_lanes) + wave_index();
        const unsigned part = warp / Shares::part_strips, strip = warp % Shares::part_strips;
        const unsigned tile = part / L::team_warps;
        const Corner at = L::part_of(typename L::Order(p.batch, p.m, p.n).corner(tile / L::peers),
                                     tile % L::peers);
        const int top = at.row + warp_top(part) + strip / Shares::slab_strips * group_rows;
        const int col = at.col + strip % Shares::slab_strips * Shares::strip_cols + sum_col(0);

        let_later_kernels_start();
        wait_for_earlier_kernels();
        if (top >= p.m || col >= p.n)
            return;

        const float4 sum = Shares(p.workspace, part, p.splits).total(strip);
        typename L::Out *to = p.c + ((i64)at.matrix * p.m + top) * p.n + col;

        if (top + sum_row(0) < p.m)
            store_pair(to + (i64)sum_row(0) * p.n, sum.x, sum.y);
        if (top + sum_row(2) < p.m)
            store_pair(to + (i64)sum_row(2) * p.n, sum.z, sum.w);
    }

  private:
    /* The one share of one tile that a block takes unless it is persistent. */
    struct Share {
        const unsigned split;
        const int k_begin, k_end;
        const Corner at;

        KS_DEVICE Share(const Problem &p, const Ring<L> &ring)
            : split(blockIdx.x / L::peers % p.splits),
              k_begin(cdiv(p.k, L::tile_k) * split / p.splits),
              k_end(cdiv(p.k, L::tile_k) * (split + 1) / p.splits),
              at(ring.own(
                  typename L::Order(p.batch, p.m, p.n).corner(blockIdx.x / L::peers / p.splits)))
        {
        }
    };

    /* A persistent block's jobs, each a share of a tile. Shares are equally deep, so the last may
     * run past k and add zeros. */
    struct Jobs {
        const typename L::Order order;
        const unsigned splits, first, stride, count;
        const int depth;

        KS_DEVICE explicit Jobs(const Problem &p)
            : order(p.batch, p.m, p.n), splits(p.workspace ? p.splits : 1),
              first(blockIdx.x / L::peers), stride(gridDim.x / L::peers),
              count(order.count * splits), depth(cdiv(cdiv(p.k, L::tile_k), splits))
        {
        }
    };

    /* Memory would idle from the last load of the kernel before to the first of this one. */
    static KS_DEVICE void prefetch_and_wait(const Problem &p, Ring<L> &ring, Corner at, int k_begin,
                                            int k_end)
    {
        ring.prefetch(p, at, k_begin, lesser(k_begin + prefetched_tiles, k_end));
        wait_for_earlier_kernels();
    }

    static KS_DEVICE void produce(const Problem &p, Ring<L> &ring)
    {
        if constexpr (L::is_persistent) {
            const Jobs jobs(p);

#pragma unroll 1
            for (unsigned job = jobs.first; job < jobs.count; job += jobs.stride) {
                const Corner at = ring.own(jobs.order.corner(job % jobs.order.count));
                const int k_begin = job / jobs.order.count * jobs.depth;

                if (job == jobs.first)
                    prefetch_and_wait(p, ring, at, k_begin, k_begin + jobs.depth);
                ring.fill(p, at, k_begin, k_begin + jobs.depth);
            }
        } else {
            const Share share(p, ring);

            prefetch_and_wait(p, ring, share.at, share.k_begin, share.k_end);
            ring.fill(p, share.at, share.k_begin, share.k_end);
        }
        /* No sooner, so that the next kernel's prefetch comes as these loads end. */
        let_later_kernels_start();
    }

    static KS_DEVICE unsigned group_top(unsigned warp)
    {
        return warp % L::team_warps / group_warps * L::group_height;
    }

    static KS_DEVICE unsigned warp_top(unsigned warp)
    {
        return group_top(warp) + warp % group_warps * core_side;
    }

    static KS_DEVICE void consume_jobs(const Problem &p, Ring<L> &ring, unsigned warp,
                                       char *buffers)
    {
        static_assert(!L::is_turned, "a persistent tile's m must be a multiple of 64");
        const Jobs jobs(p);
        const unsigned team = L::teams == 1 ? 0 : warp / L::team_warps;
        HeldResult<L> result(p.c_boxes, buffers + warp * HeldResult<L>::warp_bytes);
        typename L::Sums sums;

        wait_for_earlier_kernels();
        ring.turn.skip(team * jobs.depth);
#pragma unroll 1
        for (unsigned job = jobs.first + team * jobs.stride; job < jobs.count;
             job += L::teams * jobs.stride) {
            /* A team that ran ahead would take an earlier phase of a stage for its own. */
            if (L::teams > 1 && job != jobs.first)
                sync_named(first_team_barrier + team, L::consumer_threads);
            ring.multiply(sums, group_top(warp), jobs.depth, [&] {
                if (defers_stores)
                    result.send_one();
            });
            if (L::teams > 1 && job + jobs.stride < jobs.count)
                arrive_named(first_team_barrier + (team ^ 1), L::consumer_threads);
            if (defers_stores)
                result.send_all();

            const unsigned tile = job % jobs.order.count;
            const unsigned part =
                (tile * L::peers + blockIdx.x % L::peers) * L::team_warps + warp % L::team_warps;
            Corner at = ring.own(jobs.order.corner(tile));

            /* Here the divisions hide behind the last products. */
            at.row += warp_top(warp);
            result.aim(at);
            ring.finish(sums);
            if (L::teams > 1)
                ring.turn.skip(jobs.depth);
            if (jobs.splits > 1) {
                Workspace<L>(p.workspace, part, jobs.splits).put(sums, job / jobs.order.count);
                continue;
            }
            result.hold(sums);
            if (!defers_stores)
                result.send_all();
        }
        if (defers_stores)
            result.send_all();
        wait_for_stores<0>();
    }

    static KS_DEVICE void consume_share(const Problem &p, Ring<L> &ring, unsigned warp,
                                        char *shared)
    {
        const Share share(p, ring);
        SharedResult<L> result(shared);
        typename L::Sums sums;

        wait_for_earlier_kernels();
        ring.multiply(sums, group_top(warp), share.k_end - share.k_begin, [] {});
        ring.finish(sums);
        /* The sums overwrite the stages. */
        sync_named(consumers_barrier, L::consumer_threads);
        result.put(sums, warp_top(warp));
        if (p.splits > 1)
            sync_cluster();
        else
            sync_named(consumers_barrier, L::consumer_threads);
        result.store(p, share.at, share.split);
    }
};

} // namespace ks
#endif
