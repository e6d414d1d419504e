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

static_assert(block_m % warp_m == 0 && block_n % warp_n == 0, "warp tiles must fill block tile");

/* Where this wave's part starts in the block's tile. */
KS_DEVICE unsigned warp_row()
{
    return wave_index() / (block_n / warp_n) * warp_m;
}

KS_DEVICE unsigned warp_col()
{
    return wave_index() % (block_n / warp_n) * warp_n;
}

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

} // namespace ks
#endif
