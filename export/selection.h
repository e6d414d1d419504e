/* selection.h - the few candidates that serve a set of shapes at the least cost. No I/O. */
#ifndef KS_EXPORT_SELECTION_H
#define KS_EXPORT_SELECTION_H
#include <glib.h>
#include <stdbool.h>

struct ks_bid {
    guint shape;
    double cost;
};

/* Each of `bids` is a candidate's GArray of struct ks_bid. A shape costs the least that a
 * chosen candidate bids. Sets at most `most` of `chosen`: they serve as many shapes as can be,
 * and then cost least. Returns whether that is certain, and not just the best that was found. */
bool ks_select(const GPtrArray *bids, guint shape_count, guint most, bool *chosen);
#endif
