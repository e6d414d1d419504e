/* campaign.h - a campaign, family or T1 file with all that it names, read once. */
#ifndef KS_CAMPAIGN_H
#define KS_CAMPAIGN_H
#include "generator/family.h"
#include "util/hash.h"

struct ks_node;

struct ks_sweep_shape {
    const char *json;  /* {"m":16,"n":4096,"k":4096}: one text per shape, however it was written */
    const char *place; /* "FILE:LINE" */
    double weight;     /* its calls, summed over its repeats; it may be 0, and is in no hash */
};

struct ks_sweep {
    struct ks_spec spec;
    /* Of the spec: it changes with anything that could change a result, but not with the shapes,
     * the files' location, or the comments and layout of a campaign or family file. */
    struct ks_hash hash;
    const char *name; /* the family's */
    const char *place;
    unsigned backends;                   /* 1 << enum ks_backend for each that has a source */
    const struct ks_sweep_shape *shapes; /* distinct, in the file's order; there may be none */
    size_t shape_count;
    const struct ks_node *definition; /* the spec's document, with its places in the user's files */
};

struct ks_campaign {
    const char *path;
    struct ks_hash hash;           /* of the sweeps' hashes and shapes */
    const struct ks_sweep *sweeps; /* with distinct hashes: equal sweeps pool their shapes */
    size_t sweep_count;
    int64_t budget; /* these two are what the file itself asks for; 0 for no limit */
    double time_limit_s;
    const char *const *notes; /* what a user should know before a run; NULL-terminated */
};

/* Read and check all that can be checked without a target: keys, expressions, files and shapes,
 * for every back end. Every failure is EINVAL, with file, line and cause. */
struct ks_campaign *ks_campaign_load(const char *path, struct ks_error *err);

/* An item of `shapes`, which may name a source of shapes such as a file. */
struct ks_shape_request {
    struct ks_doc *doc; /* owns any new nodes */
    const struct ks_node *entry;
    const struct ks_node *family, *choices; /* in normal form (schema.h); `choices` may be NULL */
};

/* Add a source's shapes to the list `shapes` and return 1; or return 0 for an item that is a shape
 * itself, or -1. */
typedef int ks_shape_source(const struct ks_shape_request *request, struct ks_node *shapes,
                            struct ks_error *err);

/* As ks_campaign_load, with `source`, which may be NULL, asked about each item of `shapes`. With
 * `only_spaces` only its spaces need be of use, so a T1 file's kernel is not looked at. */
struct ks_campaign *ks_campaign_load_with(const char *path, bool only_spaces,
                                          ks_shape_source *source, struct ks_error *err);
void ks_campaign_destroy(struct ks_campaign *campaign);
typedef struct ks_campaign ks_campaign;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_campaign, ks_campaign_destroy)

/* As ks_family_open, but errors of the family and of its problems name the user's own files and
 * lines. The campaign must outlive the family. */
struct ks_family *ks_sweep_open(const struct ks_sweep *sweep, const struct ks_target *target,
                                struct ks_error *err);
#endif
