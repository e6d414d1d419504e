/* tables.h - what the generated tables.c holds, and what it calls. */
#ifndef KS_DISPATCH_TABLES_H
#define KS_DISPATCH_TABLES_H
#include "../support/format.h"
#include "common.h"
#include "launch.h"
#include "value.h"

/* One of a family's arguments. */
struct parameter {
    const char *name, *type;
    struct ks_format format;
    enum ks_role role;
    int given; /* its place among the caller's arguments, or -1 */
    bool zeroed, is_withheld;
    const char *symbol;
    /* What scratch must hold before a kernel's first call, if anything. */
    value (*fill)(struct frame *f);
    bool fill_varies; /* with the element's offset */
    const char *content;
    size_t content_bytes;
};

/* Its value or size on one shape. */
struct argument {
    int64_t extent; /* of a buffer, in elements */
    int rank;
    int64_t sizes[KS_MAX_RANK], strides[KS_MAX_RANK];
    uint64_t scalar; /* in its own type, at the start of these bytes */
    struct ks_tensor_map map;
};

struct call {
    struct frame frame;
    const struct variant *variant;
    const struct sweep *sweep;
    struct argument arguments[KS_MAX_ARGUMENTS];
    struct ks_launch launches[KS_MAX_LAUNCHES];
    size_t launch_count;
};

struct sweep {
    const struct parameter *parameters;
    int parameter_count;
    struct ks_launch_limits limits;
    /* Fills in the call with the functions below, or leaves a fault in its frame. */
    void (*plan)(struct frame *f, struct call *call);
};

/* A list that the family leaves out is NULL. */
void require(struct frame *f, value verdict, const char *constraint);
void plan_scalar(struct call *call, int position, value number);
void plan_buffer(struct call *call, int position, int rank, const value *sizes,
                 const value *strides);
/* `rest` is the offset, the swizzle and the L2 promotion. */
void plan_map(struct call *call, int position, int of, int rank, const value *sizes,
              const value *strides, const value *box, const value *rest);
void plan_launch(struct call *call, int kernel, const value *grid, const value *block,
                 const value *cluster, value shared, value overlap);

/* A compiled unit: a module, or a shared object. */
struct code {
    const char *image, *end;
    const char *id;
    const char *symbols[KS_MAX_LAUNCHES + 1]; /* ends with NULL */
    bool is_library;
};

/* An instance, with what its sweep's expressions need of it. */
struct variant {
    const char *name;
    const struct sweep *sweep;
    int code;
    const value *constants;
    bool is_suspect; /* it was wrong, crashed or hung on some shape */
};

/* A shape that was swept. */
struct entry {
    const value *dims;
    int variant; /* or -1 if it has no winner */
};

struct model {
    const char *name, *arch;
    int64_t units;
};

struct table {
    struct model model;
    const struct variant *variants;
    int variant_count;
    const struct entry *entries;
    int entry_count;
    const double *places; /* for each entry and dimension, asinh of its number */
};

struct routine {
    const char *name;
    const char *const *dims;
    const char *kinds; /* a letter for each dimension: integer, real, bool or word */
    const struct table *tables;
    int table_count;
};

typedef int library_entry(void *const *values, void *stream);

extern const struct code codes[];
extern library_entry *_Atomic entries[]; /* for each code that is a library and has been loaded */
extern const int code_count;

/* The public functions' work. */
int run(const struct routine *routine, const value *dims, void *const *given,
        struct ksweep_workspace *workspace, void *stream);
int describe(const struct routine *routine, const value *dims, size_t *workspace_bytes,
             const char **kernel);
int load_all(const struct routine *routine);
const char *last_failure(void);
#endif
