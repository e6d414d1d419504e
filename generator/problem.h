/* problem.h - a family on one shape and one device model: its buffers, and how to call it. */
#ifndef KS_PROBLEM_H
#define KS_PROBLEM_H
#include "generator/family.h"
#include "generator/type.h"
#include "kernels/dispatch/launch.h"

struct ks_problem;

/* `shape` is a JSON object as in struct ks_sweep_shape. Evaluates all that does not depend on the
 * instance. `family` must outlive the problem. */
struct ks_problem *ks_problem_open(const struct ks_family *family, const char *shape, int64_t units,
                                   struct ks_error *err);
void ks_problem_destroy(struct ks_problem *problem);
typedef struct ks_problem ks_problem;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_problem, ks_problem_destroy)

struct ks_problem_facts {
    const struct ks_setting *dims;
    size_t dim_count;
    const struct ks_setting *named_dims; /* less those at a quiet default */
    size_t named_count;
    const char *label;   /* "m=16 n=4096 k=4096" */
    double flops, bytes; /* 0 where the family gives none */
    double sum_length;   /* given or derived; at least 1 */
    bool has_tolerance;  /* the family's own, in rtol and atol */
    double rtol, atol;
    int operand_bits;     /* of the narrowest input's elements (or output's, with no input) */
    int64_t input_bytes;  /* of all `in` and `inout` buffers */
    int64_t output_bytes; /* of all `out` and `inout` buffers */
};

const struct ks_problem_facts *ks_problem_facts(const struct ks_problem *problem);

/* As ks_family_resolve; the result belongs to `problem`. NULL if the baseline's arguments cannot be
 * evaluated. ks_problem_allows and ks_problem_call do this themselves. */
const struct ks_problem *ks_problem_resolve(const struct ks_problem *problem, int64_t *index,
                                            struct ks_error *err);

/* Whether the constraints and shortlist that use the shape or device allow this instance, and a
 * GPU's limits allow its launches and tensor maps. Returns 1; or 0 with what failed in
 * `constraint`, as text that can follow "the constraint "; or -1. */
int ks_problem_allows(const struct ks_problem *problem, int64_t instance, const char **constraint,
                      struct ks_error *err);

/* Likewise, but on 0 `cause` is an outcome's whole cause, for g_free. */
int ks_problem_admits(const struct ks_problem *problem, int64_t instance, char **cause,
                      struct ks_error *err);

/* As ks_problem_allows, without the shortlist: whether the instance can run at all. */
int ks_problem_supports(const struct ks_problem *problem, int64_t instance, const char **constraint,
                        struct ks_error *err);

/* False only if a constraint that does not use `units` rules the instance out, and so does on every
 * device of the target. */
bool ks_problem_may_allow(const struct ks_problem *problem, int64_t instance);

enum ks_fill_kind {
    KS_FILL_NONE,    /* `out`, and `scratch` without a fill */
    KS_FILL_UNIFORM, /* from min to max; a constant has them equal */
    KS_FILL_NORMAL,
    KS_FILL_FORMULA /* or a file; see ks_problem_given */
};

/* A name, type and role: the same for every shape and instance. */
struct ks_signature {
    const char *name;
    const struct ks_type *type; /* for a tensor map, its buffer's */
    enum ks_role role;
};

/* Of the arguments that are passed to the entry. */
const struct ks_signature *ks_family_signature(const struct ks_family *family, size_t *count);

struct ks_argument {
    struct ks_signature signature;
    /* A scalar, stored as its own type at the start of these bytes. Out of range is an error. */
    _Alignas(8) unsigned char scalar[8];
    /* A buffer. Sizes are at least 1, except that scratch may be empty. */
    int rank;
    int64_t sizes[KS_MAX_RANK], strides[KS_MAX_RANK];
    int64_t count;  /* of elements */
    int64_t extent; /* one past the last element's offset; above `count` where there are gaps */
    enum ks_fill_kind fill;
    double fill_min, fill_max;
    bool zeroed;
    bool has_expected;  /* values that replace what the reference leaves in it */
    const char *symbol; /* a module's variable that gets a copy of it, or NULL */
    bool is_withheld;   /* from the entry, which has no parameter for it */
    struct ks_tensor_map map;
};

/* Only scalars, scratch sizes, tensor maps and launches differ between the calls of one problem. */
struct ks_call {
    struct ks_argument arguments[KS_MAX_ARGUMENTS];
    size_t count;
    struct ks_launch launches[KS_MAX_LAUNCHES]; /* those that are made, in order */
    size_t launch_count;                        /* 0 for a library */
};

/* The call of an instance, or of KS_UNIT_REFERENCE. In a family with no reference that is the
 * first instance's, which still describes the buffers. */
int ks_problem_call(const struct ks_problem *problem, int64_t instance, struct ks_call *call,
                    struct ks_error *err);

/* Fails, with EINVAL and no place, if running and checking the shape needs more memory than the
 * device can spare. */
int ks_problem_check_memory(const struct ks_problem *problem, const char *device,
                            int64_t memory_bytes, struct ks_error *err);

enum ks_given { KS_GIVEN_FILL, KS_GIVEN_EXPECTED, KS_GIVEN_COUNT };

/* Store `count` elements, from the offset `first` on, of the values that a formula or a file gives
 * the argument at `position`. Fails for one that its type cannot hold. */
int ks_problem_given(const struct ks_problem *problem, size_t position, enum ks_given which,
                     int64_t first, int64_t count, void *elements, struct ks_error *err);
#endif
