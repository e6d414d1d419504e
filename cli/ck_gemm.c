/* `ck-gemm`: CK's GEMM instance builder, with its flags, messages and exit statuses. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "generator/ck_gemm.h"

static int list(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    int64_t count = ks_ck_gemm_list(flags, err);

    if (count < 0)
        return -1;
    printf("Listed %" PRId64 " kernel configurations\n", count);
    return 0;
}

static int write_single(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    if (!flags->kernel_name || !flags->tile_config || !flags->trait_combo)
        return ks_fail(err, EINVAL,
                       "--gen_single needs --kernel_name, --tile_config and --trait_combo");

    g_autofree char *path = ks_ck_gemm_write_single(flags, err);
    if (!path)
        return -1;
    printf("Generated %s\n", path);
    return 0;
}

static int write_all(const struct ks_ck_gemm *flags, struct ks_error *err)
{
    int64_t count = ks_ck_gemm_write_all(flags, err);

    if (count < 0)
        return -1;
    printf("Generated %" PRId64 " individual kernel files in %s\n", count, flags->working_path);
    return 0;
}

int ks_ck_gemm_command(int argc, char **argv)
{
    struct ks_ck_gemm flags = {.max_lds_bytes = INT64_MAX};
    bool lists = false, writes_single = false, writes_all = false;
    int64_t workers = 1;
    struct ks_error err;

    ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            NULL,
            "List or write Composable Kernel's GEMM instances, in place of its "
            "gemm_instance_builder.py.",
            "  ksweep ck-gemm --working_path out --gpu_target gfx942 --datatype fp16 --layout rcr "
            "\\\n"
            "      --config_json examples/ck-gemm.json --gen_all_individual\n",
            (const struct ks_flag[]){
                {"working_path", KS_FLAG_TEXT, &flags.working_path, "DIR", "where to write",
                 .is_required = true},
                {"gpu_target", KS_FLAG_TEXT, &flags.gpu_target, "ARCH",
                 "such as gfx942; for 'gfx90a;gfx942', what both allow", .is_required = true},
                {"datatype", KS_FLAG_TEXT, &flags.datatype, "TYPE", "fp16, bf16, fp8 or bf8",
                 .is_required = true},
                {"layout", KS_FLAG_TEXT, &flags.layout, "ABC", "rcr, rrr, ccr or crr",
                 .is_required = true},
                {"config_json", KS_FLAG_TEXT, &flags.config_json, "FILE",
                 "CK's config, which every mode needs"},
                {"list_kernels", KS_FLAG_SWITCH, &lists, NULL,
                 "mode: write the count and the list"},
                {"gen_single", KS_FLAG_SWITCH, &writes_single, NULL, "mode: write one header"},
                {"gen_all_individual", KS_FLAG_SWITCH, &writes_all, NULL,
                 "mode: write every header and a CMake file"},
                {"kernel_name", KS_FLAG_TEXT, &flags.kernel_name, "NAME",
                 "for --gen_single: the first field of a line of the list"},
                {"tile_config", KS_FLAG_TEXT, &flags.tile_config, "TILE", "its second field"},
                {"trait_combo", KS_FLAG_TEXT, &flags.trait_combo, "TRAITS", "its third field"},
                {"num_workers", KS_FLAG_INTEGER, &workers, "N", "accepted, with no effect", 1,
                 INT64_MAX},
                {"max_lds", KS_FLAG_INTEGER, &flags.max_lds_bytes, "BYTES",
                 "cap on the tiles of A and B; 32768 gives CK's own list (default: none)", 1,
                 INT64_MAX},
                {0}}});

    int result =
        lists           ? list(&flags, &err)
        : writes_single ? write_single(&flags, &err)
        : writes_all
            ? write_all(&flags, &err)
            : ks_fail(&err, EINVAL,
                      "ck-gemm needs --list_kernels, --gen_single or --gen_all_individual");
    return result < 0 ? ks_complain(&err) : ks_finish_output(KS_EXIT_DONE);
}
