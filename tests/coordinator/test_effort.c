/* Guessing which units take longest to compile. */
#include <math.h>

#include "coordinator/effort.h"
#include "tests/support/testing.h"

static void guesses_start_from_size_and_follow_the_times(void **state)
{
    const struct ks_value sizes[] = {ks_value_int(1), ks_value_int(2), ks_value_int(4),
                                     ks_value_int(8)};
    const struct ks_value words[] = {ks_value_string("slow"), ks_value_string("quick")};
    const struct ks_parameter parameters[] = {
        {"unroll", sizes, 4}, {"threads", sizes, 4}, {"style", words, 2}};
    struct ks_space *space = ks_space_create(parameters, 3, NULL, 0, NULL);
    struct ks_effort *effort = ks_effort_create(space);
    int changes = 0;

    /* A unit is 8 * unroll's place + 2 * threads' place + style's place. */
    assert_true(ks_effort_guess(effort, 6) > ks_effort_guess(effort, 0));
    for (int i = 0; i < 27; i++) {
        int unit = i * 11 % 32;

        changes +=
            ks_effort_learn(effort, unit, exp2((unit >> 3) - (unit >> 1 & 3)) * (unit & 1 ? 1 : 3));
    }
    assert_int_equal(changes, 4);
    assert_true(ks_effort_guess(effort, 24) > ks_effort_guess(effort, 0));
    assert_true(ks_effort_guess(effort, 0) > ks_effort_guess(effort, 1));
    assert_true(ks_effort_guess(effort, 1) > ks_effort_guess(effort, 7));
    ks_effort_destroy(effort);
    ks_space_destroy(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guesses_start_from_size_and_follow_the_times)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
