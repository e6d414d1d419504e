#include "coordinator/search/domain.h"

#include "generator/space_sample.h"

#define SAMPLE_ATTEMPTS 8

static bool is_listed(const struct ks_domain *domain, int64_t index)
{
    size_t low = 0, high = domain->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (domain->listed[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < domain->count && domain->listed[low] == index;
}

bool ks_domain_has(const struct ks_domain *domain, int64_t index)
{
    return domain->has_more ? ks_space_has(domain->space, index) : is_listed(domain, index);
}

int64_t ks_domain_sample(const struct ks_domain *domain, GRand *random)
{
    for (int attempt = 0; domain->has_more && attempt < SAMPLE_ATTEMPTS; attempt++) {
        int64_t index = ks_space_sample(domain->space, random);

        if (index >= 0)
            return index;
    }
    return domain->count ? domain->listed[g_rand_int_range(random, 0, (gint32)domain->count)] : -1;
}

struct ks_domain ks_domain_narrow(const struct ks_domain *domain, const struct ks_shapes *shapes)
{
    int64_t *kept = g_new(int64_t, domain->count);
    size_t count = 0;

    for (size_t i = 0; i < domain->count; i++)
        if (ks_some_shape_supports(shapes, domain->listed[i]))
            kept[count++] = domain->listed[i];
    return (struct ks_domain){domain->space, kept, count, domain->has_more};
}
