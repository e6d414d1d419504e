#include "report/self_test.h"

#include "report/ranked.h"
#include "util/terminal.h"

/* A plain pass over memory reaches about 0.9 of an H100's peak. Far less means that the clock or
 * the peak is wrong, or that something else is using the device. */
#define LEAST_SHARE_OF_PEAK 0.4

struct judge {
    struct ks_store *store;
    FILE *out;
    int checks, failures;
    struct ks_error *err;
};

__attribute__((format(printf, 3, 4))) static void check(struct judge *judge, bool holds,
                                                        const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *claim = g_strdup_vprintf(format, args);
    va_end(args);
    ks_terminal_line(judge->out, "  %-6s  %s", holds ? "passed" : "FAILED", claim);
    judge->checks++;
    judge->failures += !holds;
}

/* NULL if the family plants no faults. */
static const char *expected_status(const ks_subject *subject, const struct ks_ranked_row *row)
{
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(subject->space, row->result.outcome.instance, values);
    for (size_t i = 0; i < subject->parameter_count; i++)
        if (g_str_equal(subject->parameters[i].name, "expected"))
            return values[i].string;
    return NULL;
}

static void judge_planted(struct judge *judge, const struct ks_ranked *ranked)
{
    for (size_t i = 0; i < ranked->row_count; i++) {
        const char *expected = expected_status(ranked->subject, ranked->rows[i]);
        const char *found = ks_status_name(ranked->rows[i]->result.outcome.status);

        check(judge, g_str_equal(found, expected), "a kernel that should end as %s ends as %s",
              expected, found);
    }
    if (!ranked->winner)
        return;

    /* A CPU's peak is one core's with a cold cache, and a virtual one's varies. */
    struct ks_rates rates = ks_ranked_rates(ranked, ranked->winner);
    bool is_gpu = ranked->subject->family_facts->target.backend != KS_BACKEND_CPU;
    check(judge, !rates.flagged && !(is_gpu && rates.peak_share < LEAST_SHARE_OF_PEAK),
          "its time is plausible: a pass over memory moves %.4g GB/s, and the peak is %.4g",
          rates.gbps, 1e-9 * ranked->subject->model->peak_bytes);
}

static void judge_honest(struct judge *judge, const struct ks_ranked *ranked)
{
    int64_t ok = ranked->counts[KS_OK],
            tried = (int64_t)ranked->row_count - ranked->counts[KS_UNSUPPORTED];
    bool is_possible = ranked->winner && !ks_ranked_rates(ranked, ranked->winner).flagged;

    check(judge, ok == tried && is_possible && !ranked->provisional,
          "%s: %d of %d instances are right%s", ranked->subject->family_facts->name, (int)ok,
          (int)tried, ranked->winner && !is_possible ? ", but faster than the peaks allow" : "");
}

static int judge_ranking(void *context, const ks_subject *subject)
{
    struct judge *judge = context;
    g_autoptr(ks_ranked) ranked = ks_ranked_load(judge->store, subject, judge->err);

    if (!ranked)
        return -1;
    if (ranked->row_count && expected_status(subject, ranked->rows[0]))
        judge_planted(judge, ranked);
    else
        judge_honest(judge, ranked);
    return 0;
}

int ks_self_test_judge(const char *folder, FILE *out, struct ks_error *err)
{
    g_autoptr(ks_store) store = ks_store_snapshot(folder, err);
    struct judge judge = {store, out, .err = err};
    struct ks_stored_campaign campaign;

    if (!store || ks_store_choose_campaign(store, 0, &campaign, NULL, err) < 0)
        return -1;
    g_autoptr(ks_subjects) subjects = ks_subjects_create(store);
    if (ks_subjects_each(subjects, campaign.id, judge_ranking, &judge, err) < 0)
        return -1;
    return judge.failures + !judge.checks;
}
