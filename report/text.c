/* The report for a person: per ranking a heading, the best results and the failures by cause. */
#include <inttypes.h>

#include "report/format.h"
#include "report/table.h"
#include "report/time_text.h"
#include "report/weighted_text.h"
#include "util/terminal.h"

/* Of each status, unless every row was asked for. */
#define CAUSES_SHOWN 8

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_heading(const ks_subject *subject, FILE *out)
{
    const struct ks_family_facts *family = subject->family_facts;
    g_autofree char *title = ks_subject_title(subject);

    ks_terminal_line(out, "%s", title);
    ks_terminal_line(out, "  %s (%s), %s, %s cache", subject->model->name, subject->model->arch,
                     subject->stored->pin.compiler, family->warm_cache ? "warm" : "cold");
}

static void write_coverage(const struct ks_ranked *ranked, FILE *out)
{
    int64_t planned = ranked->subject->stored->standing.planned;
    int64_t count = ks_subject_instance_count(ranked->subject);
    int64_t tried = (int64_t)ranked->row_count - ranked->left_out;

    if (count == KS_TOO_MANY)
        ks_terminal_line(out, "  Tried %" PRId64 " of too many instances to count.", tried);
    else if (planned > 0 && planned < count)
        ks_terminal_line(out, "  Tried %" PRId64 " of the %" PRId64 " instances.", tried, count);
}

static void write_command(const struct ks_ranked *ranked, const struct ks_ranked_row *row,
                          FILE *out)
{
    g_autofree char *reproduce = ks_ranked_reproduce(ranked, row);

    if (reproduce && !ks_outcome_is_left_out(&row->result.outcome))
        ks_terminal_line(out, "      %s", reproduce);
}

static void write_baseline(const struct ks_ranked *ranked, const struct ks_ranked_row *row,
                           FILE *out)
{
    const struct ks_outcome *outcome = &row->result.outcome;
    int64_t variant = outcome->instance;

    if (outcome->status != KS_OK) {
        const struct ks_family *baseline = ks_family_resolve(ranked->subject->family, &variant);
        g_autofree char *detail = ks_ranked_short_detail(row);
        bool repeats_cause = strstr(detail, outcome->cause) != NULL;

        ks_terminal_line(out, "  Baseline %s is absent (%s): %s%s%s",
                         ks_family_facts(baseline)->name, ks_status_name(outcome->status),
                         repeats_cause ? "" : outcome->cause, *detail && !repeats_cause ? ": " : "",
                         detail);
        write_command(ranked, row, out);
        return;
    }

    g_autofree char *name = ks_ranked_name(ranked, row);
    struct ks_time_text time = ks_time_text(ks_ranked_time_us(row));
    double ratio = ks_ranked_time_us(row) / ks_ranked_time_us(ranked->winner);
    if (row->tied)
        ks_terminal_line(out, "  Baseline %s: %s. It ties with the winner.", name, time.text);
    else if (ratio > 1)
        ks_terminal_line(out, "  Baseline %s: %s. The winner is %.3fx as fast.", name, time.text,
                         ratio);
    else
        ks_terminal_line(out, "  Baseline %s: %s. The baseline wins: it is %.3fx as fast.", name,
                         time.text, 1 / ratio);
}

/* The lines after the first, such as a compiler's log, are not repeated from shape to shape. */
static void write_failure(struct ks_report *report, const char *failure)
{
    size_t length = strcspn(failure, "\n");

    ks_terminal_line(report->out, "  No winner. This shape failed: %.*s", (int)length, failure);
    if (failure[length] && g_strcmp0(report->state, failure) == 0)
        ks_terminal_line(report->out, "  The details are above.");
    else if (failure[length])
        ks_terminal_lines(report->out, "", failure + length + 1);
    g_free(report->state);
    report->state = g_strdup(failure);
}

