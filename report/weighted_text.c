#include "report/weighted_text.h"

#include <math.h>

#include "report/time_text.h"
#include "util/terminal.h"

static int compare_costs(const void *left, const void *right)
{
    const struct ks_weighted_shape *a = left, *b = right;
    double a_us = a->weight * a->time_us, b_us = b->weight * b->time_us;

    return (a_us < b_us) - (a_us > b_us);
}

static void write_costliest(const struct ks_weighted *sum, size_t top, FILE *out)
{
    g_autoptr(GArray) timed = g_array_new(FALSE, FALSE, sizeof(struct ks_weighted_shape));
    double rest = 0;

    for (guint i = 0; i < sum->shapes->len; i++)
        if (!isnan(g_array_index(sum->shapes, struct ks_weighted_shape, i).time_us))
            g_array_append_val(timed, g_array_index(sum->shapes, struct ks_weighted_shape, i));
    g_array_sort(timed, compare_costs);
    ks_terminal_line(out, "  %6s %10s %10s  shape", "share", "weight", "one call");
    for (guint i = 0; i < timed->len; i++) {
        const struct ks_weighted_shape *shape = &g_array_index(timed, struct ks_weighted_shape, i);
        double percent = 100 * ks_weighted_share(sum, shape);

        if (top && i >= top)
            rest += percent;
        else
            ks_terminal_line(out, "  %5.1f%% %10.10g %10s  %s", percent, shape->weight,
                             ks_time_text(shape->time_us).text, shape->title);
    }
    if (top && timed->len > top)
        ks_terminal_line(out, "  %5.1f%% in %zu more", rest, timed->len - top);
}

static void write_gain(const struct ks_weighted *sum, FILE *out)
{
    if (sum->compared_us > 0)
        ks_terminal_line(out,
                         "  On the %zu with a baseline they take %s against its %s: %.3fx as fast.",
                         sum->compared, ks_time_text(sum->compared_us).text,
                         ks_time_text(sum->baseline_us).text, ks_weighted_speedup(sum));
    for (guint i = 0; i < sum->shapes->len; i++) {
        const struct ks_weighted_shape *shape =
            &g_array_index(sum->shapes, struct ks_weighted_shape, i);

        if (shape->is_slower)
            ks_terminal_line(out, "  Slower than the baseline, at %.3fx: %s",
                             shape->baseline_us / shape->time_us, shape->title);
    }
}

void ks_weighted_write(const struct ks_weighted *sum, size_t top, FILE *out)
{
    size_t timed = sum->shapes->len - sum->without_winner;

    if (!timed)
        return;
    ks_terminal_line(out, "Weighted by calls, the winners%s of %zu shape%s take %s on %s%s",
                     sum->provisional ? " so far" : "", timed, timed == 1 ? "" : "s",
                     ks_time_text(sum->total_us).text, sum->model->name,
                     sum->total_us > 0 ? ":" : ".");
    if (sum->total_us > 0)
        write_costliest(sum, top, out);
    write_gain(sum, out);
    for (guint i = 0; i < sum->shapes->len; i++) {
        const struct ks_weighted_shape *shape =
            &g_array_index(sum->shapes, struct ks_weighted_shape, i);

        if (isnan(shape->time_us))
            ks_terminal_line(out, "  Not counted, as it has no winner: %s (weight %.10g)",
                             shape->title, shape->weight);
    }
    (void)fputc('\n', out);
}
