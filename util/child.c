#include "util/child.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"

#define PARENT_FD 3
#define OUTPUT_TAIL_BYTES 4096

struct ks_child {
    const struct ks_child_events *events; /* NULL once destroyed */
    void *owner;
    pid_t pid;
    bool exited;
    int socket, output;
    guint reader, writer, printer, reaper;
    GByteArray *received, *unsent;
    GString *printed;
};

static void clear_child(void *data)
{
    struct ks_child *child = data;

    g_byte_array_unref(child->received);
    g_byte_array_unref(child->unsent);
    g_string_free(child->printed, TRUE);
}

/* The owner holds one reference, and the exit watch another: a killed child is still reaped. */
static void release_child(void *child)
{
    g_rc_box_release_full(child, clear_child);
}

/* Both readers return false at the end of their stream. */
static bool read_output(struct ks_child *child)
{
    char block[65536];
    ssize_t got = read(child->output, block, sizeof block);

    if (got > 0)
        g_string_append_len(child->printed, block, got);
    if (child->printed->len > OUTPUT_TAIL_BYTES)
        g_string_erase(child->printed, 0, (gssize)(child->printed->len - OUTPUT_TAIL_BYTES));
    return got > 0 || (got < 0 && errno == EAGAIN);
}

static bool read_frames(struct ks_child *child)
{
    guint8 block[65536];
    ssize_t got;
    uint32_t size;

    while ((got = recv(child->socket, block, sizeof block, MSG_DONTWAIT)) > 0)
        g_byte_array_append(child->received, block, (guint)got);
    bool open = got < 0 && errno == EAGAIN;
    while (child->events && child->received->len >= sizeof size) {
        memcpy(&size, child->received->data, sizeof size);
        if (child->received->len - sizeof size < size)
            break;
        child->events->on_frame(child->owner, child->received->data + sizeof size, size);
        g_byte_array_remove_range(child->received, 0, sizeof size + size);
    }
    return open;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
    struct ks_child *child = data;
    bool is_socket = fd == child->socket;

    if (is_socket ? read_frames(child) : read_output(child))
        return G_SOURCE_CONTINUE;
    *(is_socket ? &child->reader : &child->printer) = 0;
    return G_SOURCE_REMOVE;
}

static bool write_frames(struct ks_child *child)
{
    ssize_t put =
        send(child->socket, child->unsent->data, child->unsent->len, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (put >= 0)
        g_byte_array_remove_range(child->unsent, 0, (guint)put);
    else if (errno != EAGAIN)
        g_byte_array_set_size(child->unsent, 0);
    return child->unsent->len > 0;
}

static gboolean on_writable(int fd, GIOCondition condition, void *data)
{
    struct ks_child *child = data;

    if (write_frames(child))
        return G_SOURCE_CONTINUE;
    child->writer = 0;
    return G_SOURCE_REMOVE;
}

static void on_reaped(GPid pid, int wait_status, void *data)
{
    struct ks_child *child = data;

    kill(-pid, SIGKILL); /* whatever it started */
    child->exited = true;
    if (child->events)
        read_frames(child);
    if (child->events)
        child->events->on_exit(child->owner, wait_status);
}

static int start_process(const struct ks_child_options *options, int socket, int output, pid_t *pid)
{
    char *argv[] = {"ksweep", (char *)options->role, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    /* Above its place in the child, so that the socket cannot land on it first. */
    int shared = options->shared_fd > 0 ? fcntl(options->shared_fd, F_DUPFD_CLOEXEC, 10) : -1;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, PARENT_FD);
    if (shared >= 0)
        posix_spawn_file_actions_adddup2(&actions, shared, KS_PARENT_SHARED_FD);
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    /* This path still names our own code after an upgrade has replaced the file. */
    int code = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (shared >= 0)
        close(shared);
    return code;
}

struct ks_child *ks_child_spawn(const struct ks_child_options *options,
                                const struct ks_child_events *events, void *owner,
                                struct ks_error *err)
{
    int sockets[2] = {-1, -1}, output[2] = {-1, -1};
    pid_t pid = 0;
    int code;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0 ||
        pipe2(output, O_CLOEXEC) < 0)
        code = errno;
    else
        code = start_process(options, sockets[1],
                             options->shares_output ? STDERR_FILENO : output[1], &pid);
    close(sockets[1]);
    close(output[1]);
    if (code) {
        close(sockets[0]);
        close(output[0]);
        errno = code;
        ks_error_set_errno(err, "cannot start a child process");
        return NULL;
    }

    struct ks_child *child = g_rc_box_new0(struct ks_child);
    *child = (struct ks_child){.events = events,
                               .owner = owner,
                               .pid = pid,
                               .socket = sockets[0],
                               .output = output[0],
                               .received = g_byte_array_new(),
                               .unsent = g_byte_array_new(),
                               .printed = g_string_new(NULL)};
    g_unix_set_fd_nonblocking(child->output, TRUE, NULL);
    child->reader = g_unix_fd_add_full(G_PRIORITY_DEFAULT, child->socket, G_IO_IN, on_readable,
                                       g_rc_box_acquire(child), release_child);
    child->printer = g_unix_fd_add(child->output, G_IO_IN, on_readable, child);
    child->reaper = g_child_watch_add_full(G_PRIORITY_DEFAULT, pid, on_reaped,
                                           g_rc_box_acquire(child), release_child);
    return child;
}

