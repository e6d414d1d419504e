/* public_code.h - a function of the library as its users see it. */
#ifndef KS_PUBLIC_CODE_H
#define KS_PUBLIC_CODE_H
#include "export/catalog.h"

/* A letter for each dimension as in a `struct routine`, going by the shapes. For g_free. EINVAL for
 * a dimension with both words and numbers. */
char *ks_function_kinds(const struct ks_catalog_function *function, struct ks_error *err);

/* Append the declarations to `header`, and to `code` the definitions, which need the `struct
 * routine` called `routine`. */
void ks_public_code(const struct ks_catalog_function *function, const char *kinds,
                    const char *routine, GString *header, GString *code);
#endif
