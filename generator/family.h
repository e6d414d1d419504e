/* family.h - a sweep's family, opened for one target. docs/families.md has the file format.
 *
 * Errors of input are EINVAL and begin with "FILE:LINE: ". Nothing here does I/O. */
#ifndef KS_FAMILY_H
#define KS_FAMILY_H
#include <stdbool.h>

#include "generator/space.h"
#include "generator/target.h"
#include "record/record.h"

struct ks_family;

/* Fails for a target that the family has no source for, and for a spec that is malformed in any
 * way, such as a file whose path leaves the bundle. `spec` need not outlive the call. */
struct ks_family *ks_family_open(const struct ks_spec *spec, const struct ks_target *target,
                                 struct ks_error *err);
void ks_family_destroy(struct ks_family *family);
typedef struct ks_family ks_family;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_family, ks_family_destroy)

struct ks_setting {
    const char *name;
    struct ks_value value;
};

/* What to compile. Paths are those of the spec's files. */
struct ks_recipe {
    const char *source, *entry;
    const char *reference_source, *reference_entry; /* NULL with no reference */
    /* The kernels under `then`; each list ends with NULL. */
    const char *const *later_entries, *const *reference_later_entries;
    bool is_library;
    bool is_foreign;      /* a baseline's, which does not share the family's compiler and flags */
    const char *compiler; /* or NULL for the default */
    const char *const *flags;   /* NULL-terminated */
    const char *const *include; /* NULL-terminated: absolute, or relative to the bundle's root */
    const char *prelude;        /* or NULL */
};

struct ks_family_facts {
    const char *name;
    struct ks_target target;
    const struct ks_setting *options; /* as the campaign chose them */
    size_t option_count;
    struct ks_recipe recipe;
    bool warm_cache;
    const struct ks_family *baselines[KS_MAX_BASELINES]; /* whose instances are their variants */
    size_t baseline_count;
};

const struct ks_family_facts *ks_family_facts(const struct ks_family *family);
const struct ks_space *ks_family_space(const struct ks_family *family);

/* For the index of one of its baselines' variants: that baseline, with `index` changed to the
 * variant's own. Otherwise `family`. */
const struct ks_family *ks_family_resolve(const struct ks_family *family, int64_t *index);

/* The instance whose macros and launch a unit has: for KS_UNIT_REFERENCE the space's first, and
 * for an instance itself. Fails if the space is empty. */
int ks_family_instance_of(const struct ks_family *family, int64_t unit, int64_t *instance,
                          struct ks_error *err);

/* Append "#define NAME VALUE\n" for each compile-time parameter and macro of the instance. */
int ks_family_macros(const struct ks_family *family, int64_t instance, GString *text,
                     struct ks_error *err);

/* Append the instance's name: the family's, then each parameter's value, joined by "_" as in
 * scale_unroll4_chunk128. After an `instance_name` come only the parameters that it leaves out and
 * that vary. A baseline's variant has the baseline's name, and its parameters that vary. */
void ks_family_instance_name(const struct ks_family *family, int64_t instance, GString *text);
#endif
