/* catalog.h - what an export holds: for each function and device model, a kernel for each shape. */
#ifndef KS_EXPORT_CATALOG_H
#define KS_EXPORT_CATALOG_H
#include <stdio.h>

#include "report/subject.h"

/* A family as it was compiled for one model. */
struct ks_catalog_sweep {
    int number; /* from 1 */
    const struct ks_family *family;
    const struct ks_spec *spec;
    const struct ks_model *model;
    struct ks_stored_build build; /* its sweep, arch and pin */
    bool is_recorded;
};

struct ks_catalog_kernel {
    struct ks_catalog_sweep *sweep;
    int64_t instance;
    char *name;      /* once it is chosen */
    guint number;    /* then, its place in its table */
    bool is_suspect; /* it was wrong, crashed or hung on some shape */
    GArray *bids;    /* struct ks_bid: its times in us, by the table's shapes */
};

struct ks_catalog_shape {
    guint number; /* its place in its table */
    char *label;
    struct ks_setting *dims;
    double weight;
    struct ks_catalog_kernel *winner, *kernel; /* each may be NULL */
    double winner_us, time_us;
    char *provisional; /* why the winner may yet change, or NULL */
    char *failure;     /* why there is no kernel, or NULL */
};

struct ks_catalog_table {
    const struct ks_model *model;
    GPtrArray *shapes;
    GPtrArray *candidates; /* the kernels that have a bid */
    GPtrArray *kernels;    /* those that some shape has */
    /* Weight times time over the shapes that have a kernel: of those, and of the winners. */
    double total_us, winners_us;
    bool is_least; /* no other choice of as many kernels loses less */
};

/* The sweeps of one family that have the same options and the same arguments. */
struct ks_catalog_function {
    const char *name;               /* in C */
    const struct ks_family *family; /* of the first of them */
    size_t dim_count;
    GPtrArray *tables;
};

struct ks_catalog_options {
    const char *name; /* of the library: an identifier */
    int64_t campaign; /* 0 for the latest */
    unsigned backends;
    int64_t most_kernels; /* in each table; 0 for all winners */
};

struct ks_catalog {
    struct ks_store *store;
    struct ks_catalog_options options;
    GPtrArray *functions, *sweeps;
    int64_t without_kernel; /* of all tables' shapes */
};

/* `store` must outlive it. EINVAL if no ranking is of the back ends. */
struct ks_catalog *ks_catalog_read(struct ks_store *store, const struct ks_catalog_options *options,
                                   struct ks_error *err);
void ks_catalog_destroy(struct ks_catalog *catalog);
typedef struct ks_catalog ks_catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_catalog, ks_catalog_destroy)

/* The last step of ks_catalog_read: give the shapes their kernels, `most` of them at most unless
 * that is 0. Returns how many shapes get none. */
int64_t ks_catalog_choose(struct ks_catalog_table *table, int64_t most);

/* The share by which a table's kernels are slower than its winners, or NAN. */
double ks_catalog_loss(const struct ks_catalog_table *table);

#define KS_CATALOG_START "{\"ksweep_export\":1,\"tables\":["
void ks_catalog_write_json(const struct ks_catalog *catalog, FILE *out);
void ks_catalog_write_summary(const struct ks_catalog *catalog, FILE *out);
#endif
