/* warp_tile.h - one wave's warp_m x warp_n part of C, held in registers. */
#ifndef KS_GEMM_WARP_TILE_H
#define KS_GEMM_WARP_TILE_H
#include "operand.h"

namespace ks
{

constexpr int cores_m = warp_m / core_side;
constexpr int cores_n = warp_n / core_side;
constexpr int stage_steps = block_k / step_depth<Element>;

static_assert(warp_m % core_side == 0 && warp_n % core_side == 0, "warp tile under 16 x 16");
static_assert(block_k * sizeof(Element) >= 64, "block_k must span at least 64 bytes");

/* The waves that make one product together. They take turns at its rows, 16 at a time. */
#if wgmma
constexpr int team_waves = group_warps;
#else
constexpr int team_waves = 1;
#endif
constexpr int team_m = team_waves * warp_m;
constexpr int core_pitch = team_waves * core_side; /* Rows from a wave's core to the one below. */

static_assert(block_m % team_m == 0 && block_n % warp_n == 0, "warp tiles must fill block tile");

/* Where this wave's team, and its own part, start in the block's tile. */
KS_DEVICE unsigned team_row()
{
    return wave_index() / team_waves / (block_n / warp_n) * team_m;
}

KS_DEVICE unsigned warp_row()
{
    return team_row() + wave_index() % team_waves * core_side;
}

KS_DEVICE unsigned warp_col()
{
    return wave_index() / team_waves % (block_n / warp_n) * warp_n;
}

#if wgmma

constexpr int stage_alignment = panel_alignment;

struct WarpTile {
    Accumulator core[cores_m * cores_n]; /* Row-major. */

    /* Starts a stage's products, as one batch. */
    KS_DEVICE void start_products(const char *stage)
    {
        begin_products();
#pragma unroll
        for (int step = 0; step < stage_steps; step++) {
            const auto b =
                describe<OperandB::Tile, b_is_k_major>(stage + stage_b_offset, warp_col(), step);

#pragma unroll
            for (int i = 0; i < cores_m; i++) {
                const auto a = describe<OperandA::Tile, a_is_k_major>(
                    stage, team_row() + i * core_pitch, step);

                GroupProduct<Element, warp_n>::start(core + i * cores_n, a, b);
            }
        }
        commit_products();
    }

    KS_DEVICE void finish_products()
    {
        wait_for_products<0>();
        pin_sums(core);
    }

    /* Adds the product of a stage that the block has just stored. */
    KS_DEVICE void add_stored(const char *stage)
    {
        sync_for_products();
        start_products(stage);
        finish_products();
    }
};

#else

constexpr int stage_alignment = chunk_bytes;

/* The wave's operands for one step of k. */
struct Fragments {
    Chunk a[cores_m], b[cores_n];

    KS_DEVICE void load(const char *stage, unsigned step)
    {
#pragma unroll
        for (int i = 0; i < cores_m; i++)
            a[i] = load_fragment<OperandA::Tile, a_is_k_major, Side::a>(stage, warp_row(),
                                                                        i * core_side, step);
#pragma unroll
        for (int j = 0; j < cores_n; j++)
            b[j] = load_fragment<OperandB::Tile, b_is_k_major, Side::b>(
                stage + stage_b_offset, warp_col(), j * core_side, step);
    }
};

struct WarpTile {
    Accumulator core[cores_m * cores_n]; /* Row-major. */

    KS_DEVICE void add_product(const Fragments &f)
    {
#pragma unroll
        for (int i = 0; i < cores_m * cores_n; i++)
            multiply_add<Element>(core[i], f.a[i / cores_n], f.b[i % cores_n]);
    }

    /* Adds the product of a stage that the block has just stored. */
    KS_DEVICE void add_stored(const char *stage)
    {
        __syncthreads();
#pragma unroll 1
        for (int step = 0; step < stage_steps; step++) {
            Fragments fragments;

            fragments.load(stage, step);
            add_product(fragments);
        }
    }
};

#endif

} // namespace ks
#endif
