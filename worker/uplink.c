#include "worker/uplink.h"

#include "proto/client.h"
#include "util/clock.h"
#include "util/hash.h"

#define FIRST_LEASE_S 15.0               /* until a coordinator has named its own */
#define SILENCE_S (2.5 * KS_HEARTBEAT_S) /* after this long, the coordinator may be gone */
/* A proxy in front of a coordinator that is still starting looks just like a wrong key. */
#define WRONG_KEY_S 5.0

struct ks_uplink {
    void *context;
    struct ks_uplink_options options;
    const struct ks_uplink_events *events;
    void *owner;
    struct ks_client *client;
    char *endpoint, *store;
    guint timer;
    struct ks_hash identity;
    bool in_session, has_ended, said_waiting, is_discarding;
    double lease_s, heard_s, connected_s, ticked_s;
    struct ks_error refusal; /* the reason that authentication fails, since `refused_s` */
    double refused_s;
    GQueue outbox; /* struct ks_message: results without a receipt, oldest first */
    int64_t serial;
};

static void end(struct ks_uplink *uplink, const struct ks_error *err)
{
    if (!uplink->has_ended)
        uplink->events->on_end(uplink->owner, err);
    uplink->has_ended = true;
}

static void notice(struct ks_uplink *uplink, const char *what)
{
    g_autofree char *text =
        g_strdup_printf("%s %s", what, uplink->endpoint ? uplink->endpoint : uplink->options.place);

    uplink->events->on_notice(uplink->owner, text);
}

static void transmit(struct ks_uplink *uplink, enum ks_kind kind, const void *body)
{
    struct ks_error err;

    if (ks_client_send(uplink->client, kind, body) == 0)
        return;
    ks_error_set(&err, EMSGSIZE, "a message (%s) is over the limit of %d MiB",
                 ks_layouts[kind]->name, (int)(KS_MAX_UP_BYTES >> 20));
    end(uplink, &err);
}

static void begin_session(struct ks_uplink *uplink, const struct ks_welcome *welcome)
{
    bool same_store = g_strcmp0(uplink->store, welcome->store) == 0;

    g_free(uplink->store);
    uplink->store = g_strdup(welcome->store);
    uplink->lease_s = welcome->lease_s;
    uplink->in_session = true;
    uplink->said_waiting = false;
    if (!same_store)
        g_queue_clear_full(&uplink->outbox, (GDestroyNotify)ks_message_destroy);
    for (GList *link = uplink->outbox.head; link; link = link->next)
        transmit(uplink, KS_RESULTS, ((struct ks_message *)link->data)->body);
    notice(uplink, "connected to");
    /* What the owner still holds is from the old store too. */
    uplink->is_discarding = !same_store;
    uplink->events->on_session(uplink->owner);
    uplink->is_discarding = false;
}

static void take_receipt(struct ks_uplink *uplink, int64_t receipt)
{
    const struct ks_message *oldest;

    while ((oldest = g_queue_peek_head(&uplink->outbox)) &&
           ((const struct ks_results *)oldest->body)->serial <= receipt)
        ks_message_destroy(g_queue_pop_head(&uplink->outbox));
}

static int connect_again(struct ks_uplink *uplink, struct ks_error *err);

static void on_message(void *data, const struct ks_message *message)
{
    struct ks_uplink *uplink = data;
    const struct ks_note *note = message->body;
    struct ks_error err;

    uplink->heard_s = ks_now_s();
    uplink->refused_s = 0;
    if (message->kind == KS_WELCOME) {
        begin_session(uplink, message->body);
    } else if (message->kind == KS_BEAT) {
        take_receipt(uplink, ((const struct ks_beat *)message->body)->receipt);
    } else if (message->kind == KS_NOTICE) {
        uplink->events->on_notice(uplink->owner, note->text);
    } else if (message->kind == KS_FINISH) {
        uplink->in_session = false;
        ks_error_set(&err, EIO, "the coordinator says: %s", note->text);
        end(uplink, note->failed ? &err : NULL);
    } else if (message->kind == KS_AGAIN) {
        if (connect_again(uplink, &err) < 0)
            end(uplink, &err);
    } else if (uplink->in_session) {
        uplink->events->on_message(uplink->owner, message);
    }
}

static void on_trouble(void *data, const struct ks_error *err)
{
    struct ks_uplink *uplink = data;

    if (err->code != EACCES) {
        end(uplink, err);
    } else if (!uplink->refused_s) {
        uplink->refusal = *err;
        uplink->refused_s = ks_now_s();
        uplink->events->on_notice(uplink->owner, err->text);
    }
}

