/* module.h - what a compiled GPU module or library says about its kernels. */
#ifndef KS_MODULE_H
#define KS_MODULE_H
#include "record/record.h"
#include "util/error.h"

/* The symbol of the function that the source calls `entry`, plain or mangled. It points into
 * `elf`. NULL if there is not exactly one. */
const char *ks_module_symbol(struct ks_bytes elf, const char *entry, struct ks_error *err);

/* From an AMD code object's note, or else from ptxas's report in `log`. */
struct ks_resources ks_module_resources(struct ks_bytes elf, const char *symbol, const char *log);

/* Likewise for a library: the most that any kernel takes whose symbol holds `part`. */
struct ks_resources ks_library_resources(struct ks_bytes elf, const char *part, const char *log);
#endif
