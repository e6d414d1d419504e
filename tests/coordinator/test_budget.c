/* Searching, in a simulated cluster. */
#include "tests/coordinator/sim.h"

static struct sim *sim_with_budget(int budget, const struct puppet_family *family)
{
    struct sim *sim = sim_create(1, family, NULL);

    sim->limits.budget = budget;
    return sim;
}

static void assert_final(struct sim *sim, int model, int shapes, int count)
{
    for (int shape = 1; shape <= shapes; shape++) {
        sim_assert_won(sim, model, shape, count);
        assert_int_equal(sim_ranking(sim, model, shape)->standing.planned, count);
    }
}

static void assert_numbered_once(struct sim *sim, int count)
{
    const struct sim_ranking *ranking = sim_ranking(sim, 0, 1);
    g_autoptr(GHashTable) orders = g_hash_table_new(NULL, NULL);

    for (int i = 0; i < sim->instances; i++)
        if (ranking->results[i].order)
            g_hash_table_add(orders, GSIZE_TO_POINTER(ranking->results[i].order));
    assert_int_equal(g_hash_table_size(orders), count);
}

static void a_budget_is_spent_exactly_and_ends_with_finals(void **state)
{
    for (int has_no_reference = 0; has_no_reference < 2; has_no_reference++) {
        g_autoptr(sim_t) sim =
            sim_with_budget(50, &(struct puppet_family){"f", 500, 2, 1, 3, has_no_reference});

        sim_add_node(sim, 4, 2);
        sim_finish(sim);
        assert_final(sim, 0, 3, 50);
        assert_in_range(sim_progress(sim).built, 25, 52);
    }
}

static void room_enough_ends_up_exhaustive(void **state)
{
    const struct ks_limits limits[] = {{.budget = 200}, {.budget = 999}, {.time_limit_s = 3000}};

    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(sim_t) sim = sim_of(200, 2);

        sim->limits.budget = limits[i].budget;
        sim->limits.time_limit_s = limits[i].time_limit_s;
        sim_add_node(sim, 8, 2);
        assert_true(sim_finish(sim) < 200);
        assert_final(sim, 0, 2, 200);
    }
}

static void a_resume_counts_what_the_store_has(void **state)
{
    static const int budgets[] = {40, 70, 10, 0}, totals[] = {40, 70, 70, 300};
    g_autoptr(sim_t) sim = sim_with_budget(40, &(struct puppet_family){"f", 100, 3, 1, 2});

    sim_add_node(sim, 4, 1);
    sim_run_until(sim, sim->scheduler && sim_progress(sim).results > 30);
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        sim->limits.budget = budgets[i];
        sim_kill_coordinator(sim, 0);
        sim_finish(sim);
        assert_final(sim, 0, 2, totals[i]);
        assert_numbered_once(sim, totals[i]);
    }
    assert_int_equal(sim_count_doubles(sim), 0);
}

static void device_models_share_one_budget(void **state)
{
    g_autoptr(sim_t) sim = sim_with_budget(60, &(struct puppet_family){"f", 500, 1, 1, 2});

    sim_add_node(sim, 4, 1);
    sim_run_until(sim, sim->scheduler && sim_progress(sim).results > 20);
    for (int model = 1; model < SIM_MODELS; model++)
        sim_add_node(sim, 4, 1)->model = model;
    sim_finish(sim);
    for (int model = 0; model < SIM_MODELS; model++)
        assert_final(sim, model, 2, 60);
}

static void stragglers_do_not_hold_the_search_up(void **state)
{
    g_autoptr(sim_t) sim = sim_with_budget(16, &(struct puppet_family){"f", 500, 1, 1, 1});
    struct sim_node *builder = sim_add_node(sim, 4, 0);

    /* It holds all four places of this budget's rounds when it freezes. */
    sim->compile_s = 0.3;
    sim_add_node(sim, 2, 1);
    sim_run_until(sim, sim->scheduler && sim_progress(sim).results >= 4);
    sim_run_for(sim, 0.1);
    int64_t before = sim_progress(sim).results;
    builder->frozen_until_s = 1000;
    sim_run_for(sim, SIM_SILENCE_S - 0.5);
    assert_true(sim_progress(sim).results >= before + 4);
    sim_finish(sim);
    assert_final(sim, 0, 1, 16);
}

