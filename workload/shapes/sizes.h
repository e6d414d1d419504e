/* sizes.h - lists of whole numbers in a document. */
#ifndef KS_SIZES_H
#define KS_SIZES_H
#include "util/doc.h"

struct ks_sizes {
    const long *at;
    size_t count;
};

/* `node` is a number, a list of them, or an expression that gives either, such as 1,16 or
 * range(8, 65, 8). There must be one at least, each from `least` to `most`. `doc` owns them. */
int ks_sizes_read(struct ks_doc *doc, const struct ks_node *node, const char *what, long least,
                  long most, struct ks_sizes *sizes, struct ks_error *err);

/* The scalar `node` as one such number. */
int ks_size_read(const struct ks_node *node, const char *what, long least, long most, long *size,
                 struct ks_error *err);
#endif
