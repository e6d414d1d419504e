/* row_major.h - rows whose elements are neighbours in memory.
 *
 * A team of `row_threads` takes a row, or one of its `splits`, in rounds of `loads` chunks to a
 * thread. The last round stays in registers, so a row that fits in one is read once. The elements
 * before a row's first aligned chunk and after its last are its edge, and go one at a time. */
#ifndef KS_KERNELS_ROW_MAJOR_H
#define KS_KERNELS_ROW_MAJOR_H
#include "row_chunk.h"
#include "row_cluster.h"

namespace ks
{

constexpr int teams = block_threads / row_threads, round_chunks = row_threads * loads;
constexpr bool can_split = teams == 1;

/* Rounds start on a cache line's boundary if the row does. */
constexpr int split_unit = 8;

/* A few chunks of weights and biases are fetched along with the row's, which saves a short kernel
 * one trip to memory. More would take too many registers, and come later, a few at a time. */
constexpr bool fetches_early = loads * column_vectors <= early;
constexpr int fetched_together = fetches_early                           ? loads
                                 : column_vectors == 1 && loads % 2 == 0 ? 2
                                                                         : 1;

/* A thread's share of a row. */
class Share
{
  public:
    KS_DEVICE Share(const Operator &op, Extent extent, int splits)
        : op(op), length(extent.length), splits(can_split ? splits : 1),
          split(blockIdx.x % this->splits), thread(threadIdx.x % row_threads),
          row((i64)(blockIdx.x / this->splits) * teams + threadIdx.x / row_threads),
          exists(teams == 1 || row < extent.rows), x(op.x + row * length)
    {
        const i64 own = exists ? length : 0;

        head = ragged ? (chunk_bytes - misalignment(x)) % chunk_bytes / sizeof(Element) : 0;
        chunks = !has_chunks() || own < head ? 0 : (unsigned long long)(own - head) / per_chunk;
        edge = split ? 0 : own - (i64)chunks * per_chunk;

        const unsigned unit = split_unit * splits;
        const int size = can_split ? (chunks + unit - 1) / unit * split_unit : chunks;
        first = split * size + thread;
        end = lesser(split * size + size, chunks);
        at = first;
    }

    KS_DEVICE void prefetch_round() const
    {
#if pdl / 2 == 1
        if (thread == 0 && holds(0))
            prefetch(x + column(0), lesser(end - at, round_chunks));
#elif pdl / 2 == 2
        if (blockIdx.x * block_threads < 132 * 2048)
#pragma unroll
            for (int i = 0; i < loads; i++)
                if (holds(i))
                    prefetch(x + column(i));
#endif
#if pdl >= 2
        if (blockIdx.x < splits && threadIdx.x < row_threads)
#pragma unroll
            for (int i = 0; i < loads; i++)
#pragma unroll
                for (int vector = 0; vector < column_vectors; vector++)
                    if (holds(i))
                        prefetch(column_vector(op, vector) + column(i));
#endif
    }

