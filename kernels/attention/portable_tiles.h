/* portable_tiles.h - the portable path's operands: keys and values in shared memory, and queries
 * and weights as fragments. */
#ifndef KS_ATTENTION_PORTABLE_TILES_H
#define KS_ATTENTION_PORTABLE_TILES_H
#include "softmax.h"
#ifndef __HIP__
#include "../common/async_copy.h"
#endif

namespace ks
{

constexpr int block_threads = block_m / warp_m * wave_lanes;
constexpr int per_chunk = chunk_elements<Element>;
constexpr int step_size = step_depth<Element>;

/* The weights of one step of keys, as the A of their product with the values. No lane exchanges
 * anything: where that puts the keys out of order, the values' rows are stored in that order too.
 * key_at says which key is then at a given depth. */
template <int Count> KS_DEVICE Chunk weight_fragment(const float (&weights)[Count], int step)
{
    const float *from = weights + step * per_chunk;
#if dtype_is_bf16 || dtype_is_fp16
    const unsigned words[] = {
        narrow_pair<Element>(from[0], from[1]), narrow_pair<Element>(from[2], from[3]),
        narrow_pair<Element>(from[4], from[5]), narrow_pair<Element>(from[6], from[7])};
#else
    const float words[] = {from[0], from[lane_rows], from[3 - lane_rows], from[3]};
#endif
    return bit_cast<Chunk>(words);
}

KS_DEVICE unsigned key_at(unsigned depth)
{
    if (step_size == 32)
        return (depth & ~28u) | (depth & 4) << 2 | (depth & 24) >> 1;
    if (step_size == 8)
        return (depth & ~7u) | (depth & 3) << 1 | (depth & 4) >> 2;
    return depth;
}

/* `count` elements at any alignment, and then zeros. */
template <class Packed> KS_DEVICE Packed gather(const Element *from, int count)
{
    if (chunked)
        return count > 0 ? *(const Packed *)from : Packed{};

    Element values[sizeof(Packed) / sizeof(Element)];
#pragma unroll
    for (int i = 0; i < (int)(sizeof values / sizeof *values); i++)
        values[i] = i < count ? from[i] : Element{};
    return bit_cast<Packed>(values);
}

/* A block of keys or values. Shared tiles have sides that are powers of two, so it is several
 * panels side by side. Whatever lies outside the tensor or the task's keys reads as zero. */
template <int Cols, bool AreKeys> class KeyBlock
{
  public:
    static constexpr int panel_cols = sizeof(Element) == 2 && Cols % 64 == 0 ? 64 : 32;
    static constexpr int panels = Cols / panel_cols;
    using KeyPanel = KMajorTile<Element, block_n, panel_cols>;
    using ValuePanel = KMinorTile<Element, panel_cols, block_n>;
    static constexpr int bytes = panels * KeyPanel::bytes;

    KS_DEVICE KeyBlock(const Problem &p, const Task &task, char *tile)
        : tile(tile), width(AreKeys ? p.head_dim : p.v_dim),
          pitch((i64)p.key_rows().token_step() * width), key_end(task.key_end)
    {
        const int column = (AreKeys ? 0 : task.column) + threadIdx.x % row_chunks * per_chunk;

        source = (AreKeys ? p.k : p.v) + p.key_rows().at(task.sequence, task.kv_head, 0) * width;
        source += column;
        columns_left = width - column;
    }

    /* Starts fetching a block. The last one must be out of use. */
    KS_DEVICE void start(int first_key)
    {
#pragma unroll(unrolls ? passes : 1)
        for (int pass = 0; pass < passes; pass++) {
            if (!has_row(pass))
                continue;

            const int key = first_key + (AreKeys ? row_of(pass) : key_at(row_of(pass)));
            const Element *from = source + key * pitch;
            const int count = key < key_end ? columns_left : 0;
#pragma unroll(unrolls ? panels : 1)
            for (int panel = 0; panel < panels; panel++)
                fetch(pass, panel, from + panel * panel_cols, count - panel * panel_cols);
        }
    }

    /* After this and a barrier, the block is there. */
    KS_DEVICE void finish()
    {
#if chunked && defined(__HIP__)
#pragma unroll
        for (int i = 0; i < passes * panels; i++)
            if (has_row(i / panels))
                *target(i / panels, i % panels) = in_flight[i];
#elif chunked
        commit_copies();
        wait_for_copies<0>();
#endif
    }

    /* The B of a product, for 16 keys or 16 columns of values. */
    KS_DEVICE Chunk fragment(int core, int step) const
    {
        constexpr int steps = panel_cols / step_size, cores = panel_cols / core_side;

        if (AreKeys)
            return load_fragment<KeyPanel, true, Side::b>(panel_at(step / steps), 0,
                                                          core * core_side, step % steps);
        return load_fragment<ValuePanel, false, Side::b>(panel_at(core / cores), 0,
                                                         core % cores * core_side, step);
    }

  private:
    /* The threads cover a panel in passes of whole rows. */
    static constexpr int row_chunks = KeyPanel::row_chunks;
    static constexpr int pass_rows = block_threads / row_chunks;
    static constexpr int passes = (block_n + pass_rows - 1) / pass_rows;
    static constexpr bool unrolls = chunked; /* nvcc expands no macro in a pragma. */

    static KS_DEVICE unsigned row_of(int pass)
    {
        return pass * pass_rows + threadIdx.x / row_chunks;
    }

    static KS_DEVICE bool has_row(int pass)
    {
        return block_n % pass_rows == 0 || row_of(pass) < block_n;
    }

    KS_DEVICE char *panel_at(int panel) const
    {
        return tile + panel * KeyPanel::bytes;
    }

    KS_DEVICE Chunk *target(int pass, int panel) const
    {
        const unsigned row = row_of(pass), chunk = threadIdx.x % row_chunks;

        return (Chunk *)(panel_at(panel) + (AreKeys ? KeyPanel::chunk_offset(row, chunk)
                                                    : ValuePanel::chunk_offset(row, chunk)));
    }

    KS_DEVICE void fetch(int pass, int panel, const Element *from, int count)
    {
#if chunked && defined(__HIP__)
        in_flight[pass * panels + panel] = gather<Chunk>(from, count);
#elif chunked
        copy_async(target(pass, panel), from, count > 0);
#else
        *target(pass, panel) = gather<Chunk>(from, count);
#endif
    }

    char *const tile;
    const int width;
    const i64 pitch;
    const int key_end;
    const Element *source; /* This thread's first column of the head's first key. */
    int columns_left;
#if chunked && defined(__HIP__)
    Chunk in_flight[passes * panels];
#endif
};

/* A wave's 16 queries, which go from global memory straight into fragments. They stay in registers
 * if they fit, and are otherwise read again for each block of keys. */
class Queries
{
  public:
    static constexpr int steps = head_tile / step_size;
    /* NVIDIA keeps an fp32 fragment as two halves. */
    static constexpr bool are_held = steps * warp_m / core_side * (step_size == 8 ? 4 : 1) <= 18;

