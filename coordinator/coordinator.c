#include "coordinator/coordinator.h"

#include "coordinator/sessions.h"
#include "util/blobs.h"
#include "util/clock.h"

#define TICK_MS 100
#define TICKS_PER_KEEP 8
#define STALL_S 1.0 /* a tick this late means that we were stopped or busy, and heard nobody */
/* A commit writes a page for each ranking that has changed. With many, it must not crowd out the
 * messages: the next waits for this multiple of its length. */
#define COMMIT_GAP 4
#define LONGEST_COMMIT_GAP_S 2.0
#define REFUSALS_EVERY_S 10.0
/* Workers that were waiting for us need this long to find us, and hear that all is done. */
#define LEAST_LIFE_S (2.5 * KS_HEARTBEAT_S)

struct ks_coordinator {
    struct ks_coordinator_options options;
    struct ks_server *server;
    struct ks_scheduler *scheduler;
    struct ks_sessions *sessions;
    guint timer, ticks;
    double started_s, ticked_s, refused_s, next_commit_s;
    bool is_done, has_failed;
    struct ks_error failure;
};

static bool is_running(const struct ks_coordinator *coordinator)
{
    return !coordinator->is_done && !coordinator->has_failed;
}

static void send_status(struct ks_coordinator *coordinator, uint32_t peer)
{
    g_autoptr(GString) text = g_string_new(coordinator->options.campaign->path);
    struct ks_progress progress;

    ks_scheduler_progress(coordinator->scheduler, &progress);
    g_string_append(text, ": ");
    ks_progress_describe(&progress, true, text);
    g_string_append_c(text, '\n');
    ks_scheduler_describe_fleet(coordinator->scheduler, text);
    ks_server_send(coordinator->server, peer, KS_STATUS, &(struct ks_note){.text = text->str});
}

static void on_message(void *data, uint32_t peer, const struct ks_message *message)
{
    struct ks_coordinator *coordinator = data;

    if (coordinator->has_failed)
        return;
    if (message->kind == KS_ASK_STATUS)
        send_status(coordinator, peer);
    else if (coordinator->is_done)
        ks_server_send(coordinator->server, peer, KS_FINISH, &(struct ks_note){0});
    else if (ks_sessions_take(coordinator->sessions, peer, message, ks_now_s(),
                              &coordinator->failure) < 0)
        coordinator->has_failed = true;
}

static void on_refusal(void *data, const char *why)
{
    struct ks_coordinator *coordinator = data;
    g_autofree char *text = g_strconcat("refused a connection: ", why, NULL);

    if (ks_now_s() - coordinator->refused_s < REFUSALS_EVERY_S)
        return;
    coordinator->refused_s = ks_now_s();
    coordinator->options.say(coordinator->options.owner, text);
}

static int commit(struct ks_coordinator *coordinator)
{
    double start_s = ks_now_s();

    if (ks_store_commit(coordinator->options.store, &coordinator->failure) < 0) {
        coordinator->has_failed = true;
        return -1;
    }
    double end_s = ks_now_s();
    coordinator->next_commit_s = end_s + MIN(COMMIT_GAP * (end_s - start_s), LONGEST_COMMIT_GAP_S);
    ks_sessions_note_commit(coordinator->sessions);
    return 0;
}

static void dispatch(void *data)
{
    struct ks_coordinator *coordinator = data;

    if (!is_running(coordinator))
        return;
    if (ks_scheduler_dispatch(coordinator->scheduler, ks_now_s(), &coordinator->failure) < 0) {
        coordinator->has_failed = true;
    } else if (ks_scheduler_is_done(coordinator->scheduler) && commit(coordinator) == 0) {
        coordinator->is_done = true;
        ks_sessions_dismiss(coordinator->sessions, &(struct ks_note){0});
    }
    if (is_running(coordinator) && ks_store_is_brimming(coordinator->options.store))
        commit(coordinator);
}

