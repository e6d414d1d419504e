#include "cli/lead.h"

#include <glib-unix.h>

#include "cli/campaign.h"
#include "report/report.h"

#define DISPLAY_EVERY_MS 200
#define DEFAULT_OUT "ksweep-out"

static const char default_out[] = DEFAULT_OUT;

void ks_lead_init(struct ks_lead *lead)
{
    struct ks_limits *limits = &lead->options.limits;

    *lead = (struct ks_lead){
        .out = default_out,
        .top = 10,
        .options = {.limits = {.timeout_s = 30, .seed = 1}, .say = ks_lead_say, .owner = lead},
        .flags = {
            {"out", KS_FLAG_TEXT, &lead->out, "DIR",
             "the store; the same one resumes (default: " DEFAULT_OUT ")"},
            {"timeout", KS_FLAG_SPAN, &limits->timeout_s, "SECONDS",
             "the longest that one call of an instance may take (default: 30)"},
            {"budget", KS_FLAG_INTEGER, &limits->budget, "N",
             "try this many instances of each sweep, chosen by a model (default: all)", 1,
             INT64_MAX},
            {"time-limit", KS_FLAG_SPAN, &limits->time_limit_s, "T",
             "search, and end with finals within this time, such as 90s or 2h"},
            {"from", KS_FLAG_TEXT, &lead->from, "DIR",
             "let the search learn from this earlier store"},
            {"seed", KS_FLAG_INTEGER, &limits->seed, "N",
             "for the inputs and the search (default: 1)", 0, INT64_MAX},
            {"top", KS_FLAG_INTEGER, &lead->top, "N",
             "rows in each closing table; 0 for all (default: 10)", 0, INT32_MAX},
            {"http", KS_FLAG_TEXT, &lead->http, "[HOST:]PORT",
             "serve a live page and metrics, to this host alone (default: off)"},
        }};
}

int ks_lead_load_earlier(struct ks_lead *lead, struct ks_error *err)
{
    struct ks_limits *limits = &lead->options.limits;

    if (!lead->from)
        return 0;
    if (!limits->budget && limits->time_limit_s <= 0)
        return ks_fail(err, EINVAL, "--from guides a search, so it needs --budget or --time-limit");
    if (!(lead->earlier = ks_recording_read(lead->from, err)))
        return -1;
    limits->earlier = ks_recording_rankings(lead->earlier);
    return 0;
}

int ks_lead_load(struct ks_lead *lead, const char *path, struct ks_error *err)
{
    struct ks_limits *limits = &lead->options.limits;

    lead->options.campaign = lead->campaign = ks_load_campaign(path, false, err);
    if (!lead->campaign)
        return -1;
    for (const char *const *note = lead->campaign->notes; *note; note++)
        ks_print_notice(*note);
    if (!limits->budget && limits->time_limit_s <= 0) {
        limits->budget = lead->campaign->budget;
        limits->time_limit_s = lead->campaign->time_limit_s;
    }
    for (size_t i = 0; i < lead->campaign->sweep_count; i++) {
        const struct ks_sweep *sweep = &lead->campaign->sweeps[i];

        if (!sweep->shape_count)
            return ks_fail(err, EINVAL, "%s: %s has no shapes to run on; add a `shapes:` list",
                           sweep->place, sweep->name);
    }
    return ks_lead_load_earlier(lead, err);
}

void ks_lead_say(void *lead, const char *text)
{
    ks_display_clear(&((struct ks_lead *)lead)->display);
    ks_print_notice(text);
}

