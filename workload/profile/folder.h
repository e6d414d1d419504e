/* folder.h - the files with which one hotspot can be tuned, cut loose from the built-in family. */
#ifndef KS_PROFILE_FOLDER_H
#define KS_PROFILE_FOLDER_H
#include "workload/profile/profile.h"

#define KS_FOLDER_SIZES 3

struct ks_folder {
    GHashTable *files; /* from paths below the output folder to GBytes */
    char *family_path; /* one of those */
    GPtrArray *notes;  /* of text: what was assumed or left out */
    struct {
        const char *label; /* as AutoKernel's TEST_SIZES */
        struct ks_operation operation;
    } sizes[KS_FOLDER_SIZES];
    size_t size_count;
};

/* The hotspot needs a type, a shape and an element type. Returns NULL, with the reason, if the
 * family cannot do its work. */
struct ks_folder *ks_folder_make(const struct ks_profile *profile, const struct ks_hotspot *hotspot,
                                 bool has_test_sizes, struct ks_error *err);
void ks_folder_destroy(struct ks_folder *folder);
typedef struct ks_folder ks_folder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_folder, ks_folder_destroy)
#endif
