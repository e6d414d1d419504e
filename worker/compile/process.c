#include "worker/compile/process.h"

#include "generator/unit.h"
#include "util/child.h"
#include "worker/compile/pool.h"

static void send_message(struct ks_process *process, enum ks_compile_kind kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_compile_encode(kind, body);

    ks_child_send(process->child, frame);
}

static void on_frame(void *owner, const void *data, size_t size)
{
    struct ks_process *process = owner;
    g_autoptr(ks_message) message =
        ks_decode(ks_compile_layouts, KS_COMPILE_KINDS, data, size, NULL);

    g_assert(message && message->kind >= KS_COMPILE_KEYED && process->jobs.length);
    const struct ks_compile_result *result = message->body;
    if (message->kind == KS_COMPILE_KEYED)
        process->events->on_keyed(process->owner, process, result->artifact.id);
    else
        process->events->on_done(process->owner, process, result);
}

/* A run-time compiler takes its process with it. */
static void on_process_exit(void *owner, int wait_status)
{
    struct ks_process *process = owner;
    g_autofree char *output = ks_child_output(process->child);
    g_autofree char *end = ks_child_describe_exit(wait_status);
    g_autofree char *cause = g_strconcat("the compiler ", end, NULL);
    g_autofree char *log = g_strconcat(cause, "\n", output, NULL);
    struct ks_compile_result result = {
        MAX(ks_verdict_of(wait_status, output), KS_CRASHED), cause, log,
        .blame = process->batch_size > 1 ? KS_BLAME_UNKNOWN : KS_BLAME_FINAL};

    process->events->on_lost(process->owner, process, &result);
}

static gboolean on_deadline(void *data)
{
    struct ks_process *process = data;
    g_autofree char *cause = g_strdup_printf(
        "the compiler took over %g s (KSWEEP_COMPILE_TIMEOUT sets the limit)", process->timeout_s);
    /* Halving a batch would wait for the deadline again at each step. */
    struct ks_compile_result result = {KS_REFUSED, cause, cause,
                                       .blame = process->batch_size > 1 ? KS_BLAME_SUSPECT
                                                                        : KS_BLAME_FINAL};

    process->deadline = 0;
    process->events->on_lost(process->owner, process, &result);
    return G_SOURCE_REMOVE;
}

struct ks_process *ks_process_create(double timeout_s, const struct ks_process_events *events,
                                     void *owner, struct ks_error *err)
{
    static const struct ks_child_options options = {.role = KS_COMPILER_ROLE};
    static const struct ks_child_events child_events = {on_frame, on_process_exit};
    g_autofree struct ks_process *process = g_new(struct ks_process, 1);

    *process = (struct ks_process){.events = events, .owner = owner, .timeout_s = timeout_s};
    process->child = ks_child_spawn(&options, &child_events, process, err);
    return process->child ? g_steal_pointer(&process) : NULL;
}

void ks_process_destroy(void *process)
{
    struct ks_process *ended = process;

    ks_child_destroy(ended->child);
    g_clear_handle_id(&ended->deadline, g_source_remove);
    g_clear_pointer(&ended->plan_frame, g_bytes_unref);
    g_queue_clear_full(&ended->jobs, ks_job_destroy);
    g_free(ended);
}

void ks_process_warm(struct ks_process *process, const struct ks_compile_warm *warm)
{
    send_message(process, KS_COMPILE_WARM, warm);
}

static void send_order(struct ks_process *process)
{
    const struct ks_job *first = process->jobs.head->data;
    struct ks_keyed_unit units[KS_MOST_BATCHED];
    bool is_plain = first->most_batched == 1 || first->crashes ||
                    (first->plan->has_prelude && !ks_job_batches(first));
    struct ks_compile_order order = {units, 0, is_plain};

    for (GList *link = process->jobs.head; link; link = link->next) {
        const struct ks_job *job = link->data;

        units[order.count++] = (struct ks_keyed_unit){job->unit, job->key.hex};
    }
    send_message(process, KS_COMPILE_COMPILE, &order);
}

void ks_process_start(struct ks_process *process)
{
    const struct ks_job *first = process->jobs.head->data;

    if (!process->deadline)
        process->deadline = g_timeout_add((guint)(process->timeout_s * 1000), on_deadline, process);
    if (process->plan_frame != first->plan->frame) {
        g_clear_pointer(&process->plan_frame, g_bytes_unref);
        process->plan_frame = g_bytes_ref(first->plan->frame);
        ks_child_send(process->child, process->plan_frame);
    }
    process->batch_size = *first->key.hex ? (int)process->jobs.length : 0;
    if (process->batch_size)
        send_order(process);
    else
        send_message(process, first->is_probe ? KS_COMPILE_PROBE : KS_COMPILE_UNIT, &first->unit);
}

struct ks_job *ks_process_take(struct ks_process *process)
{
    if (process->jobs.length == 1)
        g_clear_handle_id(&process->deadline, g_source_remove);
    return g_queue_pop_head(&process->jobs);
}
