/* generators.h - the rows that follow from models, for a pattern with `generator_function`. */
#ifndef KS_GENERATORS_H
#define KS_GENERATORS_H
#include "workload/shapes/catalog.h"
#include "workload/shapes/row.h"

/* Add the rows of the generator that the scalar names, with any repeats. */
int ks_generator_run(const struct ks_grid_catalog *catalog, const struct ks_node *name,
                     GPtrArray *rows, struct ks_error *err);

/* The attention generator's rows for one model. */
void ks_generate_attention(const struct ks_grid_model *model, struct ks_sizes tokens,
                           GPtrArray *rows);
#endif
