/* domain.h - the instances that a search may choose from. */
#ifndef KS_DOMAIN_H
#define KS_DOMAIN_H
#include "coordinator/search/shapes.h"
#include "generator/space.h"

struct ks_domain {
    const struct ks_space *space;
    const int64_t *listed; /* in rising order */
    size_t count;
    bool has_more; /* whatever meets the space's constraints belongs, listed or not */
};

bool ks_domain_has(const struct ks_domain *domain, int64_t index);

/* -1 if it finds none. */
int64_t ks_domain_sample(const struct ks_domain *domain, GRand *random);

/* The same, with only those listed that some shape supports, which may be none. The caller frees
 * the list. */
struct ks_domain ks_domain_narrow(const struct ks_domain *domain, const struct ks_shapes *shapes);
#endif
