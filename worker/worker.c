#include "worker/worker.h"

#include <glib-unix.h>

#include "proto/client.h"
#include "util/clock.h"
#include "worker/compile/pool.h"
#include "worker/lane.h"
#include "worker/uplink.h"

#define FLUSH_EVERY_MS 100
/* Where the CPU is the device, compiling and timing take turns. This is a turn of compiling. */
#define COMPILE_TURN_S 2.0
/* A runtime that has not said by now that it has no GPU is starting one, which takes CUDA 0.2 s. */
#define WARM_AFTER_MS 15

struct worker {
    const struct ks_worker_options *options;
    bool has_ended, has_failed;
    struct ks_error *err;

    enum ks_backend backend;
    struct ks_message *found;
    GPtrArray *lanes;
    struct ks_pool *pool;
    guint warmer;
    double compile_turn_ends_s;

    struct ks_uplink *uplink;
    struct ks_downloads *downloads;
    GHashTable *plans, *buildable; /* the session's, and those of them that have a pin */
};

static void end(void *data, const struct ks_error *err)
{
    struct worker *worker = data;

    if (err && !worker->has_ended) {
        *worker->err = *err;
        worker->has_failed = true;
    }
    worker->has_ended = true;
}

static void say(void *data, const char *text)
{
    ((struct worker *)data)->options->say(text);
}

static void say_of_link(void *data, const char *text)
{
    if (!((struct worker *)data)->options->is_local)
        say(data, text);
}

static void send_up(void *data, enum ks_kind kind, const void *body)
{
    struct worker *worker = data;

    if (worker->uplink)
        ks_uplink_send(worker->uplink, kind, body);
}

static void on_plan(void *data, int64_t plan, const struct ks_pin *pin, const char *problem)
{
    struct worker *worker = data;

    /* An answer for an earlier session could pin another sweep, which has that number now. */
    if (!g_hash_table_contains(worker->plans, GSIZE_TO_POINTER(plan)))
        return;
    if (pin)
        g_hash_table_add(worker->buildable, GSIZE_TO_POINTER(plan));
    send_up(worker, KS_OFFER,
            &(struct ks_offer){plan, pin ? *pin : (struct ks_pin){0}, pin ? "" : problem});
}

static void on_build(void *data, const struct ks_built *build)
{
    send_up(data, KS_BUILT, build);
}

static void on_found(void *data, int index, const struct ks_found *found)
{
    if (index == 0)
        ((struct worker *)data)->found = ks_message_copy(ks_talk_layout(KS_TALK_FOUND), found);
}

static void on_results(void *data, struct ks_results *results)
{
    ks_uplink_deliver(((struct worker *)data)->uplink, results);
}

static void on_health(void *data, const struct ks_health *health)
{
    send_up(data, KS_HEALTH, health);
}

static void on_session(void *data)
{
    struct worker *worker = data;

    for (guint i = 0; i < worker->lanes->len; i++)
        ks_lane_reset(worker->lanes->pdata[i]);
    if (worker->pool)
        ks_pool_cancel(worker->pool);
    ks_downloads_destroy(worker->downloads);
    worker->downloads = ks_downloads_create((struct ks_sender){send_up, worker});
    g_hash_table_remove_all(worker->buildable);
    g_hash_table_remove_all(worker->plans);
}

static void take_plan(struct worker *worker, const struct ks_plan_notice *plan)
{
    const struct ks_found *found = worker->found ? worker->found->body : NULL;

    if (!g_hash_table_add(worker->plans, GSIZE_TO_POINTER(plan->plan)))
        return;
    if (worker->pool)
        ks_pool_add_plan(worker->pool, plan->plan, &plan->spec, plan->arch);
    for (guint i = 0; found && i < worker->lanes->len; i++)
        if (g_str_equal(found->devices[i].model.arch, plan->arch))
            ks_lane_add_plan(worker->lanes->pdata[i], plan);
}

static void take_build(struct worker *worker, const struct ks_build_lease *lease)
{
    if (g_hash_table_contains(worker->buildable, GSIZE_TO_POINTER(lease->plan)))
        for (size_t i = 0; i < lease->unit_count; i++)
            ks_pool_submit(worker->pool, lease->plan, lease->units[i]);
}

