/* parameter.h - a parameter's values, from its list or range, and the values that macros may have.
 */
#ifndef KS_PARAMETER_H
#define KS_PARAMETER_H
#include "generator/expr.h"
#include "generator/space.h"

#define KS_MAX_VALUES 100000 /* of one parameter */

struct ks_parameters {
    struct ks_parameter items[KS_MAX_PARAMETERS];
    size_t count;
    uint64_t runtime_mask;
};

/* Add those of a map in normal form (schema.h), which may be NULL, and define their names. Repeated
 * values are dropped. `doc` owns the values. */
int ks_parameters_define(struct ks_doc *doc, struct ks_scope *scope, const struct ks_node *map,
                         bool is_runtime, struct ks_parameters *parameters, struct ks_error *err);

/* Evaluate a macro's expression. Fails for a value that a #define line cannot hold. */
int ks_macro_eval(const struct ks_expr *macro, const struct ks_value *parameters,
                  struct ks_value *value, struct ks_error *err);
#endif
