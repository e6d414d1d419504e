/* extraction.h - which hotspots get a folder, and why the others do not. */
#ifndef KS_PROFILE_EXTRACTION_H
#define KS_PROFILE_EXTRACTION_H
#include "workload/profile/folder.h"

#define KS_EXTRACTION_CAMPAIGN "campaign.yaml"
#define KS_EXTRACTION_MAX_FOLDERS 1000 /* the most sweeps that a campaign has */

struct ks_extraction_request {
    const char *type; /* only hotspots of this type, or NULL for all */
    size_t top;       /* only the first so many of those, or 0 for all */
    bool has_test_sizes;
    bool takes_all; /* also those with too small a share to be worth a sweep */
};

struct ks_extraction_entry {
    const struct ks_hotspot *hotspot;
    struct ks_folder *folder; /* or else: */
    char *reason;
    bool lacks_shape; /* and nothing else, as far as is known */
};

struct ks_extraction {
    const struct ks_profile *profile;
    GArray *entries; /* of struct ks_extraction_entry, by rank */
    size_t folder_count;
    int64_t covered_ns;
};

/* Complete or correct the hotspots from a map of ranks to shapes (ks_operation_read). */
int ks_extraction_take_shapes(struct ks_profile *profile, const struct ks_node *shapes,
                              struct ks_error *err);

/* The profile must outlive the plan. It fails if no hotspot meets the request. */
struct ks_extraction *ks_extraction_make(const struct ks_profile *profile,
                                         struct ks_extraction_request request,
                                         struct ks_error *err);
void ks_extraction_destroy(struct ks_extraction *plan);
typedef struct ks_extraction ks_extraction;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_extraction, ks_extraction_destroy)

/* Write the folders, the campaign, optimization_plan.json and, unless it is the profile's own file,
 * profile_report.json. Unless `overwrites`, it fails before it writes anything if that would
 * replace an edited campaign or a folder's file with other content. */
int ks_extraction_write(const struct ks_extraction *plan, const char *out, bool overwrites,
                        struct ks_error *err);
#endif
