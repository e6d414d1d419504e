/* row_writer.h - writes a thread's share of the results of a row-major matrix. `prefetch` comes
 * before any load, `prepare` once the row's loads are under way, and `write` with its summary. */
#ifndef KS_KERNELS_ROW_WRITER_H
#define KS_KERNELS_ROW_WRITER_H
#include "row_share.h"

namespace ks
{

#if maps_rows
class Writer
{
    /* A few chunks of weights and biases are loaded along with the row's, which saves a short
     * kernel a trip to memory. More would take too many registers, and come later, in groups. */
    static constexpr bool is_early = one_round && loads * column_vectors <= 4;
    static constexpr int group = is_early ? loads : column_vectors == 1 && loads % 2 == 0 ? 2 : 1;

  public:
    KS_DEVICE Writer(const Operator &op, Share &share) : op(op), share(share)
    {
    }

    KS_DEVICE void prefetch() const
    {
#pragma unroll
        for (int i = 0; i < loads; i++)
#pragma unroll
            for (int vector = 0; vector < column_vectors; vector++)
                if (share.row == 0 && share.holds(i))
                    ks::prefetch(column_vector(op, vector) + share.column(i));
    }

    KS_DEVICE void prepare()
    {
        if (is_early && are_columns_aligned())
            load_columns<true>(0);
        else if (is_early)
            load_columns<false>(0);
    }

    KS_DEVICE void write(Summary all)
    {
        const Operator::Map map = op.map(all, share.length);
        Element *y = op.y + share.row * share.length;

        if (is_early || are_columns_aligned())
            map_rounds<true>(map, y);
        else
            map_rounds<false>(map, y);
        share.each_edge_column(
            [&](i64 column) { y[column] = map_element(op, map, share.x[column], column); });
    }

  private:
    KS_DEVICE bool are_columns_aligned() const
    {
        unsigned offsets = 0;

#pragma unroll
        for (int vector = 0; vector < column_vectors; vector++)
            offsets |= misalignment(column_vector(op, vector) + share.head);
        return offsets == 0;
    }

    template <bool Aligned> KS_DEVICE void load_columns(int from)
    {
#pragma unroll
        for (int i = 0; i < group; i++) {
#pragma unroll
            for (int vector = 0; vector < column_vectors; vector++) {
                const Element *values = column_vector(op, vector) + share.column(from + i);

                columns[i][vector] = !share.holds(from + i) ? Packed()
                                     : Aligned              ? load_chunk(values)
                                                            : load_anywhere(values);
            }
        }
    }

    /* Goes backwards, since the latest rounds are the likeliest to be in cache. */
    template <bool Aligned> KS_DEVICE void map_rounds(const Operator::Map &map, Element *y)
    {
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < loads; i++) {
                if (!is_early && i % group == 0)
                    load_columns<Aligned>(i);
                forget_floats(share.held[i]);
                if (share.holds(i))
                    store_chunk(y + share.column(i),
                                map_chunk(map, share.held[i], columns[i % group]));
            }
        } while (share.load_round_before());
    }

    static KS_DEVICE Packed map_chunk(const Operator::Map &map, Packed chunk, const Packed *columns)
    {
        return pack([&](int e) {
            return map(element_of(chunk, e),
                       [&](int vector) { return element_of(columns[vector], e); });
        });
    }

    const Operator &op;
    Share &share;
    Packed columns[group][column_vectors ? column_vectors : 1];
};
#else
class Writer
{
  public:
    KS_DEVICE Writer(const Operator &op, const Share &share)
        : op(op), share(share), is_leader(share.exists && share.thread == 0 && share.split == 0)
    {
    }

    KS_DEVICE void prefetch() const
    {
    }

    KS_DEVICE void prepare()
    {
        if (is_leader)
            note = op.note(share.row, share.length);
    }

    KS_DEVICE void write(Summary all) const
    {
        if (is_leader)
            op.write(share.row, all, share.length, note);
    }

  private:
    const Operator &op;
    const Share &share;
    const bool is_leader;
    Operator::Note note = {};
};
#endif

} // namespace ks
#endif
