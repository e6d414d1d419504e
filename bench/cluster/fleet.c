#include "bench/cluster/fleet.h"

#include <math.h>

#include "proto/client.h"
#include "tests/coordinator/puppet.h"
#include "util/blobs.h"
#include "util/clock.h"

#define TICK_MS 2
#define PATIENCE_S 60

struct worker {
    struct fleet *fleet;
    struct ks_client *client;
    struct puppet *puppet;
    double due_s, beat_s;
};

struct fleet {
    const struct scenario *scenario;
    struct tally *tally;
    struct worker *workers;
    bool *is_measured, *is_set_up;
    int unbuilt;
    struct ks_hash blob; /* of every artifact */
    double heard_s;
    struct ks_error failure;
};

/* From 1/spread to spread, evenly on a logarithmic scale, and always the same for one key. */
static double factor(uint64_t key, double spread)
{
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key = (key ^ key >> 31) * 0xd6e8feb86659fd93;
    return pow(spread, ldexp((double)(key >> 32), -31) - 1);
}

static double shape_factor(int shape)
{
    return factor((uint64_t)shape, 5);
}

static double spend(struct fleet *fleet, double span_s, bool is_repeated)
{
    if (!fleet->unbuilt) {
        fleet->tally->busy_s += span_s;
        fleet->tally->useful_s += is_repeated ? 0 : span_s;
    }
    return span_s;
}

static void send_up(void *data, enum ks_kind kind, const void *body)
{
    struct worker *worker = data;

    if (kind == KS_BUILT && !--worker->fleet->unbuilt)
        worker->fleet->tally->built_s = ks_now_s();
    ks_client_send(worker->client, kind, body);
}

static double compile(void *data, const struct ks_plan_notice *plan, struct ks_built *built)
{
    struct fleet *fleet = ((struct worker *)data)->fleet;
    const char *blob = fleet->blob.hex;

    built->artifact = (struct ks_artifact){blob, blob, "kernel", {128, 32768, 0}};
    return fleet->scenario->compile_s * factor(~(uint64_t)built->unit, 3);
}

static const char *check(void *data, const struct ks_measure_lease *lease, struct ks_health *health)
{
    health->time_us = 50;
    return "";
}

static double set_up(void *data, const struct ks_measure_lease *lease, struct ks_outcome *outcome)
{
    struct fleet *fleet = ((struct worker *)data)->fleet;
    int shape = puppet_shape(lease);
    bool is_counted = !lease->finals && !fleet->unbuilt;
    double span_s = spend(fleet, fleet->scenario->setup_s * shape_factor(shape),
                          !lease->finals && fleet->is_set_up[shape]);

    fleet->is_set_up[shape] |= is_counted;
    fleet->tally->set_ups += is_counted;
    return span_s;
}

static double run(void *data, const struct ks_measure_lease *lease, struct ks_outcome *outcome)
{
    struct fleet *fleet = ((struct worker *)data)->fleet;
    const struct scenario *scenario = fleet->scenario;
    int shape = puppet_shape(lease);
    int64_t cell = (int64_t)shape * scenario->instances + outcome->instance;
    double item_s = scenario->item_s * shape_factor(shape) * factor((uint64_t)cell, 3) *
                    (cell % 997 == 0 ? 50 : 1);
    double us = 1e6 * item_s / 12; /* half of the time goes into six samples */
    bool was_measured = fleet->is_measured[cell];

    outcome->timing = (struct ks_timing){us, 0.99 * us, 1.01 * us, 6};
    outcome->error = 0.1;
    outcome->resources = (struct ks_resources){128, 32768, 0};
    fleet->is_measured[cell] = true;
    if (lease->finals)
        return spend(fleet, scenario->finals_s * shape_factor(shape) / (double)lease->entry_count,
                     false);
    return spend(fleet, item_s, was_measured);
}

