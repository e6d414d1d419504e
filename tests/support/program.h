/* program.h - running the real ksweep, and other programs, from a test. */
#ifndef KS_TEST_PROGRAM_H
#define KS_TEST_PROGRAM_H
#include <cJSON.h>
#include <stdbool.h>

#include "tests/support/testing.h"

#define KSWEEP (KS_TEST_BUILD "/ksweep")

/* Far above any test's need, so that a slow machine fails none. */
#define TEST_PATIENCE_S 240.0

/* Lasts until exit, when it and all that it started are killed. */
struct test_program {
    GPid pid;
    int status; /* once it has ended: its exit status, or 128 plus the signal that killed it */
    bool has_ended;
    const char *out_path, *err_path, *mark;
};

/* Leading words of the form NAME=VALUE go into its environment. It leads a process group. */
struct test_program *test_start_argv(const char *const *words);
#define test_start(...) test_start_argv((const char *const[]){__VA_ARGS__, NULL})
#define test_run(...) test_wait(test_start(__VA_ARGS__))

bool test_has_ended(struct test_program *program);
struct test_program *test_wait(struct test_program *program);

/* What it has printed so far. */
const char *test_out(const struct test_program *program);
const char *test_err(const struct test_program *program);

/* Wait until its standard error holds `part`. */
void test_wait_for(struct test_program *program, const char *part);

/* Signal it and all its descendants, orphans too; or only those with this process name. Returns
 * how many there were, so signal 0 counts them. */
int test_signal_family(const struct test_program *program, const char *name, int signal_number);

/* Wait for it, and fail with its output unless it ends with this status. */
#define assert_exits(program, expected) test_exits(program, expected, __FILE__, __LINE__)
struct test_program *test_exits(struct test_program *program, int expected, const char *file,
                                int line);

/* Poll until `condition` holds. */
#define test_until(condition)                                                                      \
    for (gint64 test_end = g_get_monotonic_time() + (gint64)(1e6 * TEST_PATIENCE_S); !(condition); \
         g_usleep(20000))                                                                          \
        if (g_get_monotonic_time() > test_end)                                                     \
    fail_msg("gave up waiting for %s", #condition)

/* `ksweep report FOLDER --format json`, or NULL if that fails. It lasts until exit. */
const cJSON *test_report(const char *folder);

/* The item at a path such as "rankings/0/results/2/status", or NULL. */
const cJSON *test_json(const cJSON *root, const char *path);
const char *test_text(const cJSON *root, const char *path); /* "" if there is none */
double test_number(const cJSON *root, const char *path);    /* -1 if there is none */

/* The result in a ranking whose parameter `name` has this integer value. Fails if there is none. */
const cJSON *test_result(const cJSON *ranking, const char *name, int value);
#endif
