#include "tests/support/testing.h"
#include "worker/measure/sampling.h"

/* `count` times that rise from `first_us` by `step_us`, added from the slowest. */
static struct ks_samples ramp(int count, double first_us, double step_us)
{
    struct ks_samples samples = {0};

    while (count-- > 0)
        ks_samples_add(&samples, first_us + count * step_us);
    return samples;
}

static void samples_are_kept_in_order(void **state)
{
    struct ks_samples samples = {0};

    for (int i = 0; i < KS_MAX_SAMPLES; i++)
        ks_samples_add(&samples, i * 77 % KS_MAX_SAMPLES);
    for (int i = 0; i < KS_MAX_SAMPLES; i++)
        assert_true(samples.us[i] == i);
}

static void the_interval_is_that_of_the_sign_test(void **state)
{
    /* Ranks from 1. Below six samples no interval reaches 95%, and it is their range. */
    static const struct {
        int count, low, median, high;
    } cases[] = {{1, 1, 1, 1},    {2, 1, 1, 2},    {5, 1, 3, 5},     {6, 1, 3, 6},
                 {8, 1, 4, 8},    {9, 2, 5, 8},    {12, 3, 6, 10},   {15, 4, 8, 12},
                 {20, 6, 10, 15}, {24, 7, 12, 18}, {100, 40, 50, 61}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_samples samples = ramp(cases[i].count, 1, 1);
        struct ks_timing timing = ks_samples_timing(&samples);

        assert_int_equal(timing.samples, cases[i].count);
        assert_int_equal(timing.low_us, cases[i].low);
        assert_int_equal(timing.median_us, cases[i].median);
        assert_int_equal(timing.high_us, cases[i].high);
    }
}

static void a_heat_spends_its_samples_on_contenders(void **state)
{
    static const struct {
        const char *name;
        struct ks_heat heat;
        double first_us, step_us;
        int samples;
    } cases[] = {
        {"steady, with no best yet", {0, 100, 2}, 100, 0, 6},
        {"steady, near the best", {95, 100, 2}, 100, 0, 6},
        {"noisy, near the best", {95, 100, 2}, 100, 5, 24},
        {"noisy, and a fifth slower", {100, 100, 2}, 120, 5, 6},
        {"a clear loser", {100, 100, 2}, 140, 5, 2},
        {"a clear loser on a noisy device", {100, 100, 5}, 1000, 5, 5},
        {"long, and near the best", {1e6, 1e6, 2}, 1e6, 1e5, 3},
        {"long, and somewhat slower", {1e6, 1.5e6, 2}, 1.5e6, 0, 3},
        {"long, and a clear loser", {1e6, 3e6, 2}, 3e6, 0, 1},
        {"noisy, with time for ten", {0, 1e4, 2}, 1e4, 1e3, 10},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_samples samples = {0};

        for (int wanted; (wanted = ks_heat_wants(&cases[i].heat, &samples)) > 0;)
            samples = ramp(samples.count + wanted, cases[i].first_us, cases[i].step_us);
        if (samples.count != cases[i].samples)
            fail_msg("%s: %d samples", cases[i].name, samples.count);
    }
}

static void finals_end_when_all_are_precise_or_time_is_up(void **state)
{
    static const struct {
        double step_us, round_s;
        int rounds;
    } cases[] = {{0, 0, 15}, {1, 0, KS_MAX_SAMPLES}, {1, 0.012, 42}, {0, 1, 9}, {0, 3, 4},
                 {0, 60, 3}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_samples steady, other;
        const struct ks_samples *finalists[] = {&steady, &other};
        size_t next[2];
        int rounds = 0;

        do {
            steady = ramp(++rounds, 1000, 0);
            other = ramp(rounds, 100, cases[i].step_us);
        } while (ks_finals_next_round(finalists, 2, rounds, rounds * cases[i].round_s, next));
        assert_int_equal(rounds, cases[i].rounds);
    }
}

static void a_finalist_that_is_clearly_behind_sits_out_until_the_leader_slows(void **state)
{
    struct ks_samples behind = ramp(6, 103, 1), leader = ramp(6, 100, 0), near = ramp(6, 100.9, 1);
    const struct ks_samples *finalists[] = {&behind, &leader, &near};
    size_t next[3];

    assert_int_equal(ks_finals_next_round(finalists, 3, 5, 0, next), 3);
    assert_int_equal(ks_finals_next_round(finalists, 3, 6, 0, next), 2);
    assert_int_equal(next[0], 1);
    assert_int_equal(next[1], 2);
    leader = ramp(9, 100, 1);
    assert_int_equal(ks_finals_next_round(finalists, 3, 9, 0, next), 3);
}

static void a_calls_limit_follows_the_best_time(void **state)
{
    static const struct {
        double timeout_s, best_us, limit_s;
    } cases[] = {{30, 0, 30}, {30, 5, 2}, {30, 5e4, 5}, {30, 1e6, 30}, {0.5, 5, 0.5}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_float_equal(ks_call_limit_s(cases[i].timeout_s, cases[i].best_us, 2),
                           cases[i].limit_s, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_kept_in_order),
        cmocka_unit_test(the_interval_is_that_of_the_sign_test),
        cmocka_unit_test(a_heat_spends_its_samples_on_contenders),
        cmocka_unit_test(finals_end_when_all_are_precise_or_time_is_up),
        cmocka_unit_test(a_finalist_that_is_clearly_behind_sits_out_until_the_leader_slows),
        cmocka_unit_test(a_calls_limit_follows_the_best_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
