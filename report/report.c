#include "report/report.h"

#include "report/format.h"

static const struct ks_report_format *const formats[] = {
    &ks_report_text, &ks_report_json, &ks_report_csv, &ks_report_html, &ks_report_t4};

struct writing {
    struct ks_report report;
    const struct ks_report_format *format;
    struct ks_subjects *subjects;
    struct ks_error *err;
    struct ks_stored_campaign campaign;
};

static const struct ks_report_format *find_format(const char *name, struct ks_error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i]->name) == 0)
            return formats[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
    }
    ks_error_set(err, EINVAL, "there is no report format '%s'; the formats are %s", name,
                 names->str);
    return NULL;
}

int ks_report_check_format(const char *format, struct ks_error *err)
{
    return find_format(format, err) ? 0 : -1;
}

/* Called straight after the writes, while errno still tells of a failed one. */
static int check_output(struct writing *writing)
{
    if (fflush(writing->report.out) == 0 && !ferror(writing->report.out))
        return 0;
    if (!errno)
        errno = EIO;
    return ks_fail_errno(writing->err, "cannot write the report");
}

static int survey_ranking(void *context, const ks_subject *subject)
{
    struct writing *writing = context;

    writing->format->survey(&writing->report, subject);
    return 0;
}

static int write_ranking(void *context, const ks_subject *subject)
{
    struct writing *writing = context;
    struct ks_report *report = &writing->report;
    g_autoptr(ks_ranked) ranked = ks_ranked_load(report->store, subject, writing->err);

    if (!ranked || writing->format->ranking(report, ranked, writing->err) < 0)
        return -1;
    ks_weighted_add(report->weighted, ranked);
    report->summary.rankings++;
    report->summary.without_winner += !ranked->winner;
    for (int status = 0; status < KS_STATUS_COUNT; status++)
        report->counts[status] += ranked->counts[status];
    report->left_out += ranked->left_out;
    return check_output(writing);
}

static int write_campaign(struct writing *writing)
{
    const struct ks_report_format *format = writing->format;
    struct ks_report *report = &writing->report;

    if (ks_store_choose_campaign(report->store, report->options->campaign, &writing->campaign,
                                 &report->other_campaigns, writing->err) < 0)
        return -1;
    int64_t id = writing->campaign.id;

    report->campaign = id ? &writing->campaign : NULL;
    if (format->survey &&
        ks_subjects_each(writing->subjects, id, survey_ranking, writing, writing->err) < 0)
        return -1;
    if (format->begin)
        format->begin(report);
    if (ks_subjects_each(writing->subjects, id, write_ranking, writing, writing->err) < 0)
        return -1;
    ks_weighted_add_up(report->weighted);
    if (format->end)
        format->end(report);
    return check_output(writing);
}

int ks_report_write(struct ks_store *store, const struct ks_report_options *options, FILE *out,
                    struct ks_report_summary *summary, struct ks_error *err)
{
    const struct ks_report_format *format = find_format(options->format, err);

    if (!format)
        return -1;
    g_autoptr(ks_subjects) subjects = ks_subjects_create(store);
    g_autoptr(GPtrArray) weighted = ks_weighted_create();
    struct writing writing = {
        .report = {.store = store, .options = options, .out = out, .weighted = weighted},
        .format = format,
        .subjects = subjects,
        .err = err,
    };

    if (format->create_state)
        writing.report.state = format->create_state();
    int status = write_campaign(&writing);

    if (format->destroy_state)
        format->destroy_state(writing.report.state);
    if (summary)
        *summary = writing.report.summary;
    return status;
}