static void take_measure(struct worker *worker, const struct ks_measure_lease *lease)
{
    if (lease->device >= 0 && lease->device < worker->lanes->len &&
        g_hash_table_contains(worker->plans, GSIZE_TO_POINTER(lease->plan)))
        ks_lane_add_lease(worker->lanes->pdata[lease->device], lease, worker->downloads);
}

static void take_chunk(struct worker *worker, const struct ks_chunk *chunk)
{
    struct ks_error err;
    enum ks_download_state state = ks_downloads_take(worker->downloads, chunk, &err);

    if (state == KS_DOWNLOAD_FAILED)
        end(worker, &err);
    else if (state != KS_DOWNLOAD_GOES_ON)
        for (guint i = 0; i < worker->lanes->len; i++)
            ks_lane_note_blob(worker->lanes->pdata[i], chunk->blob, state == KS_DOWNLOAD_DONE);
}

static void on_message(void *data, const struct ks_message *message)
{
    struct worker *worker = data;

    switch (message->kind) {
    case KS_PLAN:
        take_plan(worker, message->body);
        break;
    case KS_BUILD:
        take_build(worker, message->body);
        break;
    case KS_MEASURE:
        take_measure(worker, message->body);
        break;
    case KS_REVOKE:
        for (guint i = 0; i < worker->lanes->len; i++)
            ks_lane_revoke(worker->lanes->pdata[i], ((struct ks_revoke *)message->body)->lease);
        break;
    case KS_WANT:
        ks_transfer_answer((struct ks_sender){send_up, worker}, message->body);
        break;
    case KS_CHUNK:
        take_chunk(worker, message->body);
        break;
    default:
        break;
    }
}

/* Compilers on other cores would still share the caches, the memory and the power budget, and a
 * kernel may want every core itself. So nothing is compiled while a CPU is timed. */
static bool take_cpu_turn(struct worker *worker, struct ks_lane *lane)
{
    bool has_builds = ks_pool_running(worker->pool) || ks_pool_waiting(worker->pool);
    double now_s = ks_now_s();
    bool timing = ks_lane_is_busy(lane) ||
                  (ks_lane_can_start(lane) && (!has_builds || now_s > worker->compile_turn_ends_s));

    if (timing)
        worker->compile_turn_ends_s = 0;
    else if (!worker->compile_turn_ends_s && has_builds)
        worker->compile_turn_ends_s = now_s + COMPILE_TURN_S;
    ks_pool_hold(worker->pool, timing);
    return timing && !ks_pool_running(worker->pool);
}

static void start_leases(struct worker *worker)
{
    for (guint i = 0; i < worker->lanes->len; i++) {
        struct ks_lane *lane = worker->lanes->pdata[i];
        bool has_turn =
            worker->backend != KS_BACKEND_CPU || !worker->pool || take_cpu_turn(worker, lane);

        if (has_turn && ks_lane_can_start(lane))
            ks_lane_start(lane);
    }
}

static gboolean flush_lanes(void *data)
{
    struct worker *worker = data;

    for (guint i = 0; i < worker->lanes->len; i++)
        ks_lane_flush(worker->lanes->pdata[i]);
    return G_SOURCE_CONTINUE;
}

static gboolean on_signal(void *data)
{
    end(data, &(struct ks_error){EINTR, "stopped by a signal"});
    return G_SOURCE_CONTINUE;
}

/* A scheduler may repeat its signal, and without our handlers that would cut the exit short. */
static void block_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static int add_lane(struct worker *worker)
{
    static const struct ks_lane_events events = {on_found, on_results, on_health};
    struct ks_lane *lane =
        ks_lane_create(worker->backend, (int)worker->lanes->len, &events, worker, worker->err);

    if (!lane)
        return -1;
    g_ptr_array_add(worker->lanes, lane);
    return 0;
}

static gboolean warm_pool(void *data)
{
    struct worker *worker = data;

    worker->warmer = 0;
    ks_pool_warm(worker->pool, worker->backend);
    return G_SOURCE_REMOVE;
}

