/* row.h - a grid's row: the tensors of one call. Rows are kept in a GPtrArray that owns them. */
#ifndef KS_ROW_H
#define KS_ROW_H
#include <glib.h>
#include <stdint.h>

#define KS_MAX_ROWS 2000000 /* of one kernel type, before any is dropped */

enum ks_side { KS_INPUTS, KS_OUTPUTS, KS_SIDE_COUNT };

struct ks_row {
    char **tensors[KS_SIDE_COUNT]; /* each such as "1,128", or "" for an empty slot */
    /* Interned, with one item for each slot, joined by ";". NULL if the row does not say. */
    const char *dtypes[KS_SIDE_COUNT], *formats[KS_SIDE_COUNT];
    GPtrArray *extras; /* further columns: a name, its value, and so on; or NULL */
};

GPtrArray *ks_rows_create(void);

/* Add a row from its text, such as "1,128;4;|8,128". */
struct ks_row *ks_rows_add(GPtrArray *rows, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void ks_row_add_extra(struct ks_row *row, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The value of that further column, or "". */
const char *ks_row_extra(const struct ks_row *row, const char *name);

/* The text that ks_rows_add takes, for g_free. */
char *ks_row_text(const struct ks_row *row);

/* Read the dim at `*tensor` and move past it. Returns FALSE after the last. */
gboolean ks_tensor_next(const char **tensor, int64_t *dim);

/* Sort by the inputs, as nested lists of numbers. Equal rows keep their order. */
void ks_rows_sort(GPtrArray *rows);

/* Keep the rows that pass, which are tested in order. Returns how many went. */
guint ks_rows_filter(GPtrArray *rows, gboolean (*passes)(const struct ks_row *row, void *context),
                     void *context);
#endif
