/* library.h - vendors' shared libraries, loaded at run time so that we link to none of them. */
#ifndef KS_LIBRARY_H
#define KS_LIBRARY_H
#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

/* If the environment variable `variable` is set, open that path alone. Otherwise try each of
 * `names` through the loader, and then in each of `folders`; both lists end with NULL. A folder
 * such as "$ROCM_PATH/lib" is skipped when its variable is unset. The result is a handle of
 * dlopen's, or NULL with ENOENT. */
void *ks_library_open(const char *variable, const char *const *names, const char *const *folders,
                      struct ks_error *err);

/* `folder` with a leading $VARIABLE replaced, for g_free; NULL if that is unset or empty. */
char *ks_folder_expand(const char *folder);

struct ks_symbol {
    const char *name;
    size_t offset; /* of its function pointer in the table */
    bool optional; /* the pointer is NULL if the library lacks it */
};

/* Fill a struct of function pointers. Fails with ENOSYS, naming the symbol that is missing. */
int ks_library_bind(void *library, const struct ks_symbol *symbols, size_t count, void *table,
                    struct ks_error *err);
#endif
