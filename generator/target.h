/* target.h - what code is compiled for, and the facts that follow from that alone. */
#ifndef KS_TARGET_H
#define KS_TARGET_H
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

enum ks_backend { KS_BACKEND_CPU, KS_BACKEND_CUDA, KS_BACKEND_HIP, KS_BACKEND_COUNT };

/* A machine uses the first of these that has a device. */
extern const enum ks_backend ks_backend_order[KS_BACKEND_COUNT];

const char *ks_backend_name(enum ks_backend backend);
/* The back end of that name, in any letter case, or -1. */
int ks_backend_find(const char *name);

struct ks_target {
    enum ks_backend backend;
    char arch[64];      /* as the device has it: "gfx942:sramecc+:xnack-", "sm_90a", "x86-64-v3" */
    char processor[64]; /* the same up to any colon; `arch` in expressions */
    int64_t wave_size;  /* 1 on a CPU */
    int64_t max_shared_bytes; /* per block; 0 on a CPU */
    int64_t vector_bytes;     /* of a CPU's widest registers; 16 on a GPU */
    /* Dense FLOPs per unit and clock cycle, by operand width; 0 where unknown. */
    int64_t unit_flops_32, unit_flops_16, unit_flops_8;
    /* Memory transfers per reported memory clock cycle. */
    int64_t memory_rate;
    /* A last-level cache that the runtime's L2 size leaves out. */
    int64_t hidden_cache_bytes;
    bool has_exact_limits; /* and not just its vendor's least */
};

/* The back end follows from the name: gfx*, sm_*, or x86-64, x86-64-v3, x86-64-v4, aarch64 and
 * "generic" for other CPUs. "cpu" is this host's. "sm_90" means sm_90a. An architecture that is
 * well formed but newer than our table gets its vendor's least limits. EINVAL for anything else. */
int ks_target_parse(const char *arch, struct ks_target *target, struct ks_error *err);

/* Whether it has clusters, tensor maps and overlapping launches. */
bool ks_target_is_sm90_or_later(const struct ks_target *target);
#endif
