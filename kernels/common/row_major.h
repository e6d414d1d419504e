/* row_major.h - the two kernels of a row operator on a row-major matrix. */
#ifndef KS_KERNELS_ROW_MAJOR_H
#define KS_KERNELS_ROW_MAJOR_H
#include "row_cluster.h"
#include "row_writer.h"

namespace ks
{

KS_DEVICE void first_pass(const Operator &op, Extent extent, int splits, Summary *partials)
{
    static __shared__ Summary slots[block_threads / wave_lanes];
    static __shared__ Mailbox<Summary, 1> mailbox;
    const bool is_clustered = can_split && mailbox.is_in_cluster();
    Share share(op, extent, splits);
    Writer writer(op, share);

    if (is_clustered)
        mailbox.open(splits);
    share.prefetch_round();
    writer.prefetch();
    start_in_turn();
    share.load();
    writer.prepare();

    Summary all = block_reduce<row_threads>(share.summarise(), Sum(), slots);
    if (is_clustered) {
        const int from = lane_index() % cluster_limit;

        mailbox.exchange(splits, &all);
        all = wave_reduce<cluster_limit>(from < splits ? mailbox.from[from][0] : Summary::empty(),
                                         Sum());
    } else if (share.is_split) {
        if (share.thread == 0)
            partials[blockIdx.x] = all;
        return;
    }
    writer.write(all);
}

/* Has a block for each split if the operator maps rows, and otherwise for each row. */
KS_DEVICE void second_pass(const Operator &op, Extent extent, int splits, const Summary *partials)
{
    static __shared__ Summary slots[block_threads / wave_lanes];
    Summary all = Summary::empty();

    if (!can_split)
        return;

    Share share(op, extent, maps_rows ? splits : 1);
    Writer writer(op, share);
    start_in_turn();
    if (maps_rows)
        share.load_last_round();
    writer.prepare();
#pragma unroll 1
    for (int i = share.thread; i < splits; i += row_threads)
        all = all + partials[share.row * splits + i];
    writer.write(block_reduce<row_threads>(all, Sum(), slots));
}

} // namespace ks
#endif
