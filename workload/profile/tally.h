/* tally.h - how the readers of each format fill a profile. */
#ifndef KS_PROFILE_TALLY_H
#define KS_PROFILE_TALLY_H
#include "workload/profile/profile.h"

/* The most that one row or event may claim: 115 days, or as many calls. */
#define KS_TALLY_MAX ((int64_t)1e16)

/* A copy as valid UTF-8, which lasts as long as the profile. Equal texts give the same pointer. */
const char *ks_tally_text(struct ks_profile *profile, const char *text);

void ks_tally_note(struct ks_profile *profile, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A new hotspot with no time, or a transfer if that is the operation's class. */
struct ks_hotspot *ks_tally_open(struct ks_profile *profile, const char *name,
                                 const char *shape_info, struct ks_operation operation);

/* Add a kernel, whose name is from ks_tally_text, to a hotspot's time and list but not its calls.
 */
void ks_tally_add(struct ks_hotspot *hotspot, struct ks_kernel_time kernel);

/* Add to the profile's totals. It fails before any sum of times or launches can overflow. */
int ks_tally_count(struct ks_profile *profile, int64_t time_ns, int64_t launches,
                   struct ks_error *err);

/* Sort by time, with ties in the order of arrival, and drop what took no time. */
void ks_tally_rank(struct ks_profile *profile);

void ks_hotspot_destroy(void *hotspot);
#endif
