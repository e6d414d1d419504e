#include "coordinator/sessions.h"

#include "proto/transfer.h"
#include "util/blobs.h"

struct session {
    struct ks_sessions *sessions;
    uint32_t peer;
    char *identity, *name;
    struct ks_member *member;
    double heard_s;
    int64_t taken, receipted; /* serials of results */
    struct ks_downloads *downloads;
    GPtrArray *builds; /* KS_BUILT messages whose blob is on its way */
};

struct ks_sessions {
    const struct ks_coordinator_options *options;
    struct ks_server *server;
    struct ks_scheduler *scheduler;
    GHashTable *by_peer, *by_identity;
    GHashTable *owed; /* the sessions that await a receipt */
};

static void send_to(void *data, enum ks_kind kind, const void *body)
{
    struct session *session = data;

    ks_server_send(session->sessions->server, session->peer, kind, body);
}

void ks_sessions_send(void *unused, void *session, enum ks_kind kind, const void *body)
{
    send_to(session, kind, body);
}

static void say(struct ks_sessions *sessions, const char *name, const char *what, const char *why)
{
    g_autofree char *text = g_strconcat("worker ", name, " ", what, *why ? ": " : "", why, NULL);

    if (!sessions->options->has_one_worker)
        sessions->options->say(sessions->options->owner, text);
}

static void free_session(void *data)
{
    struct session *session = data;

    ks_downloads_destroy(session->downloads);
    g_ptr_array_unref(session->builds);
    g_free(session->identity);
    g_free(session->name);
    g_free(session);
}

struct ks_sessions *ks_sessions_create(const struct ks_coordinator_options *options,
                                       struct ks_server *server, struct ks_scheduler *scheduler)
{
    struct ks_sessions *sessions = g_new(struct ks_sessions, 1);

    *sessions =
        (struct ks_sessions){.options = options,
                             .server = server,
                             .scheduler = scheduler,
                             .by_peer = g_hash_table_new_full(NULL, NULL, NULL, free_session),
                             .by_identity = g_hash_table_new(g_str_hash, g_str_equal),
                             .owed = g_hash_table_new(NULL, NULL)};
    return sessions;
}

void ks_sessions_destroy(struct ks_sessions *sessions)
{
    if (!sessions)
        return;
    g_hash_table_unref(sessions->owed);
    g_hash_table_unref(sessions->by_identity);
    g_hash_table_unref(sessions->by_peer);
    g_free(sessions);
}

static int close_session(struct session *session, bool vanished, struct ks_error *err)
{
    struct ks_sessions *sessions = session->sessions;
    int result = session->member
                     ? ks_scheduler_leave(sessions->scheduler, session->member, vanished, err)
                     : 0;

    g_hash_table_remove(sessions->owed, session);
    g_hash_table_remove(sessions->by_identity, session->identity);
    g_hash_table_remove(sessions->by_peer, GUINT_TO_POINTER(session->peer));
    return result;
}

static int open_session(struct ks_sessions *sessions, uint32_t peer, const struct ks_hello *hello,
                        double now_s, struct ks_error *err)
{
    struct session *earlier = g_hash_table_lookup(sessions->by_identity, hello->identity);
    bool is_back = earlier != NULL;

    if (earlier && close_session(earlier, false, err) < 0)
        return -1;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .sessions = sessions,
        .peer = peer,
        .identity = g_strdup(hello->identity),
        .name = g_strdup(hello->name),
        .heard_s = now_s,
        .downloads = ks_downloads_create((struct ks_sender){send_to, session}),
        .builds = g_ptr_array_new_with_free_func((GDestroyNotify)ks_message_destroy)};
    g_hash_table_insert(sessions->by_peer, GUINT_TO_POINTER(peer), session);
    g_hash_table_insert(sessions->by_identity, session->identity, session);
    send_to(session, KS_WELCOME,
            &(struct ks_welcome){ks_store_identity(sessions->options->store),
                                 sessions->options->lease_s});
    session->member = ks_scheduler_join(sessions->scheduler, hello, session, err);
    if (session->member) {
        g_autofree char *equipment = g_strdup_printf(
            "%zu x %s, %d jobs", hello->device_count,
            hello->device_count ? hello->devices[0].model.name : "device", (int)hello->jobs);

        say(sessions, hello->name, is_back ? "is back" : "joined", equipment);
        return 0;
    }
    if (err->code != EPROTO)
        return -1;
    say(sessions, hello->name, "is turned away", err->text);
    send_to(session, KS_FINISH, &(struct ks_note){err->text, true});
    return close_session(session, false, err);
}

