/* Watching a campaign: the coordinator's HTTP server, and `status --watch`. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cluster/fleet.h"
#include "util/file.h"
#include "util/intern.h"

#define ANNOUNCEMENT "the live page is at http://127.0.0.1:"

static int port_of(const struct fleet *fleet)
{
    const char *line = strstr(test_err(fleet->coordinator), ANNOUNCEMENT);

    assert_non_null(line);
    return (int)strtol(line + strlen(ANNOUNCEMENT), NULL, 10);
}

/* Its buffer is small, so that a page does not fit in it. */
static int send_to(const struct fleet *fleet, const char *request)
{
    struct sockaddr_in address = {AF_INET, htons(port_of(fleet)), {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {(time_t)TEST_PATIENCE_S};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int)), 0);
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(ks_write_all(fd, request, strlen(request)), 0);
    return fd;
}

/* The whole response to a request's line and headers. */
static const char *ask(const struct fleet *fleet, const char *start)
{
    int fd = send_to(fleet, test_format("%s\r\nConnection: close\r\n\r\n", start));
    g_autoptr(GString) response = g_string_new(NULL);
    char block[4096];

    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
        g_string_append_len(response, block, got);
    close(fd);
    return ks_intern(response->str);
}

static const char *get(const struct fleet *fleet, const char *path)
{
    return ask(fleet, test_format("GET %s HTTP/1.1\r\nHost: localhost", path));
}

static void only_reading_from_this_host_is_answered(void **state)
{
    static const char *const cases[][2] = {
        {"GET / HTTP/1.1\r\nHost: localhost:9000", "200"},
        {"HEAD /metrics HTTP/1.1\r\nHost: LocalHost", "200"},
        {"GET /progress?x=1 HTTP/1.1\r\nHost: 127.0.0.1:1", "200"},
        {"GET /metrics HTTP/1.1\r\nHost: [::1]", "200"},
        {"GET /metrics HTTP/1.1\r\nHost: [::1]:80", "200"},
        {"GET / HTTP/1.1\r\nHost: site.example", "403"},
        {"GET / HTTP/1.1\r\nHost: localhost.site.example:80", "403"},
        {"GET / HTTP/1.1\r\nHost: 127.0.0.1.site.example", "403"},
        {"GET / HTTP/1.1\r\nHost: 8080", "403"},
        {"GET / HTTP/1.0", "403"},
        {"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0", "405"},
        {"DELETE / HTTP/1.1\r\nHost: localhost", "405"},
        {"GET /ksweep.db HTTP/1.1\r\nHost: localhost", "404"},
        {"GET /../key HTTP/1.1\r\nHost: localhost", "404"},
    };
    struct fleet fleet = {.steps = 3, .shapes = 1, .http = "0"};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *response = ask(&fleet, cases[i][0]);

        if (!g_str_has_prefix(response, test_format("HTTP/1.1 %s ", cases[i][1])))
            fail_msg("%s\ngave %.200s", cases[i][0], response);
    }

    /* Its port is now taken. */
    struct test_program *second =
        ksweep_start("run", fleet.campaign, "--out", test_folder(), "--http",
                     test_format("localhost:%d", port_of(&fleet)));
    assert_contains(test_err(assert_exits(second, 1)),
                    "--http: cannot listen at http://127.0.0.1:");

    int waiting = send_to(&fleet, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    kill(fleet.coordinator->pid, SIGTERM);
    assert_exits(fleet.coordinator, 128 + SIGTERM);
    close(waiting);
}

static void it_answers_again_once_a_crowd_has_left(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1, .http = "0"};
    int crowd[64]; /* as many as it takes at once */
    char byte;

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    for (size_t i = 0; i < G_N_ELEMENTS(crowd); i++) {
        crowd[i] = send_to(&fleet, "HEAD /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_int_equal(read(crowd[i], &byte, 1), 1);
    }
    /* Stopped, so that it sees them all go in one turn. */
    kill(fleet.coordinator->pid, SIGSTOP);
    for (size_t i = 0; i < G_N_ELEMENTS(crowd); i++)
        close(crowd[i]);
    kill(fleet.coordinator->pid, SIGCONT);
    assert_contains(get(&fleet, "/metrics"), "ksweep_workers 0");
}

