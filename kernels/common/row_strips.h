/* row_strips.h - rows of a column-major matrix, where neighbours in memory belong to different
 * rows.
 *
 * A block takes a strip of rows, or one of its `splits`. A thread has a chunk's worth of the rows,
 * and shares each with `row_threads` in all. They go in rounds of `loads` columns to a thread, and
 * the last round stays in registers. Where columns are `ragged`, and so start anywhere, a thread's
 * rows lie apart, so that a wave's accesses to single elements are neighbours. */
#ifndef KS_KERNELS_ROW_STRIPS_H
#define KS_KERNELS_ROW_STRIPS_H
#include "row_chunk.h"
#include "row_cluster.h"
#include "row_operator.h"

namespace ks
{

constexpr int across = block_threads / row_threads, strip_rows = across * per_chunk;
constexpr bool can_cluster = row_threads >= 32;

/* A summary for each thread of each row. The rows of one thread lie `across` apart. */
using Table = Summary[row_threads][strip_rows];

/* Sets table[0][slot] to the sum of part(i, slot) over all i below `count`. */
template <class Part> KS_DEVICE void merge_parts(Table &table, int count, Part part)
{
    constexpr int groups = row_threads > per_chunk ? row_threads / per_chunk : 1;

#pragma unroll 1
    for (int item = threadIdx.x; item < groups * strip_rows; item += block_threads) {
        const int group = item / strip_rows, slot = item % strip_rows;
        Summary all = Summary::empty();

#pragma unroll 4
        for (int i = group; i < count; i += groups)
            all = all + part(i, slot);
        table[group][slot] = all;
    }
    __syncthreads();
    if (groups == 1)
        return;
    if (threadIdx.x < strip_rows) {
        Summary all = table[0][threadIdx.x];

#pragma unroll 4
        for (int group = 1; group < groups; group++)
            all = all + table[group][threadIdx.x];
        table[0][threadIdx.x] = all;
    }
    __syncthreads();
}

/* A thread's share of a strip. */
template <bool Aligned, int Loads, bool OneRound> class Share
{
    static constexpr int round_columns = row_threads * Loads;

  public:
    /* Blocks that run together take neighbouring strips, unless they must form a cluster. */
    KS_DEVICE Share(const Operator &op, Extent extent, int splits, bool is_clustered)
        : op(op), rows(extent.rows), length(extent.length), side(threadIdx.x % across)
    {
        const unsigned strips = (rows - 1) / strip_rows + 1;
        const i64 size = (length - 1) / splits + 1;

        strip = is_clustered ? blockIdx.x / splits : blockIdx.x % strips;
        split = is_clustered ? blockIdx.x % splits : blockIdx.x / strips;
        top = (i64)strip * strip_rows;
        height = lesser<i64>(rows - top, strip_rows);
        at = first = split * size + threadIdx.x / across;
        end = row_of(side) < height ? lesser(split * size + size, length) : 0;
    }

    KS_DEVICE void prefetch_round() const
    {
        const int count = Aligned && starts_at_once() ? count_held() : 0;

#pragma unroll 1
        for (int i = 0; i < count; i++)
            prefetch(op.x + offset() + i * row_threads * rows);
    }

    KS_DEVICE void summarise(Table &table)
    {
        Summary all[per_chunk];

#pragma unroll
        for (int e = 0; e < per_chunk; e++)
            all[e] = Summary::empty();
#pragma unroll 1
        while (at < end) {
            const int count = load();

#pragma unroll
            for (int e = 0; e < per_chunk; e++)
                all[e] =
                    all[e] + Summary::of([&](auto visit) { visit_held(e, count, visit); }, count);
            if (OneRound || at + round_columns >= end)
                break;
            at += round_columns;
        }
#pragma unroll
        for (int e = 0; e < per_chunk; e++)
            table[threadIdx.x / across][e * across + side] = all[e];
    }

#if maps_rows
    /* Stands in for summarise, where another kernel has done that. */
    KS_DEVICE void resume()
    {
        if (!OneRound && at < end)
            at += (end - 1 - at) / round_columns * round_columns;
        load();
    }

    /* Goes backwards, since the latest rounds are the likeliest to be in cache. */
    KS_DEVICE void finish(const Table &table)
    {
        static_assert(column_vectors == 0, "strips have no weights or biases");
        Operator::Map maps[per_chunk];

#pragma unroll
        for (int e = 0; e < per_chunk; e++)
            maps[e] = op.map(table[0][e * across + side], length);
#pragma unroll 1
        for (;;) {
            const int count = count_held();
            Element *to = op.y + offset();

#pragma unroll
            for (int i = 0; i < Loads; i++, to += row_threads * rows) {
                forget_floats(held[i]);
                if (i < count)
                    store(to, [&](int e) { return maps[e](element_of(held[i], e), 0); });
            }
            if (OneRound || at == first)
                break;
            at -= round_columns;
            load();
        }
    }
#else
    KS_DEVICE void resume()
    {
    }

    KS_DEVICE void finish(const Table &table)
    {
#pragma unroll 1
        for (int slot = threadIdx.x; slot < strip_rows; slot += block_threads) {
            const i64 row = top + row_of(slot);

            if (row < rows && split == 0)
                op.write(row, table[0][slot], length, op.note(row, length));
        }
    }
#endif

    unsigned strip, split;

  private:
    KS_DEVICE int row_of(int slot) const
    {
        return Aligned ? slot % across * per_chunk + slot / across : slot;
    }

    KS_DEVICE i64 offset() const
    {
        return at * rows + top + row_of(side);
    }

    KS_DEVICE int count_held() const
    {
        return at < end ? cdiv(lesser<i64>(end - at, round_columns), row_threads) : 0;
    }

    KS_DEVICE int load()
    {
        const int count = count_held();
        const Element *from = op.x + offset();

        if (Aligned) {
#pragma unroll
            for (int i = 0; i < Loads; i++, from += row_threads * rows)
                held[i] = i >= count  ? Packed()
                          : maps_rows ? load_with_neighbours(from)
                                      : load_chunk(from);
        } else {
#pragma unroll
            for (int i = 0; i < Loads; i++, from += row_threads * rows)
                held[i] = gather(from, i < count ? height - side : 0);
        }
        return count;
    }

    /* The elements that lie `across` apart, below `limit`. */
    static KS_DEVICE Packed gather(const Element *from, int limit)
    {
        constexpr int per_word = per_chunk / 4;
        Packed chunk = {};

#pragma unroll
        for (int e = 0; e < per_chunk; e++)
            if (e * across < limit)
                chunk.word[e / per_word] |= bits_of(from + e * across) << e % per_word * 16;
        return chunk;
    }

    template <class Value> KS_DEVICE void store(Element *to, Value value) const
    {
        const Packed chunk = pack(value);

        if (Aligned)
            store_chunk(to, chunk);
#pragma unroll
        for (int e = 0; e < per_chunk; e++)
            if (!Aligned && e * across < height - side)
                to[e * across] = narrow<Element>(element_of(chunk, e));
    }

    template <class Visit> KS_DEVICE void visit_held(int e, int count, Visit visit) const
    {
#pragma unroll
        for (int i = 0; i < Loads; i++)
            if (i == 0 || i < count)
                visit(element_of(held[i], e));
    }

    const Operator &op;
    const i64 rows, length;
    const int side;
    i64 top; /* the strip's first row */
    int height;
    i64 first, at, end; /* the thread's first column, that of the held round, and the split's end */
    Packed held[Loads];
};

using Inbox = Mailbox<Summary, can_cluster ? strip_rows : 1>;

template <class Share>
KS_DEVICE void first_pass_as(const Operator &op, Extent extent, int splits, Summary *partials,
                             Table &table, Inbox &mailbox)
{
    const bool is_clustered = can_cluster && mailbox.is_in_cluster();
    Share share(op, extent, splits, is_clustered);

    if (is_clustered)
        mailbox.open(splits);
    share.prefetch_round();
    start_in_turn();
    share.summarise(table);
    __syncthreads();
    if (row_threads > 1)
        merge_parts(table, row_threads, [&](int i, int slot) { return table[i][slot]; });
    if (is_clustered) {
        mailbox.exchange(splits, table[0]);
        __syncthreads();
        merge_parts(table, splits, [&](int i, int slot) { return mailbox.from[i][slot]; });
    } else if (splits > 1) {
        partials += ((i64)share.strip * splits + share.split) * strip_rows;
#pragma unroll 1
        for (int slot = threadIdx.x; slot < strip_rows; slot += block_threads)
            partials[slot] = table[0][slot];
        return;
    }
    share.finish(table);
}

template <class Share>
KS_DEVICE void second_pass_as(const Operator &op, Extent extent, int splits,
                              const Summary *partials, Table &table)
{
    Share share(op, extent, maps_rows ? splits : 1, false);

    start_in_turn();
    share.resume();
    partials += (i64)share.strip * splits * strip_rows;
    merge_parts(table, splits, [&](int i, int slot) { return partials[i * strip_rows + slot]; });
    share.finish(table);
}

using UsualShare = Share<!ragged, loads, one_round>;
/* Slow but small, for a caller whose buffers are not aligned as their shape would allow. */
using SpareShare = Share<false, 1, false>;

KS_DEVICE bool is_usual(const Operator &op, Extent extent)
{
    return ragged || (extent.rows % per_chunk == 0 && !misalignment(op.x) &&
                      !(maps_rows && misalignment(op.y)));
}

KS_DEVICE void first_pass(const Operator &op, Extent extent, int splits, Summary *partials)
{
    static __shared__ Table table;
    static __shared__ Inbox mailbox;

    if (is_usual(op, extent))
        first_pass_as<UsualShare>(op, extent, splits, partials, table, mailbox);
    else
        first_pass_as<SpareShare>(op, extent, splits, partials, table, mailbox);
}

/* Has a block for each split if the operator maps rows, and otherwise for each strip. */
KS_DEVICE void second_pass(const Operator &op, Extent extent, int splits, const Summary *partials)
{
    static __shared__ Table table;

    if (is_usual(op, extent))
        second_pass_as<UsualShare>(op, extent, splits, partials, table);
    else
        second_pass_as<SpareShare>(op, extent, splits, partials, table);
}

} // namespace ks
#endif
