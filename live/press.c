#include "live/press.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "proto/codec.h"
#include "report/report.h"
#include "util/child.h"
#include "util/clock.h"

#define LOWEST_PRIORITY 19

struct order {
    const char *folder;
    int64_t edition;
};

#define KS_THIS struct order
static KS_LAYOUT(order_layout, KS_FIELD(TEXT, folder), KS_FIELD(INT, edition));
#undef KS_THIS

struct ks_press {
    const char *folder;
    void (*on_edition)(void *owner);
    void *owner;
    struct ks_child *child;
    struct ks_edition latest, next;
};

int ks_press_main(void)
{
    const struct ks_layout *layout = &order_layout;
    struct ks_error err;

    ks_parent_attach("ksweep-page");
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    g_autoptr(GBytes) frame = ks_parent_receive();
    g_autoptr(ks_message) message =
        frame ? ks_decode(&layout, 1, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), NULL)
              : NULL;
    FILE *out = message ? fdopen(KS_PARENT_SHARED_FD, "w") : NULL;

    if (!out)
        return 1;
    const struct order *order = message->body;
    struct ks_report_options options = {.format = "html", .edition = order->edition};
    g_autoptr(ks_store) store = ks_store_snapshot(order->folder, &err);
    bool has_failed = !store || ks_report_write(store, &options, out, NULL, &err) < 0;

    if (has_failed)
        (void)fputs(err.text, stderr);
    return fclose(out) != 0 || has_failed;
}

static void clear_edition(struct ks_edition *edition)
{
    if (edition->file >= 0)
        close(edition->file);
    g_free((char *)edition->problem);
    *edition = (struct ks_edition){.file = -1};
}

/* Takes `problem`. */
static void publish(struct ks_press *press, char *problem)
{
    clear_edition(&press->latest);
    press->latest = press->next;
    press->latest.problem = problem;
    press->latest.ended_s = ks_now_s();
    press->next.file = -1;
}

static void on_frame(void *press, const void *data, size_t size)
{
}

static void on_child_exit(void *data, int wait_status)
{
    struct ks_press *press = data;
    g_autofree char *output = ks_child_output(press->child);
    g_autofree char *ending = ks_child_describe_exit(wait_status);

    g_clear_pointer(&press->child, ks_child_destroy);
    publish(press, !wait_status ? NULL
                   : *output    ? g_steal_pointer(&output)
                                : g_strconcat("its writer ", ending, NULL));
    press->on_edition(press->owner);
}

struct ks_press *ks_press_create(const char *folder, void (*on_edition)(void *owner), void *owner)
{
    struct ks_press press = {folder, on_edition, owner, .latest.file = -1, .next.file = -1};

    return g_memdup2(&press, sizeof press);
}

void ks_press_destroy(struct ks_press *press)
{
    if (!press)
        return;
    /* SIGKILL could leave its copy of the store behind. */
    if (press->child)
        ks_child_signal(press->child, SIGTERM);
    while (press->child)
        g_main_context_iteration(NULL, TRUE);
    clear_edition(&press->latest);
    g_free(press);
}

void ks_press_begin(struct ks_press *press)
{
    static const struct ks_child_events events = {on_frame, on_child_exit};
    struct order order = {press->folder, press->latest.number + 1};
    g_autoptr(GBytes) frame = ks_encode(0, &order_layout, &order);
    int file = memfd_create("ksweep-page", MFD_CLOEXEC);
    struct ks_error err;

    press->next = (struct ks_edition){order.edition, file, .begun_s = ks_now_s()};
    if (file < 0)
        ks_error_set_errno(&err, "cannot make a file in memory");
    else
        press->child = ks_child_spawn(&(struct ks_child_options){KS_PRESS_ROLE, .shared_fd = file},
                                      &events, press, &err);
    if (press->child)
        ks_child_send(press->child, frame);
    else
        publish(press, g_strdup(err.text));
}

bool ks_press_is_busy(const struct ks_press *press)
{
    return press->child != NULL;
}

const struct ks_edition *ks_press_latest(const struct ks_press *press)
{
    return &press->latest;
}
