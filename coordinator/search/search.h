/* search.h - which instance of a sweep to try next. docs/search.md has the method.
 *
 * Any number of instances may be under way, and their times may come back in any order. It has no
 * clock and does no I/O: the same seed and the same calls give the same choices. */
#ifndef KS_SEARCH_H
#define KS_SEARCH_H
#include "coordinator/search/domain.h"

struct ks_search;

/* What `domain` points to must outlive the result. */
struct ks_search *ks_search_create(const struct ks_domain *domain, size_t shapes, int64_t seed);
void ks_search_destroy(struct ks_search *search);
typedef struct ks_search ks_search;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_search, ks_search_destroy)

/* Have this chosen before anything that the model would choose. Returns false, and does nothing,
 * if it is not in the domain or was suggested before. */
bool ks_search_suggest(struct ks_search *search, int64_t index);

/* Choose an instance and begin it. -1 once all that are listed have been begun. */
int64_t ks_search_next(struct ks_search *search);

/* The instance is under way, whoever chose it. Saying so again does nothing. */
void ks_search_begin(struct ks_search *search, int64_t index);

/* End an instance that is under way, with its time on each shape, or 0 where it has none. */
void ks_search_report(struct ks_search *search, int64_t index, const double *times);
#endif
