/* warp_group.h - wgmma, for sm_90a and 16-bit types: four consecutive warps multiply 64 rows of A
 * by 64, 128 or 256 columns of B, both in shared memory, while their threads run on. */
#ifndef KS_KERNELS_WARP_GROUP_H
#define KS_KERNELS_WARP_GROUP_H
#include "matrix_core.h"

namespace ks
{

constexpr int group_warps = 4;
constexpr int group_rows = group_warps * core_side;

/* The hardware takes the swizzle from a tile's address, so a tile must start a cycle of it. */
constexpr int panel_alignment = 1024;

/* A row-major tile in wgmma's 128-byte swizzle: panels 128 bytes wide, one after another. It has
 * the members of SharedTile that filling it takes. */
template <class T, int Rows, int Cols> struct PanelTile {
    static constexpr int panel_cols = 128 / sizeof(T);
    using Panel = SharedTile<T, Rows, panel_cols>;
    static constexpr int rows = Rows;
    static constexpr int row_chunks = Cols / chunk_elements<T>;
    static constexpr int bytes = Cols / panel_cols * Panel::bytes;
    static constexpr int repeat_rows = Panel::repeat_rows;
    static_assert(Cols % panel_cols == 0 && Rows % repeat_rows == 0, "wgmma needs whole panels");

    static KS_DEVICE unsigned chunk_offset(unsigned row, unsigned chunk)
    {
        return chunk / Panel::row_chunks * Panel::bytes +
               Panel::chunk_offset(row, chunk % Panel::row_chunks);
    }

    static KS_DEVICE char *below(char *tile, unsigned offset, unsigned down)
    {
        return Panel::below(tile, offset, down);
    }
};

/* Where wgmma finds an operand. */
template <bool KMajor> struct Descriptor {
    unsigned long long bits;
};

/* Describes the rows (A) or columns (B) of a PanelTile from `first`, a multiple of 64, at the given
 * step of k. */
template <class Tile, bool KMajor>
KS_DEVICE Descriptor<KMajor> describe(const char *tile, unsigned first, unsigned step)
{
    using Panel = typename Tile::Panel;
    /* Addresses and strides count chunks. The stride between panels is unused if KMajor. */
    constexpr unsigned panel_stride = Panel::bytes / chunk_bytes;
    constexpr unsigned cycle_stride = Panel::repeat_rows * Panel::row_chunks;
    constexpr unsigned long long swizzle_128 = 1, address_mask = 0x3fff;
    const unsigned k = step * step_depth<typename Panel::Element>;
    const unsigned row = KMajor ? first : k, col = KMajor ? k : first;
    const unsigned start = (unsigned)__cvta_generic_to_shared(tile) / chunk_bytes & address_mask;
    const unsigned offset = Tile::chunk_offset(row, col / chunk_elements<typename Panel::Element>);
    const unsigned low = start + offset / chunk_bytes + (panel_stride << 16);

    return {swizzle_128 << 62 | (unsigned long long)cycle_stride << 32 | low};
}

/* A barrier after which products see what the block has stored, or finished copying, to shared
 * memory. They read it through the async proxy, which a barrier alone does not order. */
KS_DEVICE void sync_for_products()
{
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    __syncthreads();
}

/* Keeps the compiler from moving other uses of the sums across this point. */
template <int Cores> KS_DEVICE void pin_sums(Accumulator (&d)[Cores])
{
#pragma unroll
    for (int i = 0; i < Cores * lane_sums; i++)
        asm volatile("" : "+f"(d[i / lane_sums].sum[i % lane_sums]));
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

/* GroupProduct<T, Cols>::start(d, a, b) starts D += A B for one step of k. Warp w of the group
 * holds rows 16 w to 16 w + 15 of D in d[0] to d[Cols / 16 - 1], each as in matrix_core.h. Until it
 * has been waited for, only other products of the same shape may touch them. */
template <class T, int Cols> struct GroupProduct;

#define KS_SUMS_16(d)                                                                              \
    "+f"((d)->sum[0]), "+f"((d)->sum[1]), "+f"((d)->sum[2]), "+f"((d)->sum[3]), "+f"((d)->sum[4]), \
        "+f"((d)->sum[5]), "+f"((d)->sum[6]), "+f"((d)->sum[7])
#define KS_SUMS_64(d) KS_SUMS_16(d), KS_SUMS_16(d + 1), KS_SUMS_16(d + 2), KS_SUMS_16(d + 3)
#define KS_SUMS_128(d) KS_SUMS_64(d), KS_SUMS_64(d + 4)
#define KS_SUMS_256(d) KS_SUMS_128(d), KS_SUMS_128(d + 8)

#define KS_SLOTS_64                                                                            \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19" \
    ", %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define KS_SLOTS_128                                                                        \
    KS_SLOTS_64                                                                             \
    ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48" \
    ", %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define KS_SLOTS_256                                                                           \
    KS_SLOTS_128                                                                               \
    ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80"    \
    ", %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97"    \
    ", %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112" \
    ", %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126"     \
    ", %127"

/* After the descriptors: add to D, the signs of A and B, and whether each is transposed. */
#define KS_INPUTS_64 "%32, %33, 1, 1, 1, %34, %35"
#define KS_INPUTS_128 "%64, %65, 1, 1, 1, %66, %67"
#define KS_INPUTS_256 "%128, %129, 1, 1, 1, %130, %131"

#define KS_GROUP_PRODUCT(T, types, cols)                                                          \
    template <> struct GroupProduct<T, cols> {                                                    \
        template <bool AKMajor, bool BKMajor>                                                     \
        static KS_DEVICE void start(Accumulator *d, Descriptor<AKMajor> a, Descriptor<BKMajor> b) \
        {                                                                                         \
            asm volatile("wgmma.mma_async.sync.aligned.m64n" #cols "k16.f32." types               \
                         " {" KS_SLOTS_##cols "}, " KS_INPUTS_##cols ";"                          \
                         : KS_SUMS_##cols(d)                                                      \
                         : "l"(a.bits), "l"(b.bits), "n"(AKMajor ? 0 : 1), "n"(BKMajor ? 0 : 1)); \
        }                                                                                         \
    }

KS_GROUP_PRODUCT(bf16, "bf16.bf16", 64);
KS_GROUP_PRODUCT(bf16, "bf16.bf16", 128);
KS_GROUP_PRODUCT(bf16, "bf16.bf16", 256);
KS_GROUP_PRODUCT(fp16, "f16.f16", 64);
KS_GROUP_PRODUCT(fp16, "f16.f16", 128);
KS_GROUP_PRODUCT(fp16, "f16.f16", 256);

#undef KS_GROUP_PRODUCT
#undef KS_INPUTS_64
#undef KS_INPUTS_128
#undef KS_INPUTS_256
#undef KS_SLOTS_64
#undef KS_SLOTS_128
#undef KS_SLOTS_256
#undef KS_SUMS_64
#undef KS_SUMS_128
#undef KS_SUMS_256
#undef KS_SUMS_16

} // namespace ks
#endif
