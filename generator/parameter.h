/* parameter.h - a parameter's values, from its list or range, and the values that macros may have.
 */
#ifndef KS_PARAMETER_H
#define KS_PARAMETER_H
#include "generator/space.h"
#include "util/doc.h"

#define KS_MAX_VALUES 100000 /* of one parameter */

/* Set the values and their count from a definition in normal form (schema.h), dropping repeats.
 * `doc` owns them. */
int ks_parameter_read(struct ks_doc *doc, const struct ks_node *definition,
                      struct ks_parameter *parameter, struct ks_error *err);

/* Evaluate a macro's expression. Fails for a value that a #define line cannot hold. */
int ks_macro_eval(const struct ks_expr *macro, const struct ks_value *parameters,
                  struct ks_value *value, struct ks_error *err);
#endif
