/* sheet.h - a kernel type's CSV file in msmodeling's database: its columns, and rows to add. */
#ifndef KS_SHEET_H
#define KS_SHEET_H
#include <stdbool.h>

#include "workload/shapes/row.h"

struct ks_sheet_columns {
    const char *shapes, *dtypes, *formats;
};

extern const struct ks_sheet_columns ks_sheet_columns[KS_SIDE_COUNT];

struct ks_sheet {
    GPtrArray *header;
    GPtrArray *template; /* what a new row has where it says nothing; it may be short */
    char separator;
    const char *line_end;
};

/* With no columns, commas and CRLF. */
struct ks_sheet *ks_sheet_create(void);
void ks_sheet_destroy(struct ks_sheet *sheet);
typedef struct ks_sheet ks_sheet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_sheet, ks_sheet_destroy)

/* Add the columns that the rows fill and the header lacks; to an empty header, the standard six. */
void ks_sheet_widen(struct ks_sheet *sheet, const GPtrArray *rows);

/* Append the header from that column on, with no line end. */
void ks_sheet_append_header(const struct ks_sheet *sheet, guint first, GString *text);

/* Append a line for each row. Columns of measurements are left empty. */
void ks_sheet_append_rows(const struct ks_sheet *sheet, const GPtrArray *rows, GString *text);
#endif
