/* peer.h - a bare ZeroMQ socket that stands in for a worker or a coordinator, honest or not. */
#ifndef KS_TEST_PEER_H
#define KS_TEST_PEER_H
#include <zmq.h>

#include "proto/frame.h"
#include "proto/key.h"
#include "tests/cluster/fleet.h"

struct ks_key fleet_key(const struct fleet *fleet);

/* For zmq_close. Set its security, and then connect or listen. */
void *peer_create(int type);
void peer_set(void *peer, int option, const void *value, size_t size);

/* CURVE towards the coordinator of `server`, with the worker's key pair of `own`. */
void peer_be_client(void *peer, struct ks_key server, struct ks_key own);
void peer_be_server(void *peer, struct ks_key own);

/* On a free loopback port. Returns the address. */
const char *peer_listen(void *peer);

/* Dropped if there is no connection to queue it for. */
void peer_send(void *peer, enum ks_kind kind, const void *body);

/* Wait for a message of this kind, passing over others. */
struct ks_message *peer_await(void *peer, enum ks_kind kind);

bool peer_has_mail(void *peer);

/* Connect, run `speak`, and wait until the other end hangs up. */
void peer_get_thrown_out(void *peer, const char *address, void (*speak)(void *peer));
#endif
