/* A fleet on hosts of its own, with every kind of fault in one campaign. */
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/cluster/fleet.h"

#define NAMESPACES "/run/netns"
#define HEAD "tcp://192.0.2.1:7411"

#define ip(...) assert_exits(test_start("ip", __VA_ARGS__), 0)

/* The namespaces' names go in a mount that only this process and its children see. So they clash
 * with nobody's, and go away with the last of us, however the test ends. */
static bool can_make_hosts(void)
{
    g_autofree char *program = g_find_program_in_path("ip");

    return program && geteuid() == 0 && unshare(CLONE_NEWNS) == 0 &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           g_mkdir_with_parents(NAMESPACES, 0755) == 0 &&
           mount("tmpfs", NAMESPACES, "tmpfs", 0, NULL) == 0 &&
           test_run("ip", "netns", "add", "switch")->status == 0;
}

static void plug(const char *host)
{
    ip("-n", "switch", "link", "set", "dev", host, "master", "hub", "up");
}

/* The host's own link stays up, so its packets vanish without an error. */
static void unplug(const char *host)
{
    ip("-n", "switch", "link", "set", "dev", host, "nomaster");
}

static void add_host(const char *host, int number)
{
    ip("netns", "add", host);
    ip("-n", "switch", "link", "add", "name", host, "type", "veth", "peer", "name", "eth0", "netns",
       host);
    ip("-n", host, "address", "add", test_format("192.0.2.%d/24", number), "dev", "eth0");
    ip("-n", host, "link", "set", "dev", "eth0", "up");
    plug(host);
}

static void kills_a_freeze_and_a_partition_leave_one_result_each(void **state)
{
    struct fleet fleet = {.steps = 16, .shapes = 3, .lease = SHORT_LEASE, .host = "head"};
    struct node builder = {"builder", .builds = true, .gate = "compiler-gate"};
    struct node killed = {"killed"}, frozen = {"frozen"}, cut = {"cut"}, steady = {"steady"};
    struct node *timers[] = {&killed, &frozen, &cut, &steady};
    struct node *survivors[] = {&builder, &frozen, &cut, &steady};

    if (!can_make_hosts()) {
        print_message("network namespaces need root and iproute2\n");
        skip();
    }
    ip("-n", "switch", "link", "add", "name", "hub", "up", "type", "bridge");
    add_host(fleet.host, 1);
    add_host(builder.host = builder.name, 2);
    fleet_prepare(&fleet);
    fleet_lead(&fleet, HEAD);
    fleet_start(&fleet, &builder);
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        *timers[i] = (struct node){timers[i]->name, .measures = true, .gate = "gate",
                                   .host = timers[i]->name};
        add_host(timers[i]->host, 3 + (int)i);
        fleet_start(&fleet, timers[i]);
    }

    node_await_gate(&builder);
    kill_family(builder.program);
    node_open_gate(&builder);
    builder.gate = NULL;
    fleet_start(&fleet, &builder);
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++)
        node_await_gate(timers[i]);

    kill_family(killed.program);
    test_signal_family(frozen.program, NULL, SIGSTOP);
    unplug(cut.host);
    node_open_gate(&cut); /* it goes on with its leases, and keeps what it measures */
    fleet_hear(&fleet, &killed, "is silent");
    fleet_hear(&fleet, &frozen, "is silent");
    fleet_hear(&fleet, &cut, "is silent");
    test_wait_for(cut.program, "waiting for a coordinator");

    int stored = fleet_results(&fleet);
    assert_in_range(stored, 1, fleet.steps * fleet.shapes - 1);
    kill_family(fleet.coordinator);
    fleet_lead(&fleet, HEAD);
    assert_true(fleet_results(&fleet) >= stored);

    test_signal_family(frozen.program, NULL, SIGCONT);
    fleet_hear(&fleet, &builder, "joined");
    fleet_hear(&fleet, &steady, "joined");
    fleet_hear(&fleet, &frozen, "joined");
    plug(cut.host);
    fleet_hear(&fleet, &cut, "joined");
    node_open_gate(&frozen);
    node_open_gate(&steady);

    fleet_assert_complete(&fleet, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(survivors); i++)
        assert_exits(survivors[i]->program, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(kills_a_freeze_and_a_partition_leave_one_result_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
