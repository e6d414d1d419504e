/* extends.h - a family that builds on another, through its key `extends`. */
#ifndef KS_EXTENDS_H
#define KS_EXTENDS_H
#include "util/doc.h"

/* A family's document in normal form, laid over all that it extends. If `paths` is not NULL, it
 * gains the path of each of those files, which `doc` owns. */
struct ks_node *ks_extends_resolve(struct ks_doc *doc, const struct ks_node *root, GPtrArray *paths,
                                   struct ks_error *err);
#endif
