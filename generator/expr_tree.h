/* expr_tree.h - what the parts of the expression engine share. */
#ifndef KS_EXPR_TREE_H
#define KS_EXPR_TREE_H
#include "generator/expr.h"

/* There are no unary operators: -x is -1 * x, ~x is -1 ^ x, and `not` is a choice. */
enum ks_op {
    KS_OP_CONSTANT,
    KS_OP_ITEM, /* a comprehension's variable, whose value is kept as a constant's is */
    KS_OP_PARAMETER,
    KS_OP_INPUT,
    KS_OP_ADD,
    KS_OP_SUBTRACT,
    KS_OP_MULTIPLY,
    KS_OP_DIVIDE,
    KS_OP_FLOOR_DIVIDE,
    KS_OP_MODULO,
    KS_OP_POWER,
    KS_OP_SHIFT_LEFT,
    KS_OP_SHIFT_RIGHT,
    KS_OP_BIT_AND,
    KS_OP_BIT_OR,
    KS_OP_BIT_XOR,
    KS_OP_LESS,
    KS_OP_AT_MOST,
    KS_OP_GREATER,
    KS_OP_AT_LEAST,
    KS_OP_EQUAL,
    KS_OP_UNEQUAL,
    KS_OP_IN,
    KS_OP_INDEX,
    KS_OP_AND,
    KS_OP_OR,
    KS_OP_CHOICE, /* the condition, then the two values */
    KS_OP_LIST,
    KS_OP_FOR, /* a list, a KS_OP_ITEM, and what gives a list for each item; those are joined */
    KS_OP_CALL /* on a list of the arguments */
};

/* One evaluation. After a fault it runs on with made-up values, so that no step need test for one.
 */
struct ks_frame {
    struct ks_variables variables;
    const char *fault; /* the first */
    GPtrArray *lists;  /* owns those that are worked out; where it is NULL, they fault */
    size_t item_count; /* of those lists */
    int64_t steps;     /* as in ks_expr_test_metered, less those items */
};

static inline struct ks_value ks_fault(struct ks_frame *frame, const char *fault)
{
    if (!frame->fault)
        frame->fault = fault;
    return ks_value_int(0);
}

#define KS_FAULT_OVERFLOW "the result does not fit a 64-bit integer"
#define KS_FAULT_LONG "a string is longer than " G_STRINGIFY(KS_EXPR_MAX_STRING) " bytes"

struct ks_function {
    const char *name;
    size_t least_arguments, most_arguments;
    bool takes_numbers; /* only */
    struct ks_value (*call)(const struct ks_value *arguments, size_t count, struct ks_frame *frame);
};

/* Ended by a NULL name. */
extern const struct ks_function ks_functions[];

/* Terms form a graph with no cycle: all uses of a formula share its term. */
struct ks_term {
    enum ks_op op;
    int slot;
    union {
        struct ks_value constant;
        struct ks_value_list *list; /* where a list's items are put */
        const struct ks_function *function;
    };
    struct ks_uses uses;
    int depth, size; /* as a tree, before constants were folded */
    size_t count;
    const struct ks_term *operands[];
};

struct ks_value ks_term_eval(const struct ks_term *term, struct ks_frame *frame);

/* Any operator from KS_OP_ADD to KS_OP_INDEX, on any values. */
struct ks_value ks_operate(enum ks_op op, struct ks_value a, struct ks_value b,
                           struct ks_frame *frame);

/* The same where the values are not both integers, and for KS_OP_IN and KS_OP_INDEX. */
struct ks_value ks_operate_mixed(enum ks_op op, struct ks_value a, struct ks_value b,
                                 struct ks_frame *frame);

/* + and * on lists, and the functions and the term that make them. */
struct ks_value ks_list_join(struct ks_value a, struct ks_value b, struct ks_frame *frame);
struct ks_value ks_list_repeat(struct ks_value list, int64_t times, struct ks_frame *frame);
struct ks_value ks_list_range(const struct ks_value *values, size_t count, struct ks_frame *frame);
struct ks_value ks_list_copy(const struct ks_value *values, size_t count, struct ks_frame *frame);
struct ks_value ks_list_comprehend(const struct ks_term *term, struct ks_frame *frame);

bool ks_is_true(struct ks_value value);

struct ks_name {
    const struct ks_node *node;
    struct ks_binding binding;
    const struct ks_term *term; /* once it has been used */
    bool is_compiling;
};

struct ks_scope {
    struct ks_doc *doc;    /* owns names, terms and expressions too */
    GHashTable *names;     /* to struct ks_name */
    struct ks_node *known; /* a list of the names in their order; NULL before the first */
    const char *parameter_names[KS_EXPR_MAX_SLOTS], *input_names[KS_EXPR_MAX_SLOTS];
    ks_scope_hook *hook;
    void *hook_context;
    int nesting; /* of the parsers at work */
    const char *lacked_name;
    GPtrArray *lists; /* of the last evaluation */
};

struct ks_expr {
    const struct ks_scope *scope;
    const struct ks_node *node;
    const struct ks_term *term;
};

/* A new term with room for `count` operands. */
struct ks_term *ks_term_create(struct ks_scope *scope, enum ks_op op, size_t count);
struct ks_term *ks_term_constant(struct ks_scope *scope, struct ks_value value);
struct ks_term *ks_term_variable(struct ks_scope *scope, enum ks_op op, int slot);

/* The term that `name` stands for in the expression `at`. */
const struct ks_term *ks_scope_resolve(struct ks_scope *scope, const char *name,
                                       const struct ks_node *at, struct ks_error *err);

/* `local`, which may be NULL, is the name of the input in `local_slot`. */
const struct ks_term *ks_term_parse(struct ks_scope *scope, const struct ks_node *node,
                                    const char *local, int local_slot, struct ks_error *err);
#endif
