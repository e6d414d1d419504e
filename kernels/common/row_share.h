/* row_share.h - a thread's share of a row whose elements are neighbours in memory.
 *
 * A team of `row_threads` takes a row, or one of its `splits`, in rounds of `loads` chunks to a
 * thread. The last round stays in registers, so a row that fits in `one_round` is read once. The
 * elements before a row's first aligned chunk and after its last are its edge, and go one at a
 * time. */
#ifndef KS_KERNELS_ROW_SHARE_H
#define KS_KERNELS_ROW_SHARE_H
#include "row_chunk.h"
#include "row_operator.h"

namespace ks
{

constexpr int teams = block_threads / row_threads, round_chunks = row_threads * loads;
constexpr bool can_split = teams == 1;

/* Splits start on a cache line's boundary if the row does. */
constexpr int split_unit = 8;

class Share
{
  public:
    const i64 length;
    const bool is_split;
    const int thread; /* in its team */
    int split = 0;
    i64 row;
    bool exists; /* the last block may have more teams than rows are left */
    const Element *x;
    int head; /* elements before the first aligned chunk */
    Packed held[loads];

    KS_DEVICE Share(const Operator &op, Extent extent, int splits)
        : length(extent.length), is_split(can_split && splits > 1),
          thread(threadIdx.x % row_threads)
    {
        unsigned block = blockIdx.x;

        if (is_split) {
            split = block % splits;
            block /= splits;
        }
        row = (i64)block * teams + (teams > 1 ? threadIdx.x / row_threads : 0);
        exists = teams == 1 || row < extent.rows;
        x = op.x + row * length;
        head = (chunk_bytes - misalignment(x)) % chunk_bytes / sizeof(Element);

        /* No chunk is aligned in both x and y if they are aligned differently. */
        const bool is_all_edge = maps_rows && misalignment(op.x) != misalignment(op.y);
        const i64 own = exists ? length : 0;
        chunks = is_all_edge || own < head ? 0 : (unsigned long long)(own - head) / per_chunk;
        edge = split ? 0 : own - (i64)chunks * per_chunk;
        first = thread;
        end = chunks;
        if (is_split) {
            const unsigned unit = split_unit * splits;
            const int size = (chunks + unit - 1) / unit * split_unit;

            first += split * size;
            end = lesser(split * size + size, chunks);
        }
        at = first;
    }

    /* Whether this round has an i-th chunk for the thread, and where it starts. */
    KS_DEVICE bool holds(int i) const
    {
        return i * row_threads < end - at;
    }

    KS_DEVICE i64 column(int i) const
    {
        return head + (i64)at * per_chunk + i * row_threads * per_chunk;
    }

    /* A wave's bulk prefetches go one by one, which would hold up teams with little to load. */
    KS_DEVICE void prefetch_round() const
    {
        constexpr bool is_bulk = round_chunks >= 16;

        if (is_bulk && thread == 0 && holds(0) && (row_threads >= 16 || starts_at_once()))
            prefetch(x + column(0), lesser(end - at, round_chunks));
#pragma unroll
        for (int i = 0; i < loads; i++)
            if (!is_bulk && holds(i) && starts_at_once())
                prefetch(x + column(i));
    }

    KS_DEVICE void load()
    {
#pragma unroll
        for (int i = 0; i < loads; i++)
            held[i] = holds(i) ? load_chunk(x + column(i)) : Packed();
    }

    KS_DEVICE void load_last_round()
    {
        if (!one_round && at < end)
            at += (end - 1 - at) / round_chunks * round_chunks;
        load();
    }

    /* Returns false if there is none. */
    KS_DEVICE bool load_round_before()
    {
        if (one_round || at == first)
            return false;
        at -= round_chunks;
        load();
        return true;
    }

    template <class Visit> KS_DEVICE void each_edge_column(Visit visit) const
    {
#pragma unroll 1
        for (i64 i = thread; i < edge; i += row_threads)
            visit(i < head ? i : i + (i64)chunks * per_chunk);
    }

    /* Starts with the first round held, and ends with the last. */
    KS_DEVICE Summary summarise()
    {
        Summary all = Summary::empty();

        each_edge_column([&](i64 column) {
            const float value = widen(x[column]);

            all = all + Summary::of([&](auto visit) { visit(value); }, 1);
        });
#pragma unroll 1
        while (at < end) {
            const int count = lesser<int>(loads, cdiv(end - at, row_threads));

            all = all + Summary::of([&](auto visit) { visit_held(visit); }, count * per_chunk);
            if (one_round || at + round_chunks >= end)
                break;
            at += round_chunks;
            load();
        }
        return all;
    }

  private:
    template <class Visit> KS_DEVICE void visit_held(Visit visit)
    {
#pragma unroll
        for (int i = 0; i < loads; i++) {
            forget_floats(held[i]);
            if (i == 0 || holds(i)) {
#pragma unroll
                for (int e = 0; e < per_chunk; e++)
                    visit(element_of(held[i], e));
            }
        }
    }

    int chunks; /* of the whole row */
    i64 edge;
    int first, at, end; /* the thread's first chunk, that of the held round, and the split's end */
};

} // namespace ks
#endif
