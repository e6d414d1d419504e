/* matrix_core_amd.h - matrix_core.h on MFMA, for gfx90a, gfx942 and gfx950.
 *
 * Lane l holds chunk l / 16 of row l % 16, which feeds several instructions. They thus visit k out
 * of order, but in the same order for A and B. */
#ifndef KS_KERNELS_MATRIX_CORE_AMD_H
#define KS_KERNELS_MATRIX_CORE_AMD_H
#include "gpu_numbers.h"
#include "shared_tile.h"

namespace ks
{

static_assert(wave_lanes == 64, "MFMA needs a CDNA GPU");

template <class T> constexpr int step_depth = 4 * chunk_elements<T>;

template <class T, int Extent, int Depth> using KMajorTile = SharedTile<T, Extent, Depth>;

/* The permutation must repeat with each step of k. */
template <class T, int Extent, int Depth>
using KMinorTile = SharedTile<T, Depth, Extent, (sizeof(T) == 1 && Extent >= 128 ? 2 : sizeof(T)),
                              chunk_elements<T>>;

template <class Tile, bool KMajor, Side>
KS_DEVICE Chunk load_fragment(const char *tile, unsigned first, unsigned skip, unsigned step)
{
    using T = typename Tile::Element;
    const unsigned row = first + lane_index() % core_side, chunk = lane_index() / core_side;
    const unsigned k = step * step_depth<T>;

    if (KMajor)
        return *(const Chunk *)Tile::moved(tile, Tile::chunk_offset(row, chunk), skip, k);

    T along_k[chunk_elements<T>];

    tile = Tile::moved(tile, Tile::element_offset(chunk * chunk_elements<T>, row), k, skip);
#pragma unroll
    for (int i = 0; i < chunk_elements<T>; i++)
        along_k[i] = *(const T *)(tile + i * Tile::row_bytes);
    return bit_cast<Chunk>(along_k);
}

typedef float Floats4 __attribute__((vector_size(16)));

template <class T> KS_DEVICE Floats4 mfma(const Chunk &a, const Chunk &b, Floats4 d);

template <> KS_DEVICE Floats4 mfma<bf16>(const Chunk &a, const Chunk &b, Floats4 d)
{
#ifdef __gfx950__
    typedef __bf16 Whole __attribute__((vector_size(16)));
    return __builtin_amdgcn_mfma_f32_16x16x32_bf16(bit_cast<Whole>(a), bit_cast<Whole>(b), d, 0, 0,
                                                   0);
#else
    typedef short Half __attribute__((vector_size(8)));
    const auto x = bit_cast<Pair<Half>>(a), y = bit_cast<Pair<Half>>(b);
    d = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(x.first, y.first, d, 0, 0, 0);
    return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(x.second, y.second, d, 0, 0, 0);
#endif
}

template <> KS_DEVICE Floats4 mfma<fp16>(const Chunk &a, const Chunk &b, Floats4 d)
{
#ifdef __gfx950__
    typedef _Float16 Whole __attribute__((vector_size(16)));
    return __builtin_amdgcn_mfma_f32_16x16x32_f16(bit_cast<Whole>(a), bit_cast<Whole>(b), d, 0, 0,
                                                  0);
#else
    typedef _Float16 Half __attribute__((vector_size(8)));
    const auto x = bit_cast<Pair<Half>>(a), y = bit_cast<Pair<Half>>(b);
    d = __builtin_amdgcn_mfma_f32_16x16x16f16(x.first, y.first, d, 0, 0, 0);
    return __builtin_amdgcn_mfma_f32_16x16x16f16(x.second, y.second, d, 0, 0, 0);
#endif
}

template <> KS_DEVICE Floats4 mfma<float>(const Chunk &a, const Chunk &b, Floats4 d)
{
    const auto x = bit_cast<Floats4>(a), y = bit_cast<Floats4>(b);
#pragma unroll
    for (int i = 0; i < 4; i++)
        d = __builtin_amdgcn_mfma_f32_16x16x4f32(x[i], y[i], d, 0, 0, 0);
    return d;
}

/* gfx942 has only the FNUZ kinds of fp8, gfx950 only the others, and gfx90a none. */
#ifndef __gfx90a__
#ifdef __gfx950__
constexpr bool mfma_is_fnuz = false;
#else
constexpr bool mfma_is_fnuz = true;
#endif

template <> KS_DEVICE Floats4 mfma<Fp8<4, mfma_is_fnuz>>(const Chunk &a, const Chunk &b, Floats4 d)
{
    const auto x = bit_cast<Pair<long>>(a), y = bit_cast<Pair<long>>(b);
    d = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(x.first, y.first, d, 0, 0, 0);
    return __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(x.second, y.second, d, 0, 0, 0);
}

template <> KS_DEVICE Floats4 mfma<Fp8<5, mfma_is_fnuz>>(const Chunk &a, const Chunk &b, Floats4 d)
{
    const auto x = bit_cast<Pair<long>>(a), y = bit_cast<Pair<long>>(b);
    d = __builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8(x.first, y.first, d, 0, 0, 0);
    return __builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8(x.second, y.second, d, 0, 0, 0);
}
#endif

/* MFMA gives a lane four rows of one column. Swapping the operands transposes that, so that a
 * lane's sums are neighbours in a row-major D. */
template <class T> KS_DEVICE void multiply_add(Accumulator &d, const Chunk &a, const Chunk &b)
{
    d = bit_cast<Accumulator>(mfma<T>(b, a, bit_cast<Floats4>(d)));
}

KS_DEVICE unsigned sum_row(unsigned)
{
    return lane_index() % core_side;
}

KS_DEVICE unsigned sum_col(unsigned e)
{
    return lane_index() / core_side * 4 + e;
}

} // namespace ks
#endif
