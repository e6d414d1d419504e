/* Input that has no end is refused before it is all read. bench/breadth/limits.py tries more. */
#include <sys/stat.h>
#include <zlib.h>

#include "tests/support/program.h"

static const char *write_packed(const char *start, char filler, int mebibytes)
{
    const char *path = test_format("%s/input.gz", test_folder());
    g_autofree char *block = g_strnfill(1 << 20, filler);
    gzFile file = gzopen(path, "wb1");

    gzputs(file, start);
    for (int i = 0; i < mebibytes; i++)
        gzputs(file, block);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

static void assert_refused(struct test_program *program, const char *message)
{
    assert_contains(test_err(assert_exits(program, 2)), message);
}

static void a_small_file_cannot_unpack_into_a_huge_value(void **state)
{
    assert_refused(test_start(KSWEEP, "profile", write_packed("{\"a\": ", '[', 1)),
                   "nests deeper than 64 levels");
    assert_refused(test_start(KSWEEP, "profile", write_packed("{\"a\": \"", 'x', 9)),
                   "a value is longer than the limit of 8 MiB");
    assert_refused(
        test_start(KSWEEP, "run", "--replay", write_packed("[", ',', 24), "--out", test_folder()),
        "past the limit of 1 GiB or 25000000 values");
}

static void devices_and_pipes_are_not_waited_for(void **state)
{
    const char *folder = test_folder();

    assert_refused(test_start(KSWEEP, "run", "--replay", "/dev/zero", "--out", folder),
                   "neither a store nor JSON");
    assert_int_equal(mkfifo(test_format("%s/ksweep.db", folder), 0600), 0);
    assert_refused(test_start(KSWEEP, "report", folder), "is not a ksweep store");
    assert_refused(test_start(KSWEEP, "run", (KS_TEST_ROOT "/examples/scale/family.yaml"),
                              "--device", "cpu", "--out", folder),
                   "is not a ksweep store");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_file_cannot_unpack_into_a_huge_value),
        cmocka_unit_test(devices_and_pipes_are_not_waited_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
