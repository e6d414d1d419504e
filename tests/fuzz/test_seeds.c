/* The fuzzer's targets, on their seeds and on seeded damage to them. A seed whose name begins with
 * "bad" must be refused, and any other accepted. */
#include <string.h>

#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

#define SEEDS KS_TEST_ROOT "/tests/fuzz/seeds"
#define DAMAGED_COPIES 40

static void try_damaged(const struct fuzz_target *target, const char *seed, size_t size,
                        const char *scratch)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct ks_error err;

    for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
        g_autofree char *damaged = g_memdup2(seed, size);
        int at = g_rand_int_range(random, 0, (int)size);

        damaged[at] = seed[g_rand_int_range(random, 0, (int)size)];
        fuzz_try(target, (struct ks_bytes){damaged, copy % 4 ? size : (size_t)at}, scratch, &err);
    }
}

static void seeds_get_their_verdicts_and_damage_is_survived(void **state)
{
    g_autoptr(GDir) kinds = g_dir_open(SEEDS, 0, NULL);
    int tried = 0;

    for (const char *kind; (kind = g_dir_read_name(kinds));) {
        const struct fuzz_target *target = fuzz_find(kind);
        const char *folder = test_format(SEEDS "/%s", kind), *scratch = test_folder();
        g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);

        for (const char *name; (name = g_dir_read_name(seeds)); tried++) {
            g_autofree char *seed = NULL;
            struct ks_error err;
            size_t size;

            assert_true(
                g_file_get_contents(test_format("%s/%s", folder, name), &seed, &size, NULL));
            if (fuzz_try(target, (struct ks_bytes){seed, size}, scratch, &err) ==
                g_str_has_prefix(name, "bad"))
                fail_msg("%s/%s: %s", folder, name, err.code ? err.text : "accepted");
            try_damaged(target, seed, size, scratch);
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
