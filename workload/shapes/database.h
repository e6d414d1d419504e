/* database.h - adding a grid's rows to a folder of CSV files, one for each kernel type. */
#ifndef KS_DATABASE_H
#define KS_DATABASE_H
#include "workload/shapes/router.h"
#include "workload/shapes/selection.h"

#define KS_DATABASE_MAX_FILE_BYTES (256 << 20)

typedef void ks_database_visitor(void *context, const char *path, size_t rows_added);

/* Extend each CSV file below `folder`, or only those of `kernel_type`, for which one is made if
 * there is none. What a file holds is kept byte for byte, but for cells of added columns. Nothing
 * is written until all are read, and each file is replaced in one step and then visited. */
int ks_database_update(const char *folder, const struct ks_router *router, const char *kernel_type,
                       const struct ks_selection *selection, ks_database_visitor *visit,
                       void *context, GPtrArray *notes, struct ks_error *err);
#endif
