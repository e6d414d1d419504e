/* timeline.h - a trace's events, in 32 bytes each, until kernels can be linked to operators.
 *
 * Events come in any order. An id of 0 is none. */
#ifndef KS_PROFILE_TIMELINE_H
#define KS_PROFILE_TIMELINE_H
#include "workload/profile/profile.h"

struct ks_event {
    const char *name;
    int64_t start_ns, duration_ns;
    uint32_t thread; /* a hash of its pid and tid */
    int64_t external_id, correlation;
    struct ks_op_arguments arguments;
};

struct ks_timeline;

struct ks_timeline *ks_timeline_create(struct ks_profile *profile);
void ks_timeline_destroy(struct ks_timeline *timeline);
typedef struct ks_timeline ks_timeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_timeline, ks_timeline_destroy)

int ks_timeline_add_kernel(struct ks_timeline *timeline, const struct ks_event *event,
                           struct ks_error *err);
int ks_timeline_add_transfer(struct ks_timeline *timeline, const struct ks_event *event,
                             struct ks_error *err);
void ks_timeline_add_operator(struct ks_timeline *timeline, const struct ks_event *event);
void ks_timeline_add_call(struct ks_timeline *timeline, const struct ks_event *event);

/* Turn the kernels into the profile's hotspots. */
void ks_timeline_finish(struct ks_timeline *timeline);
#endif
