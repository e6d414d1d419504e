#include "proto/server.h"

#include <netdb.h>
#include <sodium.h>
#include <string.h>

#include "proto/frame.h"
#include "proto/socket.h"
#include "util/clock.h"

#define BATCH_S 0.02         /* the longest run of messages without a lull */
#define ZERO_COPY_RECEIVE 10 /* ZMQ_ZERO_COPY_RECV, which zmq.h shows only with its draft API */
#define LINGER_MS 1000

/* ZeroMQ names a connection by a zero byte and a counter. */
#define ROUTE_BYTES 5

struct ks_server {
    void *context;
    struct ks_socket *router, *doorman, *monitor;
    uint8_t worker_key[KS_KEY_BYTES];
    const struct ks_server_events *events;
    void *owner;
    char endpoint[512];
};

/* Without this handler, CURVE would admit any client that knows our public key (ZeroMQ RFC 27). */
static bool answer_knock(struct ks_server *server)
{
    enum { VERSION, SEQUENCE, DOMAIN, ADDRESS, ROUTE, MECHANISM, CLIENT_KEY, FRAMES };
    zmq_msg_t request[FRAMES];
    size_t count = ks_socket_receive(server->doorman, request, FRAMES);

    if (count > SEQUENCE) {
        bool known = count == FRAMES && zmq_msg_size(&request[CLIENT_KEY]) == KS_KEY_BYTES &&
                     sodium_memcmp(zmq_msg_data(&request[CLIENT_KEY]), server->worker_key,
                                   KS_KEY_BYTES) == 0;

        ks_socket_send(server->doorman, "1.0", 3, true);
        ks_socket_send(server->doorman, zmq_msg_data(&request[SEQUENCE]),
                       zmq_msg_size(&request[SEQUENCE]), true);
        ks_socket_send(server->doorman, known ? "200" : "400", 3, true);
        for (int empty = 0; empty < 3; empty++)
            ks_socket_send(server->doorman, "", 0, empty < 2);
    }
    ks_frames_close(request, count);
    return count > 0;
}

/* A whole fleet knocks at once after a restart, and must not queue behind a batch each. */
static void on_knock(void *server)
{
    for (double end_s = ks_now_s() + BATCH_S; answer_knock(server) && ks_now_s() < end_s;)
        ;
}

static void on_failed_handshake(void *data)
{
    struct ks_server *server = data;

    if (ks_socket_next_event(server->monitor))
        server->events->on_refusal(server->owner, "it does not hold this campaign's key");
}

static void deliver(struct ks_server *server, zmq_msg_t *frames, size_t count)
{
    const uint8_t *name = zmq_msg_data(&frames[0]);
    struct ks_error err = {EPROTO, "malformed message (more than one frame)"};
    uint32_t peer;

    if (zmq_msg_size(&frames[0]) != ROUTE_BYTES || name[0] != 0)
        return;
    memcpy(&peer, name + 1, sizeof peer);
    g_autoptr(ks_message) message =
        count == 2 ? ks_frame_decode(zmq_msg_data(&frames[1]), zmq_msg_size(&frames[1]), &err)
                   : NULL;
    if (message) {
        server->events->on_message(server->owner, peer, message);
        return;
    }
    server->events->on_refusal(server->owner, err.text);
    /* A peer of another version reads only the version from this. */
    ks_server_send(server, peer, KS_FINISH, &(struct ks_note){err.text, true});
}

static void on_readable(void *data)
{
    struct ks_server *server = data;
    double end_s = ks_now_s() + BATCH_S;
    zmq_msg_t frames[3]; /* the route, the message, and what should not follow */
    size_t count;

    while (ks_now_s() < end_s && (count = ks_socket_receive(server->router, frames, 3))) {
        deliver(server, frames, count);
        ks_frames_close(frames, count);
    }
    server->events->on_lull(server->owner);
}

/* ZeroMQ binds to an address or an interface, but not to a host's name. */
static char *resolve(const char *endpoint)
{
    const char *port = strrchr(endpoint, ':');
    struct addrinfo *found = NULL;
    char address[NI_MAXHOST];

    if (!g_str_has_prefix(endpoint, "tcp://") || port < endpoint + strlen("tcp://"))
        return g_strdup(endpoint);
    g_autofree char *host =
        g_strndup(endpoint + strlen("tcp://"), port - endpoint - strlen("tcp://"));
    if (*host == '*' || *host == '[' ||
        getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0)
        return g_strdup(endpoint);
    getnameinfo(found->ai_addr, found->ai_addrlen, address, sizeof address, NULL, 0,
                NI_NUMERICHOST);
    freeaddrinfo(found);
    return g_strconcat("tcp://", address, port, NULL);
}

