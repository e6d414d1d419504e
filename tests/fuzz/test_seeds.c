/* The fuzzer's targets, on their seeds and on seeded damage to them. A seed whose name begins with
 * "bad" must be refused, and any other accepted. */
#include <string.h>

#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

#define DAMAGED_COPIES 40

static void try_damaged(const struct fuzz_target *target, const char *seed, size_t size,
                        const char *path)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct ks_error err;

    for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
        g_autofree char *damaged = g_memdup2(seed, size);
        int at = g_rand_int_range(random, 0, (int)size);

        damaged[at] = seed[g_rand_int_range(random, 0, (int)size)];
        fuzz_try(target, (struct ks_bytes){damaged, copy % 4 ? size : (size_t)at}, path, &err);
    }
}

static void seeds_get_their_verdicts_and_damage_is_survived(void **state)
{
    const char *path = test_format("%s/input", test_folder());
    int tried = 0;

    for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
        const char *folder = test_format(KS_TEST_ROOT "/tests/fuzz/seeds/%s", target->name);
        g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);

        for (const char *name; seeds && (name = g_dir_read_name(seeds)); tried++) {
            g_autofree char *seed = NULL;
            struct ks_error err;
            size_t size;

            assert_true(
                g_file_get_contents(test_format("%s/%s", folder, name), &seed, &size, NULL));
            if (fuzz_try(target, (struct ks_bytes){seed, size}, path, &err) ==
                g_str_has_prefix(name, "bad"))
                fail_msg("%s/%s: %s", folder, name, err.code ? err.text : "accepted");
            try_damaged(target, seed, size, path);
        }
    }
    assert_true(tried > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeds_get_their_verdicts_and_damage_is_survived),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
