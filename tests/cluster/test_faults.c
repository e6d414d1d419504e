/* Deadly instances, pre-emption and full disks. */
#include <signal.h>
#include <sys/resource.h>

#include "tests/cluster/fleet.h"

static void an_instance_that_kills_its_workers_is_set_aside(void **state)
{
    struct fleet fleet = {
        .steps = 4, .shapes = 1, .parameters = "deadly: [3]", .lease = SHORT_LEASE};
    struct node builder = {"builder", .builds = true}, node = {"victim", .measures = true};
    int deaths = 0;

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &builder);
    for (;; deaths++) {
        assert_in_range(deaths, 0, 12);
        fleet_start(&fleet, &node);
        test_until(test_has_ended(node.program) || test_has_ended(fleet.coordinator));
        if (!node.program->has_ended || node.program->status != 128 + SIGKILL)
            break;
    }

    const cJSON *report = fleet_assert_complete(&fleet, 3);
    const cJSON *result = test_result(test_json(report, "rankings/0"), "step", 3);
    assert_string_equal(test_text(result, "status"), "crash");
    assert_contains(test_text(result, "cause"), "set aside");
    assert_true(deaths > 1);
}

/* Slurm signals every process of a step at once, and again before it kills them. */
static void preempt(const struct fleet *fleet, struct node *node)
{
    fleet_start(fleet, node);
    node_await_gate(node);
    test_signal_family(node->program, NULL, SIGCONT);
    test_signal_family(node->program, NULL, SIGTERM);
    for (int round = 0; round < 10000 && !test_has_ended(node->program); round++) {
        kill(node->program->pid, SIGTERM);
        g_usleep(100);
    }
    assert_contains(test_err(assert_exits(node->program, 1)), "stopped by a signal");
    fleet_hear(fleet, node, "left");
    test_until(test_signal_family(node->program, NULL, 0) == 0);
}

static void sigterm_to_a_whole_worker_records_and_caches_no_failure(void **state)
{
    struct fleet fleet = {.steps = 5, .shapes = 2};
    struct node node = {"compiling", .builds = true, .measures = true, .gate = "compiler-gate"};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    preempt(&fleet, &node);
    node_open_gate(&node);
    node.name = "measuring";
    node.gate = "gate";
    preempt(&fleet, &node);
    test_until(fleet_results_of(&fleet, "measuring") >= 2);
    node_open_gate(&node);
    node.name = "last";
    node.gate = NULL;
    fleet_start(&fleet, &node);

    fleet_assert_complete(&fleet, -1);
}

/* Its log, which is a file too, stays below the limit. */
static void fill_disk(const struct test_program *program)
{
    assert_int_equal(prlimit(program->pid, RLIMIT_FSIZE, &(struct rlimit){8192, 8192}, NULL), 0);
}

static void a_full_disk_stops_the_coordinator_and_the_campaign_resumes(void **state)
{
    struct fleet fleet = {.steps = 5, .shapes = 2};
    struct node builder = {"builder", .builds = true};
    struct node timer = {"timer", .measures = true, .gate = "gate"};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &builder);
    fleet_start(&fleet, &timer);
    node_await_gate(&timer);
    test_wait_for(fleet.coordinator, "6/6 built");
    test_until(fleet_results(&fleet) >= 2);
    int stored = fleet_results(&fleet);
    fill_disk(fleet.coordinator);
    node_open_gate(&timer);

    const char *log = test_err(assert_exits(fleet.coordinator, 1));
    assert_contains(log, fleet.out);
    assert_contains(log, "make room");
    assert_in_range(fleet_results(&fleet), stored, fleet.steps * fleet.shapes - 1);
    fleet_lead(&fleet, fleet.address);
    fleet_assert_complete(&fleet, -1);
    assert_exits(timer.program, 0);
}

static void a_worker_with_a_full_disk_leaves_and_says_why(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct node full = {"full", .measures = true}, other = {"other", .measures = true};
    struct node builder = {"builder", .builds = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &full);
    fleet_hear(&fleet, &full, "joined");
    fill_disk(full.program);
    fleet_start(&fleet, &builder);
    assert_contains(test_err(assert_exits(full.program, 1)), "XDG_CACHE_HOME");
    fleet_hear(&fleet, &full, "left: compile cache");
    fleet_start(&fleet, &other);

    fleet_assert_complete(&fleet, -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(an_instance_that_kills_its_workers_is_set_aside),
        fleet_test(sigterm_to_a_whole_worker_records_and_caches_no_failure),
        fleet_test(a_full_disk_stops_the_coordinator_and_the_campaign_resumes),
        fleet_test(a_worker_with_a_full_disk_leaves_and_says_why),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
