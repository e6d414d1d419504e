#include "tests/export/shipping.h"

#include <sqlite3.h>

#include "util/file.h"

void use_stand_in(int gpus)
{
    g_setenv("STAND_IN_FOLDER", test_folder(), TRUE);
    g_setenv("STAND_IN_GPUS", test_format("%d", gpus), TRUE);
    g_setenv("KSWEEP_HIP", STAND_IN, TRUE);
}

const char *sweep(const char *file, const char *device, int status)
{
    const char *store = test_folder();

    assert_exits(test_start(KSWEEP, "run", file, "--device", device, "--out", store), status);
    return store;
}

void alter(const char *store, const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(test_format("%s/ksweep.db", store), &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "UPDATE store SET seal = NULL", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

struct test_program *make_library(const char *folder, const char *argument)
{
    return assert_exits(test_start("MAKEFLAGS=", "make", "-s", "-C", folder,
                                   ("CFLAGS=-O0 -Wall -Werror " CHECKING_FLAGS), argument),
                        0);
}

const char *build_caller(const char *folder, const char *name, const char *flags)
{
    static const char script[] =
        "cc \"$1\" -I\"$2\" -I\"$3\" -L\"$2\" -Wl,-rpath,\"$2\" -o \"$2/caller\" -Wall -Werror $4 "
        "-pthread -ldl -lm " CHECKING_FLAGS;

    assert_exits(test_start("sh", "-c", script, "sh", test_format(FAMILIES "%s", name), folder,
                            KS_TEST_ROOT, flags),
                 0);
    return test_format("%s/caller", folder);
}

const char *read_text(const char *folder, const char *name)
{
    g_autofree char *text = ks_file_read(test_format("%s/%s", folder, name), 1 << 24, NULL, NULL);

    assert_non_null(text);
    return test_format("%s", text);
}
