/* domain.h - the instances that a search may choose from. */
#ifndef KS_DOMAIN_H
#define KS_DOMAIN_H
#include "generator/space.h"

struct ks_domain {
    const struct ks_space *space;
    const int64_t *listed; /* in rising order */
    size_t count;          /* at least 1 */
    bool has_more;         /* whatever meets the space's constraints belongs, listed or not */
};

bool ks_domain_has(const struct ks_domain *domain, int64_t index);
int64_t ks_domain_sample(const struct ks_domain *domain, GRand *random);
#endif
