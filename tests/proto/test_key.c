#include <sys/stat.h>

#include "proto/key.h"
#include "tests/support/testing.h"

#define HEX "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

static int load(const char *text, mode_t mode, struct ks_key *key, struct ks_error *err)
{
    const char *path = test_write(test_folder(), "key", text);

    assert_int_equal(chmod(path, mode), 0);
    return ks_key_load(path, key, err);
}

static void a_new_key_is_private_and_random_and_replaces_none(void **state)
{
    const char *folder = test_folder();
    struct ks_key keys[2], kept;
    struct ks_error err;
    struct stat info;
    mode_t mask = umask(0);

    for (int i = 0; i < 2; i++) {
        const char *path = test_format("%s/%d", folder, i);

        assert_succeeds(ks_key_generate(path, &err), err);
        assert_int_equal(stat(path, &info), 0);
        assert_int_equal(info.st_mode & 0777, 0600);
        assert_succeeds(ks_key_load(path, &keys[i], &err), err);
        assert_int_equal(ks_key_generate(path, &err), -1);
        assert_contains(err.text, "exists");
        assert_succeeds(ks_key_load(path, &kept, &err), err);
        assert_memory_equal(&kept, &keys[i], sizeof kept);
    }
    umask(mask);
    assert_memory_not_equal(&keys[0], &keys[1], sizeof keys[0]);
}

static void a_key_is_read_with_any_line_ending(void **state)
{
    const char *const endings[] = {"", "\n", "\r\n"};
    struct ks_error err;
    struct ks_key key;

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        assert_succeeds(load(test_format("ksweep-key-1:" HEX "%s", endings[i]), 0400, &key, &err),
                        err);
        for (int at = 0; at < KS_KEY_BYTES; at++)
            assert_int_equal(key.secret[at], at);
    }
}

static void a_key_that_others_can_reach_is_refused(void **state)
{
    const mode_t modes[] = {0640, 0620, 0604, 0602};
    struct ks_error err;
    struct ks_key key;

    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        assert_int_equal(load("ksweep-key-1:" HEX, modes[i], &key, &err), -1);
        assert_contains(err.text, test_format("(mode %03o)", modes[i]));
    }
}

static void what_is_no_key_is_refused(void **state)
{
    const char *const texts[] = {"",
                                 HEX,
                                 "ksweep-key-1:",
                                 "ksweep-key-1:0001",
                                 ("ksweep-key-2:" HEX),
                                 ("ksweep-key-1:" HEX "20"),
                                 ("ksweep-key-1:" HEX " x")};
    struct ks_error err;
    struct ks_key key;

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_int_equal(load(texts[i], 0600, &key, &err), -1);
        assert_contains(err.text, "is not a key file");
    }
    assert_int_equal(ks_key_load(test_format("%s/none", test_root()), &key, &err), -1);
    assert_int_equal(err.code, EINVAL);
    assert_contains(err.text, "ksweep keygen");
}

static void each_key_and_each_end_has_a_pair_of_its_own(void **state)
{
    struct ks_key key = ks_key_random(), other = ks_key_random();
    struct ks_key_pair pairs[] = {
        ks_key_derive(&key, KS_END_WORKER), ks_key_derive(&key, KS_END_WORKER),
        ks_key_derive(&key, KS_END_COORDINATOR), ks_key_derive(&other, KS_END_WORKER)};

    assert_memory_equal(&pairs[0], &pairs[1], sizeof pairs[0]);
    assert_memory_not_equal(pairs[0].public_key, pairs[2].public_key, KS_KEY_BYTES);
    assert_memory_not_equal(pairs[0].public_key, pairs[3].public_key, KS_KEY_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_key_is_private_and_random_and_replaces_none),
        cmocka_unit_test(a_key_is_read_with_any_line_ending),
        cmocka_unit_test(a_key_that_others_can_reach_is_refused),
        cmocka_unit_test(what_is_no_key_is_refused),
        cmocka_unit_test(each_key_and_each_end_has_a_pair_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
