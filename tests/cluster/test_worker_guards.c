/* What a worker refuses and what it repeats, against a stand-in for its coordinator. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "generator/campaign.h"
#include "tests/cluster/peer.h"
#include "util/intern.h"

#define HASH "00112233445566778899aabbccddeeff00112233"

struct stage {
    struct fleet fleet;
    struct node node;
    struct ks_campaign *campaign;
    struct ks_plan_notice plan;
    void *peer;
};

static void prepare(struct stage *stage, int socket_type)
{
    struct ks_error err;

    *stage = (struct stage){.fleet = {.steps = 3, .shapes = 1},
                            .node = {"worker", .builds = true},
                            .peer = peer_create(socket_type)};
    fleet_prepare(&stage->fleet);
    stage->campaign = ks_campaign_load(stage->fleet.campaign, &err);
    if (stage->campaign)
        stage->plan = (struct ks_plan_notice){0, "generic", stage->campaign->sweeps[0].spec};
    else
        fail_msg("%s", err.text);
}

static void start(struct stage *stage)
{
    stage->fleet.address = peer_listen(stage->peer);
    fleet_start(&stage->fleet, &stage->node);
}

static void clear(struct stage *stage)
{
    zmq_close(stage->peer);
    ks_campaign_destroy(stage->campaign);
}

static void welcome(struct stage *stage)
{
    peer_send(stage->peer, KS_WELCOME, &(struct ks_welcome){HASH, 600});
}

/* Returns the architecture of the worker's device, if it has one. */
static const char *begin_true_session(struct stage *stage, bool measures)
{
    prepare(stage, ZMQ_DEALER);
    stage->node.measures = measures;
    peer_be_server(stage->peer, fleet_key(&stage->fleet));
    start(stage);
    g_autoptr(ks_message) message = peer_await(stage->peer, KS_HELLO);
    const struct ks_hello *hello = message->body;
    welcome(stage);
    return measures ? ks_intern(hello->devices[0].model.arch) : NULL;
}

/* Returns whether the worker has ended. */
static bool press_orders(struct stage *stage)
{
    welcome(stage);
    peer_send(stage->peer, KS_PLAN, &stage->plan);
    return test_has_ended(stage->node.program);
}

/* ZeroMQ's second protocol had no security, and the library still speaks it. */
static bool press_orders_unsecured(struct stage *stage)
{
    static const guint8 greeting[] = {0xff, 0, 0, 0, 0, 0, 0, 0, 1, 0x7f, 1, ZMQ_ROUTER, 0, 0};
    g_autoptr(GBytes) frame = ks_frame_encode(KS_WELCOME, &(struct ks_welcome){HASH, 600});
    g_autoptr(GByteArray) stream = g_byte_array_new();
    char route[256], heard[4096];
    int route_size = zmq_recv(stage->peer, route, sizeof route, ZMQ_DONTWAIT);
    int size = route_size < 0 ? -1 : zmq_recv(stage->peer, heard, sizeof heard, 0);

    g_byte_array_append(stream, greeting, sizeof greeting);
    g_byte_array_append(stream, (guint8[]){0, g_bytes_get_size(frame)}, 2);
    g_byte_array_append(stream, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame));
    if (size == 0 && zmq_send(stage->peer, route, route_size, ZMQ_SNDMORE | ZMQ_DONTWAIT) > 0)
        zmq_send(stage->peer, stream->data, stream->len, ZMQ_DONTWAIT);
    assert_null(size > 0 ? memmem(heard, size, "worker", strlen("worker")) : NULL);
    return test_has_ended(stage->node.program);
}

static void a_worker_takes_nothing_from_a_false_coordinator(void **state)
{
    struct stage stages[3], *other_key = &stages[0], *no_curve = &stages[1], *old = &stages[2];

    prepare(other_key, ZMQ_DEALER);
    peer_be_server(other_key->peer, ks_key_random());
    prepare(no_curve, ZMQ_DEALER);
    prepare(old, ZMQ_STREAM);
    old->node.wait = "5";
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        start(&stages[i]);
    test_until(press_orders(other_key) + press_orders(no_curve) + press_orders_unsecured(old) == 3);

    assert_false(peer_has_mail(other_key->peer));
    assert_false(peer_has_mail(no_curve->peer));
    assert_contains(test_err(other_key->node.program), "authentication fails");
    assert_contains(test_err(no_curve->node.program), "authentication fails");
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        assert_null(strstr(test_err(assert_exits(stages[i].node.program, 1)), "connected to"));
        assert_int_equal(access(test_format("%s/ksweep", stages[i].node.home), F_OK), -1);
        clear(&stages[i]);
    }
}

