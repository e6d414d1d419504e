#include "tests/support/testing.h"
#include "util/hash.h"

static const char *hash_of_pair(const char *first, const char *second)
{
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    ks_hasher_add_text(&hasher, first);
    ks_hasher_add_text(&hasher, second);
    struct ks_hash hash = ks_hasher_finish(&hasher);
    return test_format("%s", hash.hex);
}

/* Caches and stores hold these names. The values are from Python's hashlib.blake2b, with a digest
 * of 20 bytes, on the length as 8 little-endian bytes and then the text. */
static void names_do_not_change(void **state)
{
    struct ks_hash empty = ks_hash_of(NULL, 0), abc = ks_hash_of("abc", 3);

    assert_string_equal(empty.hex, "3ce7ae2b17addc9bc18491b5756dcc52779153a1");
    assert_string_equal(abc.hex, "46497b8874876c2cf6fb6455371beaf38d8c08fc");
}

static void the_border_between_pieces_counts(void **state)
{
    assert_string_not_equal(hash_of_pair("ab", "c"), hash_of_pair("a", "bc"));
    assert_string_not_equal(hash_of_pair("abc", ""), hash_of_pair("", "abc"));
    assert_string_equal(hash_of_pair("abc", NULL), hash_of_pair("abc", ""));
}

static void random_names_are_valid_and_differ(void **state)
{
    struct ks_hash first = ks_hash_random(), second = ks_hash_random();

    assert_true(ks_hash_is_valid(first.hex));
    assert_string_not_equal(first.hex, second.hex);
}

static void only_forty_small_hex_digits_are_a_name(void **state)
{
    static const char digits_38[] = "0123456789abcdef0123456789abcdef012345";
    static const char *const bad_ends[] = {"", "6", "678", "6F", "6g", "..", "67/", "67\n"};

    assert_true(ks_hash_is_valid(test_format("%s67", digits_38)));
    assert_false(ks_hash_is_valid(""));
    for (size_t i = 0; i < G_N_ELEMENTS(bad_ends); i++)
        assert_false(ks_hash_is_valid(test_format("%s%s", digits_38, bad_ends[i])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_do_not_change),
        cmocka_unit_test(the_border_between_pieces_counts),
        cmocka_unit_test(random_names_are_valid_and_differ),
        cmocka_unit_test(only_forty_small_hex_digits_are_a_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