static int open_router(struct ks_server *server, const char *endpoint, const struct ks_key *key,
                       struct ks_error *err)
{
    struct ks_key_pair own = ks_key_derive(key, KS_END_COORDINATOR);
    void *handle = server->router->handle;
    size_t size = sizeof server->endpoint;
    g_autofree char *address = resolve(endpoint);
    int yes = 1;

    if (zmq_bind(server->doorman->handle, "inproc://zeromq.zap.01") < 0 ||
        zmq_setsockopt(handle, ZMQ_CURVE_SERVER, &yes, sizeof yes) < 0 ||
        zmq_setsockopt(handle, ZMQ_CURVE_SECRETKEY, own.secret_key, KS_KEY_BYTES) < 0 ||
        zmq_setsockopt(handle, ZMQ_ZAP_DOMAIN, "ksweep", strlen("ksweep")) < 0 ||
        ks_socket_limit_frames(server->router, KS_MAX_UP_BYTES) < 0)
        return ks_fail(err, EIO, "this ZeroMQ cannot encrypt: %s", zmq_strerror(errno));
    ks_socket_set_int(server->router, ZMQ_BACKLOG, 4096);
    ks_socket_set_int(server->router, ZMQ_IPV6, strchr(endpoint, '[') != NULL);
    /* Frees the connection of a host that vanished. */
    ks_socket_set_int(server->router, ZMQ_TCP_KEEPALIVE, 1);
    ks_socket_set_int(server->router, ZMQ_TCP_KEEPALIVE_IDLE, 300);
    if (zmq_bind(handle, address) < 0)
        return ks_fail(err, errno == EADDRINUSE ? EADDRINUSE : EINVAL, "cannot listen on %s: %s",
                       endpoint, zmq_strerror(errno));
    zmq_getsockopt(handle, ZMQ_LAST_ENDPOINT, server->endpoint, &size);
    return 0;
}

struct ks_server *ks_server_listen(const char *endpoint, const struct ks_key *key,
                                   const struct ks_server_events *events, void *owner,
                                   struct ks_error *err)
{
    struct ks_server *server = g_new0(struct ks_server, 1);
    void *context = server->context = zmq_ctx_new();

    /* Otherwise each small message that waits pins a receive buffer of 8 KiB. */
    zmq_ctx_set(context, ZERO_COPY_RECEIVE, 0);
    server->events = events;
    server->owner = owner;
    memcpy(server->worker_key, ks_key_derive(key, KS_END_WORKER).public_key, KS_KEY_BYTES);
    if ((server->doorman = ks_socket_create(context, ZMQ_REP, on_knock, server, err)) &&
        (server->router = ks_socket_create(context, ZMQ_ROUTER, on_readable, server, err)) &&
        (server->monitor = ks_socket_monitor(context, server->router,
                                             ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                                                 ZMQ_EVENT_HANDSHAKE_FAILED_AUTH,
                                             on_failed_handshake, server, err)) &&
        open_router(server, endpoint, key, err) == 0)
        return server;
    ks_server_destroy(server);
    return NULL;
}

void ks_server_destroy(struct ks_server *server)
{
    if (!server)
        return;
    ks_socket_destroy(server->router, LINGER_MS);
    ks_socket_destroy(server->monitor, 0);
    ks_socket_destroy(server->doorman, 0);
    while (zmq_ctx_term(server->context) < 0 && errno == EINTR)
        ;
    g_free(server);
}

const char *ks_server_endpoint(const struct ks_server *server)
{
    return server->endpoint;
}

void ks_server_send(struct ks_server *server, uint32_t peer, enum ks_kind kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_frame_encode(kind, body);
    uint8_t route[ROUTE_BYTES] = {0};

    memcpy(route + 1, &peer, sizeof peer);
    ks_socket_send(server->router, route, sizeof route, true);
    ks_socket_send(server->router, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), false);
}