void ks_child_destroy(struct ks_child *child)
{
    if (!child)
        return;
    ks_child_signal(child, SIGKILL);
    child->events = NULL;
    g_clear_handle_id(&child->reader, g_source_remove);
    g_clear_handle_id(&child->writer, g_source_remove);
    g_clear_handle_id(&child->printer, g_source_remove);
    close(child->socket);
    close(child->output);
    release_child(child);
}

void ks_child_wait(struct ks_child *child)
{
    if (child->exited)
        return;
    ks_child_signal(child, SIGKILL);
    g_source_remove(child->reaper);
    TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
    child->exited = true;
}

void ks_child_send(struct ks_child *child, GBytes *frame)
{
    uint32_t length = (uint32_t)g_bytes_get_size(frame);

    g_byte_array_append(child->unsent, (const guint8 *)&length, sizeof length);
    g_byte_array_append(child->unsent, g_bytes_get_data(frame, NULL), length);
    if (!child->writer && write_frames(child))
        child->writer = g_unix_fd_add(child->socket, G_IO_OUT, on_writable, child);
}

void ks_child_signal(struct ks_child *child, int signal_number)
{
    if (!child->exited)
        kill(signal_number == SIGKILL ? -child->pid : child->pid, signal_number);
}

char *ks_child_output(struct ks_child *child)
{
    read_output(child);
    char *text = g_strstrip(g_utf8_make_valid(child->printed->str, (gssize)child->printed->len));
    g_string_truncate(child->printed, 0);
    return text;
}

char *ks_child_describe_exit(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(wait_status),
                               strsignal(WTERMSIG(wait_status)));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}

static void end_group(int signal_number)
{
    kill(0, SIGKILL);
}

void ks_parent_attach(const char *process_name)
{
    char byte;

    /* Typed at a prompt there is no parent socket, and the group is not ours to kill. */
    if (recv(PARENT_FD, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno != EAGAIN)
        _exit(2);
    prctl(PR_SET_NAME, process_name);
    (void)signal(SIGTERM, end_group);
    (void)signal(SIGTTOU, SIG_IGN); /* our group is in the terminal's background */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    fcntl(PARENT_FD, F_SETFD, FD_CLOEXEC);
    fcntl(KS_PARENT_SHARED_FD, F_SETFD, FD_CLOEXEC);
    /* The parent may have died before the request above took hold. */
    GPollFD parent = {.fd = PARENT_FD, .events = G_IO_HUP};
    if (g_poll(&parent, 1, 0) > 0)
        _exit(1);
}

static bool receive_all(void *data, size_t size)
{
    for (char *at = data; size;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(PARENT_FD, at, size));

        if (got <= 0)
            return false;
        at += got;
        size -= (size_t)got;
    }
    return true;
}

GBytes *ks_parent_receive(void)
{
    uint32_t size;

    if (!receive_all(&size, sizeof size))
        return NULL;
    g_autofree void *data = g_malloc(size);
    return receive_all(data, size) ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

void ks_parent_send(GBytes *frame)
{
    uint32_t length = (uint32_t)g_bytes_get_size(frame);

    if (ks_write_all(PARENT_FD, &length, sizeof length) < 0 ||
        ks_write_all(PARENT_FD, g_bytes_get_data(frame, NULL), length) < 0)
        end_group(SIGTERM);
}
