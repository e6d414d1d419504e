#include "workload/profile/outlook.h"

#include <math.h>

#include "workload/profile/operation.h"

#define ASSUMED_SPEEDUP 3
#define LONG_CALL_US 100

/* Matrix units double their rate as the width halves, from tf32 to fp8. */
static double peak_flops(struct ks_peaks peaks, const struct ks_type *dtype)
{
    return peaks.tflops > 0 && dtype->format.bytes <= 4 ? 2e12 * peaks.tflops / dtype->format.bytes
                                                        : NAN;
}

struct ks_roofline ks_roofline_of(const struct ks_profile *profile,
                                  const struct ks_hotspot *hotspot)
{
    const struct ks_operation *operation = &hotspot->operation;
    double call_s = 1e-9 * (double)hotspot->time_ns / (double)MAX(hotspot->calls, 1), flops, bytes;
    bool is_compute_bound = operation->type ? g_str_equal(operation->type->bound, "compute-bound")
                                            : call_s > 1e-6 * LONG_CALL_US;
    struct ks_roofline roofline = {
        is_compute_bound ? "likely compute-bound" : "likely memory-bound", NAN, NAN, NAN, NAN, NAN};

    if (!ks_operation_cost(operation, &flops, &bytes))
        return roofline;
    roofline = (struct ks_roofline){roofline.bound,        flops, bytes, 1e-12 * flops / call_s,
                                    1e-9 * bytes / call_s, NAN};

    double compute_s = flops / peak_flops(profile->peaks, operation->dtype);
    if (isnan(compute_s) || profile->peaks.gbps <= 0)
        return roofline;

    double memory_s = bytes / (1e9 * profile->peaks.gbps);
    roofline.bound = compute_s > memory_s ? "compute-bound" : "memory-bound";
    /* Operands that sit in cache can beat the bound. */
    roofline.headroom = fmax(1, call_s / fmax(compute_s, memory_s));
    return roofline;
}

const char *ks_priority_of(const struct ks_profile *profile, const struct ks_hotspot *hotspot)
{
    double share = ks_profile_share(profile, hotspot->time_ns);

    return share >= 10 ? "HIGH" : share >= 3 ? "MEDIUM" : "LOW";
}

struct ks_outlook ks_outlook_of(const struct ks_profile *profile)
{
    int64_t supported_ns = 0, top5_ns = 0, placed_ns = 0;
    double floor_ns = 0;

    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];
        double headroom = ks_roofline_of(profile, hotspot).headroom;

        supported_ns += hotspot->operation.type ? hotspot->time_ns : 0;
        top5_ns += i < 5 ? hotspot->time_ns : 0;
        if (!isnan(headroom)) {
            placed_ns += hotspot->time_ns;
            floor_ns += (double)hotspot->time_ns / headroom;
        }
    }

    struct ks_outlook outlook = {ks_profile_share(profile, supported_ns),
                                 ks_profile_share(profile, top5_ns),
                                 ks_profile_share(profile, placed_ns), .roofline_speedup = NAN};
    double fraction = outlook.supported_pct / 100;
    g_snprintf(outlook.assumed, sizeof outlook.assumed,
               "%.1fx (Amdahl's law, f=%.0f%% supported, %dx per-kernel)",
               1 / (1 - fraction + fraction / ASSUMED_SPEEDUP), outlook.supported_pct,
               ASSUMED_SPEEDUP);
    if (placed_ns) {
        outlook.roofline_speedup =
            (double)profile->time_ns / ((double)(profile->time_ns - placed_ns) + floor_ns);
        g_snprintf(outlook.measured, sizeof outlook.measured,
                   "%.2fx (Amdahl's law, f=%.0f%% with a known shape, each at its roofline)",
                   outlook.roofline_speedup, outlook.placed_pct);
    }
    return outlook;
}
