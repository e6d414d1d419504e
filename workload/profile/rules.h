/* rules.h - what kernels/workload/profile.yaml says of kernels, operators and GPUs. */
#ifndef KS_PROFILE_RULES_H
#define KS_PROFILE_RULES_H
#include "generator/expr.h"
#include "workload/profile/arguments.h"

#define KS_MAX_TRAITS 12

enum ks_trait_role {
    KS_TRAIT_DIM,      /* no shape is known without it */
    KS_TRAIT_MORE_DIM, /* has a usual value, as a product's batch is 1 */
    KS_TRAIT_OPTION    /* likewise, but is no size: a layout */
};

struct ks_trait {
    const char *name; /* as the family calls it */
    enum ks_trait_role role;
    const struct ks_node *aliases; /* of a DIM: a list that begins with AutoKernel's name */
    const struct ks_expr *usual;   /* of the others */
};

/* One of the operator types that can be extracted. */
struct ks_op_type {
    const char *name, *family, *bound, *potential;
    struct ks_trait traits[KS_MAX_TRAITS]; /* in the order of their roles */
    size_t trait_count;
    const struct ks_expr *flops, *bytes;
    const struct ks_node *tolerances; /* from element types to [atol, rtol], or NULL */
};

/* What a kernel or an operator does, as far as that is known. */
struct ks_operation {
    const char *class;             /* "matmul", "collective" and so on, or NULL */
    const struct ks_op_type *type; /* NULL unless the class is a type's name */
    const struct ks_type *dtype;   /* or NULL */
    struct ks_value values[KS_MAX_TRAITS];
    bool is_known[KS_MAX_TRAITS];
};

struct ks_peaks {
    double tflops, gbps; /* on 16-bit types; 0 if unknown */
};

struct ks_op_rules;

struct ks_op_rules *ks_op_rules_load(struct ks_error *err);
void ks_op_rules_destroy(struct ks_op_rules *rules);

/* By its name alone. */
struct ks_operation ks_op_rules_classify(const struct ks_op_rules *rules, const char *name);

enum ks_op_cover {
    KS_COVER_NONE,
    KS_COVER_ARGUMENTS, /* ks_op_rules_recognize looks at its strides and scalars */
    KS_COVER_WHOLE /* and where that finds a shape, the operators that it calls are part of it */
};

enum ks_op_cover ks_op_rules_cover(const struct ks_op_rules *rules, const char *operator_name);

/* By an operator's name and arguments. What these do not give stays unknown. */
struct ks_operation ks_op_rules_recognize(const struct ks_op_rules *rules, const char *name,
                                          const struct ks_op_arguments *arguments);

/* Each gives NULL, or zeros, for an unknown name. */
const struct ks_op_type *ks_op_rules_type(const struct ks_op_rules *rules, const char *name);
struct ks_peaks ks_op_rules_peaks(const struct ks_op_rules *rules, const char *gpu_name);

/* The types' names, joined by ", ", for g_free. */
char *ks_op_rules_type_names(const struct ks_op_rules *rules);

/* The name that AutoKernel has for an element type. */
const char *ks_op_rules_dtype_name(const struct ks_op_rules *rules, const struct ks_type *dtype);
#endif
