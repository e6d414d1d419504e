/* table.h - a ranking's best results as an aligned table. */
#ifndef KS_REPORT_TABLE_H
#define KS_REPORT_TABLE_H
#include <stdio.h>

#include "report/ranked.h"

/* Write the first `count` rows, which must be `ok` and at least one, and what their marks mean. */
void ks_ranked_write_table(const struct ks_ranked *ranked, size_t count, FILE *out);
#endif
