/* search.h - which instance of a sweep to try next. docs/search.md has the method.
 *
 * Any number of instances may be under way, and their times may come back in any order. It has no
 * clock and does no I/O: the same seed and the same calls give the same choices. */
#ifndef KS_SEARCH_H
#define KS_SEARCH_H
#include "coordinator/search/domain.h"
#include "coordinator/search/earlier.h"

struct ks_search;

/* What `domain` and `shapes` point to must outlive the result. `lore` may be NULL; the search
 * takes it over. */
struct ks_search *ks_search_create(const struct ks_domain *domain, const struct ks_shapes *shapes,
                                   struct ks_lore *lore, int64_t seed);
void ks_search_destroy(struct ks_search *search);
typedef struct ks_search ks_search;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_search, ks_search_destroy)

/* Choose an instance and begin it. Those that no shape supports come last. -1 once all that are
 * listed have been begun. */
int64_t ks_search_next(struct ks_search *search);

/* The instance is under way, whoever chose it. Saying so again does nothing. */
void ks_search_begin(struct ks_search *search, int64_t index);

/* End an instance that is under way, with its time on each shape, or 0 where it has none. */
void ks_search_report(struct ks_search *search, int64_t index, const double *times);
#endif
