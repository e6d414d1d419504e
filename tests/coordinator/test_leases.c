/* Where work goes and in what pieces, the tail, and the time limit. */
#include "generator/unit.h"
#include "tests/coordinator/sim.h"

static int largest_lease(const struct sim *sim)
{
    int largest = 0;

    for (guint i = 0; i < sim->lease_sizes->len; i++)
        largest = MAX(largest, g_array_index(sim->lease_sizes, int, i));
    return largest;
}

static void each_shape_is_set_up_once_while_there_are_shapes_for_all(void **state)
{
    g_autoptr(sim_t) sim = sim_of(100, 16);

    sim->compile_s = 0.001;
    sim->setup_s = 2;
    sim_add_node(sim, 128, 4);
    sim_finish(sim);
    /* At the very end, devices may help with each other's shapes. */
    assert_in_range(sim->set_ups, 16, 16 + 3);
    assert_int_equal(sim->finals, 16);
    assert_int_equal(sim->compiles, 100 + 2);
    for (int i = 0; i < 100; i++)
        assert_int_equal(sim->runs[i], 16);
}

static void one_shape_is_shared_by_all_devices(void **state)
{
    g_autoptr(sim_t) sim = sim_of(800, 1);

    sim->compile_s = 0.001;
    sim_add_node(sim, 128, 4);
    sim_add_node(sim, 128, 4);
    assert_true(sim_finish(sim) < 800 * sim->item_s / 8 + 1.5);
    assert_int_equal(sim->set_ups, 8);
    sim_assert_won(sim, 0, 1, 800);
}

static void a_lease_is_about_a_second_of_work(void **state)
{
    static const struct {
        double item_s;
        int instances, least, most;
    } cases[] = {{0.0001, 4000, 512, 512}, {0.01, 1000, 90, 110}, {0.1, 100, 9, 11}, {3, 20, 4, 4}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sim_t) sim = sim_of(cases[i].instances, 1);

        sim->compile_s = 0;
        sim->item_s = cases[i].item_s;
        sim->limits.timeout_s = 30;
        sim_add_node(sim, 4096, 1);
        sim_finish(sim);
        assert_int_equal(g_array_index(sim->lease_sizes, int, 0), 4);
        assert_in_range(largest_lease(sim), cases[i].least, cases[i].most);
        if (sim->item_s > 1)
            assert_int_equal(g_array_index(sim->lease_sizes, int, 2), 1);
    }
}

static void a_large_fleet_gets_longer_leases(void **state)
{
    g_autoptr(sim_t) sim = sim_of(2000, 6);

    sim->compile_s = 0;
    for (int i = 0; i < SIM_NODES; i++)
        sim_add_node(sim, 64, 4);
    sim_finish(sim);
    assert_in_range(largest_lease(sim), 18, 24);
}

static void a_long_set_up_does_not_keep_leases_small(void **state)
{
    g_autoptr(sim_t) sim = sim_of(1000, 1);

    sim->compile_s = 0;
    sim->item_s = 0.01;
    sim->setup_s = 1.9;
    sim_add_node(sim, 4096, 1);
    sim_finish(sim);
    assert_in_range(g_array_index(sim->lease_sizes, int, 3), 60, 110);
}

static void a_slow_node_does_not_hold_the_end(void **state)
{
    g_autoptr(sim_t) sim = sim_of(40, 2);

    sim_add_node(sim, 0, 1)->devices[0].slowness = 1000;
    sim_add_node(sim, 64, 1);
    assert_true(sim_finish(sim) < 80 * sim->item_s + 8);
    sim_assert_won(sim, 0, 1, 40);
    sim_assert_won(sim, 0, 2, 40);
}

static void a_late_lease_is_copied_again_when_its_copy_is_lost(void **state)
{
    g_autoptr(sim_t) sim = sim_of(4, 1);
    struct sim_node *slow = sim_add_node(sim, 8, 1);

    slow->devices[0].slowness = 10000;
    sim->compile_s = 0;
    sim_run_for(sim, 3);
    struct sim_node *helper = sim_add_node(sim, 0, 1);
    sim_run_for(sim, 0.1);
    assert_int_equal(sim_progress(sim).busy_devices, 2);
    sim_kill(helper, 1);
    assert_true(sim_finish(sim) < 20);
    sim_assert_won(sim, 0, 1, 4);
}

static void a_late_lease_is_copied_once_its_lost_artifacts_are_rebuilt(void **state)
{
    g_autoptr(sim_t) sim = sim_of(4, 1);

    sim_add_node(sim, 8, 1)->devices[0].slowness = 10000;
    sim_run_for(sim, 3);
    sim_lose_blobs(sim, 1);
    sim_add_node(sim, 0, 1);
    assert_true(sim_finish(sim) < 40);
    sim_assert_won(sim, 0, 1, 4);
}

static void each_model_gets_the_whole_sweep_from_one_build_for_its_target(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 1);

    sim_add_node(sim, 4, 0);
    for (int model = 0; model < SIM_MODELS; model++)
        sim_add_node(sim, 0, 1)->model = model;
    sim_finish(sim);
    for (int model = 0; model < SIM_MODELS; model++)
        sim_assert_won(sim, model, 1, 10);
    assert_int_equal(sim->compiles, 2 * (10 + 2));
}

