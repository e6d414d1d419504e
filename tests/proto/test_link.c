/* Addresses, and clients with their server in one process. */
#include "proto/address.h"
#include "proto/client.h"
#include "proto/server.h"
#include "tests/support/program.h"

#define CLIENTS 50
#define MESSAGES 1500 /* more than ZeroMQ queues by default */

static void only_well_formed_addresses_have_a_port(void **state)
{
    const struct {
        const char *address;
        int port;
    } cases[] = {{"tcp://node-1.example:7411", 7411},
                 {"tcp://[::1]:65535", 65535},
                 {"tcp://*:*", 0},
                 {"tcp://head:65536", -1},
                 {"tcp://head:74x1", -1},
                 {"tcp://head", -1},
                 {"tcp://:1", -1},
                 {"tcp://head:1:2", -1},
                 {"tcp://head:1\n", -1},
                 {"udp://head:1", -1},
                 {"tcp://\xff:1", -1}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (ks_address_port(cases[i].address) != cases[i].port)
            fail_msg("%s", cases[i].address);
}

static void an_address_file_is_awaited_only_while_it_may_yet_come(void **state)
{
    const char *folder = test_folder();
    struct ks_error err;

    assert_null(ks_client_locate(folder, &err));
    assert_int_equal(err.code, ENOENT);
    const char *file = test_write(folder, KS_ADDRESS_FILE, "");
    assert_null(ks_client_locate(folder, &err));
    assert_int_equal(err.code, ENOENT);
    assert_null(ks_client_locate(test_format("%s/below", file), &err));
    assert_int_equal(err.code, EINVAL);
    test_write(folder, KS_ADDRESS_FILE, "tcp://head\n");
    assert_null(ks_client_locate(folder, &err));
    assert_int_equal(err.code, EINVAL);

    test_write(folder, KS_ADDRESS_FILE, "tcp://head:7411\r\n");
    g_autofree char *by_folder = ks_client_locate(folder, &err);
    g_autofree char *by_file = ks_client_locate(file, &err);
    assert_string_equal(by_folder, "tcp://head:7411");
    assert_string_equal(by_file, "tcp://head:7411");
}

static void echo(void *server, uint32_t peer, const struct ks_message *message)
{
    ks_server_send(*(struct ks_server **)server, peer, message->kind, message->body);
}

static void ignore_lull(void *owner)
{
}

static void fail_on_refusal(void *owner, const char *why)
{
    fail_msg("%s", why);
}

static void count_echo(void *count, const struct ks_message *message)
{
    assert_int_equal(((struct ks_beat *)message->body)->receipt, (*(int *)count)++);
}

static void fail_on_trouble(void *owner, const struct ks_error *err)
{
    fail_msg("%s", err->text);
}

static bool run_until_idle(void)
{
    while (g_main_context_iteration(NULL, FALSE))
        ;
    return true;
}

static void nothing_is_lost_or_reordered_and_an_oversized_message_is_not_sent(void **state)
{
    static const struct ks_server_events server_events = {echo, ignore_lull, fail_on_refusal};
    static const struct ks_client_events client_events = {count_echo, fail_on_trouble};
    g_autofree char *text = g_strnfill(KS_MAX_UP_BYTES, 'x');
    struct ks_key key = ks_key_random();
    struct ks_client *clients[CLIENTS];
    int counts[CLIENTS] = {0};
    struct ks_error err;
    void *context = ks_client_context_create();
    struct ks_server *server =
        ks_server_listen("tcp://localhost:0", &key, &server_events, &server, &err);

    assert_non_null(server);
    for (int i = 0; i < CLIENTS; i++)
        assert_non_null(clients[i] = ks_client_connect(context, ks_server_endpoint(server), &key,
                                                       &client_events, &counts[i], &err));
    assert_int_equal(ks_client_send(clients[0], KS_GOODBYE, &(struct ks_note){text}), -1);
    for (int i = 0; i < CLIENTS; i++)
        for (int serial = 0; serial < (i ? 3 : MESSAGES); serial++)
            assert_int_equal(ks_client_send(clients[i], KS_BEAT, &(struct ks_beat){serial}), 0);
    for (int i = 0; i < CLIENTS; i++) {
        test_until(run_until_idle() && counts[i] == (i ? 3 : MESSAGES));
        ks_client_destroy(clients[i], false);
    }
    ks_client_context_destroy(context);
    ks_server_destroy(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_well_formed_addresses_have_a_port),
        cmocka_unit_test(an_address_file_is_awaited_only_while_it_may_yet_come),
        cmocka_unit_test(nothing_is_lost_or_reordered_and_an_oversized_message_is_not_sent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
