/* arguments.h - an operator's recorded arguments, as values for the rules' expressions. */
#ifndef KS_PROFILE_ARGUMENTS_H
#define KS_PROFILE_ARGUMENTS_H
#include "generator/type.h"
#include "generator/value.h"
#include "util/doc.h"

/* As a trace lists them, each as JSON text or "". */
struct ks_op_arguments {
    const char *dims, *types, *strides, *scalars;
};

enum { KS_OP_DIMS, KS_OP_STRIDES, KS_OP_SIZES, KS_OP_SCALARS, KS_OP_LIST_COUNT };

/* Lists with an item for each argument, which belong to `doc`. */
void ks_op_arguments_lists(struct ks_doc *doc, const struct ks_op_arguments *arguments,
                           struct ks_value lists[KS_OP_LIST_COUNT]);

/* The element type of the argument at `position`, or NULL. */
const struct ks_type *ks_op_arguments_dtype(struct ks_doc *doc,
                                            const struct ks_op_arguments *arguments,
                                            int64_t position);
#endif
