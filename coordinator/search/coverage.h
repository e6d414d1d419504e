/* coverage.h - which shapes are *bare*: no instance has passed on them, and none that they support
 * is under way. A search serves those first, so that no budget leaves one without a result. */
#ifndef KS_COVERAGE_H
#define KS_COVERAGE_H
#include "coordinator/search/domain.h"
#include "coordinator/search/shapes.h"

struct ks_coverage;

/* Both must outlive the result. */
struct ks_coverage *ks_coverage_create(const struct ks_domain *domain,
                                       const struct ks_shapes *shapes);
void ks_coverage_destroy(struct ks_coverage *coverage);

void ks_coverage_begin(struct ks_coverage *coverage, int64_t index);
/* `times` is 0 on a shape where the instance failed, and NAN on one that does not support it. */
void ks_coverage_report(struct ks_coverage *coverage, const double *times);

size_t ks_coverage_bare(const struct ks_coverage *coverage);

/* The weight of the bare shapes that support the instance. One of weight 0 counts a little. */
double ks_coverage_served(const struct ks_coverage *coverage, int64_t index);

/* The bare shape of the most weight, or -1. */
int64_t ks_coverage_neediest(const struct ks_coverage *coverage);

/* A listed instance that the shape supports, and that is not among the keys of `begun`. Or -1, and
 * the shape no longer counts as bare. */
int64_t ks_coverage_find(struct ks_coverage *coverage, size_t shape, GHashTable *begun);
#endif
