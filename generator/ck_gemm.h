/* ck_gemm.h - the files of CK's GEMM instance builder, from the rules and texts in kernels/ck-gemm.
 * docs/ck.md describes them.
 *
 * EINVAL means that a flag is at fault, and EBADMSG that the config is. */
#ifndef KS_CK_GEMM_H
#define KS_CK_GEMM_H
#include <stdint.h>

#include "util/error.h"

/* The values of the command's flags. */
struct ks_ck_gemm {
    const char *working_path, *gpu_target, *datatype, *layout, *config_json;
    const char *kernel_name, *tile_config, *trait_combo; /* for a single header */
    int64_t max_lds_bytes;
};

/* Write the count and the list. Returns the count, or -1. */
int64_t ks_ck_gemm_list(const struct ks_ck_gemm *flags, struct ks_error *err);

/* Write every header and the CMake file. Returns the count, or -1. */
int64_t ks_ck_gemm_write_all(const struct ks_ck_gemm *flags, struct ks_error *err);

/* Write one header. Returns its path, for g_free. */
char *ks_ck_gemm_write_single(const struct ks_ck_gemm *flags, struct ks_error *err);
#endif
