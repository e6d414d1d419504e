/* t1_private.h - what the parts of the T1 reader share. */
#ifndef KS_T1_PRIVATE_H
#define KS_T1_PRIVATE_H
#include "generator/t1.h"

struct ks_t1 {
    struct ks_doc *doc;
    const struct ks_node *kernel; /* the KernelSpecification */
    /* Its ProblemSize. Only Kernel Tuner reads that, so it tells whose conventions hold. */
    const struct ks_node *problem_size;
    struct ks_node *family;
    struct ks_node *parameters, *launch, *texts; /* of the family */
    GPtrArray *notes;
    struct ks_error *err;
};

/* The value of a key in any letter case. NULL if that is null or empty, or `map` is no map. */
const struct ks_node *ks_t1_get(const struct ks_node *map, const char *key);

/* Likewise, but it must be a single value. `what` names the map in the error. */
const struct ks_node *ks_t1_require(const struct ks_node *map, const char *key, const char *what,
                                    struct ks_error *err);

/* A list with the key's items, its one value, or nothing. */
const struct ks_node *ks_t1_list(struct ks_doc *doc, const struct ks_node *map, const char *key);

/* The position of the key's value among `words`, which end with NULL; `absent` if it is left out;
 * or -1. */
int ks_t1_word(struct ks_doc *doc, const struct ks_node *map, const char *key,
               const char *const *words, int absent, struct ks_error *err);

struct ks_node *ks_t1_text(struct ks_t1 *t1, const struct ks_node *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A new list or map under that key. */
struct ks_node *ks_t1_child(struct ks_t1 *t1, struct ks_node *map, const char *key,
                            enum ks_node_kind kind);

/* The expression, with each parameter's name standing for all of its values. */
const struct ks_node *ks_t1_over_values(struct ks_t1 *t1, const struct ks_node *expression);

/* Each adds its part to the family. The arguments need the launch. */
int ks_t1_read_space(struct ks_t1 *t1, const struct ks_node *root);
int ks_t1_read_source(struct ks_t1 *t1);
int ks_t1_read_launch(struct ks_t1 *t1);
int ks_t1_read_arguments(struct ks_t1 *t1);
#endif
