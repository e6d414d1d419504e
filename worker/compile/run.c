#include "worker/compile/run.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/blobs.h"
#include "util/child.h"
#include "util/file.h"

#define FULL_DISK_BYTES (1 << 20)

/* A step under way. Its output goes to memory, so that a full disk cannot hide the message. */
struct visit {
    int home, output, log;
};

void ks_run_clear(struct ks_run *run)
{
    g_free(run->output);
    g_free(run->log);
    *run = (struct ks_run){0};
}

void ks_run_fail(struct ks_run *run, enum ks_verdict verdict, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *log = g_strdup_vprintf(format, args);
    va_end(args);
    ks_run_clear(run);
    *run = (struct ks_run){.verdict = verdict, .log = log};
}

bool ks_run_was_stopped(const struct ks_run *run)
{
    return run->verdict == KS_KILLED || run->verdict == KS_BROKEN;
}

static void fail_to_start(struct ks_run *run, int code, const char *what)
{
    ks_run_fail(run, code == ENOMEM || code == EAGAIN ? KS_KILLED : KS_BROKEN, "cannot use %s: %s",
                what, strerror(code));
}

/* The process returns to its own folder afterwards, since its environment may hold relative
 * paths. Call `leave` whatever the result. */
static bool enter(const char *folder, struct visit *visit, struct ks_run *run)
{
    ks_run_clear(run);
    *visit = (struct visit){.home = open(".", O_PATH | O_CLOEXEC),
                            .output = memfd_create("output", MFD_CLOEXEC),
                            .log = memfd_create("log", MFD_CLOEXEC)};
    if (visit->output >= 0 && visit->log >= 0 && chdir(folder) == 0)
        return true;
    fail_to_start(run, errno, folder);
    return false;
}

static void leave(struct visit *visit, struct ks_run *run)
{
    if (visit->home >= 0 && fchdir(visit->home) < 0)
        fail_to_start(run, errno, "the working folder");
    close(visit->home);
    close(visit->output);
    close(visit->log);
}

static char *read_memory(int fd, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);

    return ks_file_read(path, KS_BLOB_MAX_BYTES, size, NULL);
}

static void judge(int wait_status, struct ks_run *run)
{
    struct statvfs disk;

    run->verdict = ks_verdict_of(wait_status, run->log);
    /* Some compilers fail without a word when they cannot write. */
    if (run->verdict != KS_COMPILED && statvfs(".", &disk) == 0 && disk.f_blocks &&
        disk.f_bavail * disk.f_frsize < FULL_DISK_BYTES)
        ks_run_fail(run, KS_BROKEN, "%s", strerror(ENOSPC));
    else if (WIFSIGNALED(wait_status) || (wait_status && !*run->log)) {
        g_autofree char *end = ks_child_describe_exit(wait_status);

        ks_run_fail(run, run->verdict, "the compiler %s\n%s", end, run->log);
    }
}

static void collect(pid_t pid, const struct visit *visit, struct ks_run *run)
{
    struct rusage usage;
    int wait_status;

    if (TEMP_FAILURE_RETRY(wait4(pid, &wait_status, 0, &usage)) < 0) {
        fail_to_start(run, errno, "a child process");
        return;
    }
    run->peak_bytes = (int64_t)usage.ru_maxrss << 10;
    run->output = read_memory(visit->output, &run->size);
    run->log = read_memory(visit->log, NULL);
    if (run->output && run->log)
        judge(wait_status, run);
    else
        ks_run_fail(run, KS_REFUSED, "the compiler's output is too long to read");
}

void ks_run_program(const char *folder, char *const *argv, struct ks_run *run)
{
    struct visit visit;

    if (enter(folder, &visit, run)) {
        posix_spawn_file_actions_t actions;
        pid_t pid;

        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, visit.output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, visit.log, STDERR_FILENO);
        int code = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
        posix_spawn_file_actions_destroy(&actions);
        if (code)
            fail_to_start(run, code, argv[0]);
        else
            collect(pid, &visit, run);
    }
    leave(&visit, run);
}

static void run_here(ks_step *step, const void *context, struct ks_run *run)
{
    GString *log = g_string_new(NULL);
    bool succeeded = step(context, log);

    run->log = g_string_free(log, FALSE);
    judge(W_EXITCODE(!succeeded, 0), run);
}

static void run_apart(ks_step *step, const void *context, const struct visit *visit,
                      struct ks_run *run)
{
    pid_t pid = fork();

    if (pid == 0) {
        GString *log = g_string_new(NULL);

        dup2(visit->log, STDERR_FILENO);
        bool succeeded = step(context, log);
        _exit(ks_write_all(visit->log, log->str, log->len) < 0 || !succeeded);
    }
    if (pid < 0)
        fail_to_start(run, errno, "a child process");
    else
        collect(pid, visit, run);
}

void ks_run_step(const char *folder, ks_step *step, const void *context, bool isolated,
                 struct ks_run *run)
{
    struct visit visit;

    if (enter(folder, &visit, run)) {
        if (isolated)
            run_apart(step, context, &visit, run);
        else
            run_here(step, context, run);
    }
    leave(&visit, run);
}
