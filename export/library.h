/* library.h - a catalog as a folder that builds a C library. docs/export.md describes it. */
#ifndef KS_EXPORT_LIBRARY_H
#define KS_EXPORT_LIBRARY_H
#include "export/catalog.h"

/* The folder must be new, empty, or an earlier export, whose files are replaced. Returns how many
 * units' code is not in the cache, and is left for `make` to compile; or -1. */
int ks_library_write(const struct ks_catalog *catalog, const char *folder, struct ks_error *err);
#endif
