/* `profile`: where a program's GPU time went. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "util/file.h"
#include "workload/profile/report.h"
#include "workload/profile/tally.h"

struct overrides {
    const char *gpu;
    int64_t tflops, gbps;
};

static int override_peaks(struct ks_profile *profile, struct overrides given, struct ks_error *err)
{
    if (given.gpu) {
        profile->gpu_name = ks_tally_text(profile, given.gpu);
        profile->peaks = ks_op_rules_peaks(profile->rules, given.gpu);
    }
    if (given.tflops)
        profile->peaks.tflops = (double)given.tflops;
    if (given.gbps)
        profile->peaks.gbps = (double)given.gbps;
    if ((given.gpu || given.tflops || given.gbps) &&
        MIN(profile->peaks.tflops, profile->peaks.gbps) <= 0)
        return ks_fail(err, EINVAL,
                       "the peaks of the GPU '%s' are unknown; give --peak-tflops and --peak-gbps",
                       profile->gpu_name);
    return 0;
}

static int write_report(const char *path, const char *json, struct ks_error *err)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) ? ks_file_write_in_place(path, json, err)
                                                 : ks_file_write(path, json, strlen(json), err);
}

int ks_profile_command(int argc, char **argv)
{
    const char *format = "text", *out = NULL;
    struct overrides given = {0};
    int64_t rows = 20;
    struct ks_error err;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Rank the operators and kernels in a PyTorch trace, a CSV of rocprofv3, rocprof or "
            "nsys,\nor AutoKernel's report.",
            "  ksweep profile trace.json.gz\n"
            "  ksweep profile results_kernel_stats.csv --out profile_report.json\n",
            (const struct ks_flag[]){
                {"format", KS_FLAG_TEXT, &format, "text|json", "(default: text)"},
                {"out", KS_FLAG_TEXT, &out, "FILE", "also write the JSON report there"},
                {"top", KS_FLAG_INTEGER, &rows, "N", "rows of the text table (default: 20)", 1,
                 INT32_MAX},
                {"gpu", KS_FLAG_TEXT, &given.gpu, "NAME",
                 "such as MI300X or 'H100 SXM' (default: the profile's)"},
                {"peak-tflops", KS_FLAG_INTEGER, &given.tflops, "N",
                 "dense, on 16-bit types (default: by the GPU's name)", 1, INT32_MAX},
                {"peak-gbps", KS_FLAG_INTEGER, &given.gbps, "N",
                 "memory bandwidth (default: by the GPU's name)", 1, INT32_MAX},
                {0}}});
    bool is_json;

    if (ks_parse_format(format, "text", &is_json, &err) < 0)
        return ks_complain(&err);

    g_autoptr(ks_profile) profile = ks_profile_read(path, &err);
    if (!profile || override_peaks(profile, given, &err) < 0)
        return ks_complain(&err);
    if (out && ks_profile_is_from(profile, out))
        return ks_complain_of_usage("--out %s is the profile itself; name another file", out);
    ks_print_notices(profile->notes);

    g_autofree char *json = is_json || out ? ks_profile_json(profile) : NULL;
    g_autofree char *text = is_json ? NULL : ks_profile_text(profile, (size_t)rows);
    if (out && write_report(out, json, &err) < 0)
        return ks_complain(&err);
    (void)fputs(is_json ? json : text, stdout);
    return ks_finish_output(KS_EXIT_DONE);
}
