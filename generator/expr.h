/* expr.h - expressions with Python's syntax and arithmetic, compiled once against a scope of names.
 *
 * Errors are EINVAL and begin with the expression's "FILE:LINE: ". One scope's expressions must not
 * be evaluated by two threads at once. */
#ifndef KS_EXPR_H
#define KS_EXPR_H
#include "generator/value.h"
#include "util/doc.h"

#define KS_EXPR_MAX_SLOTS 64  /* of each kind */
#define KS_EXPR_MAX_DEPTH 400 /* these two with all formulas written out */
#define KS_EXPR_MAX_TERMS 100000
#define KS_EXPR_MAX_STRING 4096   /* bytes in a string that an expression makes */
#define KS_EXPR_MAX_ITEMS 1000000 /* in all the lists that one evaluation works out */

/* What an expression's value may depend on. Bit n of a mask stands for slot n. */
struct ks_uses {
    uint64_t parameters, inputs;
    bool target; /* a constant that is marked so */
};

enum ks_binding_kind {
    KS_BIND_CONSTANT,
    KS_BIND_PARAMETER, /* a variable that a space sets */
    KS_BIND_INPUT,     /* any other variable */
    KS_BIND_FORMULA    /* another expression, compiled on first use */
};

struct ks_binding {
    enum ks_binding_kind kind;
    bool is_default;          /* another definition of the name replaces this one */
    struct ks_value constant; /* for a parameter, the list that values() gives */
    bool is_of_target;
    int slot;
    const struct ks_node *formula;
};

/* Owns its expressions. The nodes given to it must outlive it. */
struct ks_scope;
struct ks_expr;

struct ks_scope *ks_scope_create(void);
void ks_scope_destroy(struct ks_scope *scope);
typedef struct ks_scope ks_scope;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_scope, ks_scope_destroy)

/* Fails unless the scalar `name` is an identifier, no keyword, and new. A name with no definition
 * that is a type's stands for that string. */
int ks_scope_define(struct ks_scope *scope, const struct ks_node *name, struct ks_binding binding,
                    struct ks_error *err);
/* Likewise for each name and formula of a map, which may be NULL. */
int ks_scope_define_formulas(struct ks_scope *scope, const struct ks_node *map,
                             struct ks_error *err);
bool ks_scope_has(const struct ks_scope *scope, const char *name);

/* Called for each use of a name that has no definition or just a default one, which it may then
 * define. `has_meaning` tells whether the name would do without. Returns 0 or -1. */
typedef int ks_scope_hook(void *context, const struct ks_node *name, bool has_meaning,
                          struct ks_error *err);
void ks_scope_set_hook(struct ks_scope *scope, ks_scope_hook *hook, void *context);

/* A list of the defined names, or NULL if there are none. */
const struct ks_node *ks_scope_names(const struct ks_scope *scope);

/* The unknown name for which the last compilation failed, or NULL. */
const char *ks_scope_lacked_name(const struct ks_scope *scope);

int ks_check_identifier(const struct ks_node *name, struct ks_error *err);

/* Compile the text of a scalar node. */
const struct ks_expr *ks_expr_compile(struct ks_scope *scope, const struct ks_node *node,
                                      struct ks_error *err);
/* Likewise, with one more input that only this text sees and that hides any other of its name. */
const struct ks_expr *ks_expr_compile_with(struct ks_scope *scope, const struct ks_node *node,
                                           const char *name, int slot, struct ks_error *err);

/* Compile the value of a key that `map` need not have; then `expr` is set to NULL. */
int ks_expr_compile_key(struct ks_scope *scope, const struct ks_node *map, const char *key,
                        const struct ks_expr **expr, struct ks_error *err);

/* Compile each item of a list, which may be NULL. */
int ks_expr_compile_list(struct ks_scope *scope, const struct ks_node *list,
                         const struct ks_expr **exprs, struct ks_error *err);

const struct ks_node *ks_expr_node(const struct ks_expr *expr);
struct ks_uses ks_expr_uses(const struct ks_expr *expr);

/* Fail with "WHAT cannot depend on 'NAME'" if the expression uses one of the `banned` variables. */
int ks_expr_forbid(const struct ks_expr *expr, struct ks_uses banned, const char *what,
                   struct ks_error *err);

/* The variables, by slot. Only those that the expression uses need be set. */
struct ks_variables {
    const struct ks_value *parameters, *inputs;
};

/* A list in `value` lasts until the scope's next evaluation. */
int ks_expr_eval(const struct ks_expr *expr, struct ks_variables variables, struct ks_value *value,
                 struct ks_error *err);

/* 1 if the value is true, 0 if not, or -1. */
int ks_expr_test(const struct ks_expr *expr, struct ks_variables variables, struct ks_error *err);

/* Likewise, with no error text. `steps` grows by one, and by one for each operator that is applied
 * and each item or character that is searched or made. */
int ks_expr_test_metered(const struct ks_expr *expr, struct ks_variables variables, int64_t *steps);

/* The value must be a whole number from `least` to `most`, or `integer` is left as it is. `what`
 * names it in the error. */
int ks_expr_integer(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                    int64_t least, int64_t most, int64_t *integer, struct ks_error *err);

/* The value must be a finite number, not below `least`. */
int ks_expr_real(const struct ks_expr *expr, struct ks_variables variables, const char *what,
                 double least, double *real, struct ks_error *err);

/* Set the error "FILE:LINE: CAUSE, in 'TEXT' with a=1, b=2". Returns -1. */
#define ks_expr_fail(...) (ks_expr_error(__VA_ARGS__), -1)
void ks_expr_error(const struct ks_expr *expr, struct ks_variables variables, struct ks_error *err,
                   const char *format, ...) __attribute__((format(printf, 4, 5)));

/* A scalar as the bool, integer or float that it looks like, or else as a string. */
struct ks_value ks_literal(const struct ks_node *node);

/* The same, but arithmetic on numbers, such as 4*1024, is worked out, and a whole float becomes an
 * integer. */
int ks_literal_fold(const struct ks_node *node, struct ks_value *value, struct ks_error *err);

/* The value of an expression with no names, as a list of scalars. One value gives a list of one. */
const struct ks_node *ks_literal_list(struct ks_doc *doc, const struct ks_node *node,
                                      struct ks_error *err);

/* `node`, unless it, or its only item, is a `range(...)` or a comprehension: then that list. */
const struct ks_node *ks_literal_spread(struct ks_doc *doc, const struct ks_node *node,
                                        struct ks_error *err);
#endif