static void failures_count_against_the_budget(void **state)
{
    g_autoptr(sim_t) sim = sim_with_budget(60, &(struct puppet_family){"f", 200, 1, 1, 2});

    for (int instance = 0; instance < 200; instance++)
        sim->flaws[instance] = (enum sim_flaw[]){HONEST, CRASHES, DOES_NOT_COMPILE}[instance % 3];
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    const int *counts = sim_ranking(sim, 0, 2)->counts;
    assert_int_equal(counts[KS_OK] + counts[KS_CRASH] + counts[KS_COMPILE_ERROR], 60);
    sim_assert_won(sim, 0, 2, counts[KS_OK]);
}

static void a_search_ends_when_every_shape_has_failed(void **state)
{
    g_autoptr(sim_t) sim = sim_with_budget(100, &(struct puppet_family){"f", 500, 1, 1, 2});

    sim->reference_crashes = true;
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    assert_contains(sim_ranking(sim, 0, 2)->standing.failure, "the reference failed");
    assert_in_range(sim_progress(sim).built, 1, 20);
}

static void a_budget_survives_losing_workers_and_coordinators(void **state)
{
    for (guint32 seed = 1; seed <= 8; seed++) {
        g_autoptr(sim_t) sim =
            sim_create(seed, &(struct puppet_family){"f", 200, 2, 1, 3, seed % 2}, NULL);

        sim->limits.budget = 80;
        for (int i = 0; i < 3; i++)
            sim_add_node(sim, 2, 1);
        for (int fault = 0; fault < 3; fault++) {
            int64_t results = 60 * fault + g_rand_int_range(sim->random, 1, 60);

            sim_run_until(sim, sim->scheduler && sim_progress(sim).results >= results);
            if ((seed + fault) % 2)
                sim_kill_coordinator(sim, 1);
            else
                sim_kill(&sim->nodes[fault], 8);
        }
        sim_finish(sim);
        assert_final(sim, 0, 3, 80);
    }
}

static void what_no_shape_supports_is_neither_compiled_nor_chosen(void **state)
{
    static const struct {
        struct ks_limits limits;
        int ok, unsupported; /* on each shape */
    } cases[] = {
        {{.budget = 0}, 10, 1990}, {{.time_limit_s = 30}, 10, 1990}, {{.budget = 30}, 10, 20}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sim_t) sim = sim_of(2000, 3, .extra = "constraints: [variant % 200 == n]");

        sim->limits.budget = cases[i].limits.budget;
        sim->limits.time_limit_s = cases[i].limits.time_limit_s;
        sim_add_node(sim, 4, 1);
        assert_true(sim_finish(sim) < 15);
        assert_int_equal(sim->compiles, 30 + 2); /* with the reference and the checking kernels */
        for (int shape = 1; shape <= 3; shape++) {
            sim_assert_won(sim, 0, shape, cases[i].ok);
            assert_int_equal(sim_ranking(sim, 0, shape)->counts[KS_UNSUPPORTED],
                             cases[i].unsupported);
        }
    }
}

static void the_smallest_budget_gives_every_shape_a_winner(void **state)
{
    g_autoptr(sim_t) sim = sim_of(2000, 5, .extra = "constraints: [n == 1 or variant == 99 * n]");

    sim->limits.budget = 4;
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    for (int shape = 1; shape <= 5; shape++)
        sim_assert_won(sim, 0, shape, shape == 1 ? 4 : 1);
}

static void a_time_limit_goes_to_the_sweep_with_the_most_at_stake(void **state)
{
    for (int heavy = 0; heavy < 2; heavy++) {
        g_autoptr(sim_t) sim =
            sim_create(1, &(struct puppet_family){"f", 2000, 1, 1, 1, .weight = heavy ? 1 : 100},
                       &(struct puppet_family){"g", 2000, 1, 2, 1, .weight = heavy ? 100 : 1});

        sim->limits.time_limit_s = 30;
        sim_add_node(sim, 8, 1);
        sim_finish(sim);
        int light = sim_ranking(sim, 0, 2 - heavy)->counts[KS_OK];
        assert_in_range(light, 1, sim_ranking(sim, 0, 1 + heavy)->counts[KS_OK] / 3);
    }
}

