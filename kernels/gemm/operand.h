/* operand.h - a block's walk along k through A or B, one tile at a time. */
#ifndef KS_GEMM_OPERAND_H
#define KS_GEMM_OPERAND_H
#include "../common/matrix_core.h"
#include "gpu_types.h"
#include "loose_chunk.h"

namespace ks
{

constexpr int block_threads = (block_m / warp_m) * (block_n / warp_n) * wave_lanes;

/* Tiles keep the orientation that they have in global memory: a `KMajor` one has rows along k.
 * Whatever lies outside the matrix, or past the block's share of k, reads as zero. */
template <class SharedLayout, bool KMajor> class Operand
{
  public:
    using Tile = SharedLayout;

    /* The block covers a tile in passes of whole rows, with one chunk for each thread. */
    static constexpr int pass_rows = block_threads / Tile::row_chunks;
    static constexpr int passes = (Tile::rows + pass_rows - 1) / pass_rows;
    static_assert(block_threads % Tile::row_chunks == 0, "too few threads for a row of the tile");

    const int pitch;
    const bool is_chunked; /* If not, only copy_unaligned may read the matrix. */

    /* `extent` is m or n, and the tile starts at `first` in it. Of two k-major matrices, the tile
     * takes a row from each in turn. */
    template <int Parts>
    KS_DEVICE Operand(const Element *const (&matrices)[Parts], int extent, int first, int k,
                      int k_begin, int k_end)
        : pitch(KMajor ? k : extent), is_chunked(rows_are_chunks(matrices[0], pitch) &&
                                                 rows_are_chunks(matrices[Parts - 1], pitch)),
          parts(Parts)
    {
        static_assert(Parts == 1 || (Parts == 2 && KMajor && pass_rows % 2 == 0),
                      "cannot interleave");
        const Element *matrix = thread_row() % Parts ? matrices[Parts - 1] : matrices[0];
        const int top = KMajor ? first : k_begin, left = KMajor ? k_begin : first;
        const int rows = (KMajor ? extent : k_end) - top;

        source = matrix + ((i64)top + thread_row() / Parts) * pitch + left + thread_col();
        rows_left = (Parts == 1 ? rows : lesser(rows, Tile::rows / Parts) * Parts) - thread_row();
        cols_left = (KMajor ? k_end : extent) - left - thread_col();
    }

    KS_DEVICE void advance()
    {
        source += KMajor ? block_k : (i64)block_k * pitch;
        (KMajor ? cols_left : rows_left) -= block_k;
    }

    /* False for the threads that a tile smaller than one pass leaves idle. */
    static KS_DEVICE bool has_chunks()
    {
        return pass_rows <= Tile::rows || thread_row() < Tile::rows;
    }

    KS_DEVICE bool chunk_is_inside(int pass) const
    {
        return pass * pass_rows < (cols_left > 0 ? rows_left : 0);
    }

    KS_DEVICE const Chunk *chunk_source(int pass) const
    {
        return (const Chunk *)(source + (i64)pitch * (pass * pass_rows / parts));
    }

    static KS_DEVICE Chunk *chunk_target(char *tile, int pass)
    {
        /* Passes that are whole cycles apart then share a register. */
        const int row = pass * pass_rows, in_cycle = row % Tile::repeat_rows;

        return (Chunk *)Tile::moved(
            tile, Tile::chunk_offset(thread_row() + in_cycle, thread_chunk()), row - in_cycle, 0);
    }

    /* Copies the tile to shared memory, whatever its alignment. */
    KS_DEVICE void copy_unaligned(char *tile) const
    {
        constexpr int burst = lesser(passes, 4); /* Chunks in flight, which cost registers. */
        const int bytes =
            cols_left > 0 ? lesser(cols_left, chunk_elements<Element>) * sizeof(Element) : 0;

        if (!has_chunks())
            return;
#pragma unroll 1
        for (int top = 0; top < Tile::rows; top += burst * pass_rows) {
            LooseChunk chunks[burst];

#pragma unroll
            for (int i = 0; i < burst; i++) {
                const int row = top + i * pass_rows;

                chunks[i].load(source + (i64)(row / parts) * pitch, row < rows_left ? bytes : 0,
                               is_chunked);
            }
#pragma unroll
            for (int i = 0; i < burst; i++)
                *(Chunk *)(tile + Tile::chunk_offset(top + i * pass_rows + thread_row(),
                                                     thread_chunk())) = chunks[i].first(bytes);
        }
    }

  private:
    static KS_DEVICE int thread_row()
    {
        return threadIdx.x / Tile::row_chunks;
    }

    static KS_DEVICE unsigned thread_chunk()
    {
        return threadIdx.x % Tile::row_chunks;
    }

    static KS_DEVICE int thread_col()
    {
        return thread_chunk() * chunk_elements<Element>;
    }

    const unsigned parts;
    /* This thread's first chunk of the current tile, and how far the matrix goes on from there. */
    const Element *source;
    int rows_left, cols_left;
};

template <int Extent> using KMajorOperand = Operand<KMajorTile<Element, Extent, block_k>, true>;
template <int Extent> using KMinorOperand = Operand<KMinorTile<Element, Extent, block_k>, false>;

#if a_is_k_major
using OperandA = KMajorOperand<block_m>;
#else
using OperandA = KMinorOperand<block_m>;
#endif

#if b_is_k_major
using OperandB = KMajorOperand<block_n>;
#else
using OperandB = KMinorOperand<block_n>;
#endif

/* A stage of shared memory is a tile of A, then a tile of B. */
constexpr int stage_b_offset = OperandA::Tile::bytes;
constexpr int stage_bytes = stage_b_offset + OperandB::Tile::bytes;

} // namespace ks
#endif
