#include "tests/cluster/peer.h"

#include "util/hash.h"
#include "util/intern.h"

struct ks_key fleet_key(const struct fleet *fleet)
{
    struct ks_error err;
    struct ks_key key;

    assert_succeeds(ks_key_load(fleet->key, &key, &err), err);
    return key;
}

void peer_set(void *peer, int option, const void *value, size_t size)
{
    assert_int_equal(zmq_setsockopt(peer, option, value, size), 0);
}

void *peer_create(int type)
{
    static void *context;

    if (!context)
        context = zmq_ctx_new();
    void *peer = zmq_socket(context, type);
    peer_set(peer, ZMQ_LINGER, &(int){0}, sizeof(int));
    return peer;
}

void peer_be_client(void *peer, struct ks_key server, struct ks_key own)
{
    struct ks_key_pair theirs = ks_key_derive(&server, KS_END_COORDINATOR);
    struct ks_key_pair ours = ks_key_derive(&own, KS_END_WORKER);

    peer_set(peer, ZMQ_CURVE_SERVERKEY, theirs.public_key, KS_KEY_BYTES);
    peer_set(peer, ZMQ_CURVE_PUBLICKEY, ours.public_key, KS_KEY_BYTES);
    peer_set(peer, ZMQ_CURVE_SECRETKEY, ours.secret_key, KS_KEY_BYTES);
}

void peer_be_server(void *peer, struct ks_key own)
{
    struct ks_key_pair ours = ks_key_derive(&own, KS_END_COORDINATOR);

    peer_set(peer, ZMQ_CURVE_SERVER, &(int){1}, sizeof(int));
    peer_set(peer, ZMQ_CURVE_SECRETKEY, ours.secret_key, KS_KEY_BYTES);
}

const char *peer_listen(void *peer)
{
    char address[256];

    assert_int_equal(zmq_bind(peer, ANY_PORT), 0);
    assert_int_equal(zmq_getsockopt(peer, ZMQ_LAST_ENDPOINT, address, &(size_t){sizeof address}),
                     0);
    return ks_intern(address);
}

void peer_send(void *peer, enum ks_kind kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_frame_encode(kind, body);

    zmq_send(peer, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), ZMQ_DONTWAIT);
}

bool peer_has_mail(void *peer)
{
    return zmq_poll(&(zmq_pollitem_t){.socket = peer, .events = ZMQ_POLLIN}, 1, 0) > 0;
}

static struct ks_message *take_if(void *peer, enum ks_kind kind)
{
    struct ks_error err;
    zmq_msg_t frame;

    zmq_msg_init(&frame);
    if (zmq_msg_recv(&frame, peer, ZMQ_DONTWAIT) < 0)
        return NULL;
    g_autoptr(ks_message) message =
        ks_frame_decode(zmq_msg_data(&frame), zmq_msg_size(&frame), &err);
    zmq_msg_close(&frame);
    assert_non_null(message);
    return message && message->kind == (int)kind ? g_steal_pointer(&message) : NULL;
}

struct ks_message *peer_await(void *peer, enum ks_kind kind)
{
    struct ks_message *message;

    test_until((message = take_if(peer, kind)));
    return message;
}

void peer_get_thrown_out(void *peer, const char *address, void (*speak)(void *peer))
{
    const char *channel = test_format("inproc://%s", ks_hash_random().hex);
    void *monitor = peer_create(ZMQ_PAIR);

    assert_int_equal(zmq_socket_monitor(peer, channel, ZMQ_EVENT_DISCONNECTED), 0);
    assert_int_equal(zmq_connect(monitor, channel), 0);
    assert_int_equal(zmq_connect(peer, address), 0);
    speak(peer);
    test_until(peer_has_mail(monitor));
    zmq_socket_monitor(peer, NULL, 0);
    zmq_close(monitor);
}