static void on_message(void *data, const struct ks_message *message)
{
    struct worker *worker = data;
    struct fleet *fleet = worker->fleet;
    const struct ks_note *note = message->body;

    fleet->heard_s = ks_now_s();
    if (message->kind == KS_AGAIN)
        ks_error_set(&fleet->failure, EIO, "a worker lost its session");
    if (message->kind == KS_FINISH && note->failed)
        ks_error_set(&fleet->failure, EIO, "%s", note->text);
    if (message->kind == KS_FINISH && !fleet->tally->finished_s)
        fleet->tally->finished_s = fleet->heard_s;
    fleet->tally->most_workers += message->kind == KS_WELCOME;
    puppet_take(worker->puppet, message->kind, message->body, fleet->heard_s);
    worker->due_s = puppet_advance(worker->puppet, fleet->heard_s);
}

static void on_trouble(void *worker, const struct ks_error *err)
{
    ((struct worker *)worker)->fleet->failure = *err;
}

static gboolean on_tick(void *data)
{
    struct fleet *fleet = data;
    double now_s = ks_now_s();

    for (int i = 0; i < fleet->scenario->workers; i++) {
        struct worker *worker = &fleet->workers[i];

        if (worker->due_s <= now_s)
            worker->due_s = puppet_advance(worker->puppet, now_s);
        if (now_s - worker->beat_s >= KS_HEARTBEAT_S) {
            worker->beat_s = now_s;
            ks_client_send(worker->client, KS_BEAT, &(struct ks_beat){0});
        }
    }
    if (now_s - fleet->heard_s > PATIENCE_S)
        ks_error_set(&fleet->failure, ETIMEDOUT, "the coordinator is silent");
    return G_SOURCE_CONTINUE;
}

static int add_worker(struct fleet *fleet, int number, void *context, const char *endpoint,
                      const struct ks_key *key)
{
    static const struct puppet_hooks hooks = {send_up, compile, check, set_up, run};
    static const struct ks_client_events events = {on_message, on_trouble};
    const struct scenario *scenario = fleet->scenario;
    struct worker *worker = &fleet->workers[number];
    g_autofree struct ks_device_info *devices = g_new(struct ks_device_info, scenario->devices);
    g_autofree struct ks_hash *addresses = g_new(struct ks_hash, scenario->devices);
    g_autofree char *name = g_strdup_printf("node%d", number);
    struct ks_hash identity = ks_hash_random();

    *worker = (struct worker){
        .fleet = fleet,
        .client = ks_client_connect(context, endpoint, key, &events, worker, &fleet->failure),
        .puppet = puppet_create(scenario->jobs, (size_t)scenario->devices, "cc", &hooks, worker),
        .due_s = INFINITY,
        .beat_s = ks_now_s()};
    if (!worker->client)
        return -1;
    for (int i = 0; i < scenario->devices; i++) {
        addresses[i] = ks_hash_random();
        devices[i] = (struct ks_device_info){
            {"simulated GPU", "hip", "gfx942", 304, (int64_t)192 << 30}, addresses[i].hex, "none"};
    }
    ks_client_send(
        worker->client, KS_HELLO,
        &(struct ks_hello){identity.hex, name, scenario->jobs, devices, (size_t)scenario->devices});
    return 0;
}

int fleet_run(const struct scenario *scenario, const char *endpoint, const struct ks_key *key,
              struct tally *tally, struct ks_error *err)
{
    int units = scenario->instances + 2; /* with the reference and the checking kernels */
    g_autofree struct worker *workers = g_new0(struct worker, scenario->workers);
    g_autofree bool *is_set_up = g_new0(bool, scenario->shapes + 1);
    g_autofree bool *is_measured =
        g_new0(bool, (size_t)(scenario->shapes + 1) * scenario->instances);
    struct fleet fleet = {scenario, tally, workers, is_measured, is_set_up, units};
    void *context = ks_client_context_create();

    ks_blob_put("kernel", strlen("kernel"), &fleet.blob, &fleet.failure);
    tally->started_s = fleet.heard_s = ks_now_s();
    for (int i = 0; i < scenario->workers && !fleet.failure.code; i++)
        add_worker(&fleet, i, context, endpoint, key);

    guint timer = g_timeout_add(TICK_MS, on_tick, &fleet);
    while (!tally->finished_s && !fleet.failure.code)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(timer);
    for (int i = 0; i < scenario->workers; i++) {
        ks_client_destroy(workers[i].client, false);
        puppet_destroy(workers[i].puppet);
    }
    ks_client_context_destroy(context);
    *err = fleet.failure;
    return fleet.failure.code ? -1 : 0;
}