static void a_larger_budget_outvotes_the_anchor_of_a_smaller_one(void **state)
{
    g_autoptr(sim_t) sim = sim_with_budget(1, &(struct puppet_family){"f", 50, 1, 1, 1, true});

    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    int first = sim_ranking(sim, 0, 1)->winner;
    sim->answers[first] = 1;
    sim->limits.budget = 10;
    sim_kill_coordinator(sim, 0);
    sim_finish(sim);
    sim_assert_won(sim, 0, 1, 9);
    assert_int_equal(sim_ranking(sim, 0, 1)->results[first].status, KS_WRONG);
}

static void what_a_stopped_sweep_only_ruled_out_is_left_to_the_search(void **state)
{
    static const char *const constraints[] = {"constraints: [variant % 2 == n % 2]",
                                              "constraints: [variant >= 10 + 0 * n]"};

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(constraints); i++) {
        g_autoptr(sim_t) sim = sim_of(400, 2, .extra = constraints[i / 2]);
        struct sim_node *node = sim_add_node(sim, 4, 1);

        sim_run_until(sim, sim_progress(sim).left_out);
        sim_kill(node, 0);
        sim_kill_coordinator(sim, 0);
        if (i % 2) {
            sim->limits.time_limit_s = 100;
            sim_run_until(sim, sim_progress(sim).to_build);
            assert_in_range(sim_progress(sim).to_build, 1, 20);
            continue;
        }
        sim->limits.budget = 20;
        sim_finish(sim);
        assert_int_equal(sim_progress(sim).built, 20 + 2);
        for (int shape = 1; shape <= 2; shape++) {
            const int *counts = sim_ranking(sim, 0, shape)->counts;

            assert_int_equal(counts[KS_OK] + counts[KS_UNSUPPORTED], 20);
        }
    }
}

static void a_finished_search_needs_no_worker_and_keeps_its_rows(void **state)
{
    static const struct {
        struct ks_limits first, again;
        int unsupported;
    } cases[] = {{{.budget = 20}, {.budget = 20}, 10},
                 {{.time_limit_s = 99}, {.time_limit_s = 99}, 90},
                 {{.budget = 0}, {.budget = 5}, 90}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sim_t) sim = sim_of(100, 2, .extra = "constraints: [variant < 10 + 0 * n]");
        struct sim_node *node = sim_add_node(sim, 4, 1);

        for (int is_again = 0; is_again < 2; is_again++) {
            const struct ks_limits *limits = is_again ? &cases[i].again : &cases[i].first;

            sim->limits.budget = limits->budget;
            sim->limits.time_limit_s = limits->time_limit_s;
            sim_kill_coordinator(sim, 0);
            assert_true(sim_finish(sim) < 20);
            sim_kill(node, 1e6);
            sim_assert_won(sim, 0, 2, 10);
            assert_int_equal(sim_ranking(sim, 0, 2)->counts[KS_UNSUPPORTED], cases[i].unsupported);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_is_spent_exactly_and_ends_with_finals),
        cmocka_unit_test(room_enough_ends_up_exhaustive),
        cmocka_unit_test(a_resume_counts_what_the_store_has),
        cmocka_unit_test(device_models_share_one_budget),
        cmocka_unit_test(stragglers_do_not_hold_the_search_up),
        cmocka_unit_test(failures_count_against_the_budget),
        cmocka_unit_test(a_search_ends_when_every_shape_has_failed),
        cmocka_unit_test(a_budget_survives_losing_workers_and_coordinators),
        cmocka_unit_test(what_no_shape_supports_is_neither_compiled_nor_chosen),
        cmocka_unit_test(the_smallest_budget_gives_every_shape_a_winner),
        cmocka_unit_test(a_time_limit_goes_to_the_sweep_with_the_most_at_stake),
        cmocka_unit_test(a_larger_budget_outvotes_the_anchor_of_a_smaller_one),
        cmocka_unit_test(what_a_stopped_sweep_only_ruled_out_is_left_to_the_search),
        cmocka_unit_test(a_finished_search_needs_no_worker_and_keeps_its_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
