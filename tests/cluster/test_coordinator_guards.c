/* What a coordinator refuses, and that it goes on afterwards. */
#include <sys/stat.h>

#include "tests/cluster/peer.h"
#include "util/hash.h"

#define NO_KEY "refused a connection: it does not hold this campaign's key"

static struct fleet open_campaign(void)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    return fleet;
}

static void *create_holder(const struct fleet *fleet)
{
    void *peer = peer_create(ZMQ_DEALER);

    peer_be_client(peer, fleet_key(fleet), fleet_key(fleet));
    return peer;
}

static void *connect_holder(const struct fleet *fleet)
{
    void *peer = create_holder(fleet);

    assert_int_equal(zmq_connect(peer, fleet->address), 0);
    return peer;
}

static void introduce(void *peer)
{
    peer_send(peer, KS_HELLO, &(struct ks_hello){ks_hash_random().hex, "visitor", .jobs = 1});
    peer_send(peer, KS_ASK_STATUS, &(struct ks_note){0});
}

static void only_a_holder_of_the_key_gets_an_answer(void **state)
{
    struct fleet fleet = open_campaign();
    void *curve = peer_create(ZMQ_DEALER), *plain = peer_create(ZMQ_DEALER);
    void *strangers[] = {curve, plain, peer_create(ZMQ_DEALER)};

    peer_be_client(curve, fleet_key(&fleet), ks_key_random());
    peer_set(plain, ZMQ_PLAIN_USERNAME, "user", 4);
    peer_set(plain, ZMQ_PLAIN_PASSWORD, "word", 4);
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++)
        peer_get_thrown_out(strangers[i], fleet.address, introduce);
    test_wait_for(fleet.coordinator, NO_KEY);

    void *holder = connect_holder(&fleet);
    introduce(holder);
    g_autoptr(ks_message) status = peer_await(holder, KS_STATUS);
    assert_contains(((struct ks_note *)status->body)->text, " 1 workers");
    zmq_close(holder);
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++) {
        assert_false(peer_has_mail(strangers[i]));
        zmq_close(strangers[i]);
    }
}

static void a_wrong_key_is_named_at_both_ends(void **state)
{
    struct fleet fleet = open_campaign(), other = {.steps = 3, .shapes = 1};

    fleet_prepare(&other);
    struct node node = {"lost", .builds = true, .key = other.key};
    fleet_start(&fleet, &node);
    struct test_program *status = ksweep_start("status", fleet.out, "--key", other.key);

    assert_contains(test_err(assert_exits(node.program, 1)), "the key file differs");
    assert_contains(test_err(assert_exits(status, 1)), "the key file differs");
    test_wait_for(fleet.coordinator, NO_KEY);
}

static void assert_dismissed(void *peer, const char *cause)
{
    g_autoptr(ks_message) finish = peer_await(peer, KS_FINISH);

    assert_true(((struct ks_note *)finish->body)->failed);
    assert_contains(((struct ks_note *)finish->body)->text, cause);
}

static void another_protocol_version_is_named(void **state)
{
    struct fleet fleet = open_campaign();
    const char *cause = test_format("protocol version %d", KS_PROTOCOL_VERSION + 1);
    void *peer = connect_holder(&fleet);

    zmq_send(peer, (char[]){KS_PROTOCOL_VERSION + 1, 0}, 2, 0);
    assert_dismissed(peer, cause);
    test_wait_for(fleet.coordinator, cause);
    zmq_close(peer);
}

static void ask_at_length(void *peer, size_t frame_bytes)
{
    enum { WRAPPING_BYTES = 10 };
    g_autofree char *text = g_strnfill(frame_bytes - WRAPPING_BYTES, 'x');
    g_autoptr(GBytes) frame = ks_frame_encode(KS_ASK_STATUS, &(struct ks_note){text});

    assert_int_equal(g_bytes_get_size(frame), frame_bytes);
    peer_send(peer, KS_ASK_STATUS, &(struct ks_note){text});
}

static void ask_too_much(void *peer)
{
    ask_at_length(peer, KS_MAX_UP_BYTES + 1);
}

static void oversized_and_malformed_messages_are_refused_and_the_campaign_goes_on(void **state)
{
    struct fleet fleet = open_campaign();
    struct node node = {"honest", .builds = true, .measures = true};
    g_autoptr(GBytes) ask = ks_frame_encode(KS_ASK_STATUS, &(struct ks_note){0});
    const guint8 huge_array[] = {KS_PROTOCOL_VERSION, 0xdd, 0x04, 0, 0, 0};
    void *loud = create_holder(&fleet), *peer = connect_holder(&fleet);

    peer_get_thrown_out(loud, fleet.address, ask_too_much);
    assert_false(peer_has_mail(loud));
    zmq_close(loud);
    ask_at_length(peer, KS_MAX_UP_BYTES);
    ks_message_destroy(peer_await(peer, KS_STATUS));

    zmq_send(peer, "", 0, 0);
    assert_dismissed(peer, "no protocol version");
    zmq_send(peer, huge_array, sizeof huge_array, 0);
    assert_dismissed(peer, "malformed");
    zmq_send(peer, g_bytes_get_data(ask, NULL), g_bytes_get_size(ask) - 1, 0);
    assert_dismissed(peer, "malformed");
    zmq_send(peer, g_bytes_get_data(ask, NULL), g_bytes_get_size(ask), ZMQ_SNDMORE);
    zmq_send(peer, "more", 4, 0);
    assert_dismissed(peer, "more than one frame");
    peer_send(peer, KS_HELLO, &(struct ks_hello){ks_hash_random().hex, "greedy", .jobs = 1 << 20});
    assert_dismissed(peer, "at most");
    zmq_close(peer);

    fleet_start(&fleet, &node);
    fleet_assert_complete(&fleet, -1);
}

static void no_command_takes_a_key_that_others_can_read(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct stat info;

    fleet_prepare(&fleet);
    assert_int_equal(stat(fleet.key, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);
    assert_int_equal(chmod(fleet.key, 0644), 0);
    struct test_program *programs[] = {ksweep_start("worker", fleet.out, "--key", fleet.key),
                                       ksweep_start("status", fleet.out, "--key", fleet.key),
                                       ksweep_start("coordinator", fleet.campaign, "--listen",
                                                    ANY_PORT, "--key", fleet.key, "--out",
                                                    fleet.out)};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        assert_contains(test_err(assert_exits(programs[i], 2)), "chmod 600");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(only_a_holder_of_the_key_gets_an_answer),
        fleet_test(a_wrong_key_is_named_at_both_ends),
        fleet_test(another_protocol_version_is_named),
        fleet_test(oversized_and_malformed_messages_are_refused_and_the_campaign_goes_on),
        fleet_test(no_command_takes_a_key_that_others_can_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
