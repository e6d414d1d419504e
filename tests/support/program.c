#include "tests/support/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/intern.h"

#define OUTPUT_LIMIT_BYTES ((size_t)1 << 28)

static GPtrArray *programs, *reports;

static void kill_programs(void)
{
    for (guint i = 0; i < programs->len; i++)
        if (!((struct test_program *)programs->pdata[i])->has_ended)
            test_signal_family(programs->pdata[i], NULL, SIGKILL);
}

static void lead_group(void *unused)
{
    setpgid(0, 0);
    /* A shell leaves these ignored in what it starts in the background, such as make's jobs. */
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGQUIT, SIG_DFL);
}

struct test_program *test_start_argv(const char *const *words)
{
    const char *folder = test_folder();
    struct test_program *program = g_new0(struct test_program, 1);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "KSWEEP_TEST_MARK", folder, TRUE);
    g_autoptr(GError) error = NULL;

    if (!programs) {
        programs = g_ptr_array_new();
        assert_int_equal(atexit(kill_programs), 0);
    }
    for (; g_regex_match_simple("^[A-Z_0-9]+=", *words, 0, 0); words++) {
        g_auto(GStrv) pair = g_strsplit(*words, "=", 2);

        environment = g_environ_setenv(environment, pair[0], pair[1], TRUE);
    }
    program->mark = test_format("KSWEEP_TEST_MARK=%s", folder);
    program->out_path = test_format("%s/stdout", folder);
    program->err_path = test_format("%s/stderr", folder);
    int out = open(program->out_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    int err = open(program->err_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (!g_spawn_async_with_fds(NULL, (char **)words, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, lead_group, NULL,
                                &program->pid, -1, out, err, &error))
        fail_msg("%s", error->message);
    close(out);
    close(err);
    g_ptr_array_add(programs, program);
    return program;
}

bool test_has_ended(struct test_program *program)
{
    int status;

    if (!program->has_ended && waitpid(program->pid, &status, WNOHANG) == program->pid) {
        program->has_ended = true;
        program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return program->has_ended;
}

struct test_program *test_wait(struct test_program *program)
{
    for (gint64 end = g_get_monotonic_time() + (gint64)(1e6 * TEST_PATIENCE_S);
         !test_has_ended(program); g_usleep(2000))
        if (g_get_monotonic_time() > end)
            fail_msg("the program does not end; it printed:\n%s", test_err(program));
    return program;
}

static const char *read_output(const char *path)
{
    g_autofree char *text = ks_file_read(path, OUTPUT_LIMIT_BYTES, NULL, NULL);

    return ks_intern(text ? text : "");
}

const char *test_out(const struct test_program *program)
{
    return read_output(program->out_path);
}

const char *test_err(const struct test_program *program)
{
    return read_output(program->err_path);
}

void test_wait_for(struct test_program *program, const char *part)
{
    gint64 end = g_get_monotonic_time() + (gint64)(1e6 * TEST_PATIENCE_S);

    while (!strstr(test_err(program), part) && !test_has_ended(program) &&
           g_get_monotonic_time() < end)
        g_usleep(10000);
    assert_contains(test_err(program), part);
}

static bool is_in_family(const struct test_program *program, const char *pid, const char *name)
{
    g_autofree char *environment_path = g_strdup_printf("/proc/%s/environ", pid);
    g_autofree char *name_path = g_strdup_printf("/proc/%s/comm", pid);
    g_autofree char *own_name = ks_file_read(name_path, 256, NULL, NULL);
    size_t size = 0;
    g_autofree char *environment = ks_file_read(environment_path, 1 << 22, &size, NULL);

    return environment && own_name &&
           memmem(environment, size, program->mark, strlen(program->mark) + 1) &&
           (!name || g_str_equal(g_strchomp(own_name), name));
}

int test_signal_family(const struct test_program *program, const char *name, int signal_number)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    int count = 0;

    for (const char *pid; (pid = g_dir_read_name(processes));)
        if (g_ascii_isdigit(*pid) && is_in_family(program, pid, name))
            count += kill((pid_t)g_ascii_strtoll(pid, NULL, 10), signal_number) == 0;
    return count;
}

struct test_program *test_exits(struct test_program *program, int expected, const char *file,
                                int line)
{
    if (test_wait(program)->status != expected) {
        (void)fprintf(stderr, "exit status %d, not %d; it printed:\n%s%s", program->status,
                      expected, test_err(program), test_out(program));
        _fail(file, line);
    }
    return program;
}

const cJSON *test_report(const char *folder)
{
    struct test_program *program = test_run(KSWEEP, "report", folder, "--format", "json");
    g_autofree char *text = ks_file_read(program->out_path, OUTPUT_LIMIT_BYTES, NULL, NULL);
    cJSON *report = program->status == 0 ? cJSON_Parse(text) : NULL;

    if (!reports)
        reports = g_ptr_array_new();
    g_ptr_array_add(reports, report);
    return report;
}

const cJSON *test_json(const cJSON *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);

    for (char **step = steps; *step; step++)
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)g_ascii_strtoll(*step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, *step);
    return root;
}

const char *test_text(const cJSON *root, const char *path)
{
    const cJSON *item = test_json(root, path);

    return cJSON_IsString(item) ? item->valuestring : "";
}

double test_number(const cJSON *root, const char *path)
{
    const cJSON *item = test_json(root, path);

    return cJSON_IsNumber(item) ? item->valuedouble : -1;
}

const cJSON *test_result(const cJSON *ranking, const char *name, int value)
{
    const cJSON *result;

    cJSON_ArrayForEach(result, test_json(ranking, "results")) {
        if (test_number(test_json(result, "parameters"), name) == value)
            return result;
    }
    fail_msg("no result has %s = %d", name, value);
    return NULL;
}
