#include "worker/measure/runner.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/blobs.h"
#include "util/child.h"
#include "worker/measure/health.h"
#include "worker/measure/lease.h"
#include "worker/measure/lock.h"
#include "worker/measure/talk.h"

#define HEALTH_EVERY_S 30.0
/* A GPU that has idled this long may have lowered its clocks. The health check raises them. */
#define IDLE_S 1.0

struct runner {
    struct ks_watch *watch;
    struct ks_device *device;
    struct ks_shelf *shelf;
    int lock;
    GBytes *support;
    double checked_s, used_s;
};

static void tell(enum ks_talk kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_talk_encode(kind, body);

    ks_parent_send(frame);
}

static void tell_results(const struct ks_results *results)
{
    tell(KS_TALK_RESULTS, results);
}

static void take_turn(struct runner *runner)
{
    struct ks_error err;

    ks_watch_allow(runner->watch, 0);
    if (ks_lock_take(runner->lock, &err) < 0)
        ks_device_fault(runner->device, "%s", err.text);
    ks_watch_allow(runner->watch, KS_OWN_WORK_S);
}

static void end_turn(struct runner *runner)
{
    ks_lock_give(runner->lock);
    ks_watch_allow(runner->watch, 0);
}

/* Returns false if there is nothing more to do. */
static bool start(struct runner *runner, const struct ks_start *order)
{
    struct ks_error err;
    struct ks_device *device = ks_device_find(ks_backend_find(order->backend), runner->watch, &err);

    runner->device = device;
    tell(KS_TALK_FOUND,
         device ? &(struct ks_found){device->found, device->found_count}
                : &(struct ks_found){.problem = err.text, .broken = err.code != ENODEV});
    if (!device || order->device < 0)
        return false;
    if ((size_t)order->device >= device->found_count)
        ks_device_fault(device, "the runtime no longer sees it");
    device->info = &device->found[order->device];
    runner->shelf = ks_shelf_create(device);
    runner->lock = ks_lock_open(device->info->address, &err);
    if (runner->lock < 0)
        ks_device_fault(device, "%s", err.text);
    take_turn(runner);
    device->ops->open(device, (size_t)order->device);
    end_turn(runner);
    return true;
}

static void check_health(struct runner *runner)
{
    double now_s = ks_now_s();
    struct ks_health health = {0};
    struct ks_error err;

    if (runner->checked_s && now_s - runner->checked_s < HEALTH_EVERY_S &&
        now_s - runner->used_s < IDLE_S)
        return;
    runner->watch->phase = KS_PHASE_HEALTH;
    if (ks_health_check(runner->device, &health.time_us, &err) < 0)
        ks_device_fault(runner->device, "%s", err.text);
    runner->watch->phase = KS_PHASE_OWN;
    runner->checked_s = now_s;
    /* A CPU's times vary with its neighbours' load, and say nothing of its health. */
    if (!runner->device->stream)
        health.time_us = 0;
    tell(KS_TALK_HEALTH, &health);
}

static const char *measure(struct runner *runner, const struct ks_measure_lease *lease)
{
    struct ks_device *device = runner->device;

    if (device->ops->load_support && !runner->support) {
        runner->support = ks_blob_get(lease->support.blob);
        if (!runner->support)
            return lease->support.blob;
        device->ops->load_support(device, g_bytes_get_data(runner->support, NULL));
    }
    check_health(runner);
    return ks_lease_measure(device, runner->shelf, lease, tell_results);
}

static bool obey(struct runner *runner, const struct ks_message *message)
{
    struct ks_error err;

    if (message->kind == KS_TALK_START)
        return start(runner, message->body);
    g_assert(runner->device);
    if (message->kind == KS_TALK_PLAN) {
        if (ks_shelf_add_plan(runner->shelf, message->body, &err) < 0)
            ks_device_fault(runner->device, "%s", err.text);
        return true;
    }
    take_turn(runner);
    const char *lost_blob = measure(runner, message->body);
    end_turn(runner);
    runner->used_s = ks_now_s();
    runner->watch->worn_out = ks_shelf_is_full(runner->shelf);
    tell_results(&(struct ks_results){.last = true, .lost_blob = lost_blob});
    return true;
}

int ks_runner_main(void)
{
    struct runner runner = {0};

    ks_parent_attach("ksweep-runner");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a kernel can ignore any other signal */
    /* Crashes are routine here, and a core file with a GPU's mappings takes minutes to write. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    runner.watch = mmap(NULL, sizeof *runner.watch, PROT_READ | PROT_WRITE, MAP_SHARED,
                        KS_PARENT_SHARED_FD, 0);
    if (runner.watch == MAP_FAILED)
        return 1;
    for (;;) {
        g_autoptr(GBytes) frame = ks_parent_receive();
        g_autoptr(ks_message) message =
            frame ? ks_talk_decode(g_bytes_get_data(frame, NULL), g_bytes_get_size(frame)) : NULL;

        /* Past the exit handlers, which belong to kernels and drivers that may hang in them. */
        if (!message || !obey(&runner, message))
            _exit(0);
    }
}