    KS_DEVICE void set(const Problem &p, const Task &task, int first_row)
    {
#pragma unroll
        for (int slot = 0; slot < lane_rows; slot++) {
            const TileRow row(p, first_row + row_of_slot(slot));
            const int column = lane_index() / row_lane_step % 4 * (per_chunk / pieces);

            source[slot] = p.q + row.in_tensor(p, task) * p.head_dim + column;
            columns_left[slot] = row.is_inside(task) ? p.head_dim - column : 0;
        }
#pragma unroll
        for (int step = 0; step < (are_held ? steps : 0); step++)
            held[step] = load(step);
    }

    KS_DEVICE Chunk fragment(int step) const
    {
        return are_held ? held[step] : load(step);
    }

  private:
    /* A lane's fragment is one chunk on AMD, and on NVIDIA a word of each quarter. */
    static constexpr int pieces = lane_rows * lane_rows;
#ifdef __HIP__
    using Piece = Chunk;
#else
    using Piece = unsigned;
#endif

    KS_DEVICE Chunk load(int step) const
    {
        Piece piece[pieces];

#pragma unroll
        for (int i = 0; i < pieces; i++) {
            const int slot = i % lane_rows, column = step * step_size + i / lane_rows * per_chunk;

            piece[i] = gather<Piece>(source[slot] + column, columns_left[slot] - column);
        }
        return bit_cast<Chunk>(piece);
    }

    const Element *source[lane_rows];
    int columns_left[lane_rows];
    Chunk held[are_held ? steps : 1];
};

} // namespace ks
#endif
