/* differences.h - what changed between two runs of a shape, apart from its times. */
#ifndef KS_DIFFERENCES_H
#define KS_DIFFERENCES_H
#include "store/store.h"

/* How a ranking came about. It lasts as long as its store. */
struct ks_provenance {
    const struct ks_spec *spec;
    const char *backend;
    struct ks_pin pin;
    const char *driver, *device; /* the winner's, or "" */
};

struct ks_difference {
    char *what; /* "compiler", "source gemm.cu", "key cuda.parameters.stages" */
    char *before, *after;
    int64_t shapes;
};

struct ks_differences;

struct ks_differences *ks_differences_create(void);
void ks_differences_destroy(struct ks_differences *differences);

/* Count one shape. */
void ks_differences_add(struct ks_differences *differences, const struct ks_provenance *before,
                        const struct ks_provenance *after);

/* Of struct ks_difference, in the order first seen. */
const GPtrArray *ks_differences_list(const struct ks_differences *differences);
#endif
