/* template.h - text with expressions in it.
 *
 *   ${EXPR}        the value, as ks_value_append writes it; ${'${'} gives the mark itself
 *   %if EXPR       with %elif EXPR, %else and %end; they nest
 *   %include FILE  another template, by a path relative to this one
 *   %# TEXT        a comment
 *
 * A directive has a line to itself, which leaves no trace. Errors are those of expr.h. */
#ifndef KS_TEMPLATE_H
#define KS_TEMPLATE_H
#include "generator/expr.h"

/* Belongs to the scope in which it was compiled. */
struct ks_template;

/* Compile the text of a scalar node, every branch of it. */
const struct ks_template *ks_template_compile(struct ks_scope *scope, const struct ks_node *node,
                                              struct ks_error *err);

/* Likewise for the file that a scalar names (origin.h). */
const struct ks_template *ks_template_read(struct ks_scope *scope, const struct ks_node *name,
                                           struct ks_error *err);

/* Append the text for these variables. */
int ks_template_render(const struct ks_template *template, struct ks_variables variables,
                       GString *text, struct ks_error *err);
#endif
