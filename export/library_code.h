/* library_code.h - the generated parts of a library: its header, and dispatch/tables.c. */
#ifndef KS_LIBRARY_CODE_H
#define KS_LIBRARY_CODE_H
#include "export/catalog.h"

/* A unit that the library holds, in the file code/SWEEP-UNIT.bin. */
struct ks_shipped_unit {
    const struct ks_catalog_sweep *sweep;
    int64_t unit;
    struct ks_artifact artifact; /* with interned texts */
};

typedef struct ks_library_code {
    char *header, *tables;
    GArray *units; /* of struct ks_shipped_unit */
} ks_library_code;

/* Clear `code` afterwards, even on failure. */
int ks_library_code_make(const struct ks_catalog *catalog, ks_library_code *code,
                         struct ks_error *err);
void ks_library_code_clear(ks_library_code *code);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_library_code, ks_library_code_clear)

/* For g_free. */
char *ks_shipped_unit_path(const struct ks_shipped_unit *unit);
#endif
