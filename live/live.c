#include "live/live.h"

#include <microhttpd.h>

#include "live/http.h"
#include "live/metrics.h"
#include "live/press.h"
#include "report/json_parts.h"
#include "util/clock.h"

#define FIGURES_LAST_S 0.25
/* After an edition comes a pause of this many times what it took. */
#define PAUSE_FACTOR 9
#define LEAST_PAUSE_S 1.0
#define COMMIT_LAG_S 3.0  /* a change is in the store by then */
#define ASKS_WITHIN_S 3.0 /* an open page asks every second */
#define LONGEST_FAREWELL_S 15.0
#define FAREWELL_TICK_MS 100

struct ks_live {
    const char *campaign;
    const struct ks_scheduler *scheduler; /* NULL once it has ended */
    struct ks_http *http;
    struct ks_press *press;
    struct ks_progress progress;
    char *metrics;
    double figured_s; /* when those two were taken */
    double changed_s, watched_s, ended_s;
    guint farewell_timer;
};

static void take_figures(struct ks_live *live)
{
    struct ks_progress before = live->progress, *now = &live->progress;
    g_autoptr(GArray) fleet = ks_scheduler_fleet(live->scheduler);

    ks_scheduler_progress(live->scheduler, now);
    g_free(live->metrics);
    live->metrics = ks_metrics_text(live->campaign, now, fleet);
    live->figured_s = ks_now_s();
    if (now->results != before.results || now->planned != before.planned ||
        now->settled != before.settled || now->built != before.built ||
        now->devices != before.devices)
        live->changed_s = live->figured_s;
}

static bool has_last_edition(const struct ks_live *live)
{
    return !live->scheduler && ks_press_latest(live->press)->begun_s >= live->ended_s;
}

static bool is_edition_due(const struct ks_live *live)
{
    const struct ks_edition *latest = ks_press_latest(live->press);
    double pause_s = fmax(LEAST_PAUSE_S, PAUSE_FACTOR * (latest->ended_s - latest->begun_s));

    if (!live->scheduler || !latest->number)
        return !has_last_edition(live);
    return ks_now_s() > latest->ended_s + pause_s &&
           (latest->problem || latest->begun_s < live->changed_s + COMMIT_LAG_S);
}

static void renew_page(struct ks_live *live)
{
    if (!ks_press_is_busy(live->press) && is_edition_due(live))
        ks_press_begin(live->press);
}

static struct ks_reply answer_page(struct ks_live *live, bool has_waited)
{
    const struct ks_edition *latest = ks_press_latest(live->press);

    if (!has_waited)
        renew_page(live);
    if (!has_waited && ks_press_is_busy(live->press))
        return (struct ks_reply){0};
    if (!latest->problem)
        return (struct ks_reply){MHD_HTTP_OK, "text/html; charset=utf-8", .file = latest->file};
    g_autofree char *line = g_strconcat("The page cannot be written: ", latest->problem, NULL);
    return ks_http_plain(MHD_HTTP_INTERNAL_SERVER_ERROR, line);
}

static struct ks_reply answer_progress(struct ks_live *live)
{
    const struct ks_edition *latest = ks_press_latest(live->press);
    g_autoptr(GString) line = g_string_new(NULL);

    live->watched_s = ks_now_s();
    renew_page(live);
    ks_progress_describe(&live->progress, live->scheduler != NULL, line);

    cJSON *object = ks_json_fields((struct ks_fields){{
        {"text", ks_text_field(line->str)},
        {"results", ks_value_int(live->progress.results)},
        {"planned", ks_value_int(live->progress.planned)},
        {"edition", ks_value_int(latest->number)},
        {"problem", ks_text_field(latest->problem)},
        {"has_ended", ks_value_bool(has_last_edition(live))},
    }});
    return (struct ks_reply){MHD_HTTP_OK, "application/json", ks_json_print(object)};
}

static struct ks_reply answer(void *data, const char *path, bool has_waited)
{
    struct ks_live *live = data;

    if (live->scheduler && ks_now_s() > live->figured_s + FIGURES_LAST_S)
        take_figures(live);
    if (g_str_equal(path, "/"))
        return answer_page(live, has_waited);
    if (g_str_equal(path, "/progress"))
        return answer_progress(live);
    if (g_str_equal(path, "/metrics"))
        return (struct ks_reply){MHD_HTTP_OK, KS_METRICS_TYPE, g_strdup(live->metrics)};
    return ks_http_plain(MHD_HTTP_NOT_FOUND, "The paths are /, /progress and /metrics.");
}

static void on_edition(void *data)
{
    struct ks_live *live = data;

    if (live->http)
        ks_http_wake(live->http);
}

struct ks_live *ks_live_create(const union ks_address *address, const char *folder,
                               const char *campaign, struct ks_error *err)
{
    struct ks_live *live = g_new(struct ks_live, 1);

    *live = (struct ks_live){.campaign = campaign,
                             .http = ks_http_listen(address, answer, live, err),
                             .press = ks_press_create(folder, on_edition, live),
                             .figured_s = -INFINITY,
                             .watched_s = -INFINITY};
    if (!live->http)
        g_clear_pointer(&live, ks_live_destroy);
    return live;
}

void ks_live_destroy(struct ks_live *live)
{
    if (!live)
        return;
    g_clear_handle_id(&live->farewell_timer, g_source_remove);
    g_clear_pointer(&live->http, ks_http_destroy);
    ks_press_destroy(live->press);
    g_free(live->metrics);
    g_free(live);
}

const char *ks_live_url(const struct ks_live *live)
{
    return ks_http_url(live->http);
}

void ks_live_follow(struct ks_live *live, const struct ks_scheduler *scheduler)
{
    live->scheduler = scheduler;
}

static gboolean on_farewell_tick(void *live)
{
    renew_page(live);
    return G_SOURCE_CONTINUE;
}

void ks_live_end(struct ks_live *live)
{
    take_figures(live);
    live->scheduler = NULL;
    live->ended_s = ks_now_s();
    if (live->ended_s < live->watched_s + ASKS_WITHIN_S)
        live->farewell_timer = g_timeout_add(FAREWELL_TICK_MS, on_farewell_tick, live);
}

bool ks_live_is_awaited(const struct ks_live *live)
{
    double now_s = ks_now_s();

    return live->farewell_timer && now_s < live->ended_s + LONGEST_FAREWELL_S &&
           (!has_last_edition(live) ||
            now_s < ks_press_latest(live->press)->ended_s + ASKS_WITHIN_S);
}
