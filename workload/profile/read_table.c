/* The CSVs of rocprofv3, rocprof and Nsight Systems: a row for each launch, or for each kernel. */
#include <math.h>
#include <string.h>

#include "workload/profile/readers.h"
#include "workload/profile/tally.h"
#include "workload/table.h"

static const struct layout {
    const char *name;
    const char *calls; /* NULL for a row per launch */
    const char *time, *start;
    double unit_ns;
} layouts[] = {
    {"Kernel_Name", NULL, "End_Timestamp", "Start_Timestamp", 1},
    {"KernelName", NULL, "EndNs", "BeginNs", 1},
    {"Name", "Calls", "TotalDurationNs", NULL, 1},
    {"Name", "Instances", "Total Time (ns)", NULL, 1},
    {"Name", "Instances", "Total Time (us)", NULL, 1e3},
    {"Name", "Instances", "Total Time (\u00b5s)", NULL, 1e3},
    {"Name", "Instances", "Total Time (\u03bcs)", NULL, 1e3},
    {"Name", "Instances", "Total Time (ms)", NULL, 1e6},
    {"Name", "Instances", "Total Time (s)", NULL, 1e9},
};

/* AMD's tools give their statistics of API calls, domains and copies the kernels' header. */
#define NOT_A_KERNEL                                                                            \
    "^((__)?hip[A-Z]\\w*|hsa_\\w+|[A-Z_]+_API|KERNEL_DISPATCH|(SCRATCH_)?MEMORY\\w*|Copy\\w+To" \
    "(Host|Device))$"

struct columns {
    const struct layout *layout;
    int name, calls, time, start, kind;
};

static bool find_columns(const struct ks_table *table, void *context)
{
    struct columns *columns = context;

    for (const struct layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts);
         layout++) {
        *columns = (struct columns){layout,
                                    ks_table_column(table, layout->name),
                                    layout->calls ? ks_table_column(table, layout->calls) : -1,
                                    ks_table_column(table, layout->time),
                                    layout->start ? ks_table_column(table, layout->start) : -1,
                                    ks_table_column(table, "Kind")};
        if (columns->name >= 0 && columns->time >= 0 && MAX(columns->calls, columns->start) >= 0)
            return true;
    }
    return false;
}

static int read_time(const struct ks_table *table, const struct columns *columns, int64_t *time_ns,
                     struct ks_error *err)
{
    int64_t start_ns = 0;
    double time;

    if (columns->layout->unit_ns > 1) {
        if (ks_table_real(table, columns->time, &time, err) < 0)
            return -1;
        *time_ns = llround(CLAMP(time * columns->layout->unit_ns, -1, 2.0 * KS_TALLY_MAX));
        return 0;
    }
    /* A spreadsheet saves a timestamp as 1.23457E+15, and the difference of two is then noise. */
    if (columns->start >= 0 && strpbrk(ks_table_cell(table, columns->time), "Ee"))
        return ks_table_fail(table, err,
                             "the timestamp %.60s has lost its digits; use the profiler's own file",
                             ks_table_cell(table, columns->time));
    if (ks_table_integer(table, columns->time, 0, time_ns, err) < 0 ||
        (columns->start >= 0 && ks_table_integer(table, columns->start, 0, &start_ns, err) < 0))
        return -1;
    *time_ns -= start_ns;
    return 0;
}

/* Without what rocprof appends, for g_free. */
static char *plain_name(const char *written)
{
    static const char *const suffixes[] = {" [clone .kd]", ".kd"};
    char *name = g_strdup(written);

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    return name;
}

static int read_row(struct ks_profile *profile, const struct ks_table *table,
                    const struct columns *columns, GHashTable *hotspots, struct ks_error *err)
{
    g_autofree char *name = plain_name(ks_table_cell(table, columns->name));
    struct ks_kernel_time kernel = {ks_tally_text(profile, name), .launches = 1};
    struct ks_hotspot *hotspot = g_hash_table_lookup(hotspots, kernel.name);
    struct ks_error cause;

    if (!*name)
        return ks_table_fail(table, err, "the row has no '%s'", columns->layout->name);
    if (read_time(table, columns, &kernel.time_ns, err) < 0 ||
        (columns->calls >= 0 &&
         ks_table_integer(table, columns->calls, 0, &kernel.launches, err) < 0))
        return -1;
    if (kernel.time_ns < 0)
        return ks_table_fail(table, err, "the kernel ends before it starts");
    if (MAX(kernel.time_ns, kernel.launches) > KS_TALLY_MAX)
        return ks_table_fail(table, err, "the time in ns, or the number of calls, is over 10^16");
    if (ks_tally_count(profile, kernel.time_ns, kernel.launches, &cause) < 0)
        return ks_table_fail(table, err, "%s", cause.text);
    if (!hotspot) {
        hotspot = ks_tally_open(profile, name, "", ks_op_rules_classify(profile->rules, name));
        g_hash_table_insert(hotspots, (void *)kernel.name, hotspot);
    }
    hotspot->calls += kernel.launches;
    ks_tally_add(hotspot, kernel);
    return 0;
}

/* Not so an event of another kind, or a sum that somebody added in a spreadsheet. */
static bool is_kernel_row(const struct ks_table *table, const struct columns *columns)
{
    const char *kind = ks_table_cell(table, columns->kind);

    if (ks_table_is_sum(table, columns->name) || ks_table_is_sum(table, 0))
        return false;
    return !*kind || g_ascii_strcasecmp(kind, "KERNEL_DISPATCH") == 0;
}

static bool lists_kernels(const struct ks_profile *profile)
{
    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];

        if (!g_regex_match_simple(NOT_A_KERNEL, hotspot->name, 0, 0))
            return true;
    }
    return profile->hotspots->len == 0;
}

int ks_read_kernel_table(struct ks_profile *profile, const char *path, struct ks_error *err)
{
    struct columns columns;
    g_autoptr(GHashTable) hotspots = g_hash_table_new(NULL, NULL);
    g_autoptr(ks_table) table = ks_table_open(
        path, find_columns, &columns,
        "JSON, and no CSV header of a kernel trace or summary from rocprofv3, rocprof or nsys "
        "(--report cuda_gpu_kern_sum)",
        err);
    int more;

    if (!table)
        return -1;
    while ((more = ks_table_next(table, err)) > 0)
        if (is_kernel_row(table, &columns) && read_row(profile, table, &columns, hotspots, err) < 0)
            return -1;
    if (more == 0 && !lists_kernels(profile))
        return ks_fail(err, EINVAL,
                       "%s: these are statistics of API calls or copies; those of the kernels are "
                       "in *_kernel_stats.csv or results.stats.csv",
                       path);
    return more;
}
