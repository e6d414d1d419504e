/* earlier.h - what earlier rankings say of a sweep's instances. They may be of other shapes,
 * devices or versions of the family. */
#ifndef KS_EARLIER_H
#define KS_EARLIER_H
#include "coordinator/search/domain.h"

struct ks_earlier {
    const char *family, *shape;
    const struct ks_space *space;
    const int64_t *instances;
    double *times; /* of those; 0 where one has none */
    size_t count;
};

/* Earlier rankings, in the terms of the domain that is now searched. */
struct ks_lore {
    struct ks_shapes shapes; /* one for each ranking */
    GArray *instances;       /* indexes */
    GArray *times;           /* double, instances x rankings; NAN where there is none */
    GArray *winners;         /* indexes, to be tried first */
};

/* From those of the `earlier` rankings (struct ks_earlier) that have the sweep's name or all of its
 * parameters, with a preference for its own shapes. Parameters are matched by name, and a number
 * that the domain lacks becomes its nearest. `budget` is how many instances will be tried in all.
 * NULL if no result applies. `earlier` may be NULL, and must outlive the result. */
struct ks_lore *ks_lore_create(const GArray *earlier, const struct ks_sweep *sweep,
                               const struct ks_domain *domain, int64_t budget);
void ks_lore_destroy(struct ks_lore *lore);
#endif
