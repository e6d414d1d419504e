/* signature.h - fitting a row to a database's file, and telling whether the file has it. */
#ifndef KS_SIGNATURE_H
#define KS_SIGNATURE_H
#include <stdbool.h>

#include "workload/shapes/row.h"
#include "workload/table.h"

/* Add the table's current row, whichever way its shapes are written. */
const struct ks_row *ks_rows_add_stored(GPtrArray *rows, const struct ks_table *table);

/* Give `row` the slots, types and formats of `template` that it lacks, and empty each slot that
 * those mark as unused. */
void ks_row_align(struct ks_row *row, const struct ks_row *template);

struct ks_signing {
    const char *kernel_type;
    bool has_outputs; /* whether the file records them */
};

/* A ks_row_key, whose context is a struct ks_signing. */
char *ks_row_signature(const struct ks_row *row, void *signing);
#endif
