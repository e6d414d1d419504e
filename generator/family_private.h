/* family_private.h - a family's compiled form, for the rest of the generator and for export/. */
#ifndef KS_FAMILY_PRIVATE_H
#define KS_FAMILY_PRIVATE_H
#include "generator/argument.h"
#include "generator/launch.h"
#include "generator/shape.h"

/* Instances in another tool's format. All is NULL where the family has none. */
struct ks_listing {
    const char *file, *count_file; /* plain names; the second may be NULL */
    const struct ks_expr *line;
};

struct ks_family {
    struct ks_family_facts facts;
    const struct ks_node *definition, *section;
    bool is_baseline;
    struct ks_doc *doc, *section_doc;
    struct ks_doc *spec_doc; /* holds the definition, unless a campaign does */
    struct ks_scope *scope;
    struct ks_space *space;
    struct ks_node *dims;         /* a list of names, in the order of their slots */
    const struct ks_node *shapes; /* while dimensions are being inferred; may be NULL */
    const struct ks_node *macro_names;
    const struct ks_expr **macros;
    GPtrArray *shape_constraints;
    guint binding_count; /* the first of those; the rest are the shortlist's */
    GArray *instances;   /* the first of them, once a problem has had to try its shortlist */
    bool has_more_instances;
    size_t argument_count, signature_count;
    struct ks_argument_rule arguments[KS_MAX_ARGUMENTS];
    struct ks_signature signatures[KS_MAX_ARGUMENTS];
    struct ks_launch_rules launches, reference_launches;
    const struct ks_expr *flops, *bytes, *sum_length, *rtol, *atol; /* or NULL */
    const struct ks_expr *instance_name;                            /* or NULL */
    struct ks_listing listing;
    bool uses_hardware; /* whether opening a problem does */
};

/* `definition` is a family in normal form (schema.h) that outlives the result. If it has no `dims`,
 * they are the unknown names that one of `shapes` gives, or with NULL all unknown names. */
struct ks_family *ks_family_compile(const struct ks_node *definition,
                                    const struct ks_target *target, const struct ks_node *shapes,
                                    struct ks_error *err);

/* Likewise, from a section that is already resolved (section.h). */
struct ks_family *ks_family_compile_section(const struct ks_node *definition,
                                            const struct ks_node *section,
                                            const struct ks_target *target,
                                            const struct ks_node *shapes, struct ks_error *err);

/* Copy the files that give its arguments' values, and compile its baselines. No problem can be
 * opened before this. */
int ks_family_complete(struct ks_family *family, const struct ks_spec *spec, struct ks_error *err);

/* Define the target's facts, the options, the dimensions and the formulas of `section`. */
int ks_family_define_names(struct ks_family *family, const struct ks_node *definition,
                           const struct ks_node *section, struct ks_error *err);

/* Each parameter's value, after checking an index that may have come from anywhere. */
int ks_family_values(const struct ks_family *family, int64_t instance, struct ks_value *values,
                     struct ks_error *err);
#endif