/* Commits come by the clock and not by the message: each waits for the disk, and leases do not. */
static gboolean on_tick(void *data)
{
    struct ks_coordinator *coordinator = data;
    double now_s = ks_now_s(), late_s = now_s - coordinator->ticked_s;

    coordinator->ticked_s = now_s;
    if (!is_running(coordinator))
        return G_SOURCE_CONTINUE;
    if ((++coordinator->ticks % TICKS_PER_KEEP == 0 || late_s > STALL_S) &&
        ks_store_keep(coordinator->options.store, &coordinator->failure) < 0)
        coordinator->has_failed = true;
    if (is_running(coordinator) &&
        ks_sessions_expire(coordinator->sessions, now_s, late_s > STALL_S ? late_s : 0,
                           &coordinator->failure) < 0)
        coordinator->has_failed = true;
    dispatch(coordinator);
    if (is_running(coordinator) && now_s >= coordinator->next_commit_s)
        commit(coordinator);
    return G_SOURCE_CONTINUE;
}

static void say(void *data, const char *text)
{
    struct ks_coordinator *coordinator = data;

    coordinator->options.say(coordinator->options.owner, text);
}

struct ks_coordinator *ks_coordinator_create(const struct ks_coordinator_options *options,
                                             struct ks_error *err)
{
    static const struct ks_server_events events = {on_message, dispatch, on_refusal};
    struct ks_coordinator *coordinator = g_new0(struct ks_coordinator, 1);
    struct ks_scheduler_options scheduling = {.campaign = options->campaign,
                                              .store = options->store,
                                              .limits = options->limits,
                                              .has_one_worker = options->has_one_worker,
                                              .first_lease = g_get_real_time(),
                                              .owner = coordinator,
                                              .send = ks_sessions_send,
                                              .say = say,
                                              .has_blob = ks_blob_exists};

    coordinator->options = *options;
    coordinator->refused_s = -REFUSALS_EVERY_S;
    coordinator->server =
        ks_server_listen(options->endpoint, &options->key, &events, coordinator, err);
    if (!coordinator->server ||
        !(coordinator->scheduler = ks_scheduler_create(&scheduling, ks_now_s(), err))) {
        ks_coordinator_destroy(coordinator);
        return NULL;
    }
    coordinator->sessions =
        ks_sessions_create(&coordinator->options, coordinator->server, coordinator->scheduler);
    coordinator->started_s = coordinator->ticked_s = ks_now_s();
    coordinator->timer = g_timeout_add(TICK_MS, on_tick, coordinator);
    return coordinator;
}

void ks_coordinator_destroy(struct ks_coordinator *coordinator)
{
    if (!coordinator)
        return;
    g_clear_handle_id(&coordinator->timer, g_source_remove);
    ks_sessions_destroy(coordinator->sessions);
    ks_scheduler_destroy(coordinator->scheduler);
    ks_server_destroy(coordinator->server);
    g_free(coordinator);
}

const char *ks_coordinator_endpoint(const struct ks_coordinator *coordinator)
{
    return ks_server_endpoint(coordinator->server);
}

const struct ks_scheduler *ks_coordinator_scheduler(const struct ks_coordinator *coordinator)
{
    return coordinator->scheduler;
}

int ks_coordinator_poll(struct ks_coordinator *coordinator, struct ks_error *err)
{
    if (coordinator->has_failed) {
        *err = coordinator->failure;
        return -1;
    }
    return coordinator->is_done && (coordinator->options.has_one_worker ||
                                    ks_now_s() - coordinator->started_s > LEAST_LIFE_S);
}

int ks_coordinator_flush(struct ks_coordinator *coordinator, struct ks_error *err)
{
    double end_s = ks_now_s() + 1;

    while (ks_now_s() < end_s && g_main_context_iteration(NULL, FALSE))
        ;
    if (is_running(coordinator))
        commit(coordinator);
    return MIN(ks_coordinator_poll(coordinator, err), 0);
}
