/* report.h - a store's rankings, for a person or a program. docs/reports.md has the formats. */
#ifndef KS_REPORT_H
#define KS_REPORT_H
#include <stdio.h>

#include "store/store.h"

struct ks_report_options {
    const char *format; /* "text", "json", "csv", "html" or "t4", in any letter case */
    int64_t campaign;   /* its id, or 0 for the latest that has rankings */
    int64_t top;        /* rows of a text table, beyond the winner's ties; 0 for all */
    int64_t edition;    /* of a live page, from 1; 0 for a page that stands alone */
};

struct ks_report_summary {
    int64_t rankings;
    int64_t without_winner; /* those with no `ok` result, or that failed as a whole */
};

/* EINVAL if `format` is not one of ours; the error lists them. */
int ks_report_check_format(const char *format, struct ks_error *err);

/* Memory grows with the largest ranking and their number. A failed write to `out` is an error.
 * `summary` may be NULL. */
int ks_report_write(struct ks_store *store, const struct ks_report_options *options, FILE *out,
                    struct ks_report_summary *summary, struct ks_error *err);
#endif