static void write_verdict(struct ks_report *report, const struct ks_ranked *ranked)
{
    FILE *out = report->out;
    const char *failure = ranked->subject->stored->standing.failure;
    int64_t ok = ranked->counts[KS_OK], checked = ok + ranked->counts[KS_WRONG];

    if (ranked->winner) {
        g_autofree char *name = ks_ranked_name(ranked, ranked->winner);

        ks_terminal_line(out, "  %s: %s", ranked->provisional ? "Best so far" : "Winner", name);
    } else if (*failure) {
        write_failure(report, failure);
    } else {
        ks_terminal_line(out, "  No winner: no instance has passed.");
    }
    for (size_t i = 0; ranked->winner && i < ranked->baseline_count; i++)
        write_baseline(ranked, ranked->baselines[i], out);
    write_coverage(ranked, out);
    if (ks_ranked_noise(ranked) > 0)
        ks_terminal_line(out,
                         "  The device was noisy or throttled: the winner's interval spans %.1f%% "
                         "of its time, so the order of close times may not hold.",
                         100 * ks_ranked_noise(ranked));
    if (ranked->provisional)
        ks_terminal_line(out, "  This ranking is provisional: %s.", ranked->provisional);
    if (ranked->winner && !ranked->subject->is_recorded &&
        !ks_subject_has_reference(ranked->subject))
        ks_terminal_line(out,
                         "  The family has no reference, so it was checked by agreement among "
                         "instances: %" PRId64 " of %" PRId64 " agreed%s.",
                         ok, checked, ok == 1 ? ", which proves nothing" : "");
}

struct cause {
    const struct ks_ranked_row *example; /* the first */
    int64_t count;
};

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;

    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->example->result.outcome.instance < b->example->result.outcome.instance ? -1 : 1;
}

/* The causes of some rows, the most common first. */
static GArray *group_by_cause(struct ks_ranked_row *const *rows, size_t count)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(struct cause));
    g_autoptr(GHashTable) numbers =
        g_hash_table_new(NULL, NULL); /* from a cause to its place + 1 */

    for (size_t i = 0; i < count; i++) {
        const char *text = rows[i]->result.outcome.cause;
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text));

        if (!number) {
            struct cause cause = {rows[i], 0};

            number = g_array_append_val(causes, cause)->len;
            g_hash_table_insert(numbers, (void *)text, GUINT_TO_POINTER(number));
        }
        g_array_index(causes, struct cause, number - 1).count++;
    }
    g_array_sort(causes, compare_causes);
    return causes;
}

static void write_cause(const struct ks_ranked *ranked, const struct cause *cause, FILE *out)
{
    const struct ks_outcome *outcome = &cause->example->result.outcome;
    g_autofree char *name = ks_ranked_name(ranked, cause->example);
    g_autofree char *detail = ks_ranked_short_detail(cause->example);

    ks_terminal_line(out, "  %" PRId64 " %s%s%s", cause->count, ks_status_name(outcome->status),
                     *outcome->cause ? ": " : "", outcome->cause);
    ks_terminal_line(out, "      %s%s%s%s", cause->count > 1 ? "such as " : "", name,
                     *detail ? ": " : "", detail);
    write_command(ranked, cause->example, out);
}

/* What the family itself kept from running on a shape. */
struct left_out {
    int64_t unsupported, off_shortlist;
    const char *sole_cause; /* of the unsupported, if they have only one */
};

/* Add up the causes of that kind, and remove them unless they are to be listed. */
static int64_t take_left_out(GArray *causes, bool are_listed, struct left_out *left_out)
{
    int64_t removed = 0;
    guint kept = 0;

    for (guint i = 0; i < causes->len; i++) {
        struct cause cause = g_array_index(causes, struct cause, i);
        const struct ks_outcome *outcome = &cause.example->result.outcome;
        bool is_left_out = ks_outcome_is_left_out(outcome);

        if (is_left_out && g_str_has_prefix(outcome->cause, KS_CAUSE_OFF_SHORTLIST)) {
            left_out->off_shortlist += cause.count;
        } else if (is_left_out) {
            left_out->sole_cause = left_out->unsupported ? NULL : outcome->cause;
            left_out->unsupported += cause.count;
        }
        if (is_left_out && !are_listed)
            removed += cause.count;
        else
            g_array_index(causes, struct cause, kept++) = cause;
    }
    g_array_set_size(causes, kept);
    return removed;
}

