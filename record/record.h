/* record.h - the plain facts that pass between the layers: from a worker over the wire, into the
 * store and out in a report. No record owns its strings or arrays. */
#ifndef KS_RECORD_H
#define KS_RECORD_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These numbers are in the store and on the wire. */
enum ks_status {
    KS_OK,
    KS_WRONG,
    KS_COMPILE_ERROR,
    KS_UNSUPPORTED,
    KS_CRASH,
    KS_TIMEOUT,
    KS_SKIPPED,
    KS_STATUS_COUNT
};

const char *ks_status_name(int64_t status);

/* An instance is named by its index in the product of its parameters' values. A *unit* is what is
 * compiled: an instance with its run-time parameters at their first values, or one of these. */
#define KS_UNIT_REFERENCE (-1)
#define KS_UNIT_SUPPORT (-2) /* the kernels that fill and check buffers on a GPU */

/* A baseline's *variants*, one for each choice of its run-time parameters, are named like instances
 * by the indexes from here down. Its unit is its first variant. */
#define KS_FIRST_BASELINE (-3)
#define KS_MAX_BASELINES 8
#define KS_MAX_VARIANTS 64

static inline bool ks_is_baseline(int64_t index)
{
    return index <= KS_FIRST_BASELINE &&
           index > KS_FIRST_BASELINE - KS_MAX_BASELINES * KS_MAX_VARIANTS;
}

static inline int64_t ks_baseline_index(size_t place, int64_t variant)
{
    return KS_FIRST_BASELINE - (int64_t)place * KS_MAX_VARIANTS - variant;
}

/* Among its family's baselines. */
static inline size_t ks_baseline_place(int64_t index)
{
    return (size_t)(KS_FIRST_BASELINE - index) / KS_MAX_VARIANTS;
}

struct ks_bytes {
    const void *data;
    size_t size;
};

struct ks_file {
    const char *path; /* relative, with no ".." */
    struct ks_bytes content;
};

/* A sweep without its shapes: all that is needed to open its family anywhere. */
struct ks_spec {
    const char *document; /* the family with the campaign's choices applied, as JSON */
    const struct ks_file *files;
    size_t file_count;
};

/* A kind of device. Name, back end, architecture and units identify it. */
struct ks_model {
    const char *name;
    const char *backend; /* "cpu", "cuda" or "hip" */
    const char *arch;    /* "x86-64-v3", "sm_90a", "gfx942:sramecc+:xnack-" */
    int64_t units;       /* cores, SMs or CUs */
    int64_t memory_bytes;
    /* Per second, for operands of that many bits; 0 where unknown. */
    double peak_flops_32, peak_flops_16, peak_flops_8, peak_bytes;
    /* No kernel can pass the peaks times this. It is 1 on a GPU; a CPU's peaks are one core's. */
    double peak_margin;
    double clock_mhz, memory_clock_mhz; /* the highest, as the driver gives them; 0 if unknown */
};

bool ks_model_equal(const struct ks_model *a, const struct ks_model *b);

/* How a sweep is compiled for a target. Results under different pins are never compared. */
struct ks_pin {
    const char *compiler; /* name and version */
    const char *flags;    /* all of them, quoted as for a shell */
    const char *headers;  /* a hash of the headers used from absolute include folders, or "" */
};

/* How the pin's compiler begins in a ranking that replays a record. */
#define KS_RECORDED_PREFIX "times recorded in "

/* NULL if the pins are equal, else the first difference in words, for g_free. */
char *ks_pin_difference(const struct ks_pin *pinned, const struct ks_pin *offered);

/* A copy whose texts last for ever. */
struct ks_pin ks_pin_intern(const struct ks_pin *pin);

/* Each is -1 where it does not apply or is unknown. */
struct ks_resources {
    int64_t registers;    /* per thread */
    int64_t shared_bytes; /* LDS per block: static in an artifact, with dynamic in an outcome */
    int64_t spill_bytes;  /* per thread */
};

struct ks_artifact {
    const char *blob;   /* the hash of its bytes (util/blobs.h) */
    const char *id;     /* its cache key, which a library also states when it is loaded */
    const char *symbol; /* the name to look up; after spaces, those of a module's later kernels */
    struct ks_resources resources;
};

/* A copy whose texts last for ever. */
struct ks_artifact ks_artifact_intern(const struct ks_artifact *artifact);

/* The finals check the leaders on inputs that they have not seen. The heats are number 0. */
static inline int64_t ks_finals_seed(int64_t seed, int64_t finals)
{
    return seed ^ finals << 40;
}

/* The median, and the interval that holds the true median with 95% confidence. With fewer than six
 * samples the interval is their range. */
struct ks_timing {
    double median_us, low_us, high_us;
    int64_t samples;
};

/* The lesser of two times, where 0 stands for none yet. */
static inline double ks_least_known(double known_us, double us)
{
    return known_us > 0 && known_us < us ? known_us : us;
}

/* What became of one instance on one shape. */
struct ks_outcome {
    int64_t instance;
    int64_t status;     /* enum ks_status */
    const char *cause;  /* one line, the same for failures of one kind; "" when ok */
    const char *detail; /* this instance's particulars, such as a compiler's log; may be "" */
    struct ks_timing timing;
    double error; /* the worst element's error as a share of its tolerance */
    struct ks_resources resources;
};

/* How the cause of an `unsupported` outcome begins where the family itself left the instance out
 * for the shape, so that nothing ran. The rule follows. */
#define KS_CAUSE_RULED_OUT "the shape fails the constraint "
#define KS_CAUSE_OFF_SHORTLIST "not tried, as it is off the shortlist for this shape: "

bool ks_outcome_is_left_out(const struct ks_outcome *outcome);
#endif
