/* row.h - one row of a report, found again by the text in its command. */
#ifndef KS_EXPORT_ROW_H
#define KS_EXPORT_ROW_H
#include "report/subject.h"

/* All of it lasts until it is destroyed. */
struct ks_found_row {
    const char *label; /* "KEY:INSTANCE" */
    int64_t instance;  /* or a baseline's variant */
    int64_t seed;
    /* In a family with no reference, the instance that it was to agree with, and its unit. */
    int64_t anchor, anchor_unit;
    const char *name, *title, *shape;
    const struct ks_spec *spec;
    const struct ks_family *family;
    const struct ks_model *model;
    struct ks_stored_build build; /* its sweep, arch, pin and unit, and its artifact's id */
    bool was_built;               /* so that the id is a real one */
    struct ks_outcome outcome;    /* its status is KS_WITHDRAWN if it has no result */
};

/* It may be in any campaign of the stores. Where several have it, the result stands that a merge
 * would keep. */
struct ks_found_row *ks_row_find(const char *const *folders, const char *label,
                                 struct ks_error *err);
void ks_found_row_destroy(struct ks_found_row *row);
typedef struct ks_found_row ks_found_row;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_found_row, ks_found_row_destroy)
#endif
