/* selection.h - which of a kernel type's rows are used. */
#ifndef KS_WORKLOAD_SHAPES_SELECTION_H
#define KS_WORKLOAD_SHAPES_SELECTION_H
#include "workload/shapes/row.h"

struct ks_selection {
    int64_t max_rows; /* 0 lifts either cap */
    double max_gib;
    int64_t seed;
};

#define KS_DEFAULT_SELECTION ((struct ks_selection){.max_rows = 1000, .max_gib = 32})

/* What makes two rows the same, for g_free. */
typedef char *ks_row_key(const struct ks_row *row, void *context);

/* Drop each row whose key is in `seen`, a set that owns its texts, and add the others' to it. */
void ks_rows_drop_repeats(GPtrArray *rows, ks_row_key *key, void *context, GHashTable *seen);

/* Drop the rows that are over the memory budget, then draw a sample, which keeps their order and
 * depends only on them, the seed and the kernel type. `notes` is told what went. */
void ks_rows_select(GPtrArray *rows, const char *kernel_type, const struct ks_selection *selection,
                    GPtrArray *notes);

/* Both steps, for rows that are the same when their tensors are. */
void ks_rows_select_distinct(GPtrArray *rows, const char *kernel_type,
                             const struct ks_selection *selection, GPtrArray *notes);
#endif
