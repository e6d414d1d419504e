#include "generator/target.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/dispatch/host.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

const enum ks_backend ks_backend_order[] = {KS_BACKEND_HIP, KS_BACKEND_CUDA, KS_BACKEND_CPU};

static const char *const backend_names[KS_BACKEND_COUNT] = {"cpu", "cuda", "hip"};

/* The first row whose pattern matches the whole processor name applies. */
static const struct hardware {
    const char *pattern;
    enum ks_backend backend;
    int64_t wave_size, max_shared_bytes, vector_bytes;
    int64_t unit_flops_32, unit_flops_16, unit_flops_8;
    int64_t memory_rate, hidden_cache_bytes;
} hardware[] = {
    /* Two fused multiply-add pipes, or before those one adder and one multiplier. */
    {"x86-64-v4", KS_BACKEND_CPU, 1, 0, 64, 64},
    {"x86-64-v3", KS_BACKEND_CPU, 1, 0, 32, 32},
    {"x86-64(-v2)?", KS_BACKEND_CPU, 1, 0, 16, 8},
    {"aarch64|generic", KS_BACKEND_CPU, 1, 0, 16},

    {"sm_7[02]", KS_BACKEND_CUDA, 32, 96 * KIB, 16, 128, 1024, 0, 2},
    {"sm_75", KS_BACKEND_CUDA, 32, 64 * KIB, 16, 128, 1024, 0, 2},
    {"sm_80", KS_BACKEND_CUDA, 32, 163 * KIB, 16, 128, 2048, 0, 2},
    {"sm_8[69]", KS_BACKEND_CUDA, 32, 99 * KIB, 16, 256, 0, 0, 2},
    {"sm_87", KS_BACKEND_CUDA, 32, 163 * KIB, 16, 256, 0, 0, 2},
    {"sm_90a", KS_BACKEND_CUDA, 32, 227 * KIB, 16, 256, 4096, 8192, 2},
    {"sm_10[03][af]?", KS_BACKEND_CUDA, 32, 227 * KIB, 16, 256, 0, 0, 2},
    {"sm_12[01][af]?", KS_BACKEND_CUDA, 32, 99 * KIB, 16, 256, 0, 0, 2},
    {"sm_[1-9][0-9]{1,2}[af]?", KS_BACKEND_CUDA, 32, 48 * KIB, 16, 0, 0, 0, 2},

    /* The fp32 rates are those of the matrix cores. */
    {"gfx90a", KS_BACKEND_HIP, 64, 64 * KIB, 16, 256, 1024, 0, 2},
    {"gfx942", KS_BACKEND_HIP, 64, 64 * KIB, 16, 256, 2048, 4096, 4, 256 * MIB},
    {"gfx950", KS_BACKEND_HIP, 64, 160 * KIB, 16, 256, 4096, 8192, 4, 256 * MIB},
    {"gfx1[0-9][0-9a-f]{2}", KS_BACKEND_HIP, 32, 64 * KIB, 16},
    {"gfx[6-9][0-9a-f]{2}", KS_BACKEND_HIP, 64, 64 * KIB, 16},
};

const char *ks_backend_name(enum ks_backend backend)
{
    return backend_names[backend];
}

int ks_backend_find(const char *name)
{
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        if (g_ascii_strcasecmp(name, backend_names[backend]) == 0)
            return backend;
    return -1;
}

static const struct hardware *find_hardware(const char *arch)
{
    for (const struct hardware *row = hardware; row < hardware + G_N_ELEMENTS(hardware); row++) {
        const char *features = row->backend == KS_BACKEND_HIP ? "(:[a-z]+[+-])*" : "";
        g_autofree char *pattern = g_strdup_printf("^(%s)%s\\z", row->pattern, features);

        if (g_regex_match_simple(pattern, arch, G_REGEX_RAW, 0))
            return row;
    }
    return NULL;
}

int ks_target_parse(const char *arch, struct ks_target *target, struct ks_error *err)
{
    g_autofree char *lower = g_ascii_strdown(arch, -1);
    const char *name = strcmp(lower, "cpu") == 0     ? ks_host_arch()
                       : strcmp(lower, "sm_90") == 0 ? "sm_90a"
                                                     : lower;
    const struct hardware *row = strlen(name) < sizeof target->arch ? find_hardware(name) : NULL;

    if (!row)
        return ks_fail(err, EINVAL,
                       "unknown architecture '%.80s'; give one such as gfx942, sm_90a, x86-64-v3 "
                       "or cpu",
                       arch);
    *target = (struct ks_target){
        .backend = row->backend,
        .wave_size = row->wave_size,
        .max_shared_bytes = row->max_shared_bytes,
        .vector_bytes = row->vector_bytes,
        .unit_flops_32 = row->unit_flops_32,
        .unit_flops_16 = row->unit_flops_16,
        .unit_flops_8 = row->unit_flops_8,
        .memory_rate = row->memory_rate,
        .hidden_cache_bytes = row->hidden_cache_bytes,
        .has_exact_limits = row->unit_flops_32 > 0,
    };
    g_strlcpy(target->arch, name, sizeof target->arch);
    g_strlcpy(target->processor, name, strcspn(name, ":") + 1);
    return 0;
}

bool ks_target_is_sm90_or_later(const struct ks_target *target)
{
    return target->backend == KS_BACKEND_CUDA &&
           strtol(target->processor + strlen("sm_"), NULL, 10) >= 90;
}
