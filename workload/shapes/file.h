/* file.h - shapes from a list or a log, whose format is told by its content. */
#ifndef KS_SHAPE_FILE_H
#define KS_SHAPE_FILE_H
#include "workload/shapes/list.h"
#include "workload/table.h"

/* Read a plain or aiter CSV, a TunableOp file or a hipBLASLt log. Errors are EINVAL. */
struct ks_shape_list *ks_shape_file_read(const char *path, GPtrArray *notes, struct ks_error *err);

/* The formats. Each is given a table at the first row that passed its test. */
bool ks_is_shape_header(const struct ks_table *table);
int ks_read_shape_table(struct ks_table *table, struct ks_shape_list *list, struct ks_error *err);

bool ks_is_tunableop_row(const struct ks_table *table);
int ks_read_tunableop(struct ks_table *table, struct ks_shape_list *list, struct ks_error *err);

/* Lines that describe no GEMM are passed over, so the list stays empty for any other text. */
int ks_read_hipblaslt(const char *path, struct ks_shape_list *list, struct ks_error *err);
#endif
