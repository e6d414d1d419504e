/* embedded.h - the files of kernels/, built into the program. */
#ifndef KS_EMBEDDED_H
#define KS_EMBEDDED_H
#include <stddef.h>

struct ks_embedded {
    const char *path; /* below kernels/, such as "gemm/family.yaml" */
    const char *text; /* NUL-terminated */
};

/* Sorted by path, and ended by a NULL path. */
extern const struct ks_embedded ks_embedded_files[];

/* The file's text, or NULL. */
const char *ks_embedded_find(const char *path);
#endif
