#include "proto/inquiry.h"

#include "proto/client.h"

#define ANSWER_WAIT_MS 5000

struct inquiry {
    bool has_ended;
    char *answer;
    struct ks_error *err;
};

static void on_message(void *data, const struct ks_message *message)
{
    struct inquiry *inquiry = data;

    if (message->kind == KS_STATUS && !inquiry->has_ended) {
        inquiry->answer = g_strdup(((const struct ks_note *)message->body)->text);
        inquiry->has_ended = true;
    }
}

static void on_trouble(void *data, const struct ks_error *err)
{
    struct inquiry *inquiry = data;

    *inquiry->err = *err;
    inquiry->has_ended = true;
}

static gboolean give_up(void *inquiry)
{
    ((struct inquiry *)inquiry)->has_ended = true;
    return G_SOURCE_CONTINUE;
}

char *ks_inquire_status(const char *place, const struct ks_key *key, struct ks_error *err)
{
    static const struct ks_client_events events = {on_message, on_trouble};
    g_autofree char *endpoint = ks_client_locate(place, err);
    struct inquiry inquiry = {.err = err};

    if (!endpoint)
        return NULL;
    void *context = ks_client_context_create();
    struct ks_client *client = ks_client_connect(context, endpoint, key, &events, &inquiry, err);
    if (client) {
        guint timer = g_timeout_add(ANSWER_WAIT_MS, give_up, &inquiry);

        ks_error_set(err, ETIMEDOUT, "no coordinator answers at %s", endpoint);
        ks_client_send(client, KS_ASK_STATUS, &(struct ks_note){0});
        while (!inquiry.has_ended)
            g_main_context_iteration(NULL, TRUE);
        g_source_remove(timer);
    }
    ks_client_destroy(client, false);
    ks_client_context_destroy(context);
    return inquiry.answer;
}
