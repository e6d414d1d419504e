#include "worker/measure/station.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "worker/measure/runner.h"
#include "worker/measure/watch.h"

#define WATCH_EVERY_MS 25
#define STOPPED_S 0.5
#define TRIES 3 /* for what may be no fault of the instance or the device */

struct ks_station {
    enum ks_backend backend;
    int index;
    const struct ks_station_events *events;
    void *owner;
    struct ks_child *runner;
    struct ks_watch *watch; /* the runner's own: one that is slow to die cannot touch the next's */
    guint timer;
    double ticked_s;
    bool has_found;
    GPtrArray *plans; /* frames for each new runner */

    bool is_busy;
    struct ks_measure_lease lease; /* cut down to what is still to do */
    int64_t last_ranking, last_reference;
    double last_best_us; /* in the two above; the next lease was granted before it was known */
    int deaths;          /* of runners, since the last outcome */
};

static void on_frame(void *data, const void *frame, size_t size);
static void on_exit_status(void *data, int wait_status);

static void tell(struct ks_station *station, GBytes *frame)
{
    ks_child_send(station->runner, frame);
}

static void stop_runner(struct ks_station *station)
{
    g_clear_pointer(&station->runner, ks_child_destroy);
    if (station->watch)
        munmap(station->watch, sizeof *station->watch);
    station->watch = NULL;
}

