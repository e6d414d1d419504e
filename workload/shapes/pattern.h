/* pattern.h - the rows of one pattern of a grid file. */
#ifndef KS_PATTERN_H
#define KS_PATTERN_H
#include "workload/shapes/catalog.h"
#include "workload/shapes/row.h"

#define KS_PATTERN_MAX_POINTS 20000000 /* before its constraints */

/* Add the rows, in the order of the iterators and with any repeats. */
int ks_pattern_expand(const struct ks_grid_catalog *catalog, const struct ks_node *pattern,
                      GPtrArray *rows, struct ks_error *err);
#endif
