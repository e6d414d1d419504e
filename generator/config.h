/* config.h - parameters' values from another tool's file, by way of a family's `config_keys`.
 *
 * `family` is in normal form (schema.h). Errors name the file, the line and the key. */
#ifndef KS_CONFIG_H
#define KS_CONFIG_H
#include "util/doc.h"

/* A map from parameters to lists of their values, which may be empty. Other keys of the file are
 * passed over. `doc` owns the result. */
struct ks_node *ks_config_read(struct ks_doc *doc, const struct ks_node *family,
                               const struct ks_node *root, struct ks_error *err);

/* One value for a parameter of `config_keys`, checked as if that file gave it, and in the family's
 * spelling. The error has no place. */
const struct ks_node *ks_config_value(struct ks_doc *doc, const struct ks_node *family,
                                      const char *parameter, const struct ks_node *value,
                                      struct ks_error *err);
#endif
