/* This program is also its own children: main gives each role a part to play. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "util/child.h"
#include "util/file.h"

struct owner {
    struct ks_child *child;
    GPtrArray *frames;
    bool has_exited, destroys_on_frame;
    int status;
};

static void on_frame(void *data, const void *frame, size_t size)
{
    struct owner *owner = data;

    assert_false(owner->has_exited);
    g_ptr_array_add(owner->frames, g_bytes_new(frame, size));
    if (owner->destroys_on_frame)
        g_clear_pointer(&owner->child, ks_child_destroy);
}

static void on_end(void *data, int wait_status)
{
    struct owner *owner = data;

    owner->has_exited = true;
    owner->status = wait_status;
}

static void start(struct owner *owner, const char *role, int shared_fd)
{
    static const struct ks_child_events events = {on_frame, on_end};
    struct ks_error err;

    owner->frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    owner->child = ks_child_spawn(&(struct ks_child_options){.role = role, .shared_fd = shared_fd},
                                  &events, owner, &err);
    assert_non_null(owner->child);
}

static void finish(struct owner *owner)
{
    ks_child_destroy(owner->child);
    g_ptr_array_unref(owner->frames);
}

static void dispatch(void)
{
    while (g_main_context_iteration(NULL, FALSE))
        continue;
}

#define run_until(condition) test_until((dispatch(), (condition)))

static int number_in(const struct owner *owner, guint frame)
{
    int number;

    memcpy(&number, g_bytes_get_data(owner->frames->pdata[frame], NULL), sizeof number);
    return number;
}

/* An orphan stays a zombie where no init reaps it. */
static bool is_dead(int pid)
{
    g_autofree char *status =
        ks_file_read(test_format("/proc/%d/status", pid), 1 << 16, NULL, NULL);

    return !status || strstr(status, "State:\tZ");
}

static void send_number(int number)
{
    g_autoptr(GBytes) frame = g_bytes_new(&number, sizeof number);

    ks_parent_send(frame);
}

static void send_to(const struct owner *owner, const void *data, size_t size)
{
    g_autoptr(GBytes) frame = g_bytes_new(data, size);

    ks_child_send(owner->child, frame);
}

static void play(const char *role)
{
    ks_parent_attach("test-child");
    if (g_str_equal(role, "echo")) {
        for (GBytes *frame; (frame = ks_parent_receive()); g_bytes_unref(frame))
            ks_parent_send(frame);
    } else if (g_str_equal(role, "count")) {
        for (int i = 0; i < 100; i++)
            send_number(i);
    } else if (g_str_equal(role, "print")) {
        for (int i = 0; i < 20000; i++)
            (void)fprintf(stderr, "line %d\n", i);
        (void)ks_write_all(STDOUT_FILENO, "\xff end\n", 6);
    } else if (g_str_equal(role, "share")) {
        (void)ks_write_all(KS_PARENT_SHARED_FD, "shared", 6);
    } else if (g_str_equal(role, "fork")) {
        int helper = fork();

        if (helper)
            send_number(helper);
        sleep((unsigned)TEST_PATIENCE_S * 2);
    } else if (g_str_equal(role, "parent")) {
        struct owner owner = {0};

        start(&owner, "fork", 0);
        run_until(owner.frames->len);
        ks_parent_send(owner.frames->pdata[0]);
        pause();
    }
    _exit(3);
}

static void frames_of_any_size_arrive_whole_and_in_order(void **state)
{
    static const size_t sizes[] = {1, 0, 65536, 1 << 20, 3};
    g_autofree char *data = g_malloc(1 << 20);
    struct owner owner = {0};

    for (int at = 0; at < 1 << 20; at++)
        data[at] = (char)(at % 251);
    start(&owner, "echo", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        send_to(&owner, data, sizes[i]);
    run_until(owner.frames->len == G_N_ELEMENTS(sizes) || owner.has_exited);
    assert_false(owner.has_exited);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        assert_int_equal(g_bytes_get_size(owner.frames->pdata[i]), sizes[i]);
        assert_memory_equal(g_bytes_get_data(owner.frames->pdata[i], NULL), data, sizes[i]);
    }
    finish(&owner);
}

