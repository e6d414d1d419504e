/* A comparison for a person: what differs, each model's shapes with the worst first, a verdict. */
#include <inttypes.h>
#include <math.h>

#include "report/compare.h"
#include "util/terminal.h"

#define BROKEN_SHOWN 3
#define DIFFERENCES_SHOWN 20
#define ROW "  %10s %10s %8s %6s  %-9s  %s%s"

struct cell {
    char text[32];
};

static struct cell cell_of(bool is_known, int decimals, double number, const char *unit)
{
    struct cell cell = {"-"};

    if (is_known)
        g_snprintf(cell.text, sizeof cell.text, "%.*f%s", decimals, number, unit);
    return cell;
}

static void write_row(const double *times_us, const struct ks_judgement *judgement,
                      const char *title, const char *remark, FILE *out)
{
    struct cell times[KS_SIDES], change = {"-"};

    for (int side = 0; side < KS_SIDES; side++)
        times[side] = cell_of(times_us[side] > 0,
                              times_us[side] < 1     ? 4
                              : times_us[side] < 1e5 ? 2
                                                     : 0,
                              times_us[side], "");
    if (isfinite(judgement->share))
        g_snprintf(change.text, sizeof change.text, "%+.1f%%", 100 * judgement->share);
    ks_terminal_line(out, ROW, times[KS_BEFORE].text, times[KS_AFTER].text, change.text,
                     cell_of(isfinite(judgement->limit), 1, 100 * judgement->limit, "%").text,
                     ks_change_name(judgement->change), title, remark);
}

static void write_shape(const struct ks_compared *compared, FILE *out)
{
    const struct ks_compared_side *before = compared->sides, *after = before + KS_AFTER;
    enum ks_change change = compared->judgement.change;

    write_row((double[]){before->timing.median_us, after->timing.median_us}, &compared->judgement,
              compared->title,
              before->is_provisional || after->is_provisional ? " (provisional)" : "", out);
    if ((change == KS_CHANGE_SLOWER || change == KS_CHANGE_FASTER) &&
        !g_str_equal(before->winner, after->winner))
        ks_terminal_line(out, "      The winner was %s, and is %s.", before->winner, after->winner);
    for (guint i = 0; i < MIN(compared->broken->len, BROKEN_SHOWN); i++) {
        const struct ks_broken *broken = compared->broken->pdata[i];

        ks_terminal_line(out, "      %s was ok, and is now %s: %s", broken->name,
                         ks_status_name(broken->status), broken->cause);
        if (broken->reproduce)
            ks_terminal_line(out, "        %s", broken->reproduce);
    }
    if (compared->broken->len > BROKEN_SHOWN)
        ks_terminal_line(out, "      ... and %u more broke.", compared->broken->len - BROKEN_SHOWN);
}

static void write_model(const GPtrArray *shapes, const struct ks_compared_total *total, FILE *out)
{
    ks_terminal_line(out, "%s (%s)", total->model->name, total->model->arch);
    ks_terminal_line(out, ROW, "before us", "after us", "change", "noise", "verdict", "shape", "");
    for (enum ks_change change = 0; change < KS_CHANGE_COUNT; change++) {
        for (guint i = 0; i < shapes->len; i++) {
            const struct ks_compared *compared = shapes->pdata[i];

            if (compared->judgement.change == change &&
                ks_model_equal(compared->model, total->model))
                write_shape(compared, out);
        }
    }
    if (total->shapes > 1 && isfinite(total->judgement.share))
        write_row(total->total_us, &total->judgement, "all with both times, weighted by calls", "",
                  out);
    (void)fputc('\n', out);
}

static void write_differences(const GPtrArray *differences, FILE *out)
{
    ks_terminal_line(out, differences->len
                              ? "What differs:"
                              : "The sources, compiler, flags, driver and device are the same.");
    for (guint i = 0; i < MIN(differences->len, DIFFERENCES_SHOWN); i++) {
        const struct ks_difference *difference = differences->pdata[i];

        ks_terminal_line(out, "  %s, on %" PRId64 " shape%s", difference->what, difference->shapes,
                         difference->shapes == 1 ? "" : "s");
        ks_terminal_line(out, "    before: %.500s", difference->before);
        ks_terminal_line(out, "    after:  %.500s", difference->after);
    }
    if (differences->len > DIFFERENCES_SHOWN)
        ks_terminal_line(out, "  ... and %u more, which --format json has.",
                         differences->len - DIFFERENCES_SHOWN);
    (void)fputc('\n', out);
}

void ks_comparison_write_text(const struct ks_comparison *comparison, FILE *out)
{
    g_autoptr(GString) counts = g_string_new(NULL);

    for (int side = 0; side < KS_SIDES; side++) {
        const struct ks_stored_campaign *campaign = &comparison->campaigns[side];

        ks_terminal_line(out, "%s %s, campaign %" PRId64 " (%s, %s)",
                         side ? "After: " : "Before:", *ks_store_folders(comparison->stores[side]),
                         campaign->id, campaign->path, campaign->begun);
    }
    write_differences(ks_differences_list(comparison->differences), out);
    for (guint i = 0; i < comparison->totals->len; i++)
        write_model(comparison->shapes,
                    &g_array_index(comparison->totals, struct ks_compared_total, i), out);
    for (enum ks_change change = 0; change < KS_CHANGE_COUNT; change++)
        if (comparison->counts[change])
            g_string_append_printf(counts, "%s%" PRId64 " %s", counts->len ? ", " : "",
                                   comparison->counts[change], ks_change_name(change));
    if (comparison->broken)
        g_string_append_printf(counts, "; results that broke: %" PRId64, comparison->broken);
    ks_terminal_line(out, "%s. Shapes: %s.",
                     comparison->has_regression ? "Regression" : "No regression", counts->str);
}
