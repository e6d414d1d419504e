/* workbench.h - a folder with one row's sources (sources.h) and family.json, for a user to edit. */
#ifndef KS_WORKBENCH_H
#define KS_WORKBENCH_H
#include "export/row.h"

/* The folder as it is now. */
struct ks_workbench {
    struct ks_spec spec;
    struct ks_family *family;
    bool is_new; /* it was written just now */
};

/* Writes the folder, unless it is already this row's. One with other files is refused. `folder` and
 * `row` must outlive the result. */
struct ks_workbench *ks_workbench_open(const char *folder, const struct ks_found_row *row,
                                       struct ks_error *err);
void ks_workbench_close(struct ks_workbench *workbench);
typedef struct ks_workbench ks_workbench;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_workbench, ks_workbench_close)

/* Run compile.sh, which writes to our standard error. */
int ks_workbench_compile(const struct ks_workbench *workbench, struct ks_error *err);

/* Put what it last made in the cache. The artifact's texts are interned. */
int ks_workbench_artifact(const struct ks_workbench *workbench, struct ks_artifact *artifact,
                          struct ks_error *err);
#endif
