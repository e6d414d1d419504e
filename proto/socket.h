/* socket.h - a ZeroMQ socket on GLib's default main context. */
#ifndef KS_SOCKET_H
#define KS_SOCKET_H
#include <glib.h>
#include <stdbool.h>
#include <zmq.h>

#include "util/error.h"

struct ks_socket {
    GSource source;
    void *handle;
    bool may_be_readable;
    void (*on_readable)(void *owner);
    void *owner;
};

/* `on_readable` should receive at least one message; it may destroy the socket. Unsent messages
 * are dropped at close, and neither queue has a limit: the protocol bounds them. */
struct ks_socket *ks_socket_create(void *context, int type, void (*on_readable)(void *owner),
                                   void *owner, struct ks_error *err);

/* Allows `linger_ms` for unsent messages. Accepts NULL. */
void ks_socket_destroy(struct ks_socket *socket, int linger_ms);

void ks_socket_set_int(struct ks_socket *socket, int option, int value);
void ks_socket_send(struct ks_socket *socket, const void *data, size_t size, bool more);

/* Take the next message, keeping up to `capacity` of its frames for the caller to close. Returns
 * how many were kept: 0 if no message waits. */
size_t ks_socket_receive(struct ks_socket *socket, zmq_msg_t *frames, size_t capacity);
void ks_frames_close(zmq_msg_t *frames, size_t count);

/* A socket that reports these ZMQ_EVENT_s of `watched`, and the next event from it, or 0. */
struct ks_socket *ks_socket_monitor(void *context, struct ks_socket *watched, int events,
                                    void (*on_readable)(void *owner), void *owner,
                                    struct ks_error *err);
int ks_socket_next_event(struct ks_socket *monitor);

/* A peer that sends a longer frame, counted before encryption, is disconnected. */
int ks_socket_limit_frames(struct ks_socket *socket, int64_t size_bytes);
#endif
