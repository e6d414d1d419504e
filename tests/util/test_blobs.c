#include <string.h>

#include "tests/support/testing.h"
#include "util/blobs.h"
#include "util/file.h"

static struct ks_hash put(const void *data, size_t size)
{
    struct ks_hash hash;
    struct ks_error err;

    test_root();
    assert_succeeds(ks_blob_put(data, size, &hash, &err), err);
    return hash;
}

static void a_blob_comes_back_by_its_hash(void **state)
{
    static const char data[] = "\0binary\0";

    for (size_t size = 0; size <= sizeof data; size += sizeof data) {
        struct ks_hash expected = ks_hash_of(data, size), hash = put(data, size);
        g_autoptr(GBytes) blob = ks_blob_get(hash.hex);

        assert_string_equal(hash.hex, expected.hex);
        assert_true(ks_blob_exists(hash.hex));
        assert_false(ks_blob_exists("")); /* as a damaged store may name one */
        assert_int_equal(g_bytes_get_size(blob), size);
        assert_memory_equal(g_bytes_get_data(blob, NULL), data, size);
    }
}

static void blobs_lie_in_the_users_cache(void **state)
{
    struct ks_hash hash = put("placed", 6);
    g_autofree char *path = ks_blob_path(hash.hex);

    assert_string_equal(
        path, test_format("%s/cache/ksweep/blobs/%.2s/%s", test_root(), hash.hex, hash.hex + 2));
}

static void an_unknown_hash_gives_nothing(void **state)
{
    struct ks_hash hash = ks_hash_random();

    test_root();
    assert_false(ks_blob_exists(hash.hex));
    assert_null(ks_blob_get(hash.hex));
}

static void a_damaged_blob_is_removed(void **state)
{
    static const char *const damaged[] = {"", "conten", "cOntent", "content and more"};

    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        struct ks_hash hash = put("content", 7);
        g_autofree char *path = ks_blob_path(hash.hex);

        assert_int_equal(ks_file_write(path, damaged[i], strlen(damaged[i]), NULL), 0);
        assert_null(ks_blob_get(hash.hex));
        assert_false(ks_blob_exists(hash.hex));
    }
}

static void a_cache_that_cannot_be_written_says_how_to_move_it(void **state)
{
    const char *cache = test_format("%s/cache", test_root());
    struct ks_hash hash;
    struct ks_error err;

    ks_file_remove_tree(cache);
    test_write(test_root(), "cache", "a file");
    assert_int_equal(ks_blob_put("x", 1, &hash, &err), -1);
    assert_contains(err.text, "XDG_CACHE_HOME");
    ks_file_remove_tree(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blob_comes_back_by_its_hash),
        cmocka_unit_test(blobs_lie_in_the_users_cache),
        cmocka_unit_test(an_unknown_hash_gives_nothing),
        cmocka_unit_test(a_damaged_blob_is_removed),
        cmocka_unit_test(a_cache_that_cannot_be_written_says_how_to_move_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
