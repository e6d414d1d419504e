/* `run`: a coordinator in this process and one worker in a child, joined by a local socket. */
#include <signal.h>

#include "cli/lead.h"
#include "replay/replay.h"
#include "util/clock.h"
#include "worker/local.h"

#define REPLAY_JOBS 4 /* not the cores, so that a seed gives one result on every machine */
#define STOP_WAIT_S 3.0

struct run {
    struct ks_lead *lead;
    struct ks_child *worker;
};

static void fail(struct ks_lead *lead, const char *what, const char *why)
{
    if (!lead->has_failed && !ks_scheduler_is_done(ks_coordinator_scheduler(lead->coordinator))) {
        lead->has_failed = true;
        ks_error_set(&lead->failure, EIO, "%s%s", what, why);
    }
}

static void on_frame(void *data, const void *frame, size_t size)
{
    struct run *run = data;
    g_autoptr(ks_message) message = ks_decode(ks_layouts, KS_KIND_COUNT, frame, size, NULL);
    const struct ks_note *note = message && message->kind == KS_NOTICE ? message->body : NULL;

    if (note && note->failed)
        fail(run->lead, "", note->text);
    else if (note)
        ks_lead_say(run->lead, note->text);
}

static void on_worker_exit(void *data, int wait_status)
{
    struct run *run = data;
    g_autofree char *ending = ks_child_describe_exit(wait_status);

    g_clear_pointer(&run->worker, ks_child_destroy);
    fail(run->lead, "the worker ", ending);
}

static int start_worker(struct run *run, unsigned backends, int64_t jobs, struct ks_error *err)
{
    static const struct ks_child_events events = {on_frame, on_worker_exit};
    const struct ks_coordinator_options *options = &run->lead->options;

    run->worker = ks_local_worker_spawn(
        &(struct ks_local_worker){options->endpoint, &options->key, backends, jobs}, &events, run,
        err);
    return run->worker ? 0 : -1;
}

/* Let it hand over its last results, and clear up after itself. */
static void stop_worker(struct run *run)
{
    struct ks_lead *lead = run->lead;
    double end_s = ks_now_s() + STOP_WAIT_S;
    bool had_failed = lead->has_failed;
    struct ks_error err;

    if (run->worker && (ks_coordinator_poll(lead->coordinator, &err) <= 0))
        ks_child_signal(run->worker, SIGTERM);
    while (run->worker && ks_now_s() < end_s)
        g_main_context_iteration(NULL, TRUE);
    g_clear_pointer(&run->worker, ks_child_destroy);
    lead->has_failed = had_failed;
}

static int narrow_backends(const struct ks_campaign *campaign, const char *device,
                           unsigned *backends, struct ks_error *err)
{
    for (const struct ks_sweep *sweep = campaign->sweeps;
         sweep < campaign->sweeps + campaign->sweep_count; sweep++) {
        if (!(*backends &= sweep->backends))
            return device ? ks_fail(err, EINVAL, "%s: %s has no source for --device %s",
                                    sweep->place, sweep->name, device)
                          : ks_fail(err, EINVAL,
                                    "%s: %s shares no back end with the sweeps before it; run it "
                                    "as a campaign of its own",
                                    sweep->place, sweep->name);
    }
    return 0;
}

static int replay(struct ks_lead *lead, const char *path, int64_t jobs)
{
    const struct ks_limits *limits = &lead->options.limits;
    struct ks_error err;
    g_autoptr(ks_recording) recording = ks_recording_read(path, &err);

    if (!recording || ks_lead_load_earlier(lead, &err) < 0)
        return ks_complain(&err);
    lead->options.store =
        ks_replay(recording,
                  &(struct ks_replay_options){path, lead->out, jobs, limits->budget, limits->seed,
                                              limits->earlier, ks_print_notice},
                  &err);
    return lead->options.store ? ks_lead_report(lead) : ks_complain(&err);
}

int ks_run_command(int argc, char **argv)
{
    g_auto(ks_lead) lead;
    struct run run = {&lead};
    const char *device = NULL;
    int64_t jobs = 0;
    bool is_replay = false;
    unsigned backends;
    struct ks_error err;

    ks_lead_init(&lead);
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Compile, verify and time each instance of a campaign, or of a family with shapes, on\n"
            "every visible GPU, or on the CPU if there is none. Prints a ranking for each shape.",
            "  ksweep run examples/gemm.yaml\n"
            "  ksweep run my_kernel.yaml --out results --device hip --time-limit 10m\n"
            "  ksweep run examples/gemm.yaml --budget 20\n"
            "  ksweep run --replay cache.json.gz --budget 100 --seed 7\n",
            (const struct ks_flag[]){
                {"device", KS_FLAG_TEXT, &device, "cpu|gpu|cuda|hip",
                 "the back end (default: a GPU, or else the CPU)"},
                {"jobs", KS_FLAG_INTEGER, &jobs, "N",
                 "compilers at once (default: one for each core)", 1, KS_MAX_WORKER_JOBS},
                {"replay", KS_FLAG_SWITCH, &is_replay, NULL,
                 "run nothing: search the times in FILE (a store, Kernel Tuner cache or T4)"},
                {0}},
            lead.flags});

    if (is_replay && (device || lead.http || lead.options.limits.time_limit_s > 0))
        return ks_complain_of_usage(
            "--replay runs nothing, so it takes no --device, --http or --time-limit");
    if (is_replay)
        return replay(&lead, path, jobs ? jobs : REPLAY_JOBS);
    if (!jobs)
        jobs = ks_usual_jobs();

    /* In the abstract namespace, which leaves no file behind. The key is what makes it private. */
    g_autofree char *endpoint = g_strconcat("ipc://@ksweep-", ks_hash_random().hex, NULL);
    lead.options.endpoint = endpoint;
    lead.options.key = ks_key_random();
    lead.options.has_one_worker = true;
    lead.options.lease_s = KS_LOCAL_PATIENCE_S;
    if (ks_parse_device(device, false, &backends, &err) < 0 ||
        ks_lead_load(&lead, path, &err) < 0 ||
        narrow_backends(lead.campaign, device, &backends, &err) < 0 ||
        ks_lead_open(&lead, &err) < 0 || start_worker(&run, backends, jobs, &err) < 0)
        return ks_complain(&err);
    ks_lead_drive(&lead);
    stop_worker(&run);
    return ks_lead_conclude(&lead);
}
