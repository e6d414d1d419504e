/* server.h - the coordinator's end of every link: encrypted, and open only to holders of the key.
 *
 * A peer is one connection. Within it nothing is lost or reordered; a client that connects again
 * is a new peer. */
#ifndef KS_SERVER_H
#define KS_SERVER_H
#include "proto/key.h"
#include "proto/message.h"

struct ks_server;

struct ks_server_events {
    void (*on_message)(void *owner, uint32_t peer, const struct ks_message *message);
    /* After each run of messages. */
    void (*on_lull)(void *owner);
    /* A connection failed to authenticate, or a peer sent what is no message of ours. */
    void (*on_refusal)(void *owner, const char *why);
};

/* `endpoint` is tcp://HOST:PORT or ipc://PATH. A port of 0 or * takes a free one. */
struct ks_server *ks_server_listen(const char *endpoint, const struct ks_key *key,
                                   const struct ks_server_events *events, void *owner,
                                   struct ks_error *err);
void ks_server_destroy(struct ks_server *server);

/* Where it listens, with the real port. */
const char *ks_server_endpoint(const struct ks_server *server);

void ks_server_send(struct ks_server *server, uint32_t peer, enum ks_kind kind, const void *body);
#endif
