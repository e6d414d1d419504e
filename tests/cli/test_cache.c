/* The compile cache's size, its limit and its command. */
#include <fcntl.h>
#include <sys/stat.h>

#include "tests/cli/sweeping.h"
#include "util/blobs.h"
#include "util/intern.h"

static const char *put_blob(char filler, time_t used)
{
    g_autofree char *data = g_strnfill(400 << 10, filler);
    struct ks_hash hash;
    struct ks_error err;

    assert_succeeds(ks_blob_put(data, 400 << 10, &hash, &err), err);
    g_autofree char *path = ks_blob_path(hash.hex);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{used}, {1}}, 0), 0);
    return ks_intern(hash.hex);
}

static struct sweep write_sweep(void)
{
    return sweep_write("#define reference kernel\n" SCALE_REFERENCE,
                       SCALE_ARGUMENTS "shapes: [{n: 8}]\n");
}

static void a_run_leaves_the_cache_within_its_limit_by_dropping_the_least_used(void **state)
{
    struct sweep sweep = write_sweep();
    const char *recent = put_blob('a', 3000), *oldest = put_blob('b', 1000),
               *older = put_blob('c', 2000);

    assert_exits(test_start("KSWEEP_CACHE_LIMIT=1M", KSWEEP, "run", sweep.file, "--out", sweep.out),
                 0);
    assert_false(ks_blob_exists(oldest));
    assert_true(ks_blob_exists(older));
    assert_true(ks_blob_exists(recent));
    assert_contains(test_err(assert_exits(test_start("KSWEEP_CACHE_LIMIT=lots", KSWEEP, "run",
                                                     sweep.file, "--out", sweep.out),
                                          2)),
                    "KSWEEP_CACHE_LIMIT is 'lots'");
    assert_exits(test_start("KSWEEP_CACHE_LIMIT=\uff12G", KSWEEP, "cache"), 2);
}

static void clearing_removes_every_entry_and_nothing_else(void **state)
{
    struct sweep sweep = write_sweep();
    const char *other = test_write(test_root(), "cache/ksweep/headers/ab/keep.h", "kept");

    sweep_run(sweep, 0);
    assert_contains(test_out(assert_exits(test_start(KSWEEP, "cache", "--clear"), 0)),
                    "/cache/ksweep: 0 files");
    assert_true(g_file_test(other, G_FILE_TEST_EXISTS));
    sweep.out = test_folder();
    assert_contains(test_err(assert_exits(sweep_start(sweep), 0)), "; 1 compiled");
    assert_contains(test_out(assert_exits(test_start(KSWEEP, "cache"), 0)), ": 2 files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_leaves_the_cache_within_its_limit_by_dropping_the_least_used),
        cmocka_unit_test(clearing_removes_every_entry_and_nothing_else),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