static gboolean show_progress(void *data)
{
    struct ks_lead *lead = data;
    struct ks_progress progress;

    ks_scheduler_progress(ks_coordinator_scheduler(lead->coordinator), &progress);
    ks_display_update(&lead->display, &progress);
    return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(void *lead)
{
    ((struct ks_lead *)lead)->signal_number = SIGINT;
    return G_SOURCE_CONTINUE;
}

static gboolean on_terminate(void *lead)
{
    ((struct ks_lead *)lead)->signal_number = SIGTERM;
    return G_SOURCE_CONTINUE;
}

static int start_live_view(struct ks_lead *lead, struct ks_error *err)
{
    union ks_address address;

    if (ks_loopback_parse(lead->http, &address, err) < 0 ||
        !(lead->live = ks_live_create(&address, lead->out, lead->campaign->path, err)))
        return ks_fail_within(err, "--http");
    ks_print_noticef("the live page is at %s", ks_live_url(lead->live));
    return 0;
}

int ks_lead_open(struct ks_lead *lead, struct ks_error *err)
{
    ks_display_init(&lead->display, !lead->options.has_one_worker);
    if (lead->http && start_live_view(lead, err) < 0)
        return -1;
    lead->options.store = ks_store_open(lead->out, err);
    if (!lead->options.store || !(lead->coordinator = ks_coordinator_create(&lead->options, err)))
        return -1;
    if (lead->live)
        ks_live_follow(lead->live, ks_coordinator_scheduler(lead->coordinator));
    lead->sources[0] = g_unix_signal_add(SIGINT, on_interrupt, lead);
    lead->sources[1] = g_unix_signal_add(SIGTERM, on_terminate, lead);
    lead->sources[2] = g_timeout_add(DISPLAY_EVERY_MS, show_progress, lead);
    return 0;
}

void ks_lead_drive(struct ks_lead *lead)
{
    struct ks_error err;

    while (!lead->signal_number && !lead->has_failed &&
           ks_coordinator_poll(lead->coordinator, &err) == 0)
        g_main_context_iteration(NULL, TRUE);
    g_clear_handle_id(&lead->sources[2], g_source_remove);
    ks_display_clear(&lead->display);
}

int ks_lead_report(struct ks_lead *lead)
{
    struct ks_report_options options = {.format = "text", .top = lead->top};
    struct ks_report_summary summary;
    struct ks_error err;

    if (ks_report_write(lead->options.store, &options, stdout, &summary, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(summary.rankings && !summary.without_winner ? KS_EXIT_DONE
                                                                        : KS_EXIT_FAILED);
}

int ks_lead_conclude(struct ks_lead *lead)
{
    const struct ks_scheduler *scheduler = ks_coordinator_scheduler(lead->coordinator);
    struct ks_progress progress;
    struct ks_error err;

    if (ks_coordinator_flush(lead->coordinator, &err) < 0)
        return ks_complain(&err);
    if (lead->has_failed && !lead->signal_number)
        return ks_complain(&lead->failure);
    if (lead->live)
        ks_live_end(lead->live);
    ks_scheduler_progress(scheduler, &progress);
    ks_display_summary(&lead->display, &progress);
    if (lead->signal_number && !ks_scheduler_is_done(scheduler)) {
        ks_print_notice(
            "stopped; the results so far are stored, and the same command goes on from them");
        return 128 + lead->signal_number;
    }
    /* A search also ends short of its plan when every shape has failed. */
    if (lead->options.limits.time_limit_s > 0 &&
        (progress.results < progress.planned || progress.settled < progress.rankings ||
         !progress.rankings))
        ks_print_notice("the time limit was reached; the same command goes on from here");
    if (!progress.rankings)
        return KS_EXIT_FAILED;
    /* The workers need not wait while the report is written. */
    g_clear_pointer(&lead->coordinator, ks_coordinator_destroy);
    int status = ks_lead_report(lead);

    if (lead->out == default_out)
        ks_print_notice("the results are in " DEFAULT_OUT ", for `ksweep report` and `export`");
    while (lead->live && !lead->signal_number && ks_live_is_awaited(lead->live))
        g_main_context_iteration(NULL, TRUE);
    return status;
}

void ks_lead_clear(struct ks_lead *lead)
{
    ks_coordinator_destroy(lead->coordinator);
    ks_live_destroy(lead->live);
    ks_store_close(lead->options.store);
    ks_campaign_destroy(lead->campaign);
    if (lead->options.limits.earlier)
        g_array_unref((GArray *)lead->options.limits.earlier);
    ks_recording_destroy(lead->earlier);
    for (size_t i = 0; i < G_N_ELEMENTS(lead->sources); i++)
        g_clear_handle_id(&lead->sources[i], g_source_remove);
}
