/* earlier.h - starting a search from the leaders of earlier rankings, which may be of other shapes,
 * devices or versions of the family. */
#ifndef KS_EARLIER_H
#define KS_EARLIER_H
#include "coordinator/search/search.h"
#include "generator/campaign.h"

#define KS_EARLIER_LEADERS 8

struct ks_earlier {
    const char *family, *shape;
    const struct ks_space *space;
    int64_t leaders[KS_EARLIER_LEADERS]; /* best first */
    size_t leader_count;
};

/* Suggest the leaders of the `earlier` rankings (struct ks_earlier) that have the sweep's name or
 * all of its parameters: the winners before the runners-up, and among those the sweep's own shapes
 * first. Parameters are matched by name, and a number that `space` lacks becomes its nearest.
 * `budget` is how many instances will be tried in all. Returns how many were suggested. */
size_t ks_earlier_suggest(const GArray *earlier, const struct ks_sweep *sweep,
                          const struct ks_space *space, int64_t budget, struct ks_search *search);
#endif
