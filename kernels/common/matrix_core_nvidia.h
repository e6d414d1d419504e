/* matrix_core_nvidia.h - matrix_core.h on mma.sync and ldmatrix, for sm_80 and later. */
#ifndef KS_KERNELS_MATRIX_CORE_NVIDIA_H
#define KS_KERNELS_MATRIX_CORE_NVIDIA_H
#include "gpu_numbers.h"
#include "shared_tile.h"

namespace ks
{

template <class T> constexpr int step_depth = 2 * chunk_elements<T>;

template <class T, int Extent, int Depth> using KMajorTile = SharedTile<T, Extent, Depth>;

template <class T, int Extent, int Depth> struct KMinorTile : SharedTile<T, Depth, Extent> {
};

/* ldmatrix cannot transpose 32-bit elements; plain loads read two chunks from each of four rows. */
template <int Extent, int Depth>
    struct KMinorTile<float, Extent, Depth> : SharedTile < float,
    Depth, Extent, 2, Extent<32 ? 2 : 1> {
};

/* Nor 8-bit ones; a lane reads one from each of four rows, which share their permutation. */
template <int ExponentBits, int Extent, int Depth>
struct KMinorTile<Fp8<ExponentBits, false>, Extent, Depth>
    : SharedTile<Fp8<ExponentBits, false>, Depth, Extent, (Extent < 128 ? 1 : 2), 4> {
};

/* A fragment is four quarters, each 8 rows by one chunk of k. mma.sync takes all four of A, and
 * for B the two that share rows, in consecutive registers; hence the two orders. */
template <Side S> KS_DEVICE unsigned quarter_row(unsigned quarter)
{
    return (S == Side::a ? quarter % 2 : quarter / 2) * 8;
}

template <Side S> KS_DEVICE unsigned quarter_chunk(unsigned quarter)
{
    return S == Side::a ? quarter / 2 : quarter % 2;
}

template <class Tile, bool KMajor, Side S>
KS_DEVICE Chunk load_fragment(const char *tile, unsigned first, unsigned skip, unsigned step)
{
    using T = typename Tile::Element;
    const unsigned lane = lane_index(), k = step * step_depth<T>;
    const unsigned row = quarter_row<S>(lane / 8), chunk = quarter_chunk<S>(lane / 8);
    Chunk f;

    if (KMajor) {
        const unsigned start = Tile::chunk_offset(first + row + lane % 8, chunk);
        const unsigned at = __cvta_generic_to_shared(Tile::moved(tile, start, skip, k));

        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.word[0]), "=r"(f.word[1]), "=r"(f.word[2]), "=r"(f.word[3])
                     : "r"(at));
    } else if (sizeof(T) == 2) {
        const unsigned start = Tile::chunk_offset(8 * chunk + lane % 8, (first + row) / 8);
        const unsigned at = __cvta_generic_to_shared(Tile::moved(tile, start, k, skip));

        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.word[0]), "=r"(f.word[1]), "=r"(f.word[2]), "=r"(f.word[3])
                     : "r"(at));
    } else if (sizeof(T) == 1) {
        const unsigned start = Tile::element_offset(lane % 4 * 4, first + lane / 4);

#pragma unroll
        for (unsigned q = 0; q < 4; q++) {
            const auto *at = (const unsigned char *)Tile::moved(
                tile, start, k + 16 * quarter_chunk<S>(q), skip + quarter_row<S>(q));

            f.word[q] = at[0] | at[Tile::row_bytes] << 8 | at[2 * Tile::row_bytes] << 16 |
                        (unsigned)at[3 * Tile::row_bytes] << 24;
        }
    } else {
        const unsigned start = Tile::element_offset(lane % 4, first + lane / 4);

#pragma unroll
        for (unsigned q = 0; q < 4; q++)
            f.word[q] = *(const unsigned *)Tile::moved(tile, start, k + 4 * quarter_chunk<S>(q),
                                                       skip + quarter_row<S>(q));
    }
    return f;
}