/* A unit counts as built once its artifact is here, where any worker can fetch it. A worker that
 * shares our cache, as the one of `run` does, has nothing to send. */
static int take_built(struct session *session, const struct ks_built *built, double now_s,
                      struct ks_error *err)
{
    if (built->status == KS_OK && !*built->artifact.blob)
        return 0;
    if (built->status != KS_OK || ks_blob_exists(built->artifact.blob))
        return ks_scheduler_take(session->sessions->scheduler, session->member, KS_BUILT, built,
                                 now_s, err);
    g_ptr_array_add(session->builds, ks_message_copy(ks_layouts[KS_BUILT], built));
    ks_downloads_add(session->downloads, built->artifact.blob);
    return 0;
}

static int take_chunk(struct session *session, const struct ks_chunk *chunk, double now_s,
                      struct ks_error *err)
{
    struct ks_scheduler *scheduler = session->sessions->scheduler;
    enum ks_download_state state = ks_downloads_take(session->downloads, chunk, err);

    if (state == KS_DOWNLOAD_FAILED)
        return -1;
    for (guint i = session->builds->len; state != KS_DOWNLOAD_GOES_ON && i-- > 0;) {
        const struct ks_built *built = ((struct ks_message *)session->builds->pdata[i])->body;

        if (!g_str_equal(built->artifact.blob, chunk->blob))
            continue;
        if (state == KS_DOWNLOAD_LOST)
            ks_scheduler_refuse_build(scheduler, session->member, built);
        else if (ks_scheduler_take(scheduler, session->member, KS_BUILT, built, now_s, err) < 0)
            return -1;
        g_ptr_array_remove_index(session->builds, i);
    }
    return 0;
}

int ks_sessions_take(struct ks_sessions *sessions, uint32_t peer, const struct ks_message *message,
                     double now_s, struct ks_error *err)
{
    struct session *session = g_hash_table_lookup(sessions->by_peer, GUINT_TO_POINTER(peer));

    if (!session && message->kind == KS_HELLO)
        return open_session(sessions, peer, message->body, now_s, err);
    if (!session) {
        ks_server_send(sessions->server, peer, KS_AGAIN, &(struct ks_note){0});
        return 0;
    }
    session->heard_s = now_s;
    switch (message->kind) {
    case KS_BEAT:
        send_to(session, KS_BEAT, &(struct ks_beat){session->receipted});
        return 0;
    case KS_GOODBYE:
        say(sessions, session->name, "left", ((const struct ks_note *)message->body)->text);
        return close_session(session, false, err);
    case KS_WANT:
        ks_transfer_answer((struct ks_sender){send_to, session}, message->body);
        return 0;
    case KS_CHUNK:
        return take_chunk(session, message->body, now_s, err);
    case KS_BUILT:
        return take_built(session, message->body, now_s, err);
    case KS_RESULTS:
        session->taken = ((const struct ks_results *)message->body)->serial;
        g_hash_table_add(sessions->owed, session);
        break;
    default:
        break;
    }
    return ks_scheduler_take(sessions->scheduler, session->member, message->kind, message->body,
                             now_s, err);
}

int ks_sessions_expire(struct ks_sessions *sessions, double now_s, double excused_s,
                       struct ks_error *err)
{
    g_autoptr(GList) all = g_hash_table_get_values(sessions->by_peer);

    for (GList *link = all; link; link = link->next) {
        struct session *session = link->data;

        session->heard_s = MIN(now_s, session->heard_s + excused_s);
        if (now_s - session->heard_s <= sessions->options->lease_s)
            continue;
        say(sessions, session->name, "is silent, and has lost its leases", "");
        if (close_session(session, true, err) < 0)
            return -1;
    }
    return 0;
}

/* They leave with the answer to the next heartbeat, which saves a message for each one taken. */
void ks_sessions_note_commit(struct ks_sessions *sessions)
{
    GHashTableIter iterator;
    gpointer session;

    g_hash_table_iter_init(&iterator, sessions->owed);
    while (g_hash_table_iter_next(&iterator, &session, NULL))
        ((struct session *)session)->receipted = ((struct session *)session)->taken;
    g_hash_table_remove_all(sessions->owed);
}

void ks_sessions_dismiss(struct ks_sessions *sessions, const struct ks_note *note)
{
    g_autoptr(GList) all = g_hash_table_get_values(sessions->by_peer);

    for (GList *link = all; link; link = link->next)
        send_to(link->data, KS_FINISH, note);
}
