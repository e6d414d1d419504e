/* embedded.h - the files of kernels/ and report/page/, built into the program. */
#ifndef KS_EMBEDDED_H
#define KS_EMBEDDED_H
#include <stddef.h>

struct ks_embedded {
    const char *path; /* below its folder, such as "gemm/family.yaml" */
    const char *text; /* NUL-terminated */
};

/* Of those two folders. Each is sorted by path, and ended by a NULL path. */
extern const struct ks_embedded ks_embedded_files[], ks_page_files[];

/* The text of a file of kernels/, or NULL. */
const char *ks_embedded_find(const char *path);
#endif
