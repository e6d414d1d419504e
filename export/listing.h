/* listing.h - a function's kernels in another tool's format, as their families' `listing` gives it.
 */
#ifndef KS_EXPORT_LISTING_H
#define KS_EXPORT_LISTING_H
#include "export/catalog.h"

/* Append the distinct lines, in the order of the sweeps and their spaces. Returns how many, or -1.
 */
int ks_listing_text(const struct ks_catalog_function *function, GString *text,
                    struct ks_error *err);
#endif
