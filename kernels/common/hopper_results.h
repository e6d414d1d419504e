/* hopper_results.h - the two ways of hopper_gemm.h from sums in registers to C. */
#ifndef KS_KERNELS_HOPPER_RESULTS_H
#define KS_KERNELS_HOPPER_RESULTS_H
#include "hopper_ring.h"

namespace ks
{

/* A warp's finished rows of C, narrowed and still in registers. They leave through TMA in pieces
 * of 16 x 64, which can wait until the tensor cores are busy with the next tile. */
template <class L> class HeldResult
{
    using Out = typename L::Out;
    static constexpr int piece_cols = 64, piece_cores = piece_cols / core_side;
    static constexpr int piece_bytes = core_side * piece_cols * sizeof(Out);
    static constexpr int cores = L::out_n / core_side;
    static constexpr int slab_pieces = (cores - 1) / piece_cores + 1;
    static constexpr int pieces = L::slabs * slab_pieces;
    static constexpr int box_cols = lesser(L::out_n & -L::out_n, piece_cols);
    using Box = SharedTile<Out, core_side, box_cols>;

  public:
    static constexpr int warp_bytes = L::store_buffers * piece_bytes;

    KS_DEVICE HeldResult(const TensorMap *map, char *buffers) : map(map), buffers(buffers)
    {
    }

    /* Says where the next sums go: `corner` is that of the warp's first row. Nothing may be held.
     */
    KS_DEVICE void aim(Corner corner)
    {
        /* With a plain copy, CUDA 13.0 made code that sent some pieces to the next tile's column.
         */
        at = {__shfl_sync(~0u, corner.matrix, 0), __shfl_sync(~0u, corner.row, 0),
              __shfl_sync(~0u, corner.col, 0)};
    }

    KS_DEVICE void hold(const typename L::Sums &sums)
    {
#pragma unroll
        for (int i = 0; i < L::slabs * cores * 4; i++) {
            const int slab = i / 4 / cores, core = i / 4 % cores, e = i % (4 * cores) * 2;

            held[slab][core].word[i % 4] =
                narrow_pair<Out>(combined(sums[slab], e), combined(sums[slab], e + 1));
        }
        next = 0;
    }

    KS_DEVICE void send_one()
    {
        if (next == pieces)
            return;
#pragma unroll
        for (int piece = 0; piece < pieces; piece++)
            if (piece == next)
                send(piece);
        next++;
    }

    KS_DEVICE void send_all()
    {
#pragma unroll
        for (int piece = 0; piece < pieces; piece++)
            if (piece >= next)
                send(piece);
        next = pieces;
    }

  private:
    static KS_DEVICE float combined(const GroupSums<L::width> &sums, int e)
    {
        float parts[L::b_parts];

#pragma unroll
        for (int part = 0; part < L::b_parts; part++)
            parts[part] = sums.sum[part * L::out_n / 2 + e];
        return L::combine(parts);
    }

    KS_DEVICE void send(int piece)
    {
        const int slab = piece / slab_pieces, left = piece % slab_pieces * piece_cols;
        const int cols = lesser(piece_cols, L::out_n - left);
        const unsigned start = Box::chunk_offset(lane_index() % 16, lane_index() / 16);
        char *buffer = buffers + piece % L::store_buffers * piece_bytes;

        if (piece == 0)
            wait_for_stores<0>();
        else
            wait_for_stores<L::store_buffers - 1>();
        __syncwarp();
#pragma unroll
        for (int col = 0; col < cols; col += core_side)
            store_matrices(
                Box::moved(buffer + col / box_cols * Box::bytes, start, 0, col % box_cols),
                held[slab][(left + col) / core_side]);
        fence_for_async();
        __syncwarp();
        if (is_elected()) {
#pragma unroll
            for (int col = 0; col < cols; col += box_cols)
                store_box(*map, {at.matrix, at.row + slab * group_rows, at.col + left + col},
                          buffer + col / box_cols * Box::bytes);
            commit_stores();
        }
    }

    const TensorMap *const map;
    char *const buffers;
    Chunk held[L::slabs][cores];
    Corner at;
    int next = pieces;
};

/* A tile's fp32 sums over one share of k, in shared memory, where the cluster adds them up. */
template <class L> class SharedResult
{
    using Out = typename L::Out;
    /* The padding keeps `put` free of bank conflicts. */
    static constexpr int pitch = L::tile_n + (L::is_turned ? 4 : 8);
    static constexpr int row_quads = L::out_n / 4;

    struct alignas(4 * sizeof(Out)) OutQuad {
        Out value[4];
    };

  public:
    KS_DEVICE explicit SharedResult(char *memory) : memory((float *)memory)
    {
    }

    /* `top` is the warp's first row of wgmma. */
    KS_DEVICE void put(const typename L::Sums &sums, unsigned top)
    {
#pragma unroll
        for (int i = 0; i < L::slabs * L::width / 2; i += 2) {
            const int slab = i / (L::width / 2), e = i % (L::width / 2);
            const unsigned row = top + slab * group_rows + sum_row(e), col = sum_col(e);
            const float *sum = sums[slab].sum + e;

            if (!L::is_turned) {
                store_pair(memory + row * pitch + col, sum[0], sum[1]);
            } else if (row < L::height) {
                memory[col * pitch + row] = sum[0];
                memory[(col + 1) * pitch + row] = sum[1];
            }
        }
    }

    /* Each of the `splits` blocks writes a part of the tile, adding the shares in their order. */
    template <class Problem> KS_DEVICE void store(const Problem &p, Corner at, unsigned split) const
    {
        if (p.splits == 1)
            store_up_to<1>(p, at, split);
        else if (p.splits == 2)
            store_up_to<2>(p, at, split);
        else if (p.splits <= 4 || L::peers > 1)
            store_up_to<4>(p, at, split);
        else
            store_up_to<8>(p, at, split);
    }

  private:
    template <int Splits, class Problem>
    KS_DEVICE void store_up_to(const Problem &p, Corner at, unsigned split) const
    {
        /* Another block's memory is slow to answer, so a thread asks for several quads at once. */
        constexpr int thread_loads =
            lesser((L::tile_m * L::tile_n / 4 - 1) / L::consumer_threads + 1, 8);
        constexpr int burst = (thread_loads - 1) / (Splits * L::b_parts) + 1;
        const unsigned quads = lesser(L::tile_m, p.m - at.row) * row_quads;
        const unsigned stride = p.splits * L::consumer_threads;
        const int cols = p.n - at.col;
        Out *corner = p.c + ((i64)at.matrix * p.m + at.row) * p.n + at.col;
        const bool is_aligned = (unsigned long long)p.c % sizeof(OutQuad) == 0 && p.n % 4 == 0;

        if (at.row >= p.m)
            return;
#pragma unroll 1
        for (unsigned first = split * L::consumer_threads + threadIdx.x; first < quads;
             first += burst * stride) {
            Chunk shares[burst][L::b_parts][Splits] = {};

#pragma unroll
            for (int i = 0; i < burst; i++) {
                const unsigned quad = first + i * stride, row = quad / row_quads;
                const int col = quad % row_quads * 4;

                if (quad < quads && col < cols)
                    fetch(shares[i], memory + row * pitch + col, p.splits);
            }
#pragma unroll
            for (int i = 0; i < burst; i++) {
                const unsigned quad = first + i * stride, row = quad / row_quads;
                const int col = quad % row_quads * 4;

                if (quad < quads && col < cols)
                    write(corner + (i64)row * p.n + col, total(shares[i]), cols - col, is_aligned);
            }
        }
    }

    template <int Splits>
    static KS_DEVICE void fetch(Chunk (&shares)[L::b_parts][Splits], const float *quad,
                                unsigned splits)
    {
#pragma unroll
        for (int i = 0; i < L::b_parts * Splits; i++) {
            const unsigned part = i / Splits, split = i % Splits;
            const float *from = quad + part * L::out_n;

            if (Splits == 1)
                shares[part][split] = *(const Chunk *)from;
            else if (split <= Splits / 2 || split < splits)
                shares[part][split] = load_from(split * L::peers + cluster_rank() % L::peers, from);
        }
    }

    template <int Splits> static KS_DEVICE OutQuad total(const Chunk (&shares)[L::b_parts][Splits])
    {
        OutQuad out;

#pragma unroll
        for (int e = 0; e < 4; e++) {
            float parts[L::b_parts] = {};

#pragma unroll
            for (int i = 0; i < L::b_parts * Splits; i++)
                parts[i / Splits] += __uint_as_float(shares[i / Splits][i % Splits].word[e]);
            out.value[e] = narrow<Out>(L::combine(parts));
        }
        return out;
    }

    static KS_DEVICE void write(Out *to, const OutQuad &out, int room, bool is_aligned)
    {
        if (is_aligned) {
            *(OutQuad *)to = out;
            return;
        }
#pragma unroll
        for (int e = 0; e < 4; e++)
            if (e < room)
                to[e] = out.value[e];
    }

    float *const memory;
};

} // namespace ks
#endif