static void write_left_out(const struct left_out *left_out, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);

    if (left_out->off_shortlist)
        g_string_printf(line, "%" PRId64 " off the shortlist%s", left_out->off_shortlist,
                        left_out->unsupported ? ", " : "");
    if (left_out->unsupported)
        g_string_append_printf(line, "%" PRId64 " unsupported: %s", left_out->unsupported,
                               left_out->sole_cause ? left_out->sole_cause
                                                    : "the shape fails their constraints");
    if (line->len)
        ks_terminal_line(out, "  Left out for this shape: %s", line->str);
}

static void write_failures(const struct ks_ranked *ranked, bool all, FILE *out)
{
    int64_t first = ranked->counts[KS_OK];
    /* Where nothing passed, the family's rules may be the reason. */
    bool lists_left_out = all || !ranked->counts[KS_OK];
    struct left_out left_out = {0};

    if ((size_t)first < ranked->row_count)
        (void)fputc('\n', out);
    for (int status = KS_OK + 1; status < KS_STATUS_COUNT; first += ranked->counts[status++]) {
        int64_t left = ranked->counts[status];

        if (!left)
            continue;
        g_autoptr(GArray) causes = group_by_cause(&ranked->rows[first], left);
        left -= take_left_out(causes, lists_left_out, &left_out);
        guint shown = all ? causes->len : MIN(causes->len, CAUSES_SHOWN);

        for (guint i = 0; i < shown; i++) {
            write_cause(ranked, &g_array_index(causes, struct cause, i), out);
            left -= g_array_index(causes, struct cause, i).count;
        }
        if (left)
            ks_terminal_line(out, "  %" PRId64 " %s with %u other cause%s", left,
                             ks_status_name(status), causes->len - shown,
                             plural(causes->len - shown));
    }
    if (!lists_left_out)
        write_left_out(&left_out, out);
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    size_t top = MAX(report->options->top, 0), ok = ranked->counts[KS_OK];

    write_heading(ranked->subject, report->out);
    write_verdict(report, ranked);
    if (ranked->winner) {
        size_t wanted = top ? top + ks_ranked_winner_ties(ranked) : ok;

        (void)fputc('\n', report->out);
        ks_ranked_write_table(ranked, MIN(wanted, ok), report->out);
    }
    write_failures(ranked, top == 0, report->out);
    (void)fputc('\n', report->out);
    return 0;
}

static void write_totals(const struct ks_report *report)
{
    const struct ks_report_summary *summary = &report->summary;
    g_autoptr(GString) parts = g_string_new(NULL);
    int64_t total = 0, left_out = report->left_out;

    for (int status = 0; status < KS_STATUS_COUNT; status++) {
        int64_t count = report->counts[status] - (status == KS_UNSUPPORTED ? left_out : 0);

        if (status == KS_OK || count)
            g_string_append_printf(parts, "%s%" PRId64 " %s", status == KS_OK ? "" : ", ", count,
                                   ks_status_name(status));
        total += count;
    }
    if (left_out)
        g_string_append_printf(parts, "; %" PRId64 " more left out", left_out);
    if (summary->without_winner)
        g_string_append_printf(parts, "; %" PRId64 " ranking%s without a winner",
                               summary->without_winner, plural(summary->without_winner));
    ks_terminal_line(report->out, "%" PRId64 " result%s in %" PRId64 " ranking%s: %s.", total,
                     plural(total), summary->rankings, plural(summary->rankings), parts->str);
}

static void end(struct ks_report *report)
{
    for (guint i = 0; i < report->weighted->len; i++) {
        const struct ks_weighted *sum = report->weighted->pdata[i];

        if (sum->shapes->len > 1)
            ks_weighted_write(sum, MAX(report->options->top, 0), report->out);
    }
    if (report->summary.rankings)
        write_totals(report);
    else
        ks_terminal_line(report->out, "There are no rankings yet.");
    if (*report->other_campaigns)
        ks_terminal_line(report->out, "Other campaigns in this store, for --campaign ID: %s.",
                         report->other_campaigns);
}

const struct ks_report_format ks_report_text = {
    .name = "text", .ranking = write_ranking, .end = end, .destroy_state = g_free};
