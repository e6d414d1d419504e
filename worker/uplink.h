/* uplink.h - a worker's sessions with its coordinator: found, kept alive, and begun again when
 * either side loses the other. Results outlast a session; nothing else does. */
#ifndef KS_UPLINK_H
#define KS_UPLINK_H
#include "proto/key.h"
#include "proto/message.h"

struct ks_uplink;

struct ks_uplink_events {
    /* A session has begun: all plans and leases of earlier ones are void. */
    void (*on_session)(void *owner);
    void (*on_message)(void *owner, const struct ks_message *message);
    void (*on_notice)(void *owner, const char *text);
    /* There will be no more sessions. `err` is NULL if the campaign is over. */
    void (*on_end)(void *owner, const struct ks_error *err);
};

struct ks_uplink_options {
    const char *place; /* as for ks_client_locate */
    struct ks_key key;
    double patience_s;     /* how long to go without a coordinator */
    struct ks_hello hello; /* but for `identity`; what it points to must outlive the uplink */
};

/* `context` is from ks_client_context_create. */
struct ks_uplink *ks_uplink_create(void *context, const struct ks_uplink_options *options,
                                   const struct ks_uplink_events *events, void *owner,
                                   struct ks_error *err);

/* Says goodbye, with the error that ends the worker if there is one. */
void ks_uplink_destroy(struct ks_uplink *uplink, const struct ks_error *reason);

/* Dropped outside a session. */
void ks_uplink_send(struct ks_uplink *uplink, enum ks_kind kind, const void *body);

/* Give them their serial, and send them in this session and each later one until they are stored.
 */
void ks_uplink_deliver(struct ks_uplink *uplink, struct ks_results *results);
#endif
