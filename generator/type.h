/* type.h - the element types of arguments. */
#ifndef KS_TYPE_H
#define KS_TYPE_H
#include <stdbool.h>

#include "kernels/support/format.h"

struct ks_type {
    const char *name;   /* "bf16" */
    const char *c_name; /* as a scalar argument, such as "long long"; NULL if it cannot be one */
    struct ks_format format;
};

static inline bool ks_type_is_integer(const struct ks_type *type)
{
    return type->format.encoding == KS_SIGNED || type->format.encoding == KS_UNSIGNED;
}

/* By name or common alias, in any letter case. NULL if there is none. */
const struct ks_type *ks_type_find(const char *name);

/* The types' own names, joined by ", ", for g_free. */
char *ks_type_names(void);
#endif
