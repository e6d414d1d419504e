#include "tests/cli/sweeping.h"

void sweep_rewrite(struct sweep sweep, const char *source, const char *family)
{
    test_write(sweep.folder, "kernel.c", source);
    test_write(sweep.folder, "family.yaml",
               test_format("source: kernel.c\nentry: kernel\n%s", family));
}

struct sweep sweep_write(const char *source, const char *family)
{
    const char *folder = test_folder();
    struct sweep sweep = {folder, test_format("%s/family.yaml", folder),
                          test_format("%s/out", folder)};

    sweep_rewrite(sweep, source, family);
    return sweep;
}

const char *sweep_device(void)
{
    return g_getenv("KSWEEP_TEST_DEVICE") ? g_getenv("KSWEEP_TEST_DEVICE") : "cpu";
}

const cJSON *sweep_run(struct sweep sweep, int status)
{
    assert_exits(sweep_start(sweep), status);
    return test_json(test_report(sweep.out), "rankings/0");
}

const char *sweep_statuses(const cJSON *ranking, const char *name)
{
    const char *statuses = "";

    for (int value = 0; value < cJSON_GetArraySize(test_json(ranking, "results")); value++)
        statuses = test_format("%s%s%s", statuses, value ? " " : "",
                               test_text(test_result(ranking, name, value), "status"));
    return statuses;
}
