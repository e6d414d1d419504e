/* Workers and coordinators that come, move and go, and what each says meanwhile. */
#include <signal.h>

#include "tests/cluster/fleet.h"

static void workers_join_before_and_after_the_coordinator_and_end_with_it(void **state)
{
    struct fleet fleet = {.steps = 6, .shapes = 2};
    struct node early = {"early", .builds = true, .measures = true, .gate = "gate"};
    struct node late = {"late", .measures = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT); /* only to find a free port */
    kill_family(fleet.coordinator);
    fleet_start(&fleet, &early);
    test_wait_for(early.program, test_format("waiting for a coordinator at %s", fleet.address));
    fleet_lead(&fleet, fleet.address);
    node_await_gate(&early);
    fleet_start(&fleet, &late);
    test_until(fleet_results_of(&fleet, "late") > 0);
    node_open_gate(&early);

    fleet_assert_complete(&fleet, -1);
    assert_contains(test_err(assert_exits(early.program, 0)), "the campaign is over");
    assert_contains(test_err(assert_exits(late.program, 0)), "the campaign is over");
    assert_contains(test_out(assert_exits(ksweep_start("status", fleet.out), 0)),
                    "12/12 results (2 not ok), 2/2 finals");
}

static void a_worker_follows_the_address_file_to_a_new_port(void **state)
{
    struct fleet fleet = {.steps = 5, .shapes = 1};
    struct node node = {"follower", .builds = true, .measures = true, .gate = "gate"};

    fleet_prepare(&fleet);
    node.place = fleet.out; /* which is not there yet */
    fleet_start(&fleet, &node);
    fleet_lead(&fleet, ANY_PORT);
    node_await_gate(&node);
    kill(fleet.coordinator->pid, SIGTERM);
    assert_exits(fleet.coordinator, 128 + SIGTERM);
    fleet_lead(&fleet, "tcp://127.0.0.2:0");
    test_wait_for(node.program, test_format("connected to %s", fleet.address));
    node_open_gate(&node);

    fleet_assert_complete(&fleet, -1);
    assert_exits(node.program, 0);
}

static void a_stale_address_file_that_leads_to_a_stranger_is_waited_out(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1}, other = fleet;
    struct node node = {"patient", .builds = true, .measures = true};
    struct node direct = {"direct", .builds = true};

    fleet_prepare(&fleet);
    fleet_prepare(&other);
    fleet_lead(&other, ANY_PORT);
    node.place = test_write(fleet.out, "address", other.address);
    fleet_start(&fleet, &node);
    test_wait_for(node.program, "authentication fails");
    /* By the time that this one has given up, the first would have too. */
    direct.place = other.address;
    fleet_start(&fleet, &direct);
    assert_exits(direct.program, 1);
    fleet_lead(&fleet, ANY_PORT);

    fleet_assert_complete(&fleet, -1);
    assert_exits(node.program, 0);
}

static void a_coordinator_and_status_say_what_is_awaited(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct node timer = {"timer", .measures = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    test_wait_for(fleet.coordinator, "waiting for a worker with a device that can run ladder");
    assert_contains(
        test_out(assert_exits(ksweep_start("status", fleet.address, "--key", fleet.key), 0)),
        "0 workers, 0/0 devices busy; waiting for a worker with a device that can run ladder");
    assert_contains(test_out(assert_exits(ksweep_start("status", fleet.out), 0)),
                    "waiting for a worker with a device");

    fleet_start(&fleet, &timer);
    test_wait_for(fleet.coordinator, "waiting for a worker that can compile ladder");
    const char *status =
        test_out(assert_exits(ksweep_start("status", fleet.out, "--key", fleet.key), 0));
    assert_contains(status, "timer: 0 jobs");
    assert_contains(status, "0 results, idle");
}

static void a_worker_gives_up_after_its_wait(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct node left = {"left", .builds = true, .wait = "5"}, never = left;

    fleet_prepare(&fleet);
    never.place = test_folder();
    fleet_start(&fleet, &never);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &left);
    fleet_hear(&fleet, &left, "joined");
    kill_family(fleet.coordinator);

    assert_contains(test_err(assert_exits(never.program, 1)),
                    test_format("no coordinator at %s for 5 s", never.place));
    assert_contains(test_err(assert_exits(left.program, 1)),
                    test_format("no coordinator at %s for 5 s", fleet.address));
}

static void bad_addresses_and_flags_are_usage_errors(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};

    fleet_prepare(&fleet);
    const struct {
        const char *words[6], *message;
    } cases[] = {
        {{"worker", "tcp://127.0.0.1:70000", "--device", "none"}, "a port from 1 to 65535"},
        {{"worker", "localhost:7411", "--device", "none"}, "write tcp://localhost:7411"},
        {{"worker", fleet.campaign, "--device", "none"}, "holds no address"},
        {{"worker", fleet.out, "--device", "none", "--jobs", "0"}, "nothing to do"},
        {{"status", "tcp://127.0.0.1"}, "tcp://HOST:PORT"},
        {{"coordinator", fleet.campaign, "--listen", "127.0.0.1:0"}, "--listen takes"},
        {{"coordinator", fleet.campaign, "--listen", ANY_PORT, "--lease", "1"}, "at least 3"},
        {{"coordinator", fleet.campaign, "--listen", ANY_PORT, "--advertise", "localhost:7411"},
         "--advertise takes"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const *words = cases[i].words;
        struct test_program *program = ksweep_start(words[0], "--key", fleet.key, words[1],
                                                    words[2], words[3], words[4], words[5]);

        assert_contains(test_err(assert_exits(program, 2)), cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(workers_join_before_and_after_the_coordinator_and_end_with_it),
        fleet_test(a_worker_follows_the_address_file_to_a_new_port),
        fleet_test(a_stale_address_file_that_leads_to_a_stranger_is_waited_out),
        fleet_test(a_coordinator_and_status_say_what_is_awaited),
        fleet_test(a_worker_gives_up_after_its_wait),
        fleet_test(bad_addresses_and_flags_are_usage_errors),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
