/* schema.h - the keys of family and campaign files, and their normal form.
 *
 * In normal form keys are in lower case and in a fixed order, a list stands wherever one may, and
 * empty values are gone. Nodes keep their places. Normalising twice changes nothing. */
#ifndef KS_GENERATOR_SCHEMA_H
#define KS_GENERATOR_SCHEMA_H
#include "generator/form.h"
#include "generator/target.h"

struct ks_node *ks_schema_family(struct ks_doc *doc, const struct ks_node *node,
                                 struct ks_error *err);

/* One sweep of a campaign. Its choices among the family's `options` (which may be NULL) are
 * gathered under that key, in the family's spelling. */
struct ks_node *ks_schema_sweep(struct ks_doc *doc, const struct ks_node *node,
                                const struct ks_node *options, struct ks_error *err);

/* Lay a family, a sweep or one of their sections over `section`, adding or replacing as each key
 * demands. Keys that a section cannot have are passed over. */
void ks_schema_overlay(struct ks_doc *doc, struct ks_node *section, const struct ks_node *layer);

/* Lay a whole family over another, which then has the first one's place. */
void ks_schema_extend(struct ks_doc *doc, struct ks_node *base, const struct ks_node *family);

/* The layers of a family or a sweep, outermost first. */
#define KS_LAYER_COUNT 5

struct ks_layer {
    const struct ks_node *node; /* NULL if it is left out */
    unsigned backends;          /* 1 << enum ks_backend for each that it applies to */
};

struct ks_layer ks_schema_layer(const struct ks_node *node, int position);

/* The value of a key that `map` must have. `what` names the map in the error. */
const struct ks_node *ks_schema_require(const struct ks_node *map, const char *key,
                                        const char *what, struct ks_error *err);
#endif
