/* dictionary.h - an instance of one space as an instance of another. Parameters are matched by
 * name. A number that the new space lacks becomes its nearest, and any other value its first; so
 * does that of a new parameter. */
#ifndef KS_DICTIONARY_H
#define KS_DICTIONARY_H
#include "generator/space.h"

struct ks_translation {
    int64_t index; /* which need not meet the constraints */
    bool is_exact; /* no value had to be replaced */
};

/* Its place, or -1. */
int ks_find_parameter(const struct ks_space *space, const char *name);

/* For g_ptr_array_unref. */
GPtrArray *ks_dictionary_create(const struct ks_space *from, const struct ks_space *to);
struct ks_translation ks_dictionary_translate(const GPtrArray *dictionary,
                                              const struct ks_space *from, int64_t index);
#endif
