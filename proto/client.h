/* client.h - a worker's end of the link. It speaks only to a coordinator that holds the key. */
#ifndef KS_CLIENT_H
#define KS_CLIENT_H
#include "proto/key.h"
#include "proto/message.h"

/* In a campaign's folder: where its coordinator listens. */
#define KS_ADDRESS_FILE "address"

struct ks_client;

/* Either may destroy the client. */
struct ks_client_events {
    void (*on_message)(void *owner, const struct ks_message *message);
    /* EACCES: something answers, but not with our key; the client keeps trying.
     * EPROTONOSUPPORT or EPROTO: the coordinator cannot be understood. */
    void (*on_trouble)(void *owner, const struct ks_error *err);
};

/* One context serves all the clients of a process, and must outlive them. */
void *ks_client_context_create(void);
void ks_client_context_destroy(void *context);

/* Returns at once; messages wait until there is a connection. */
struct ks_client *ks_client_connect(void *context, const char *endpoint, const struct ks_key *key,
                                    const struct ks_client_events *events, void *owner,
                                    struct ks_error *err);

/* With `flush`, what is unsent has a second to leave. Accepts NULL. */
void ks_client_destroy(struct ks_client *client, bool flush);

/* Returns -1, with nothing sent, for a message longer than KS_MAX_UP_BYTES. */
int ks_client_send(struct ks_client *client, enum ks_kind kind, const void *body);

/* `place` is an endpoint, a file that holds one, or a campaign's folder. Returns the endpoint, for
 * g_free, or NULL: with EINVAL if waiting for the file cannot help. */
char *ks_client_locate(const char *place, struct ks_error *err);
#endif
