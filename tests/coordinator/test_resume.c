/* What a coordinator makes of the store that another left. */
#include "tests/coordinator/sim.h"

static void resume(struct sim *sim)
{
    sim_kill_coordinator(sim, 0);
    sim_finish(sim);
}

static int status_of(struct sim *sim, int shape, int instance)
{
    return sim_ranking(sim, 0, shape)->results[instance].status;
}

static void a_finished_campaign_needs_no_worker(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 2);

    sim->flaws[1] = CRASHES;
    sim->flaws[2] = HANGS;
    sim->answers[3] = 1;
    struct sim_node *node = sim_add_node(sim, 4, 1);
    sim_finish(sim);
    sim_kill(node, 1e6);
    resume(sim);
    assert_int_equal(sim_progress(sim).resumed, 20);
    sim_assert_won(sim, 0, 2, 7);
}

static void results_without_a_receipt_reach_the_next_coordinator(void **state)
{
    g_autoptr(sim_t) sim = sim_of(100, 1);

    sim->commit_every_s = 1000;
    sim_add_node(sim, 128, 1);
    sim_run_until(sim, sim_progress(sim).results >= 50);
    resume(sim);
    assert_int_equal(sim_progress(sim).resumed, 0);
    for (int i = 0, again = 0; i < 100; i++)
        assert_in_range(again += sim->runs[i] - 1, 0, 1);
    sim_assert_won(sim, 0, 1, 100);
}

static void rankings_keep_their_ids_through_a_kill_before_the_first_commit(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 2);

    sim->commit_every_s = 1000;
    sim_add_node(sim, 16, 1);
    sim_run_until(sim, sim_progress(sim).results);
    sim_kill(&sim->nodes[0], 1000);
    sim_kill_coordinator(sim, 0);
    sim_run_for(sim, 1);
    assert_int_equal(sim_progress(sim).rankings, 2);
}

static void a_compile_error_is_tried_again_and_may_win(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 1);
    int best = 0;

    for (int i = 0; i < 10; i++)
        best = sim_true_us(sim, 1, i) < sim_true_us(sim, 1, best) ? i : best;
    sim->flaws[best] = DOES_NOT_COMPILE;
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    sim_assert_won(sim, 0, 1, 9);
    sim->flaws[best] = HONEST;
    resume(sim);
    sim_assert_won(sim, 0, 1, 10);
    assert_int_equal(sim_ranking(sim, 0, 1)->winner, best);
    assert_int_equal(sim_ranking(sim, 0, 1)->standing.finals, 2);
    assert_int_equal(sim->compiles, 10 + 2 + 1);
}

static void a_compile_error_that_stays_needs_no_device(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 2);
    struct sim_node *gpu = sim_add_node(sim, 0, 1);

    sim->flaws[4] = DOES_NOT_COMPILE;
    sim_add_node(sim, 4, 0);
    sim_finish(sim);
    sim_kill(gpu, 1e6);
    resume(sim);
    assert_int_equal(status_of(sim, 2, 4), KS_COMPILE_ERROR);
    assert_int_equal(sim->finals, 2);
    sim_assert_won(sim, 0, 2, 9);
}

static void a_timeout_is_tried_again_only_with_more_time(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 5);

    sim->flaws[2] = HANGS;
    sim_add_node(sim, 4, 1);
    sim_finish(sim);
    sim->flaws[2] = HONEST;
    resume(sim);
    assert_int_equal(sim->runs[2], 3);
    sim->limits.timeout_s *= 2;
    resume(sim);
    for (int shape = 1; shape <= 5; shape++)
        sim_assert_won(sim, 0, shape, 10);
}

static void a_failed_shape_is_tried_again_even_across_a_second_kill(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 1);
    struct sim_node *node = sim_add_node(sim, 4, 1);

    sim->reference_crashes = true;
    sim_finish(sim);
    assert_contains(sim_ranking(sim, 0, 1)->standing.failure, "the reference failed (crash)");
    assert_int_equal(sim_ranking(sim, 0, 1)->counts[KS_SKIPPED], 10);

    sim->reference_crashes = false;
    sim_kill(node, 2);
    sim_kill_coordinator(sim, 0);
    sim_run_for(sim, 1);
    resume(sim);
    sim_assert_won(sim, 0, 1, 10);
}

static void what_was_set_aside_stays_so(void **state)
{
    g_autoptr(sim_t) sim = sim_of(10, 6);

    sim->flaws[2] = KILLS_ITS_WORKER;
    sim_add_node(sim, 4, 1);
    sim_run_until(sim, sim->deaths == 4);
    sim_run_for(sim, SIM_SILENCE_S + 0.5);
    resume(sim);
    assert_int_equal(sim->deaths, 4);
}

static void old_results_of_a_retired_device_do_not_count_after_a_restart(void **state)
{
    g_autoptr(sim_t) sim = sim_of(40, 1);
    struct sim_node *slow = sim_add_node(sim, 64, 1), *sound = sim_add_node(sim, 0, 2);

    slow->devices[0].bias = 1.4;
    sound->down_until_s = 1.5;
    sim->commit_every_s = 1000;
    sim_run_until(sim, strstr(sim->said->str, "is retired"));
    sim_cut(slow, 0.5);
    sim_kill(sound, 5);
    sim->commit_every_s = 0;
    sim_run_for(sim, 0.1);
    sim_kill_coordinator(sim, 0);
    sim_run_until(sim, slow->session);
    sim_kill(slow, 1e6);
    sim_run_for(sim, 1);
    assert_int_equal(sim_progress(sim).results, 0);
}

static void lost_artifacts_are_built_again_and_no_others(void **state)
{
    g_autoptr(sim_t) sim = sim_of(20, 2);

    sim_add_node(sim, 32, 1);
    sim_run_for(sim, 1);
    resume(sim);
    assert_int_equal(sim->compiles, 20 + 2);

    g_autoptr(sim_t) robbed = sim_of(20, 2);
    sim_add_node(robbed, 32, 1);
    sim_run_for(robbed, 1);
    sim_lose_blobs(robbed, 1);
    resume(robbed);
    assert_int_equal(robbed->compiles, 2 * (20 + 2));
    sim_assert_won(robbed, 0, 2, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finished_campaign_needs_no_worker),
        cmocka_unit_test(results_without_a_receipt_reach_the_next_coordinator),
        cmocka_unit_test(rankings_keep_their_ids_through_a_kill_before_the_first_commit),
        cmocka_unit_test(a_compile_error_is_tried_again_and_may_win),
        cmocka_unit_test(a_compile_error_that_stays_needs_no_device),
        cmocka_unit_test(a_timeout_is_tried_again_only_with_more_time),
        cmocka_unit_test(a_failed_shape_is_tried_again_even_across_a_second_kill),
        cmocka_unit_test(what_was_set_aside_stays_so),
        cmocka_unit_test(old_results_of_a_retired_device_do_not_count_after_a_restart),
        cmocka_unit_test(lost_artifacts_are_built_again_and_no_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
