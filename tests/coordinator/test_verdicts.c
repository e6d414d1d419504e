/* Instances, units and devices that misbehave, and families with no reference. */
#include "tests/coordinator/sim.h"

static int count_shapes(struct sim *sim, int shapes, int instance, int status)
{
    int count = 0;

    for (int shape = 1; shape <= shapes; shape++)
        count += sim_ranking(sim, 0, shape)->results[instance].status == status;
    return count;
}

static void three_strikes_skip_an_instance_on_the_other_shapes(void **state)
{
    for (int devices = 1; devices <= 3; devices++) {
        g_autoptr(sim_t) sim = sim_of(10, 8);

        sim->flaws[2] = CRASHES;
        sim->flaws[7] = HANGS;
        sim_add_node(sim, 16, devices);
        sim_finish(sim);
        assert_int_equal(count_shapes(sim, 8, 2, KS_CRASH), 3);
        assert_int_equal(count_shapes(sim, 8, 2, KS_SKIPPED), 5);
        assert_int_equal(count_shapes(sim, 8, 7, KS_TIMEOUT), 3);
        assert_int_equal(count_shapes(sim, 8, 7, KS_SKIPPED), 5);
    }
}

static void what_takes_workers_down_is_set_aside_without_its_neighbours(void **state)
{
    static const enum sim_flaw flaws[] = {KILLS_ITS_WORKER, KILLS_ITS_BUILDER};

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(flaws); i++) {
        g_autoptr(sim_t) sim = sim_of(20, 5, .has_no_reference = i % 2);

        sim->flaws[0] = flaws[i / 2];
        sim->compile_s = flaws[i / 2] == KILLS_ITS_WORKER ? 0 : 0.1;
        sim_add_node(sim, 8, 4);
        sim_finish(sim);
        assert_int_equal(sim->deaths, 4);
        for (int shape = 1; shape <= 5; shape++) {
            sim_assert_won(sim, 0, shape, 19);
            assert_contains(sim_ranking(sim, 0, shape)->results[0].cause, "set aside");
        }
    }
}

static void workers_that_are_lost_often_set_nothing_aside(void **state)
{
    g_autoptr(sim_t) sim = sim_of(60, 4);
    struct sim_node *node = sim_add_node(sim, 8, 2);

    for (int i = 0; i < 8; i++) {
        sim_run_for(sim, 1.5);
        sim_kill(node, SIM_SILENCE_S + 1);
        sim_run_for(sim, SIM_SILENCE_S + 1);
    }
    sim_finish(sim);
    for (int shape = 1; shape <= 4; shape++)
        sim_assert_won(sim, 0, shape, 60);
}

static void a_leader_that_fails_the_finals_does_not_win(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 1);

    sim->flaws[3] = sim->flaws[4] = CRASHES_IN_FINALS;
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    sim_assert_won(sim, 0, 1, 8);
    assert_int_equal(sim->finals, 3);
    assert_int_equal(sim_ranking(sim, 0, 1)->standing.finals, 1);
}

static void assert_nothing_from_the_retired(struct sim *sim, int shapes)
{
    assert_contains(sim->said->str, "gpu0 of node1 is retired, and its results will be measured");
    for (int shape = 1; shape <= shapes; shape++) {
        sim_assert_won(sim, 0, shape, sim->instances);
        const struct sim_ranking *ranking = sim_ranking(sim, 0, shape);
        for (int i = 0; i < sim->instances; i++)
            assert_false(ranking->results[i].is_from_retired);
    }
}

static void a_bad_device_loses_its_results_and_its_strikes(void **state)
{
    g_autoptr(sim_t) sim = sim_of(20, 12);
    struct sim_node *node = sim_add_node(sim, 32, 2);

    sim_run_until(sim, sim_progress(sim).settled == 4);
    node->devices[0].is_bad = true;
    sim_finish(sim);
    assert_nothing_from_the_retired(sim, 12);
}

static void a_slow_device_is_retired_when_its_peers_come(void **state)
{
    g_autoptr(sim_t) sim = sim_of(20, 6);

    sim->flaws[5] = CRASHES;
    sim_add_node(sim, 32, 1)->devices[0].bias = 1.4;
    sim_run_until(sim, sim_progress(sim).settled == 4);
    assert_int_equal(count_shapes(sim, 6, 5, KS_CRASH), 3);
    sim->flaws[5] = HONEST;
    sim_add_node(sim, 0, 2);
    sim_finish(sim);
    assert_nothing_from_the_retired(sim, 6);
}

static void a_reference_that_a_bad_device_failed_is_tried_again(void **state)
{
    g_autoptr(sim_t) sim = sim_of(20, 3);

    sim_add_node(sim, 32, 2)->devices[0].breaks_references = true;
    sim_finish(sim);
    assert_nothing_from_the_retired(sim, 3);
}

static void retiring_a_device_leaves_the_results_of_others_alone(void **state)
{
    g_autoptr(sim_t) sim = sim_of(20, 8);

    sim->flaws[5] = CRASHES;
    sim_add_node(sim, 32, 1);
    sim_run_until(sim, sim_progress(sim).settled == 6);
    sim_add_node(sim, 0, 1)->devices[0].has_lied = true;
    sim_finish(sim);
    assert_contains(sim->said->str, "gpu0 of node2 is retired");
    assert_int_equal(sim->finals, 8);
}

