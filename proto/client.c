#include "proto/client.h"

#include <string.h>

#include "proto/address.h"
#include "proto/frame.h"
#include "proto/socket.h"
#include "util/file.h"

#define FAILED_HANDSHAKES                                                         \
    (ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | \
     ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)

struct ks_client {
    struct ks_socket *dealer, *monitor;
    const struct ks_client_events *events;
    void *owner;
    char *endpoint;
    int failures; /* of handshakes, in a row */
};

void *ks_client_context_create(void)
{
    void *context = zmq_ctx_new();

    zmq_ctx_set(context, ZMQ_MAX_SOCKETS, 16384); /* for a simulated fleet */
    return context;
}

void ks_client_context_destroy(void *context)
{
    while (context && zmq_ctx_term(context) < 0 && errno == EINTR)
        ;
}

static void on_readable(void *data)
{
    struct ks_client *client = data;
    struct ks_error err;
    zmq_msg_t frame;

    if (!ks_socket_receive(client->dealer, &frame, 1))
        return;
    g_autoptr(ks_message) message =
        ks_frame_decode(zmq_msg_data(&frame), zmq_msg_size(&frame), &err);
    zmq_msg_close(&frame);
    if (message) {
        client->events->on_message(client->owner, message);
        return;
    }
    ks_error_prefix(&err, "the coordinator at %s", client->endpoint);
    client->events->on_trouble(client->owner, &err);
}

/* A server with another key can only hang up. So may one that is closing, hence the count. */
static void on_handshake(void *data)
{
    struct ks_client *client = data;
    int event = ks_socket_next_event(client->monitor);
    struct ks_error err;

    client->failures = event & FAILED_HANDSHAKES ? client->failures + 1 : 0;
    if (client->failures < 3 && !(event & ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) &&
        !(event & ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL))
        return;
    ks_error_set(&err, EACCES,
                 "%s answers, but authentication fails: the key file differs from the "
                 "coordinator's, or that is no ksweep coordinator",
                 client->endpoint);
    client->events->on_trouble(client->owner, &err);
}

static int open_dealer(struct ks_client *client, const struct ks_key *key, struct ks_error *err)
{
    struct ks_key_pair own = ks_key_derive(key, KS_END_WORKER);
    struct ks_key_pair server = ks_key_derive(key, KS_END_COORDINATOR);
    void *handle = client->dealer->handle;

    if (zmq_setsockopt(handle, ZMQ_CURVE_SERVERKEY, server.public_key, KS_KEY_BYTES) < 0 ||
        zmq_setsockopt(handle, ZMQ_CURVE_PUBLICKEY, own.public_key, KS_KEY_BYTES) < 0 ||
        zmq_setsockopt(handle, ZMQ_CURVE_SECRETKEY, own.secret_key, KS_KEY_BYTES) < 0 ||
        ks_socket_limit_frames(client->dealer, KS_MAX_DOWN_BYTES) < 0)
        return ks_fail(err, EIO, "this ZeroMQ cannot encrypt: %s", zmq_strerror(errno));
    ks_socket_set_int(client->dealer, ZMQ_IPV6, strchr(client->endpoint, '[') != NULL);
    ks_socket_set_int(client->dealer, ZMQ_RECONNECT_IVL_MAX, 500);
    if (zmq_connect(handle, client->endpoint) < 0)
        return ks_fail(err, EINVAL, "cannot connect to %s: %s", client->endpoint,
                       zmq_strerror(errno));
    return 0;
}

struct ks_client *ks_client_connect(void *context, const char *endpoint, const struct ks_key *key,
                                    const struct ks_client_events *events, void *owner,
                                    struct ks_error *err)
{
    struct ks_client *client = g_new0(struct ks_client, 1);

    *client = (struct ks_client){.events = events, .owner = owner, .endpoint = g_strdup(endpoint)};
    if ((client->dealer = ks_socket_create(context, ZMQ_DEALER, on_readable, client, err)) &&
        (client->monitor = ks_socket_monitor(context, client->dealer,
                                             FAILED_HANDSHAKES | ZMQ_EVENT_HANDSHAKE_SUCCEEDED,
                                             on_handshake, client, err)) &&
        open_dealer(client, key, err) == 0)
        return client;
    ks_client_destroy(client, false);
    return NULL;
}

void ks_client_destroy(struct ks_client *client, bool flush)
{
    if (!client)
        return;
    ks_socket_destroy(client->dealer, flush ? 1000 : 0);
    ks_socket_destroy(client->monitor, 0);
    g_free(client->endpoint);
    g_free(client);
}

int ks_client_send(struct ks_client *client, enum ks_kind kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_frame_encode(kind, body);

    /* The coordinator would hang up without a word. */
    if (g_bytes_get_size(frame) > KS_MAX_UP_BYTES)
        return -1;
    ks_socket_send(client->dealer, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), false);
    return 0;
}

static char *read_address(const char *place, struct ks_error *err)
{
    g_autofree char *path = g_file_test(place, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(place, KS_ADDRESS_FILE, NULL)
                                : g_strdup(place);
    g_autofree char *text = ks_file_read(path, 1024, NULL, err);

    if (text && ks_address_port(g_strstrip(text)) > 0)
        return g_steal_pointer(&text);
    if (text || err->code == EFBIG)
        ks_error_set(err, text && !*text ? ENOENT : EINVAL,
                     "%s holds no address of the form tcp://HOST:PORT", path);
    else if (err->code == EACCES || err->code == ENOTDIR)
        err->code = EINVAL;
    else if (g_regex_match_simple("^[^/]+:[0-9]+$", place, G_REGEX_RAW, 0))
        ks_error_set(err, EINVAL, "%s is no file; for an address, write tcp://%s", place, place);
    return NULL;
}

char *ks_client_locate(const char *place, struct ks_error *err)
{
    if (!strstr(place, "://"))
        return read_address(place, err);
    if (ks_address_port(place) > 0 || g_str_has_prefix(place, "ipc://"))
        return g_strdup(place);
    ks_error_set(err, EINVAL, "%s is not of the form tcp://HOST:PORT, with a port from 1 to 65535",
                 place);
    return NULL;
}
