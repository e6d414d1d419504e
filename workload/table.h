/* table.h - a CSV file of any size, row by row, as tools and spreadsheets save it.
 *
 * The separator (comma, semicolon, tab or bar) is the one that makes a line the header. Lines above
 * the header, blank rows, comments (from a leading #) and repeats of the header are passed over.
 * Cells are trimmed. Errors are EINVAL and begin with "FILE:LINE: " where there is a line to name.
 */
#ifndef KS_TABLE_H
#define KS_TABLE_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

#define KS_TABLE_MAX_TITLE_LINES 1000
#define KS_TABLE_MAX_ROW_BYTES (4 << 20)

struct ks_table;

/* Whether the current row is the header, by ks_table_column or ks_table_cell. */
typedef bool ks_table_test(const struct ks_table *table, void *context);

/* The header is then the current row, so a format that has none can take it as data. If no line
 * passes the test the error is "FILE: found no WANTED", as in "header with M, N and K". */
struct ks_table *ks_table_open(const char *path, ks_table_test *is_header, void *context,
                               const char *wanted, struct ks_error *err);
void ks_table_close(struct ks_table *table);
typedef struct ks_table ks_table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_table, ks_table_close)

/* In a column's name, letter case, spaces, `_` and `-` do not count. */
bool ks_table_is_same_name(const char *a, const char *b);

/* The position of the first column of that name, or -1. */
int ks_table_column(const struct ks_table *table, const char *name);

/* Whether two columns have that name. */
bool ks_table_is_ambiguous(const struct ks_table *table, const char *name);

/* Say that the first row is data, so that its repeats are too. */
void ks_table_set_headless(struct ks_table *table);

/* Move to the next row. Returns 1, or 0 at the end, or -1. */
int ks_table_next(struct ks_table *table, struct ks_error *err);

/* These describe the current row. A cell lasts until the next, and is "" for a column that is -1
 * or past the row's end. */
int ks_table_width(const struct ks_table *table);
const char *ks_table_cell(const struct ks_table *table, int column);
long ks_table_last_line(const struct ks_table *table); /* a cell may hold line breaks */

/* Whether the cell is a label such as "Total", which a spreadsheet gives a row of sums. */
bool ks_table_is_sum(const struct ks_table *table, int column);

char ks_table_separator(const struct ks_table *table);

/* A whole number of at least `least`, also as 4096.0, 4.096E+03 or with its thousands set apart by
 * commas, spaces or apostrophes. 4.096 is refused. */
int ks_table_integer(const struct ks_table *table, int column, int64_t least, int64_t *integer,
                     struct ks_error *err);

/* A finite number, with a decimal point or comma. 1,234 is refused where it could be either. */
int ks_table_real(const struct ks_table *table, int column, double *real, struct ks_error *err);

/* Set an error that begins with the current row's place. Returns -1. */
#define ks_table_fail(...) (ks_table_error(__VA_ARGS__), -1)
void ks_table_error(const struct ks_table *table, struct ks_error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#endif
