/* hopper_product.h - wgmma: a warp group multiplies 64 rows of A by up to 256 columns of B, 32
 * bytes of k at a time, while its threads run on. */
#ifndef KS_KERNELS_HOPPER_PRODUCT_H
#define KS_KERNELS_HOPPER_PRODUCT_H
#include "hopper_sync.h"
#include "hopper_widths.h"
#include "matrix_core.h"

namespace ks
{

constexpr int group_rows = group_warps * core_side;

/* The hardware takes the swizzle from a tile's address, so a tile must start a cycle of it. */
constexpr int panel_alignment = 1024;

/* A row-major tile in the swizzle of TMA and wgmma: panels 128 or 64 bytes wide, one after
 * another. A box of TMA is some rows of one panel. */
template <class T, int Rows, int Cols, int RowBytes = 128> struct PanelTile {
    using Element = T;
    static constexpr int panel_cols = RowBytes / sizeof(T);
    using Panel = SharedTile<T, Rows, panel_cols>;
    static constexpr int rows = Rows;
    static constexpr int panels = (Cols + panel_cols - 1) / panel_cols;
    static constexpr int bytes = panels * Panel::bytes;
    static_assert(Rows % Panel::repeat_rows == 0, "a panel's rows must be a multiple of 8");

    static KS_DEVICE unsigned chunk_offset(unsigned row, unsigned chunk)
    {
        return chunk / Panel::row_chunks * Panel::bytes +
               Panel::chunk_offset(row, chunk % Panel::row_chunks);
    }
};

/* Where wgmma finds an operand. A `KMajor` one has rows along k. */
template <bool KMajor> struct Descriptor {
    unsigned long long bits;
};

/* Describes the rows (A) or columns (B) of a PanelTile from `first`, at the given step of k.
 * `first` is a multiple of 8 if KMajor, and otherwise of a panel's width. */
template <class Tile, bool KMajor>
KS_DEVICE Descriptor<KMajor> describe(const char *tile, unsigned first, unsigned step)
{
    using Panel = typename Tile::Panel;
    /* Addresses and strides count chunks. The stride between panels is unused if KMajor. */
    constexpr unsigned panel_stride = Panel::bytes / chunk_bytes;
    constexpr unsigned cycle_stride = Panel::repeat_rows * Panel::row_chunks;
    constexpr unsigned swizzle = Panel::row_bytes == 128 ? 1 : 2;
    constexpr unsigned address_mask = 0x3fff;
    const unsigned k = step * step_depth<typename Tile::Element>;
    const unsigned row = KMajor ? first : k, col = KMajor ? k : first;
    const unsigned start = shared_address(tile) / chunk_bytes & address_mask;
    const unsigned offset = col / Tile::panel_cols * panel_stride + row * Panel::row_chunks +
                            col % Tile::panel_cols / chunk_elements<typename Tile::Element>;
    Descriptor<KMajor> descriptor;

    /* Written in C++, this becomes arithmetic in 64 bits. */
    asm("mov.b64 %0, {%1, %2};"
        : "=l"(descriptor.bits)
        : "r"(start + offset + (panel_stride << 16)), "n"(swizzle << 30 | cycle_stride));
    return descriptor;
}

/* Products go in batches, between begin_products and commit_products. */
KS_DEVICE void begin_products()
{
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
}

KS_DEVICE void commit_products()
{
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

/* Waits for all of this warp's batches but the newest `Pending`. */
template <int Pending> KS_DEVICE void wait_for_products()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Pending) : "memory");
}

/* A thread's share of 64 x Cols sums; Cols is a multiple of 8 up to 64, or of 16 up to 256. In warp
 * w of the group, sum[e] is at row 16 w + sum_row(e) and column sum_col(e). Until a product has
 * been waited for, only other products may touch its sums. */
template <int Cols> struct GroupSums {
    static constexpr int count = Cols / 2;
    float sum[count];

    /* Starts D = A B, or D += A B if `adds`, for one step of k. */
    template <class T, bool AKMajor, bool BKMajor>
    KS_DEVICE void start_product(Descriptor<AKMajor> a, Descriptor<BKMajor> b, bool adds)
    {
        Wgmma<T, Cols>::template start<!AKMajor, !BKMajor>(sum, a.bits, b.bits, adds);
    }

    /* The same with 16-bit A in registers, which must not change until the wait. */
    template <class T, bool BKMajor>
    KS_DEVICE void start_product(const Chunk &a, Descriptor<BKMajor> b, bool adds)
    {
        Wgmma<T, Cols>::template start<!BKMajor>(sum, a, b.bits, adds);
    }

    /* Keeps the compiler from moving other uses of the sums across this point. */
    KS_DEVICE void pin()
    {
#pragma unroll
        for (int e = 0; e < count; e++)
            asm volatile("" : "+f"(sum[e]) : : "memory");
    }

    /* Columns 16 i to 16 i + 15 in 16 bits, for store_matrices or as step i of another product's A.
     */
    template <class T> KS_DEVICE Chunk narrowed(int i) const
    {
        Chunk pairs;

#pragma unroll
        for (int p = 0; p < 4; p++)
            pairs.word[p] = narrow_pair<T>(sum[8 * i + 2 * p], sum[8 * i + 2 * p + 1]);
        return pairs;
    }
};

} // namespace ks
#endif
