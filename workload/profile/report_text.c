#include <inttypes.h>
#include <math.h>

#include "util/terminal.h"
#include "workload/profile/operation.h"
#include "workload/profile/outlook.h"
#include "workload/profile/report.h"

#define NAME_LENGTH 60

static void append_heading(GString *text, const struct ks_profile *profile)
{
    ks_terminal_append(text, profile->model);
    g_string_append_printf(text, ": %.3f ms in %" PRId64 " launches on ",
                           (double)profile->time_ns / 1e6, profile->launches);
    ks_terminal_append(text, *profile->gpu_name ? profile->gpu_name : "an unnamed GPU");
    if (profile->peaks.tflops > 0 && profile->peaks.gbps > 0)
        g_string_append_printf(text, " (%g TFLOP/s, %g GB/s)", profile->peaks.tflops,
                               profile->peaks.gbps);
    else
        g_string_append(text, " (peaks unknown; see --gpu)");
    g_string_append(text, "\n\nrank  type                      ms   calls  share  total  priority  "
                          "supported  bound     headroom  what\n");
}

static void append_row(GString *text, const struct ks_profile *profile,
                       const struct ks_hotspot *hotspot, int64_t cumulative_ns)
{
    const struct ks_operation *operation = &hotspot->operation;
    struct ks_roofline roofline = ks_roofline_of(profile, hotspot);
    bool is_guess = isnan(roofline.headroom),
         is_long = g_utf8_strlen(hotspot->name, -1) > NAME_LENGTH;
    bool is_compute_bound = g_str_has_suffix(roofline.bound, "compute-bound");
    g_autofree char *bound =
        g_strconcat(is_compute_bound ? "compute" : "memory", is_guess ? "?" : "", NULL);
    g_autofree char *headroom =
        is_guess ? g_strdup("-") : g_strdup_printf("%.2fx", roofline.headroom);
    g_autofree char *name =
        is_long ? g_utf8_substring(hotspot->name, 0, NAME_LENGTH) : g_strdup(hotspot->name);
    g_autoptr(GString) what = g_string_new(name);

    g_string_append(what, is_long ? "..." : "");
    if (ks_operation_has_shape(operation))
        ks_operation_append(g_string_append_c(what, ' '), operation);
    else if (*hotspot->shape_info)
        g_string_append_printf(what, " %.*s", NAME_LENGTH, hotspot->shape_info);
    g_string_append_printf(
        text, "%4zu  %-16s %11.3f %7" PRId64 " %5.1f%% %5.1f%%  %-8s  %-9s  %-8s %9s  ",
        hotspot->rank, operation->class ? operation->class : "other",
        (double)hotspot->time_ns / 1e6, hotspot->calls, ks_profile_share(profile, hotspot->time_ns),
        ks_profile_share(profile, cumulative_ns), ks_priority_of(profile, hotspot),
        operation->type ? "yes" : "no", bound, headroom);
    ks_terminal_append(text, what->str);
    g_string_append_c(text, '\n');
}

static double total_ms(const GPtrArray *hotspots, size_t first)
{
    double time_ms = 0;

    for (size_t i = first; i < hotspots->len; i++)
        time_ms += (double)((const struct ks_hotspot *)hotspots->pdata[i])->time_ns / 1e6;
    return time_ms;
}

char *ks_profile_text(const struct ks_profile *profile, size_t rows)
{
    GString *text = g_string_new(NULL);
    struct ks_outlook outlook = ks_outlook_of(profile);
    double rest_ms = total_ms(profile->hotspots, rows);
    int64_t cumulative_ns = 0;

    append_heading(text, profile);
    for (size_t i = 0; i < MIN(rows, profile->hotspots->len); i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];

        cumulative_ns += hotspot->time_ns;
        append_row(text, profile, hotspot, cumulative_ns);
    }
    if (rows < profile->hotspots->len)
        g_string_append_printf(text, "      and %zu more: %.3f ms, %.1f%%\n",
                               profile->hotspots->len - rows, rest_ms,
                               ks_profile_share(profile, llround(1e6 * rest_ms)));
    if (profile->transfers->len)
        g_string_append_printf(text, "      copies and fills, not ranked: %.3f ms\n",
                               total_ms(profile->transfers, 0));
    g_string_append_printf(text,
                           "\nSupported types take %.1f%% of the time, and the first five rows "
                           "%.1f%%.\nAutoKernel's estimate: %s\n",
                           outlook.supported_pct, outlook.top5_pct, outlook.assumed);
    if (*outlook.measured)
        g_string_append_printf(text, "At the very most:      %s\n", outlook.measured);
    return g_string_free(text, FALSE);
}
