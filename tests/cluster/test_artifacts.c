/* Who compiles what, and how artifacts reach the nodes that share no disk with their builder. */
#include <glob.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/message.h"
#include "tests/cluster/fleet.h"
#include "util/host.h"
#include "util/intern.h"

static guint count_compiled(const struct node *node)
{
    g_auto(GStrv) units = node_compiled(node);

    return g_strv_length(units);
}

static void no_unit_is_compiled_twice_across_the_fleet(void **state)
{
    struct fleet fleet = {.steps = 8, .shapes = 2};
    struct node nodes[] = {{"one", .builds = true, .gate = "compiler-gate"},
                           {"two", .builds = true, .gate = "compiler-gate"},
                           {"both", .builds = true, .measures = true, .gate = "compiler-gate"}};
    g_autoptr(GHashTable) distinct = g_hash_table_new(NULL, NULL);

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        fleet_start(&fleet, &nodes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        node_await_gate(&nodes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        node_open_gate(&nodes[i]);

    fleet_assert_complete(&fleet, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        g_auto(GStrv) units = node_compiled(&nodes[i]);

        for (char **unit = units; *unit; unit++)
            assert_true(g_hash_table_add(distinct, (char *)ks_intern(*unit)));
        assert_exits(nodes[i].program, 0);
    }
    assert_int_equal(g_hash_table_size(distinct), fleet.steps + 1); /* and the reference */
}

/* A CPU's count of cores is part of its model. */
static void start_on_one_core(const struct fleet *fleet, struct node *node)
{
    cpu_set_t all, one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    fleet_start(fleet, node);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

static void each_model_of_a_mixed_fleet_gets_the_whole_sweep_from_one_build(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1, .more_models = 1};
    struct node large = {"large", .measures = true}, small = {"small", .measures = true};
    struct node builder = {"builder", .builds = true};

    if (ks_host_cores() < 2)
        skip();
    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &large);
    start_on_one_core(&fleet, &small);
    fleet_hear(&fleet, &large, "joined");
    fleet_hear(&fleet, &small, "joined");
    fleet_start(&fleet, &builder);

    fleet_assert_complete(&fleet, -1);
    assert_int_equal(fleet_results_of(&fleet, "large"), fleet.steps);
    assert_int_equal(fleet_results_of(&fleet, "small"), fleet.steps);
    assert_int_equal(count_compiled(&builder), fleet.steps + 1);
}

static void a_worker_with_another_compiler_is_told_why_it_only_measures(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1};
    struct node first = {"first", .builds = true, .gate = "compiler-gate", .compiler = "cc 1.0"};
    struct node odd = {"odd", .builds = true, .measures = true, .compiler = "cc 2.0"};
    struct node scout = {"scout", .measures = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &first);
    fleet_start(&fleet, &scout); /* nothing is pinned until a device names the target */
    node_await_gate(&first);
    fleet_stop(&fleet, &scout);
    fleet_start(&fleet, &odd);
    test_wait_for(odd.program, "odd builds nothing of ladder");
    assert_contains(test_err(odd.program), "cc 1.0");
    assert_contains(test_err(odd.program), "cc 2.0");
    node_open_gate(&first);

    fleet_assert_complete(&fleet, -1);
    assert_int_equal(count_compiled(&odd), 0);
    assert_int_equal(fleet_results_of(&fleet, "odd"), fleet.steps);
}

static glob_t find_blobs(const char *home)
{
    glob_t blobs;

    assert_int_equal(glob(test_format("%s/ksweep/blobs/*/*", home), 0, NULL, &blobs), 0);
    return blobs;
}

static void artifacts_of_several_chunks_reach_a_node_without_a_compiler(void **state)
{
    struct fleet fleet = {.steps = 3, .shapes = 1, .parameters = "ballast: [900000]"};
    struct node builder = {"builder", .builds = true}, timer = {"timer", .measures = true};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &builder);
    fleet_start(&fleet, &timer);

    fleet_assert_complete(&fleet, -1);
    glob_t blobs = find_blobs(timer.home);
    size_t large = 0;
    for (size_t i = 0; i < blobs.gl_pathc; i++) {
        struct stat info;

        large += stat(blobs.gl_pathv[i], &info) == 0 && (size_t)info.st_size > 3 * KS_CHUNK_BYTES;
    }
    globfree(&blobs);
    assert_in_range(large, fleet.steps, fleet.steps + 1);
}

/* In turn: changed, emptied, removed. */
static void spoil_blobs(const char *home)
{
    glob_t blobs = find_blobs(home);

    for (size_t i = 0; i < blobs.gl_pathc; i++)
        if (i % 3 == 2)
            assert_int_equal(unlink(blobs.gl_pathv[i]), 0);
        else
            test_write("", blobs.gl_pathv[i], i % 3 ? "" : "damaged");
    globfree(&blobs);
}

static void blobs_that_are_damaged_or_removed_everywhere_are_rebuilt(void **state)
{
    struct fleet fleet = {.steps = 6, .shapes = 1};
    struct node builder = {"builder", .builds = true}, second = {"second", .measures = true};
    struct node first = {"first", .measures = true, .gate = "gate"};

    fleet_prepare(&fleet);
    fleet_lead(&fleet, ANY_PORT);
    fleet_start(&fleet, &builder);
    fleet_start(&fleet, &first);
    node_await_gate(&first);
    test_wait_for(fleet.coordinator, "7/7 built");
    fleet_stop(&fleet, &first);
    spoil_blobs(fleet.home);
    spoil_blobs(builder.home);
    spoil_blobs(second.home = first.home);
    node_open_gate(&first);
    fleet_start(&fleet, &second);

    fleet_assert_complete(&fleet, -1);
    assert_true(count_compiled(&builder) > (guint)fleet.steps + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fleet_test(no_unit_is_compiled_twice_across_the_fleet),
        fleet_test(each_model_of_a_mixed_fleet_gets_the_whole_sweep_from_one_build),
        fleet_test(a_worker_with_another_compiler_is_told_why_it_only_measures),
        fleet_test(artifacts_of_several_chunks_reach_a_node_without_a_compiler),
        fleet_test(blobs_that_are_damaged_or_removed_everywhere_are_rebuilt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