    KS_DEVICE Summary summarise()
    {
        Summary all = Summary::empty();

        load();
        prepare();
#pragma unroll 1
        for (i64 i = thread; i < edge; i += row_threads) {
            const float value = widen(x[edge_column(i)]);

            all = all + Summary::of([&](auto visit) { visit(value); }, 1);
        }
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

#if maps_rows
    /* Stands in for summarise, where another kernel has done that. */
    KS_DEVICE void resume()
    {
        if (!one_round && at < end)
            at += (end - 1 - at) / round_chunks * round_chunks;
        load();
        prepare();
    }

    KS_DEVICE void finish(Summary all)
    {
        const Operator::Map map = op.map(all, length);
        Element *y = op.y + row * length;

        if (fetches_early || !ragged || are_columns_aligned())
            map_rounds<true>(map, y);
        else
            map_rounds<false>(map, y);
#pragma unroll 1
        for (i64 i = thread; i < edge; i += row_threads)
            y[edge_column(i)] = map_element(op, map, x[edge_column(i)], edge_column(i));
    }
#else
    KS_DEVICE void resume()
    {
        prepare();
    }

    KS_DEVICE void finish(Summary all)
    {
        if (exists && thread == 0 && split == 0)
            op.write(row, all, length, note);
    }
#endif

    const Operator &op;
    const i64 length;
    const int splits, split, thread;
    const i64 row;

  private:
    KS_DEVICE bool are_columns_aligned() const
    {
        unsigned offsets = 0;

#pragma unroll
        for (int vector = 0; vector < column_vectors; vector++)
            offsets |= misalignment(column_vector(op, vector) + head);
        return offsets == 0;
    }

    /* Without, the whole row is edge. */
    KS_DEVICE bool has_chunks() const
    {
        if (ragged)
            return !maps_rows || misalignment(op.x) == misalignment(op.y);
        return length % per_chunk == 0 && !misalignment(op.x) &&
               !(maps_rows && misalignment(op.y)) && are_columns_aligned();
    }

    KS_DEVICE bool holds(int i) const
    {
        return i * row_threads < end - at;
    }

    KS_DEVICE i64 column(int i) const
    {
        return head + (i64)at * per_chunk + i * row_threads * per_chunk;
    }

    KS_DEVICE i64 edge_column(i64 i) const
    {
        return i < head ? i : i + (i64)chunks * per_chunk;
    }

    KS_DEVICE void load_row()
    {
#pragma unroll
        for (int i = 0; i < loads; i++)
            held[i] = holds(i) ? load_once(x + column(i)) : Packed();
    }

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

#if maps_rows
    KS_DEVICE void prepare()
    {
    }

    KS_DEVICE void load()
    {
        load_row();
        if (fetches_early && (!ragged || are_columns_aligned()))
            load_columns<true>(0);
        else if (fetches_early)
            load_columns<false>(0);
    }

    template <bool Aligned> KS_DEVICE void load_columns(int from)
    {
#pragma unroll
        for (int i = 0; i < fetched_together; i++) {
#pragma unroll
            for (int vector = 0; vector < column_vectors; vector++) {
                const Element *values = column_vector(op, vector) + column(from + i);

                columns[i][vector] = !holds(from + i) ? Packed()
                                     : Aligned        ? load_chunk(values)
                                                      : load_anywhere(values);
            }
        }
    }

    /* Goes backwards, since the latest rounds are the likeliest to be in cache. */
    template <bool Aligned> KS_DEVICE void map_rounds(const Operator::Map &map, Element *y)
    {
#pragma unroll 1
        for (;;) {
#pragma unroll
            for (int i = 0; i < loads; i++) {
                if (!fetches_early && i % fetched_together == 0)
                    load_columns<Aligned>(i);
                forget_floats(held[i]);
                if (holds(i))
                    store_chunk(y + column(i),
                                map_chunk(map, held[i], columns[i % fetched_together]));
            }
            if (one_round || at == first)
                return;
            at -= round_chunks;
            load();
        }
    }

    static KS_DEVICE Packed map_chunk(const Operator::Map &map, Packed chunk, const Packed *columns)
    {
        return pack([&](int e) {
            return map(element_of(chunk, e),
                       [&](int vector) { return element_of(columns[vector], e); });
        });
    }

    Packed columns[fetched_together][2];
#else
    KS_DEVICE void load()
    {
        load_row();
    }

    KS_DEVICE void prepare()
    {
        if (exists && thread == 0 && split == 0)
            note = op.note(row, length);
    }

    Operator::Note note = {};
#endif

    const bool exists;
    const Element *const x;
    int head, chunks; /* of the whole row */
    i64 edge;
    int first, at, end; /* the thread's first chunk, that of the held round, and the split's end */
    Packed held[loads];
};

KS_DEVICE void first_pass(const Operator &op, Extent extent, int splits, Summary *partials)
{
    static __shared__ Summary slots[block_threads / wave_lanes];
    static __shared__ Mailbox<Summary, 1> mailbox;
    const bool is_clustered = can_split && mailbox.is_in_cluster();
    Share share(op, extent, splits);

    if (is_clustered)
        mailbox.open(splits);
    share.prefetch_round();
    start();

    Summary all = share.summarise();
    all = block_reduce<row_threads>(all, Sum(), slots);
    if (is_clustered) {
        const int from = lane_index() % max_cluster_blocks;

        mailbox.exchange(splits, &all);
        all = wave_reduce<max_cluster_blocks>(
            from < splits ? mailbox.from[from][0] : Summary::empty(), Sum());
    } else if (share.splits > 1) {
        if (share.thread == 0)
            partials[blockIdx.x] = all;
        return;
    }
    share.finish(all);
}

/* Has a block for each split if the operator maps rows, and otherwise for each row. */
KS_DEVICE void second_pass(const Operator &op, Extent extent, int splits, const Summary *partials)
{
    static __shared__ Summary slots[block_threads / wave_lanes];
    Summary all = Summary::empty();

    if (!can_split)
        return;

    Share share(op, extent, maps_rows ? splits : 1);
    start();
    share.resume();
#pragma unroll 1
    for (int i = share.thread; i < splits; i += row_threads)
        all = all + partials[share.row * splits + i];
    share.finish(block_reduce<row_threads>(all, Sum(), slots));
}

} // namespace ks
#endif
