/* messages.h - the frames between a pool and its compiler processes.
 *
 *     WARM                        no answer
 *     PLAN                        no answer; what follows is about this plan
 *     PROBE  ->  DONE
 *     UNIT   ->  DONE             it was in the cache, or cannot be built
 *     UNIT   ->  KEYED            then the pool sends COMPILE, or any other work
 *     COMPILE -> DONE ...         one for each of its units, in order
 */
#ifndef KS_COMPILE_MESSAGES_H
#define KS_COMPILE_MESSAGES_H
#include "proto/codec.h"
#include "worker/compile/batch.h"

enum ks_compile_kind {
    KS_COMPILE_WARM,    /* struct ks_compile_warm */
    KS_COMPILE_PLAN,    /* struct ks_compile_plan */
    KS_COMPILE_PROBE,   /* int64_t, unused */
    KS_COMPILE_UNIT,    /* int64_t */
    KS_COMPILE_COMPILE, /* struct ks_compile_order */
    KS_COMPILE_KEYED,   /* struct ks_compile_result, with only the artifact's id */
    KS_COMPILE_DONE,    /* struct ks_compile_result */
    KS_COMPILE_KINDS
};

/* Load the compiler that a plan for this back end will most likely use. */
struct ks_compile_warm {
    int64_t backend;
    bool is_early; /* there is time to run it once, too */
};

struct ks_compile_plan {
    const char *folder; /* scratch.h */
    const char *arch;
    struct ks_spec spec;
    struct ks_toolchain toolchain; /* empty until it has been probed */
};

/* The unit that was last keyed; or any keyed instances of a plan with a prelude, at most
 * KS_MOST_BATCHED. */
struct ks_compile_order {
    const struct ks_keyed_unit *units;
    size_t count;
    bool is_plain; /* use no precompiled header */
};

struct ks_compile_result {
    int64_t verdict; /* enum ks_verdict */
    const char *cause, *log;
    struct ks_artifact artifact;
    struct ks_toolchain toolchain; /* of a probe */
    bool cached;
    double compile_s;
    bool is_spent;      /* the process should be replaced */
    int64_t blame;      /* enum ks_blame */
    int64_t peak_bytes; /* of a compiler that succeeded */
};

extern const struct ks_layout ks_toolchain_layout;
extern const struct ks_layout *const ks_compile_layouts[KS_COMPILE_KINDS];

GBytes *ks_compile_encode(enum ks_compile_kind kind, const void *body);
#endif
