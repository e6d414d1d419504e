/* output.h - shapes and rows as text. Their words were checked when read, so none needs quoting. */
#ifndef KS_SHAPE_OUTPUT_H
#define KS_SHAPE_OUTPUT_H
#include "workload/shapes/list.h"

enum ks_shape_format { KS_SHAPES_TEXT, KS_SHAPES_JSON, KS_SHAPES_CSV, KS_SHAPE_FORMAT_COUNT };

/* The CSV is one that ks_shape_file_read takes. */
void ks_shape_list_append(GString *text, const struct ks_shape_list *list,
                          enum ks_shape_format format);

/* The CSV is a file of msmodeling's database, which sorts the rows. */
void ks_rows_append(GString *text, GPtrArray *rows, enum ks_shape_format format);
#endif
