/* shared_tile.h - where a matrix tile's elements lie in shared memory. */
#ifndef KS_KERNELS_SHARED_TILE_H
#define KS_KERNELS_SHARED_TILE_H
#include "gpu.h"

namespace ks
{

/* A row-major tile whose chunks are permuted within each row, so that a wave reading down a
 * column meets every bank, with no padding. Runs of `Width` chunks stay together, and the
 * permutation changes every `Period` rows. The defaults suit one chunk from each of eight rows. */
template <class T, int Rows, int Cols, int Width = 1,
          int Period = (Cols * sizeof(T) < 128 ? 128 / (Cols * sizeof(T)) : 1)>
struct SharedTile {
    using Element = T;
    static constexpr int rows = Rows;
    static constexpr int cols = Cols;
    static constexpr int row_bytes = Cols * sizeof(T);
    static constexpr int row_chunks = row_bytes / chunk_bytes;
    static constexpr int bytes = Rows * row_bytes;
    static constexpr int span = row_chunks < 8 ? row_chunks : 8; /* Eight chunks cover the banks. */
    static constexpr int repeat_rows = Period * span / Width;    /* The permutation's cycle. */
    static_assert(row_chunks > 0 && (Cols & (Cols - 1)) == 0, "tile sides must be powers of two");

    static KS_DEVICE unsigned chunk_offset(unsigned row, unsigned chunk)
    {
        return row * row_bytes + (chunk ^ (row / Period * Width % span)) * chunk_bytes;
    }

    static KS_DEVICE unsigned element_offset(unsigned row, unsigned col)
    {
        return chunk_offset(row, col / chunk_elements<T>) + col % chunk_elements<T> * sizeof(T);
    }

    /* The element `down` rows and `right` columns from the one at `offset`, for a multiple of
     * repeat_rows, and a `right` that shares no bits with that element's column. A lane then needs
     * one register for many addresses, as a constant `down` folds into the instruction. */
    template <class Byte>
    static KS_DEVICE Byte *moved(Byte *tile, unsigned offset, unsigned down, unsigned right)
    {
        return tile + (offset ^ right * (unsigned)sizeof(T)) + down * row_bytes;
    }
};

} // namespace ks
#endif
