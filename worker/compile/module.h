/* module.h - what a compiled GPU module or library says about its kernels. */
#ifndef KS_MODULE_H
#define KS_MODULE_H
#include "generator/family.h"

/* The symbol of the function that the source calls `entry`, plain or mangled. It points into
 * `elf`. NULL if there is not exactly one. */
const char *ks_module_symbol(struct ks_bytes elf, const char *entry, struct ks_error *err);

/* From an AMD code object's note, or else from ptxas's report in `log`. */
struct ks_resources ks_module_resources(struct ks_bytes elf, const char *symbol, const char *log);

/* Likewise for a library: the most that any kernel takes whose symbol holds `part`. */
struct ks_resources ks_library_resources(struct ks_bytes elf, const char *part, const char *log);

/* Set the artifact's symbols, interned, and raise its resources: the shared memory is the entry's,
 * and the rest is the most that any of the recipe's kernels takes. */
int ks_module_inspect(struct ks_bytes elf, const struct ks_recipe *recipe, const char *log,
                      struct ks_artifact *artifact, struct ks_error *err);
#endif