static int start_runner(struct ks_station *station, struct ks_error *err)
{
    static const struct ks_child_events events = {on_frame, on_exit_status};
    int fd = memfd_create("ksweep-watch", MFD_CLOEXEC);
    void *watch =
        fd < 0 || ftruncate(fd, sizeof *station->watch) < 0
            ? MAP_FAILED
            : mmap(NULL, sizeof *station->watch, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (watch == MAP_FAILED) {
        ks_error_set_errno(err, "cannot share memory with a runner");
    } else {
        station->watch = watch;
        station->watch->first_instance = -1;
        ks_watch_allow(station->watch, KS_OWN_WORK_S);
        station->runner =
            ks_child_spawn(&(struct ks_child_options){.role = KS_RUNNER_ROLE, .shared_fd = fd},
                           &events, station, err);
    }
    close(fd);
    if (!station->runner) {
        stop_runner(station);
        return -1;
    }
    g_autoptr(GBytes) start = ks_talk_encode(
        KS_TALK_START, &(struct ks_start){ks_backend_name(station->backend), station->index});
    tell(station, start);
    for (guint i = 0; i < station->plans->len; i++)
        tell(station, station->plans->pdata[i]);
    return 0;
}

static void end_lease(struct ks_station *station, const char *lost_blob)
{
    if (!station->is_busy)
        return;
    station->is_busy = false;
    station->events->on_results(station->owner,
                                &(struct ks_results){.last = true, .lost_blob = lost_blob});
}

static void give_up(struct ks_station *station, const char *fault, bool suspect)
{
    station->events->on_health(station->owner,
                               &(struct ks_health){.fault = fault, .suspect = suspect});
    end_lease(station, "");
}

static void send_lease(struct ks_station *station)
{
    struct ks_error err;

    if (!station->runner && start_runner(station, &err) < 0) {
        give_up(station, err.text, false);
        return;
    }
    g_autoptr(GBytes) frame = ks_talk_encode(KS_TALK_MEASURE, &station->lease);
    station->watch->cut_short = false;
    tell(station, frame);
}

static void note_best(struct ks_station *station, double us)
{
    struct ks_measure_lease *lease = &station->lease;

    if (us <= 0)
        return;
    lease->best_us = ks_least_known(lease->best_us, us);
    station->last_best_us = lease->device_best_us = ks_least_known(lease->device_best_us, us);
}

static void pass_on(struct ks_station *station, const struct ks_results *results)
{
    struct ks_measure_lease *lease = &station->lease;

    station->deaths = 0;
    if (lease->finals || results->reference_failed) {
        lease->entry_count = 0;
    } else if (lease->entry_count && results->outcome_count) {
        note_best(station, results->outcomes[0].timing.median_us);
        lease->entries++;
        lease->entry_count--;
    }
    station->events->on_results(station->owner, results);
}

static void report_found(struct ks_station *station, const struct ks_found *found)
{
    if (station->has_found)
        return;
    station->has_found = true;
    station->events->on_found(station->owner, found);
}

static void on_frame(void *data, const void *frame, size_t size)
{
    struct ks_station *station = data;
    g_autoptr(ks_message) message = ks_talk_decode(frame, size);
    const struct ks_results *results = message ? message->body : NULL;

    if (!message) {
        ks_child_signal(station->runner, SIGKILL);
    } else if (message->kind == KS_TALK_FOUND) {
        report_found(station, message->body);
    } else if (message->kind == KS_TALK_HEALTH) {
        station->events->on_health(station->owner, message->body);
    } else if (message->kind == KS_TALK_RESULTS && !results->last) {
        g_free(ks_child_output(station->runner)); /* so that a crash shows only its own output */
        pass_on(station, results);
    } else if (message->kind == KS_TALK_RESULTS) {
        if (station->watch->worn_out)
            stop_runner(station);
        end_lease(station, results->lost_blob);
    }
}

struct death {
    enum ks_status status;
    const char *cause, *detail;
    bool from_outside; /* a scheduler or the kernel's memory guard may have killed it */
};

/* Whose code the runner was in, or NULL for its own. */
static const struct ks_entry *find_culprit(const struct ks_measure_lease *lease,
                                           const struct ks_watch *watch)
{
    for (size_t i = 0; i < lease->entry_count && watch->phase == KS_PHASE_INSTANCE; i++)
        if (lease->entries[i].instance == watch->instance)
            return &lease->entries[i];
    return watch->phase == KS_PHASE_REFERENCE && lease->entry_count ? &lease->reference : NULL;
}

static void blame_entry(struct ks_station *station, const struct ks_entry *entry,
                        const struct death *death)
{
    const struct ks_measure_lease *lease = &station->lease;
    struct ks_outcome outcome = {.instance = entry->instance,
                                 .status = death->status,
                                 .cause = death->cause,
                                 .detail = death->detail,
                                 .resources = entry->artifact.resources};
    pass_on(station, &(struct ks_results){.outcomes = &outcome,
                                          .outcome_count = 1,
                                          .reference_failed = entry == &lease->reference});
}

static void on_death(struct ks_station *station, const struct death *death)
{
    const struct ks_watch watch = *station->watch;
    g_autofree char *account =
        g_strconcat(death->cause, *death->detail ? ": " : "", death->detail, NULL);

    stop_runner(station);
    if (!station->has_found) {
        report_found(station, &(struct ks_found){.problem = account, .broken = true});
        return;
    }
    if (!station->is_busy)
        return;
    const struct ks_entry *culprit = find_culprit(&station->lease, &watch);
    /* An earlier instance may have laid the trap, so a crash counts only in a fresh process. */
    int tries = !culprit || death->from_outside                 ? TRIES
                : death->status == KS_CRASH && watch.ran_others ? 2
                                                                : 1;
    if (++station->deaths >= tries && !culprit) {
        give_up(station, account, watch.phase == KS_PHASE_HEALTH);
        return;
    }
    if (station->deaths >= tries)
        blame_entry(station, culprit, death);
    if (station->lease.entry_count && !watch.cut_short)
        send_lease(station);
    else
        end_lease(station, "");
}

static void on_exit_status(void *data, int wait_status)
{
    struct ks_station *station = data;
    g_autofree char *ending = ks_child_describe_exit(wait_status);
    g_autofree char *output = ks_child_output(station->runner);
    g_autofree char *cause = *station->watch->fault
                                 ? g_strndup(station->watch->fault, sizeof station->watch->fault)
                                 : g_strconcat("its process ", ending, NULL);

    on_death(station, &(struct death){.status = KS_CRASH,
                                      .cause = cause,
                                      .detail = output,
                                      .from_outside = WIFSIGNALED(wait_status) &&
                                                      (WTERMSIG(wait_status) == SIGKILL ||
                                                       WTERMSIG(wait_status) == SIGTERM)});
}

static gboolean on_tick(void *data)
{
    struct ks_station *station = data;
    double now_s = ks_now_s();
    bool was_stopped = now_s - station->ticked_s > STOPPED_S;

    station->ticked_s = now_s;
    if (!station->watch)
        return G_SOURCE_CONTINUE;
    double deadline_s = station->watch->deadline_s;
    /* If we were stopped, as in a suspended job, so was the runner: its time starts again. */
    if (was_stopped && deadline_s > 0)
        atomic_compare_exchange_strong(&station->watch->deadline_s, &deadline_s,
                                       now_s + station->watch->allowed_s);
    else if (deadline_s > 0 && now_s > deadline_s) {
        g_autofree char *detail =
            g_strdup_printf("stopped after %.3g s", station->watch->allowed_s);

        on_death(station, &(struct death){KS_TIMEOUT, "does not return in time", detail});
    }
    return G_SOURCE_CONTINUE;
}

struct ks_station *ks_station_create(enum ks_backend backend, int index,
                                     const struct ks_station_events *events, void *owner,
                                     struct ks_error *err)
{
    struct ks_station *station = g_new0(struct ks_station, 1);

    station->backend = backend;
    station->index = index;
    station->events = events;
    station->owner = owner;
    station->plans = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    station->ticked_s = ks_now_s();
    station->timer = g_timeout_add(WATCH_EVERY_MS, on_tick, station);
    if (start_runner(station, err) < 0)
        g_clear_pointer(&station, ks_station_destroy);
    return station;
}

void ks_station_destroy(struct ks_station *station)
{
    if (!station)
        return;
    stop_runner(station);
    g_source_remove(station->timer);
    g_ptr_array_unref(station->plans);
    g_free(station);
}

void ks_station_add_plan(struct ks_station *station, const struct ks_plan_notice *plan)
{
    GBytes *frame = ks_talk_encode(KS_TALK_PLAN, plan);

    g_ptr_array_add(station->plans, frame);
    if (station->runner)
        tell(station, frame);
}

void ks_station_measure(struct ks_station *station, const struct ks_measure_lease *lease)
{
    if (lease->ranking != station->last_ranking ||
        lease->reference.instance != station->last_reference)
        station->last_best_us = 0;
    station->last_ranking = lease->ranking;
    station->last_reference = lease->reference.instance;
    station->is_busy = true;
    station->lease = *lease;
    note_best(station, station->last_best_us);
    send_lease(station);
}

void ks_station_cut_short(struct ks_station *station)
{
    if (station->watch)
        station->watch->cut_short = true;
}

void ks_station_reset(struct ks_station *station)
{
    if (station->plans->len)
        stop_runner(station);
    g_ptr_array_set_size(station->plans, 0);
    station->is_busy = false;
    station->last_ranking = 0;
    station->deaths = 0;
}