static void another_protocol_version_is_named(void **state)
{
    struct stage stage;

    begin_true_session(&stage, false);
    zmq_send(stage.peer, (char[]){KS_PROTOCOL_VERSION + 1, 0}, 2, 0);
    assert_contains(test_err(assert_exits(stage.node.program, 1)),
                    test_format("speaks protocol version %d and this ksweep speaks %d",
                                KS_PROTOCOL_VERSION + 1, KS_PROTOCOL_VERSION));
    clear(&stage);
}

static void a_bundle_with_a_path_that_leaves_its_folder_writes_nothing(void **state)
{
    const char *outside = test_folder();
    const char *paths[] = {test_format("%s/escaped", outside), "../../../escaped",
                           "a/../../../../escaped"};
    struct stage stage;

    begin_true_session(&stage, false);
    assert_int_equal(stage.plan.spec.file_count, 1);
    struct ks_file files[] = {stage.plan.spec.files[0], {.content = {"x", 1}}};
    stage.plan.spec.files = files;
    stage.plan.spec.file_count = 2;
    for (size_t i = 0; i <= G_N_ELEMENTS(paths); i++, stage.plan.plan++) {
        files[1].path = i < G_N_ELEMENTS(paths) ? paths[i] : "a/inside";
        peer_send(stage.peer, KS_PLAN, &stage.plan);
        g_autoptr(ks_message) answer = peer_await(stage.peer, KS_OFFER);
        const struct ks_offer *offer = answer->body;

        if (i < G_N_ELEMENTS(paths))
            assert_contains(offer->problem, "leaves the bundle");
        else
            assert_string_equal(offer->problem, "");
    }
    assert_string_equal(test_out(test_run("find", test_root(), "-name", "escaped")), "");
    clear(&stage);
}

static void a_plan_of_an_earlier_session_is_not_offered_in_the_next(void **state)
{
    struct stage stage;

    begin_true_session(&stage, false);
    test_signal_family(stage.node.program, NULL, SIGSTOP);
    peer_send(stage.peer, KS_PLAN, &stage.plan);
    welcome(&stage);
    stage.plan.plan = 1;
    peer_send(stage.peer, KS_PLAN, &stage.plan);
    test_signal_family(stage.node.program, NULL, SIGCONT);

    g_autoptr(ks_message) answer = peer_await(stage.peer, KS_OFFER);
    assert_int_equal(((struct ks_offer *)answer->body)->plan, 1);
    clear(&stage);
}

/* The quickest way to a results message is a lease whose artifact is not to be had. */
static void provoke_results(struct stage *stage)
{
    peer_send(stage->peer, KS_PLAN, &stage->plan);
    peer_send(stage->peer, KS_MEASURE, &(struct ks_measure_lease){.reference.artifact.blob = HASH});
    peer_send(stage->peer, KS_CHUNK, &(struct ks_chunk){.blob = HASH, .total = -1});
}

static int64_t next_serial(struct stage *stage)
{
    g_autoptr(ks_message) message = peer_await(stage->peer, KS_RESULTS);

    return ((struct ks_results *)message->body)->serial;
}

static void results_are_repeated_until_their_receipt_but_never_to_another_store(void **state)
{
    struct stage stage;
    const char *arch = begin_true_session(&stage, true);

    stage.plan.arch = arch;
    for (int serial = 1; serial <= 2; serial++) {
        provoke_results(&stage);
        assert_int_equal(next_serial(&stage), serial);
    }
    peer_send(stage.peer, KS_BEAT, &(struct ks_beat){.receipt = 1});
    welcome(&stage);
    assert_int_equal(next_serial(&stage), 2);

    peer_send(stage.peer, KS_WELCOME, &(struct ks_welcome){ks_hash_random().hex, 600});
    provoke_results(&stage);
    assert_int_equal(next_serial(&stage), 3);
    clear(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(a_worker_takes_nothing_from_a_false_coordinator),
        fleet_test(another_protocol_version_is_named),
        fleet_test(a_bundle_with_a_path_that_leaves_its_folder_writes_nothing),
        fleet_test(a_plan_of_an_earlier_session_is_not_offered_in_the_next),
        fleet_test(results_are_repeated_until_their_receipt_but_never_to_another_store),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