static void await_devices(struct worker *worker)
{
    if (worker->pool)
        worker->warmer = g_timeout_add(WARM_AFTER_MS, warm_pool, worker);
    while (!worker->found && !worker->has_ended)
        g_main_context_iteration(NULL, TRUE);
    g_clear_handle_id(&worker->warmer, g_source_remove);
}

/* The runner that lists a back end's devices stays on for the first, as starting one is slow. */
static int find_devices(struct worker *worker)
{
    g_autoptr(GString) problems = g_string_new(NULL);

    for (size_t i = 0; i < KS_BACKEND_COUNT; i++) {
        if (!(worker->options->backends & 1U << ks_backend_order[i]))
            continue;
        worker->backend = ks_backend_order[i];
        if (add_lane(worker) < 0)
            return -1;
        await_devices(worker);
        if (worker->has_ended)
            return -1;
        const struct ks_found *found = worker->found->body;
        if (found->device_count) {
            g_autofree char *text = g_strdup_printf("no GPU, so using the CPU: %s", problems->str);

            if (worker->backend == KS_BACKEND_CPU && problems->len)
                say(worker, text);
            while (worker->lanes->len < found->device_count)
                if (add_lane(worker) < 0)
                    return -1;
            return 0;
        }
        g_string_append_printf(problems, "%s%s", problems->len ? "; " : "", found->problem);
        g_ptr_array_set_size(worker->lanes, 0);
        g_clear_pointer(&worker->found, ks_message_destroy);
    }
    return problems->len ? ks_fail(worker->err, ENODEV, "no GPU to run on: %s; see `ksweep doctor`",
                                   problems->str)
                         : 0;
}

static int start(struct worker *worker, void *context)
{
    static const struct ks_pool_events pool_events = {on_plan, on_build, say, end};
    static const struct ks_uplink_events link_events = {on_session, on_message, say_of_link, end};
    const struct ks_worker_options *options = worker->options;

    if (options->jobs &&
        !(worker->pool = ks_pool_create(options->jobs, &pool_events, worker, worker->err)))
        return -1;
    if (find_devices(worker) < 0)
        return -1;
    const struct ks_found *found = worker->found ? worker->found->body : &(struct ks_found){0};
    struct ks_uplink_options link = {.place = options->place,
                                     .key = options->key,
                                     .patience_s = options->patience_s,
                                     .hello = {.name = options->name,
                                               .jobs = options->jobs,
                                               .devices = found->devices,
                                               .device_count = found->device_count}};
    worker->uplink = ks_uplink_create(context, &link, &link_events, worker, worker->err);
    return worker->uplink ? 0 : -1;
}

int ks_worker_run(const struct ks_worker_options *options, struct ks_error *err)
{
    struct worker worker = {.options = options,
                            .err = err,
                            .lanes =
                                g_ptr_array_new_with_free_func((GDestroyNotify)ks_lane_destroy),
                            .buildable = g_hash_table_new(NULL, NULL),
                            .plans = g_hash_table_new(NULL, NULL)};
    guint sources[] = {g_unix_signal_add_full(G_PRIORITY_HIGH, SIGINT, on_signal, &worker, NULL),
                       g_unix_signal_add_full(G_PRIORITY_HIGH, SIGTERM, on_signal, &worker, NULL),
                       g_timeout_add(FLUSH_EVERY_MS, flush_lanes, &worker)};
    void *context = ks_client_context_create();

    if (start(&worker, context) < 0)
        worker.has_ended = worker.has_failed = true;
    while (!worker.has_ended) {
        start_leases(&worker);
        g_main_context_iteration(NULL, TRUE);
    }
    flush_lanes(&worker);
    g_ptr_array_unref(worker.lanes);
    ks_pool_destroy(worker.pool);
    ks_downloads_destroy(worker.downloads);
    ks_uplink_destroy(worker.uplink, worker.has_failed && err->code != EINTR ? err : NULL);
    ks_client_context_destroy(context);
    ks_message_destroy(worker.found);
    g_hash_table_unref(worker.buildable);
    g_hash_table_unref(worker.plans);
    block_signals();
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return worker.has_failed ? -1 : 0;
}