/* A new socket, so that nothing queued for the last session reaches the next. */
static int connect_again(struct ks_uplink *uplink, struct ks_error *err)
{
    static const struct ks_client_events events = {on_message, on_trouble};

    ks_client_destroy(g_steal_pointer(&uplink->client), false);
    uplink->in_session = false;
    uplink->connected_s = ks_now_s();
    g_free(uplink->endpoint);
    uplink->endpoint = ks_client_locate(uplink->options.place, err);
    if (!uplink->endpoint)
        return err->code == EINVAL ? -1 : 0;
    uplink->client = ks_client_connect(uplink->context, uplink->endpoint, &uplink->options.key,
                                       &events, uplink, err);
    if (!uplink->client)
        return -1;
    transmit(uplink, KS_HELLO, &uplink->options.hello);
    return 0;
}

/* Whether a refusal means a wrong key. It need not if the key has worked before, or if the address
 * is from a file that an earlier run left, and another program has that port by now. */
static bool is_final(const struct ks_uplink *uplink)
{
    return !uplink->store && g_strcmp0(uplink->endpoint, uplink->options.place) == 0;
}

static int keep_alive(struct ks_uplink *uplink, struct ks_error *err)
{
    double now_s = ks_now_s(), silent_s = now_s - uplink->heard_s;

    if (silent_s > SILENCE_S) {
        g_autofree char *endpoint = ks_client_locate(uplink->options.place, err);
        bool has_moved = endpoint && g_strcmp0(endpoint, uplink->endpoint) != 0;

        if (has_moved)
            uplink->refused_s = 0;
        if (uplink->refused_s && (silent_s > uplink->options.patience_s ||
                                  (is_final(uplink) && now_s - uplink->refused_s > WRONG_KEY_S)))
            return ks_fail(err, EACCES, "%s", uplink->refusal.text);
        if (silent_s > uplink->options.patience_s)
            return ks_fail(err, ETIMEDOUT,
                           "no coordinator at %s for %.0f s (--wait sets this time)",
                           uplink->options.place, uplink->options.patience_s);
        if (!uplink->said_waiting && !uplink->refused_s)
            notice(uplink, "waiting for a coordinator at");
        uplink->said_waiting = true;
        if (has_moved || MIN(silent_s, now_s - uplink->connected_s) > uplink->lease_s)
            return connect_again(uplink, err);
    }
    if (!uplink->client)
        return connect_again(uplink, err);
    transmit(uplink, KS_BEAT, &(struct ks_beat){0});
    return 0;
}

static gboolean on_tick(void *data)
{
    struct ks_uplink *uplink = data;
    double now_s = ks_now_s();
    struct ks_error err;

    /* Time for which this process stood still is no silence of the coordinator's. */
    if (now_s - uplink->ticked_s > 2 * KS_HEARTBEAT_S)
        uplink->heard_s = MIN(now_s, uplink->heard_s + now_s - uplink->ticked_s);
    uplink->ticked_s = now_s;
    if (keep_alive(uplink, &err) < 0)
        end(uplink, &err);
    return G_SOURCE_CONTINUE;
}

struct ks_uplink *ks_uplink_create(void *context, const struct ks_uplink_options *options,
                                   const struct ks_uplink_events *events, void *owner,
                                   struct ks_error *err)
{
    struct ks_uplink *uplink = g_new0(struct ks_uplink, 1);

    uplink->context = context;
    uplink->options = *options;
    uplink->identity = ks_hash_random();
    uplink->options.hello.identity = uplink->identity.hex;
    uplink->events = events;
    uplink->owner = owner;
    uplink->lease_s = FIRST_LEASE_S;
    uplink->heard_s = uplink->ticked_s = ks_now_s();
    uplink->timer = g_timeout_add((guint)(1e3 * KS_HEARTBEAT_S), on_tick, uplink);
    if (connect_again(uplink, err) == 0)
        return uplink;
    ks_uplink_destroy(uplink, NULL);
    return NULL;
}

void ks_uplink_destroy(struct ks_uplink *uplink, const struct ks_error *reason)
{
    if (!uplink)
        return;
    ks_uplink_send(uplink, KS_GOODBYE,
                   &(struct ks_note){reason ? reason->text : "", reason != NULL});
    ks_client_destroy(uplink->client, uplink->in_session);
    g_source_remove(uplink->timer);
    g_queue_clear_full(&uplink->outbox, (GDestroyNotify)ks_message_destroy);
    g_free(uplink->endpoint);
    g_free(uplink->store);
    g_free(uplink);
}

void ks_uplink_send(struct ks_uplink *uplink, enum ks_kind kind, const void *body)
{
    if (uplink->in_session)
        transmit(uplink, kind, body);
}

void ks_uplink_deliver(struct ks_uplink *uplink, struct ks_results *results)
{
    if (uplink->is_discarding)
        return;
    results->serial = ++uplink->serial;
    g_queue_push_tail(&uplink->outbox, ks_message_copy(ks_layouts[KS_RESULTS], results));
    ks_uplink_send(uplink, KS_RESULTS, results);
}