static void an_address_beyond_loopback_is_refused_before_anything_starts(void **state)
{
    static const char *const cases[][2] = {
        {"0.0.0.0:0", "ssh -L"},      {"[::]:0", "ssh -L"},  {":0", "ssh -L"},
        {"head.example:0", "ssh -L"}, {"localhost", "PORT"}, {"localhost:65536", "PORT"},
    };
    struct fleet fleet = {.steps = 3, .shapes = 1};

    fleet_prepare(&fleet);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct test_program *run =
            ksweep_start("run", fleet.campaign, "--out", fleet.out, "--http", cases[i][0]);

        assert_contains(test_err(assert_exits(run, 2)), cases[i][1]);
        assert_int_equal(access(fleet.out, F_OK), -1);
    }
}

static void metrics_escape_names_and_add_up_workers_that_share_one(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1, .http = "127.0.0.1:0"};
    struct node one = {"=a\"},b\\n\n<i>\xff", .builds = true}, other = one;

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &one);
    fleet_start(&fleet, &other);
    test_until(strstr(get(&fleet, "/metrics"), "\nksweep_workers 2\n"));
    const char *metrics = get(&fleet, "/metrics");
    g_auto(GStrv) lines = g_strsplit(strstr(metrics, "\r\n\r\n") + 4, "\n", -1);

    assert_contains(metrics, "Content-Type: text/plain; version=0.0.4");
    assert_contains(metrics, "\nksweep_waiting 1\n");
    assert_contains(metrics, "\nksweep_worker_jobs{worker=\"=a\\\"},b\\\\n\\n<i>\uFFFD\"} 2\n");
    for (char **line = lines; line[1]; line++)
        if (!g_regex_match_simple("^(# (HELP|TYPE) ksweep_\\w+ .+|ksweep_\\w+"
                                  "({(\\w+=\"([^\"\\\\]|\\\\[\"\\\\n])*\",?)+})? ([0-9.e+]+|NaN))$",
                                  *line, 0, 0))
            fail_msg("malformed: %s", *line);
}

static void a_campaign_ends_past_stalled_clients_and_an_open_page_gets_its_end(void **state)
{
    struct fleet fleet = {.steps = 6, .shapes = 2, .http = "0"};
    struct node node = {"node", .builds = true, .measures = true, .gate = "gate"};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    assert_contains(get(&fleet, "/"), "connect-src 'self'");
    int stalled[] = {send_to(&fleet, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
                     send_to(&fleet, "GET / HTT")};

    fleet_start(&fleet, &node);
    node_await_gate(&node);
    test_until(strstr(get(&fleet, "/"), "\"state\":\"provisional\""));
    test_until(strstr(get(&fleet, "/metrics"), "\nksweep_results_planned 12\n"));
    assert_contains(get(&fleet, "/progress"), "\"has_ended\":false");
    node_open_gate(&node);
    test_until(strstr(get(&fleet, "/progress"), "\"has_ended\":true"));
    assert_contains(get(&fleet, "/"), "\"counts\":{\"ok\":10,\"wrong\":2,");
    fleet_assert_complete(&fleet, -1);
    close(stalled[0]);
    close(stalled[1]);
}

static void watching_follows_a_campaign_and_ends_with_it(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct node node = {"node", .builds = true, .measures = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    test_until(test_run(KSWEEP, "status", fleet.out)->status == 0);
    struct test_program *piped = ksweep_start("status", fleet.out, "--watch");
    struct test_program *remote =
        ksweep_start("status", fleet.address, "--key", fleet.key, "--watch");
    struct test_program *terminal = test_start(
        "TERM=xterm", "script", "-qec",
        test_format("stty cols 500; '%s' status '%s' --watch", KSWEEP, fleet.out), "/dev/null");

    test_until(strstr(test_out(piped), "waiting for") && strstr(test_out(remote), "0 workers") &&
               strstr(test_out(terminal), "waiting for"));
    fleet_start(&fleet, &node);
    fleet_assert_complete(&fleet, -1);
    assert_true(
        g_str_has_suffix(test_out(assert_exits(piped, 0)), "3/3 results (1 not ok), 1/1 finals\n"));
    assert_null(strchr(test_out(piped), '\033'));
    assert_contains(test_out(assert_exits(terminal, 0)), "\r\033[2A\033[J");
    assert_contains(test_err(assert_exits(remote, 0)), "has ended");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(only_reading_from_this_host_is_answered),
        fleet_test(it_answers_again_once_a_crowd_has_left),
        fleet_test(an_address_beyond_loopback_is_refused_before_anything_starts),
        fleet_test(metrics_escape_names_and_add_up_workers_that_share_one),
        fleet_test(a_campaign_ends_past_stalled_clients_and_an_open_page_gets_its_end),
        fleet_test(watching_follows_a_campaign_and_ends_with_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
