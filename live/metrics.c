#include "live/metrics.h"

#include <math.h>

static void append_heading(GString *text, const char *name, const char *help)
{
    g_string_append_printf(text, "# HELP ksweep_%s %s\n# TYPE ksweep_%s %s\n", name, help, name,
                           g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void append_sample(GString *text, const char *name, const char *labels, double value)
{
    g_string_append_printf(text, "ksweep_%s%s", name, labels);
    if (isnan(value))
        g_string_append(text, " NaN\n");
    else
        g_string_append_printf(text, " %.15g\n", value);
}

/* Names and values by turns, ended by NULL. The result is for g_free. */
static char *labels_of(const char *const *pairs)
{
    GString *labels = g_string_new(NULL);

    for (; *pairs; pairs += 2) {
        g_autofree char *valid = g_utf8_make_valid(pairs[1], -1);
        g_autoptr(GString) value = g_string_new(valid);

        g_string_replace(value, "\\", "\\\\", 0);
        g_string_replace(value, "\"", "\\\"", 0);
        g_string_replace(value, "\n", "\\n", 0);
        g_string_append_printf(labels, "%c%s=\"%s\"", labels->len ? ',' : '{', *pairs, value->str);
    }
    return g_string_free(g_string_append_c(labels, '}'), FALSE);
}

static void append_progress(GString *text, const struct ks_progress *progress)
{
    const struct {
        const char *name, *help;
        double value;
    } metrics[] = {
        {"results", "Results so far, with those of earlier runs.", (double)progress->results},
        {"results_failed", "Results that are not ok.", (double)progress->failures},
        {"results_left_out", "Left out by their family for a shape, and in no other count.",
         (double)progress->left_out},
        {"results_planned", "Results in the plan.", (double)progress->planned},
        {"rankings", "Shapes times device models.", (double)progress->rankings},
        {"rankings_settled", "Rankings that are finished.", (double)progress->settled},
        {"units_planned", "Units that this run is known to need.", (double)progress->to_build},
        {"units_built_total", "Units built, from a cache or not.", (double)progress->built},
        {"units_compiled_total", "Units that no cache had.", (double)progress->compiled},
        {"compile_seconds_total", "The compilers' CPU time.", progress->compile_s},
        {"workers", "Workers that are connected.", (double)progress->workers},
        {"devices", "Devices that are fit for use.", (double)progress->devices},
        {"waiting", "1 while a needed worker is missing.", *progress->waiting_for != '\0'},
        {"remaining_seconds", "The estimate, or NaN.",
         progress->left_s < 0 ? NAN : progress->left_s},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        append_heading(text, metrics[i].name, metrics[i].help);
        append_sample(text, metrics[i].name, "", metrics[i].value);
    }
}

enum figure { DONE, HELD, JOBS, RETIRED, FIGURE_COUNT };

static const struct fleet_metric {
    const char *name, *help;
    bool of_devices;
    enum figure figure;
} fleet_metrics[] = {
    {"worker_jobs", "Compilers that it runs at once.", false, JOBS},
    {"worker_units_held", "Units that it is to build.", false, HELD},
    {"worker_units_built_total", "Units that it has built since it joined.", false, DONE},
    {"device_leases", "Leases that it holds; 0 is idle.", true, HELD},
    {"device_results_total", "Results that it has given since it joined.", true, DONE},
    {"device_retired", "1 if it was found unfit.", true, RETIRED},
};

/* Workers may share a name, but no two samples their labels: such parts are added up. */
static void add_part(GHashTable *sums, const struct ks_fleet_part *part)
{
    char *labels = labels_of((const char *[]){"worker", part->worker, part->model ? "model" : NULL,
                                              part->model, "address", part->address, NULL});
    int64_t *sum = g_hash_table_lookup(sums, labels);

    if (sum)
        g_free(labels);
    else
        g_hash_table_insert(sums, labels, sum = g_new0(int64_t, FIGURE_COUNT));
    sum[DONE] += part->done;
    sum[HELD] += part->held;
    sum[JOBS] += part->jobs;
    sum[RETIRED] |= part->retired != NULL;
}

static void append_fleet(GString *text, const GArray *fleet, bool of_devices)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter walk;
    void *labels, *sum;

    for (guint i = 0; i < fleet->len; i++)
        if ((g_array_index(fleet, struct ks_fleet_part, i).model != NULL) == of_devices)
            add_part(sums, &g_array_index(fleet, struct ks_fleet_part, i));
    for (size_t i = 0; i < G_N_ELEMENTS(fleet_metrics); i++) {
        const struct fleet_metric *metric = &fleet_metrics[i];

        if (metric->of_devices != of_devices)
            continue;
        append_heading(text, metric->name, metric->help);
        for (g_hash_table_iter_init(&walk, sums); g_hash_table_iter_next(&walk, &labels, &sum);)
            append_sample(text, metric->name, labels, (double)((int64_t *)sum)[metric->figure]);
    }
}

char *ks_metrics_text(const char *campaign, const struct ks_progress *progress, const GArray *fleet)
{
    g_autofree char *labels =
        labels_of((const char *[]){"campaign", campaign, "version", KS_VERSION, NULL});
    GString *text = g_string_new(NULL);

    append_heading(text, "info", "The campaign's file, and ksweep's version.");
    append_sample(text, "info", labels, 1);
    append_progress(text, progress);
    append_fleet(text, fleet, false);
    append_fleet(text, fleet, true);
    return g_string_free(text, FALSE);
}
