/* catalog.h - the named grids and the models that a grid file can use. */
#ifndef KS_WORKLOAD_SHAPES_CATALOG_H
#define KS_WORKLOAD_SHAPES_CATALOG_H
#include "workload/shapes/sizes.h"
#include "workload/shapes/transformer.h"

#define KS_GRID_MAX_VALUE (1L << 40)

enum ks_model_axis {
    KS_AXIS_TP,
    KS_AXIS_EP,
    KS_AXIS_PREFILL_BATCH,
    KS_AXIS_PREFILL_LENGTH,
    KS_AXIS_DECODE_BATCH,
    KS_AXIS_DECODE_LENGTH,
    KS_AXIS_COUNT
};

struct ks_grid_model {
    struct ks_transformer sizes;
    const char *key; /* lower-case letters and digits */
    long experts_per_card;
    struct ks_sizes axes[KS_AXIS_COUNT];
};

struct ks_grid_catalog {
    struct ks_doc *doc; /* owns all of it */
    const struct ks_node *stock, *grids;
    const struct ks_grid_model *models; /* the named ones, or else all */
    size_t model_count;
    bool has_named_models;
};

/* The built-in entries, with those of the grid file `config` over them. `names` is NULL, or a list
 * of model ids and paths of config.json files. */
int ks_grid_catalog_open(struct ks_doc *doc, const struct ks_node *config, const char *const *names,
                         struct ks_grid_catalog *catalog, struct ks_error *err);

/* The values of the grid that `node` names, or else those that it gives itself (sizes.h). */
int ks_grid_catalog_find(const struct ks_grid_catalog *catalog, const struct ks_node *node,
                         const char *what, long least, long most, struct ks_sizes *sizes,
                         struct ks_error *err);

/* A size's part on each of `ways` ranks, which is never 0. */
static inline long ks_share(long size, long ways)
{
    return MAX(1, size / ways);
}
#endif
