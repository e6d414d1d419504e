/* flip.h - changes to some elements of each of a call's buffers, which undo themselves when they
 * are made again. Compiled for the host and for GPUs. */
#ifndef KS_FLIP_H
#define KS_FLIP_H
#include "element.h"

#define KS_MAX_FLIPS 64
/* Some 50 us, where a launch takes under 10 to reach an H100. */
#define KS_PRODUCER_DELAY_CYCLES 100000

/* Every `step`th of `count` elements has the bits of `mask` inverted. */
struct ks_flip {
    void *data;
    long long count, step;
    ks_bits mask;
    int bytes;
};

struct ks_flips {
    int count;
    struct ks_flip buffers[KS_MAX_FLIPS];
};
#endif
