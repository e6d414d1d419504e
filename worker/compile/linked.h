/* linked.h - the objects and libraries that a family's flags bring into its artifacts. */
#ifndef KS_LINKED_H
#define KS_LINKED_H
#include "util/hash.h"

/* Of the content of those named by an absolute path, or by -l in a folder of -L; "" if there are
 * none. `flags` ends with NULL. */
struct ks_hash ks_linked_hash(const char *const *flags);
#endif
