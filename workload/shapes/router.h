/* router.h - a grid file in msmodeling's form: which rows each kernel type gets. */
#ifndef KS_ROUTER_H
#define KS_ROUTER_H
#include "util/doc.h"
#include "workload/shapes/row.h"

struct ks_router;

/* `op_mapping` may be NULL, and so may `models` (see ks_grid_catalog_open). Errors are EINVAL. */
struct ks_router *ks_router_open(const char *config, const char *op_mapping,
                                 const char *const *models, struct ks_error *err);
void ks_router_destroy(struct ks_router *router);
typedef struct ks_router ks_router;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_router, ks_router_destroy)

/* A map whose keys are the kernel types that either file names. */
const struct ks_node *ks_router_kernel_types(const struct ks_router *router);

/* Fails, with the nearest name, unless it is one of those. */
int ks_router_check(const struct ks_router *router, const char *kernel_type, struct ks_error *err);

struct ks_route {
    const char *pattern; /* NULL if the kernel type gets no rows, */
    const char *reason;  /* as in "it is skipped" */
};

struct ks_route ks_router_route(const struct ks_router *router, const char *kernel_type);

/* The kernel type's rows with any repeats; there may be none. The caller owns them. */
GPtrArray *ks_router_rows(const struct ks_router *router, const char *kernel_type,
                          struct ks_error *err);

/* For a stock kernel type or pattern, a map from dimensions to expressions over a row; or NULL. */
const struct ks_node *ks_router_default_dims(const struct ks_router *router, const char *name);
#endif