/* d[0..3] += A times the 8 columns of B in b[0..1]. */
#define KS_MMA(shape_and_types, d, a, b)                                   \
    asm("mma.sync.aligned." shape_and_types                                \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : "+f"((d)[0]), "+f"((d)[1]), "+f"((d)[2]), "+f"((d)[3])           \
        : "r"((a)[0]), "r"((a)[1]), "r"((a)[2]), "r"((a)[3]), "r"((b)[0]), "r"((b)[1]))

template <class T> KS_DEVICE void multiply_add(Accumulator &d, const Chunk &a, const Chunk &b);

template <> KS_DEVICE void multiply_add<bf16>(Accumulator &d, const Chunk &a, const Chunk &b)
{
    KS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", d.sum, a.word, b.word);
    KS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", d.sum + 4, a.word, b.word + 2);
}

template <> KS_DEVICE void multiply_add<fp16>(Accumulator &d, const Chunk &a, const Chunk &b)
{
    KS_MMA("m16n8k16.row.col.f32.f16.f16.f32", d.sum, a.word, b.word);
    KS_MMA("m16n8k16.row.col.f32.f16.f16.f32", d.sum + 4, a.word, b.word + 2);
}

KS_DEVICE void multiply_add_tf32(Accumulator &d, const Chunk &a, const Chunk &b)
{
    KS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", d.sum, a.word, b.word);
    KS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", d.sum + 4, a.word, b.word + 2);
}

KS_DEVICE void add_rounding(Accumulator &d, const Accumulator &step)
{
#pragma unroll
    for (int e = 0; e < lane_sums; e++)
        d.sum[e] += step.sum[e];
}

/* From sm_89. Its sums of fp8 are narrower than fp32, so each step starts from zero. */
#define KS_MULTIPLY_ADD_FP8(T, types)                                                           \
    template <> KS_DEVICE void multiply_add<T>(Accumulator & d, const Chunk &a, const Chunk &b) \
    {                                                                                           \
        Accumulator step = {};                                                                  \
        KS_MMA("m16n8k32.row.col.f32." types ".f32", step.sum, a.word, b.word);                 \
        KS_MMA("m16n8k32.row.col.f32." types ".f32", step.sum + 4, a.word, b.word + 2);         \
        add_rounding(d, step);                                                                  \
    }

KS_MULTIPLY_ADD_FP8(fp8_e4m3, "e4m3.e4m3")
KS_MULTIPLY_ADD_FP8(fp8_e5m2, "e5m2.e5m2")

#undef KS_MULTIPLY_ADD_FP8
#undef KS_MMA

/* x = high + low, with high rounded to the 11 significant bits of tf32. */
KS_DEVICE void split_tf32(const Chunk &x, Chunk &high, Chunk &low)
{
#pragma unroll
    for (int i = 0; i < 4; i++) {
        high.word[i] = (x.word[i] + 0x1000) & ~0x1fffu;
        low.word[i] = __float_as_uint(__uint_as_float(x.word[i]) - __uint_as_float(high.word[i]));
    }
}

/* Three tf32 products give fp32 accuracy. Tensor cores truncate their sums, an error that would
 * grow in proportion to k, so each step starts from zero and is added with rounding. */
template <> KS_DEVICE void multiply_add<float>(Accumulator &d, const Chunk &a, const Chunk &b)
{
    Chunk a_high, a_low, b_high, b_low;
    Accumulator step = {};

    split_tf32(a, a_high, a_low);
    split_tf32(b, b_high, b_low);
    multiply_add_tf32(step, a_low, b_high);
    multiply_add_tf32(step, a_high, b_low);
    multiply_add_tf32(step, a_high, b_high);
    add_rounding(d, step);
}

KS_DEVICE unsigned sum_row(unsigned e)
{
    return lane_index() / 4 + e / 2 % 2 * 8;
}

KS_DEVICE unsigned sum_col(unsigned e)
{
    return e / 4 * 8 + lane_index() % 4 * 2 + e % 2;
}

} // namespace ks
#endif
