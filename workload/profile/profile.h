/* profile.h - where a program's GPU time went, with each device event counted once. */
#ifndef KS_PROFILE_H
#define KS_PROFILE_H
#include "workload/profile/rules.h"

struct ks_kernel_time {
    const char *name;
    int64_t time_ns, launches;
};

/* An operator on one set of arguments, or a kernel that has no operator. All text is UTF-8. */
struct ks_hotspot {
    const char *name;
    const char *shape_info; /* the arguments' dimensions as recorded, or "" */
    struct ks_operation operation;
    int64_t time_ns, calls;
    GArray *kernels; /* of struct ks_kernel_time, the costliest first */
    bool is_transfer;
    size_t rank; /* from 1; 0 for a transfer */
};

struct ks_profile {
    const char *path; /* of its file */
    const char *model, *class_name, *gpu_name;
    GArray *input_shape; /* of int64_t */
    int64_t iterations;
    int64_t memory_bytes; /* the GPU's, or 0 */
    struct ks_peaks peaks;
    /* Of all that the profiler lists as kernels, which on AMD includes the runtime's copies. */
    int64_t time_ns, launches;
    int64_t linked_launches;         /* those that have an operator */
    GPtrArray *hotspots, *transfers; /* of struct ks_hotspot, the costliest first */
    GPtrArray *notes;                /* of text that a user should see */

    struct ks_op_rules *rules;
    GStringChunk *texts;
};

/* Read a PyTorch trace, a rocprof or nsys CSV, or AutoKernel's report, told apart by their content.
 * Every failure is EINVAL, and names the file. */
struct ks_profile *ks_profile_read(const char *path, struct ks_error *err);
void ks_profile_destroy(struct ks_profile *profile);
typedef struct ks_profile ks_profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_profile, ks_profile_destroy)

/* Whether `path` leads to the file that it was read from. */
bool ks_profile_is_from(const struct ks_profile *profile, const char *path);

/* A time as a percentage of the profile's. */
double ks_profile_share(const struct ks_profile *profile, int64_t time_ns);
#endif
