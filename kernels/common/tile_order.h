/* tile_order.h - the order in which blocks take the tiles of a batch of matrices. */
#ifndef KS_KERNELS_TILE_ORDER_H
#define KS_KERNELS_TILE_ORDER_H
#include "gpu.h"

namespace ks
{

struct Corner {
    int matrix, row, col;
};

/* Tiles run down bands of rows, so that the blocks resident together cover a patch that is nearly
 * square, and share their operands in L2. */
template <int Rows, int Cols> struct TileOrder {
    const unsigned down, across, count;

    KS_DEVICE TileOrder(int batch, int m, int n)
        : down(cdiv(m, Rows)), across(cdiv(n, Cols)), count(batch * down * across)
    {
    }

    KS_DEVICE Corner corner(unsigned tile) const
    {
        constexpr unsigned band_rows = 2048, band_tiles = band_rows / Rows;
        const unsigned matrix = tile / (down * across), in_matrix = tile % (down * across);
        const unsigned top = in_matrix / across / band_tiles * band_tiles;
        const unsigned height = lesser(band_tiles, down - top);
        const unsigned in_band = in_matrix - top * across;

        return {(int)matrix, (int)(top + in_band % height) * Rows, (int)(in_band / height) * Cols};
    }
};

} // namespace ks
#endif