static void a_child_that_is_waited_for_counts_as_ours(void **state)
{
    struct owner owner = {0};
    struct rusage before, after;

    start(&owner, "echo", 0);
    send_to(&owner, "up?", 3);
    run_until(owner.frames->len);
    getrusage(RUSAGE_CHILDREN, &before);
    ks_child_wait(owner.child);
    getrusage(RUSAGE_CHILDREN, &after);
    assert_true(after.ru_minflt + after.ru_nvcsw > before.ru_minflt + before.ru_nvcsw);
    finish(&owner);
}

static void every_frame_comes_before_the_exit(void **state)
{
    struct owner owner = {0};

    start(&owner, "count", 0);
    run_until(owner.has_exited);
    assert_int_equal(owner.frames->len, 100);
    assert_int_equal(number_in(&owner, 99), 99);
    g_autofree char *ending = ks_child_describe_exit(owner.status);
    assert_string_equal(ending, "exited with status 3");
    send_to(&owner, "late", 4); /* raises no SIGPIPE */
    finish(&owner);
}

static void a_callback_may_destroy_the_child(void **state)
{
    struct owner owner = {.destroys_on_frame = true};

    start(&owner, "count", 0);
    run_until(!owner.child && waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) < 0);
    assert_int_equal(owner.frames->len, 1);
    assert_false(owner.has_exited);
    finish(&owner);
}

static void the_end_of_the_output_is_kept_as_valid_text(void **state)
{
    struct owner owner = {0};

    start(&owner, "print", 0);
    run_until(owner.has_exited);
    g_autofree char *output = ks_child_output(owner.child), *again = ks_child_output(owner.child);
    assert_true(g_str_has_suffix(output, "line 19999\n\ufffd end"));
    assert_in_range(strlen(output), 1000, 5000);
    assert_string_equal(again, "");
    finish(&owner);
}

static void a_shared_descriptor_reaches_the_child(void **state)
{
    const char *path = test_write(test_folder(), "file", "");
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    struct owner owner = {0};

    start(&owner, "share", fd);
    close(fd);
    run_until(owner.has_exited);
    g_autofree char *text = ks_file_read(path, 100, NULL, NULL);
    assert_string_equal(text, "shared");
    finish(&owner);
}

static void what_a_child_started_ends_with_it(void **state)
{
    static const struct {
        const char *role;
        int signal_number; /* 0 to destroy it */
        const char *ending;
    } cases[] = {{"fork", 0, NULL},
                 {"fork", SIGUSR1, "was killed by signal 10 (User defined signal 1)"},
                 {"fork", SIGTERM, "was killed by signal 9 (Killed)"},
                 /* Its child leads another group, which must notice by itself. */
                 {"parent", SIGKILL, "was killed by signal 9 (Killed)"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct owner owner = {0};

        start(&owner, cases[i].role, 0);
        run_until(owner.frames->len);
        assert_false(is_dead(number_in(&owner, 0)));
        if (cases[i].signal_number) {
            ks_child_signal(owner.child, cases[i].signal_number);
            run_until(owner.has_exited);
            g_autofree char *ending = ks_child_describe_exit(owner.status);
            assert_string_equal(ending, cases[i].ending);
        } else {
            g_clear_pointer(&owner.child, ks_child_destroy);
        }
        run_until(is_dead(number_in(&owner, 0)));
        finish(&owner);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_any_size_arrive_whole_and_in_order),
        cmocka_unit_test(a_child_that_is_waited_for_counts_as_ours),
        cmocka_unit_test(every_frame_comes_before_the_exit),
        cmocka_unit_test(a_callback_may_destroy_the_child),
        cmocka_unit_test(the_end_of_the_output_is_kept_as_valid_text),
        cmocka_unit_test(a_shared_descriptor_reaches_the_child),
        cmocka_unit_test(what_a_child_started_ends_with_it),
    };

    if (argc > 1)
        play(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
