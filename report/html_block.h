/* html_block.h - the page's data: JSON in script elements that no browser runs, and columns of
 * integers as short strings within it. page/columns.js reads them. */
#ifndef KS_HTML_BLOCK_H
#define KS_HTML_BLOCK_H
#include "report/json_parts.h"

/* Write `json` as the element with the id KIND-NUMBER, and delete it. */
void ks_html_write_block(FILE *out, const char *kind, size_t number, cJSON *json);

/* Each integer is kept as its difference from the one before, with the sign in the lowest bit, in
 * base64 digits of five bits, lowest first; the sixth bit says that more follow. After a
 * difference of 0 comes the count of further ones. Start it zeroed. */
struct ks_column {
    GString *digits;
    int64_t last, repeats;
};

/* JavaScript is exact for values within 2^51. */
void ks_column_add(struct ks_column *column, int64_t value);

/* Add the bits of the nearest float, less `base`, and return those bits. */
int64_t ks_column_add_real(struct ks_column *column, double value, int64_t base);

/* The column as a string. It is left empty. */
cJSON *ks_column_finish(struct ks_column *column);
void ks_column_clear(struct ks_column *column);

/* An object of finished columns. `names` ends with NULL. */
cJSON *ks_columns_finish(struct ks_column *columns, const char *const *names);
#endif