static void a_family_with_a_prelude_is_built_in_batches(void **state)
{
    g_autoptr(sim_t) plain = sim_of(100, 1);

    sim_add_node(plain, 2, 1);
    sim_run_until(plain, plain->compiles);
    assert_int_equal(g_hash_table_size(plain->units), 3);

    g_autoptr(sim_t) batched = sim_of(100, 1, .extra = "prelude: puppet.c");
    sim_add_node(batched, 2, 1);
    sim_run_until(batched, batched->compiles);
    assert_int_equal(g_hash_table_size(batched->units), 3 * KS_MOST_BATCHED);
}

static void the_true_best_wins_though_a_slow_card_timed_it(void **state)
{
    g_autoptr(sim_t) sim = sim_of(400, 3);

    for (int i = 0; i < 40; i++) {
        struct sim_node *node = sim_add_node(sim, 16, 4);

        for (int at = 0; at < 4; at++)
            node->devices[at].bias = g_rand_double_range(sim->random, 0.9, 1.1);
    }
    sim_finish(sim);
    for (int shape = 1; shape <= 3; shape++)
        sim_assert_won(sim, 0, shape, 400);
}

static void assert_sampled(struct sim *sim, int shape)
{
    int ok_count = sim_ranking(sim, 0, shape)->counts[KS_OK];

    assert_in_range(ok_count, 20, 999);
    sim_assert_won(sim, 0, shape, ok_count);
}

static void a_time_limit_ends_with_finals_on_every_shape(void **state)
{
    g_autoptr(sim_t) sim = sim_of(1000, 6);

    sim->limits.time_limit_s = 30;
    sim_add_node(sim, 64, 2);
    assert_in_range(sim_finish(sim), 24, 29);
    for (int shape = 1; shape <= 6; shape++)
        assert_sampled(sim, shape);

    sim->limits.time_limit_s = 0;
    sim_kill_coordinator(sim, 0);
    sim_finish(sim);
    for (int shape = 1; shape <= 6; shape++)
        sim_assert_won(sim, 0, shape, 1000);
    assert_int_equal(sim_count_doubles(sim), 0);
}

static void under_a_time_limit_a_small_sweep_is_not_starved_by_a_large_one(void **state)
{
    g_autoptr(sim_t) sim = sim_create(
        1, &(struct puppet_family){"large", 1000, 1, 1, 6},
        &(struct puppet_family){"small", 1000, 1, 7, 1, .extra = "constraints: [variant < 2]"});

    sim->limits.time_limit_s = 30;
    sim->item_s = 0.3;
    sim_add_node(sim, 64, 1);
    sim_finish(sim);
    assert_true(sim_ranking(sim, 0, 7)->counts[KS_OK] > 0);
}

static void a_frozen_worker_does_not_cost_a_time_limit_its_finals(void **state)
{
    g_autoptr(sim_t) sim = sim_of(1000, 1);
    struct sim_node *frozen = sim_add_node(sim, 0, 1);

    sim->limits.time_limit_s = 30;
    sim_add_node(sim, 64, 1);
    sim_run_for(sim, 27);
    frozen->frozen_until_s = 100;
    assert_true(sim_finish(sim) < 3);
    assert_sampled(sim, 1);
}

static void it_says_what_it_waits_for(void **state)
{
    g_autoptr(sim_t) sim = sim_of(100, 1);

    sim_run_for(sim, 1);
    assert_string_equal(sim_progress(sim).waiting_for, "a worker with a device that can run f");
    struct sim_node *gpu = sim_add_node(sim, 0, 1);
    sim_run_for(sim, 1);
    assert_string_equal(sim_progress(sim).waiting_for, "a worker that can compile f for gfx942");
    struct sim_node *builder = sim_add_node(sim, 1, 0);
    sim_run_for(sim, 1);
    assert_string_equal(sim_progress(sim).waiting_for, "");

    sim_kill(builder, 1000);
    sim_add_node(sim, 1, 0)->compiler = "cc 2";
    sim_run_for(sim, SIM_SILENCE_S + 1);
    assert_string_equal(sim_progress(sim).waiting_for,
                        "a worker that can compile f for gfx942: the campaign is pinned to the "
                        "compiler cc 1, not cc 2 (a new --out starts afresh)");
    sim_kill(gpu, 1000);
    sim_run_for(sim, SIM_SILENCE_S + 1);
    assert_string_equal(sim_progress(sim).waiting_for,
                        "a worker with a device of the model big (gfx942, 304 units)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_is_set_up_once_while_there_are_shapes_for_all),
        cmocka_unit_test(one_shape_is_shared_by_all_devices),
        cmocka_unit_test(a_lease_is_about_a_second_of_work),
        cmocka_unit_test(a_large_fleet_gets_longer_leases),
        cmocka_unit_test(a_long_set_up_does_not_keep_leases_small),
        cmocka_unit_test(a_slow_node_does_not_hold_the_end),
        cmocka_unit_test(a_late_lease_is_copied_again_when_its_copy_is_lost),
        cmocka_unit_test(a_late_lease_is_copied_once_its_lost_artifacts_are_rebuilt),
        cmocka_unit_test(each_model_gets_the_whole_sweep_from_one_build_for_its_target),
        cmocka_unit_test(a_family_with_a_prelude_is_built_in_batches),
        cmocka_unit_test(the_true_best_wins_though_a_slow_card_timed_it),
        cmocka_unit_test(a_time_limit_ends_with_finals_on_every_shape),
        cmocka_unit_test(under_a_time_limit_a_small_sweep_is_not_starved_by_a_large_one),
        cmocka_unit_test(a_frozen_worker_does_not_cost_a_time_limit_its_finals),
        cmocka_unit_test(it_says_what_it_waits_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
