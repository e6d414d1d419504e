/* outlook.h - what tuning could gain: the roofline, priorities and Amdahl's law. */
#ifndef KS_PROFILE_OUTLOOK_H
#define KS_PROFILE_OUTLOOK_H
#include "workload/profile/profile.h"

/* Each number is NAN where the shape, the element type or the GPU's peaks are unknown. */
struct ks_roofline {
    const char *bound;   /* "compute-bound" or "memory-bound", after "likely " for a guess */
    double flops, bytes; /* of one call */
    double tflops, gbps; /* as achieved */
    double headroom;     /* its time over the least that the peaks allow; at least 1 */
};

struct ks_roofline ks_roofline_of(const struct ks_profile *profile,
                                  const struct ks_hotspot *hotspot);

/* "HIGH", "MEDIUM" or "LOW". */
const char *ks_priority_of(const struct ks_profile *profile, const struct ks_hotspot *hotspot);

struct ks_outlook {
    double supported_pct, top5_pct;
    double placed_pct; /* of the time, in hotspots whose headroom is known */
    /* The two estimates as text: with each supported hotspot 3 times as fast, and with each at its
     * roofline. The second is "" if no headroom is known. */
    char assumed[96], measured[96];
    double roofline_speedup; /* or NAN */
};

struct ks_outlook ks_outlook_of(const struct ks_profile *profile);
#endif
