#include "proto/socket.h"

#include <string.h>

#include "util/hash.h"

#define CURVE_OVERHEAD_BYTES 33 /* a command's name, a nonce, a tag and flags (ZeroMQ RFC 26) */

/* ZMQ_FD only signals that the state may have changed, and a send or receive can swallow that
 * signal. So the state is asked for after each signal and each use, and not otherwise. */
static gboolean is_readable(GSource *source)
{
    struct ks_socket *socket = (struct ks_socket *)source;
    int events = 0;
    size_t size = sizeof events;

    if (socket->may_be_readable)
        socket->may_be_readable =
            zmq_getsockopt(socket->handle, ZMQ_EVENTS, &events, &size) < 0 || events & ZMQ_POLLIN;
    return socket->may_be_readable;
}

static gboolean prepare(GSource *source, gint *timeout_ms)
{
    *timeout_ms = -1;
    return is_readable(source);
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
    struct ks_socket *socket = (struct ks_socket *)source;

    socket->may_be_readable = true;
    if (is_readable(source))
        socket->on_readable(socket->owner);
    return G_SOURCE_CONTINUE;
}

void ks_socket_set_int(struct ks_socket *socket, int option, int value)
{
    zmq_setsockopt(socket->handle, option, &value, sizeof value);
}

struct ks_socket *ks_socket_create(void *context, int type, void (*on_readable)(void *owner),
                                   void *owner, struct ks_error *err)
{
    static GSourceFuncs functions = {.prepare = prepare, .dispatch = dispatch};
    void *handle = zmq_socket(context, type);
    int fd = -1;
    size_t size = sizeof fd;

    if (!handle) {
        ks_error_set(err, EIO, "cannot make a socket: %s", zmq_strerror(errno));
        return NULL;
    }
    struct ks_socket *socket = (struct ks_socket *)g_source_new(&functions, sizeof *socket);
    socket->handle = handle;
    socket->on_readable = on_readable;
    socket->owner = owner;
    socket->may_be_readable = true;
    ks_socket_set_int(socket, ZMQ_LINGER, 0);
    ks_socket_set_int(socket, ZMQ_SNDHWM, 0);
    ks_socket_set_int(socket, ZMQ_RCVHWM, 0);
    zmq_getsockopt(handle, ZMQ_FD, &fd, &size);
    g_source_add_unix_fd(&socket->source, fd, G_IO_IN);
    g_source_attach(&socket->source, NULL);
    return socket;
}

void ks_socket_destroy(struct ks_socket *socket, int linger_ms)
{
    if (!socket)
        return;
    g_source_destroy(&socket->source);
    zmq_socket_monitor(socket->handle, NULL, 0);
    ks_socket_set_int(socket, ZMQ_LINGER, linger_ms);
    zmq_close(socket->handle);
    g_source_unref(&socket->source);
}

void ks_socket_send(struct ks_socket *socket, const void *data, size_t size, bool more)
{
    /* A message that cannot be queued is one for a peer that has gone. */
    while (zmq_send(socket->handle, data, size, ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0)) < 0 &&
           errno == EINTR)
        ;
    socket->may_be_readable = true;
}

size_t ks_socket_receive(struct ks_socket *socket, zmq_msg_t *frames, size_t capacity)
{
    size_t count = 0;
    zmq_msg_t extra;

    socket->may_be_readable = true;
    for (bool more = true; more;) {
        zmq_msg_t *frame = count < capacity ? &frames[count] : &extra;

        zmq_msg_init(frame);
        int size = zmq_msg_recv(frame, socket->handle, ZMQ_DONTWAIT);
        more = size < 0 ? errno == EINTR : zmq_msg_more(frame);
        if (size < 0 || frame == &extra)
            zmq_msg_close(frame);
        else
            count++;
    }
    return count;
}

void ks_frames_close(zmq_msg_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        zmq_msg_close(&frames[i]);
}

struct ks_socket *ks_socket_monitor(void *context, struct ks_socket *watched, int events,
                                    void (*on_readable)(void *owner), void *owner,
                                    struct ks_error *err)
{
    g_autofree char *address = g_strconcat("inproc://", ks_hash_random().hex, NULL);
    struct ks_socket *monitor = ks_socket_create(context, ZMQ_PAIR, on_readable, owner, err);

    if (monitor && (zmq_socket_monitor(watched->handle, address, events) < 0 ||
                    zmq_connect(monitor->handle, address) < 0)) {
        ks_error_set(err, EIO, "cannot watch a socket: %s", zmq_strerror(errno));
        ks_socket_destroy(monitor, 0);
        return NULL;
    }
    return monitor;
}

int ks_socket_next_event(struct ks_socket *monitor)
{
    zmq_msg_t frame;
    uint16_t event = 0;

    if (!ks_socket_receive(monitor, &frame, 1))
        return 0;
    memcpy(&event, zmq_msg_data(&frame), sizeof event);
    zmq_msg_close(&frame);
    return event;
}

int ks_socket_limit_frames(struct ks_socket *socket, int64_t size_bytes)
{
    int64_t limit = size_bytes + CURVE_OVERHEAD_BYTES;

    return zmq_setsockopt(socket->handle, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
}