static void a_lone_worker_whose_last_device_fails_ends_the_run(void **state)
{
    g_autoptr(sim_t) sim = sim_of(40, 1);

    sim->has_one_worker = true;
    sim_add_node(sim, 32, 1)->devices[0].is_bad = true;
    while (sim_step(sim))
        ;
    assert_int_equal(sim->failure.code, ENODEV);
    assert_contains(sim->failure.text, "no big is left to use");
}

/* Instances are a letter each: equal letters give equal answers, and `a` the right one. A capital
 * also crashes in the finals. `!` always crashes, `?` is erratic and `x` does not compile. */
static struct sim *hold_election(const char *instances)
{
    struct sim *sim = sim_of((int)strlen(instances), 1, .has_no_reference = true);

    for (int i = 0; instances[i]; i++) {
        char code = instances[i];

        sim->flaws[i] = code == '!'             ? CRASHES
                        : code == '?'           ? ERRATIC
                        : code == 'x'           ? DOES_NOT_COMPILE
                        : g_ascii_isupper(code) ? CRASHES_IN_FINALS
                                                : HONEST;
        sim->answers[i] = g_ascii_isalpha(code) ? g_ascii_tolower(code) - 'a' : 0;
    }
    sim->compile_s = 0;
    sim_add_node(sim, 32, 2);
    sim_finish(sim);
    return sim;
}

static void the_most_common_answer_is_the_right_one(void **state)
{
    static const char *const cases[] = {"a",         "aaab",    "baa",     "bbbaaaa",
                                        "bbbccaaaa", "bcdeaaf", "aaabbcc", "!?xbaa",
                                        "??aab",     "Abbaaa",  "BaaAAb"};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sim_t) sim = hold_election(cases[i]);
        const struct sim_ranking *ranking = sim_ranking(sim, 0, 1);
        int right = 0;

        for (int at = 0; cases[i][at]; at++) {
            right += cases[i][at] == 'a';
            if ((ranking->results[at].status == KS_OK) != (cases[i][at] == 'a'))
                fail_msg("%s: %d is %s", cases[i], at, ks_status_name(ranking->results[at].status));
        }
        sim_assert_won(sim, 0, 1, right);
    }
}

static void with_no_most_common_answer_the_shape_fails(void **state)
{
    static const char *const cases[] = {"ab", "aabb", "caabb", "abcdefghijklmnop"};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sim_t) sim = hold_election(cases[i]);

        assert_contains(sim_ranking(sim, 0, 1)->standing.failure, "no answer is the most common");
        assert_int_equal(sim->finals, 0);
    }
}

static void early_finals_stand_unless_a_latecomer_could_win(void **state)
{
    for (int late_one_wins = 0; late_one_wins < 2; late_one_wins++) {
        g_autoptr(sim_t) sim = sim_of(60, 1);

        sim->compile_s = 1;
        sim->item_s = 0.01;
        for (int instance = 0; instance < 60; instance++) {
            double us = sim_true_us(sim, 1, instance);

            sim->is_slow_to_compile[instance] = late_one_wins ? us == 100 : us > 175;
        }
        sim_add_node(sim, 64, 1);
        sim_run_until(sim, sim->finals);
        assert_true(sim_progress(sim).results < 60);
        sim_finish(sim);
        sim_assert_won(sim, 0, 1, 60);
        assert_int_equal(sim->finals, 1 + late_one_wins);
    }
}

/* No answer has a majority, so the wrong ones get rounds too, and each limit cuts another. */
static void a_time_limit_does_not_hand_an_election_to_the_round_that_it_cuts(void **state)
{
    int cut = 0;

    for (int tenths = 40; tenths < 140; tenths += 2) {
        g_autoptr(sim_t) sim = sim_of(20, 1, .has_no_reference = true);

        for (int i = 0; i < 20; i++)
            sim->answers[i] = i % 5 < 2 ? 0 : i % 5;
        sim->limits.time_limit_s = tenths / 10.0;
        sim->compile_s = 0;
        sim_add_node(sim, 32, 1);
        sim_finish(sim);
        const struct sim_ranking *ranking = sim_ranking(sim, 0, 1);
        if (sim->set_ups > 1 && ranking->winner >= 0)
            assert_int_equal(sim->answers[ranking->winner], 0);
        cut += *ranking->standing.failure != 0;
    }
    assert_true(cut > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_strikes_skip_an_instance_on_the_other_shapes),
        cmocka_unit_test(what_takes_workers_down_is_set_aside_without_its_neighbours),
        cmocka_unit_test(workers_that_are_lost_often_set_nothing_aside),
        cmocka_unit_test(a_leader_that_fails_the_finals_does_not_win),
        cmocka_unit_test(a_bad_device_loses_its_results_and_its_strikes),
        cmocka_unit_test(a_slow_device_is_retired_when_its_peers_come),
        cmocka_unit_test(a_reference_that_a_bad_device_failed_is_tried_again),
        cmocka_unit_test(retiring_a_device_leaves_the_results_of_others_alone),
        cmocka_unit_test(a_lone_worker_whose_last_device_fails_ends_the_run),
        cmocka_unit_test(the_most_common_answer_is_the_right_one),
        cmocka_unit_test(with_no_most_common_answer_the_shape_fails),
        cmocka_unit_test(early_finals_stand_unless_a_latecomer_could_win),
        cmocka_unit_test(a_time_limit_does_not_hand_an_election_to_the_round_that_it_cuts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
