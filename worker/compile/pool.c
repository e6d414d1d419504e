#include "worker/compile/pool.h"

#include "util/child.h"
#include "worker/compile/job.h"
#include "worker/compile/messages.h"
#include "worker/compile/scratch.h"

#define DEFAULT_TIMEOUT_S 1800
#define MOST_CRASHES 2
/* A job that has been killed this often runs alone, and at twice that the pool gives up. */
#define KILLS_BEFORE_ALONE 3
/* After a kill, the number of jobs grows by one for each so many compiles. */
#define COMPILES_PER_STEP 4

struct process {
    struct ks_pool *pool;
    struct ks_child *child;
    GBytes *plan_frame; /* the last that it was sent */
    struct ks_job *job;
    guint deadline;
};

struct ks_pool {
    const struct ks_pool_events *events;
    void *owner;
    struct ks_scratch scratch;
    double timeout_s;
    int jobs, limit; /* how many processes may work: at most, and at present */
    int compiles_since_step;
    unsigned cancels, cuts, plans_added;
    bool is_held, has_failed;
    GHashTable *plans; /* by number */
    GQueue probes, units;
    GPtrArray *processes;
    guint starter;
};

static void start_jobs(struct ks_pool *pool);

static bool is_wanted(const struct ks_pool *pool, const struct ks_job *job)
{
    return !job->plan->is_replaced && (job->is_probe || job->cancels == pool->cancels);
}

static void free_process(void *data)
{
    struct process *process = data;

    ks_child_destroy(process->child);
    g_clear_handle_id(&process->deadline, g_source_remove);
    g_clear_pointer(&process->plan_frame, g_bytes_unref);
    g_clear_pointer(&process->job, ks_job_destroy);
    g_free(process);
}

static void send_frame(struct process *process, GBytes *frame)
{
    ks_child_send(process->child, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame));
}

static void send_message(struct process *process, enum ks_compile_kind kind, const void *body)
{
    g_autoptr(GBytes) frame = ks_compile_encode(kind, body);

    send_frame(process, frame);
}

static void fail(struct ks_pool *pool, const struct ks_error *err)
{
    if (pool->has_failed)
        return;
    pool->has_failed = true;
    pool->events->on_failure(pool->owner, err);
}

/* Put a job back at the head of its queue, with its twins behind it. */
static void requeue(struct ks_pool *pool, struct ks_job *job)
{
    while (job->twins.length)
        requeue(pool, g_queue_pop_tail(&job->twins));
    job->key = (struct ks_hash){""};
    if (is_wanted(pool, job))
        g_queue_push_head(job->is_probe ? &pool->probes : &pool->units, job);
    else
        ks_job_destroy(job);
}

static void report_plan(struct ks_pool *pool, struct ks_plan *plan,
                        const struct ks_compile_result *result)
{
    bool is_ready = result->verdict == KS_BUILT;

    ks_plan_set_toolchain(plan, &result->toolchain);
    pool->events->on_plan(pool->owner, plan->number, is_ready ? &result->toolchain.pin : NULL,
                          is_ready ? NULL : result->log);
}

static void report_build(struct ks_pool *pool, const struct ks_job *job,
                         const struct ks_compile_result *result, bool is_twin)
{
    struct ks_build build = {.plan = job->plan->number,
                             .unit = job->unit,
                             .status = KS_OK,
                             .artifact = result->artifact,
                             .cause = result->cause,
                             .log = result->log,
                             .cached = result->cached || is_twin,
                             .compile_s = is_twin ? 0 : result->compile_s};

    if (result->verdict != KS_BUILT) {
        build.status = KS_COMPILE_ERROR;
        build.artifact = (struct ks_artifact){"", "", "", {-1, -1, -1}};
    }
    if (is_wanted(pool, job))
        pool->events->on_build(pool->owner, &build);
}

static void report(struct ks_pool *pool, struct ks_job *job, const struct ks_compile_result *result)
{
    if (!job->is_probe)
        report_build(pool, job, result, false);
    else if (is_wanted(pool, job))
        report_plan(pool, job->plan, result);
    for (GList *twin = job->twins.head; twin; twin = twin->next)
        report_build(pool, twin->data, result, true);
    ks_job_destroy(job);
}

static void retry_killed(struct ks_pool *pool, struct ks_job *job, const char *cause)
{
    /* Jobs that started before the last cut died of the same shortage. */
    bool cuts = job->cuts == pool->cuts && pool->limit > 1;
    bool gives_up = ++job->kills >= 2 * KILLS_BEFORE_ALONE;
    struct ks_error err;

    requeue(pool, job);
    if (gives_up) {
        ks_error_set(&err, ENOMEM,
                     "a compiler keeps being killed even when it runs alone, and may need more "
                     "memory: %s",
                     cause);
        fail(pool, &err);
    } else if (cuts) {
        pool->cuts++;
        pool->limit /= 2;
        pool->compiles_since_step = 0;
        g_autofree char *text = g_strdup_printf(
            "a compiler was killed, perhaps for lack of memory; going on with %d of %d jobs",
            pool->limit, pool->jobs);
        pool->events->on_notice(pool->owner, text);
    }
}

static struct ks_job *take_job(struct process *process)
{
    g_clear_handle_id(&process->deadline, g_source_remove);
    return g_steal_pointer(&process->job);
}

/* The process's job has ended, for now or for good. */
static void settle(struct process *process, const struct ks_compile_result *result)
{
    struct ks_pool *pool = process->pool;
    struct ks_job *job = take_job(process);
    struct ks_error err;

    if (result->is_spent || (int)pool->processes->len > pool->limit)
        g_ptr_array_remove(pool->processes, process);
    if (result->verdict == KS_KILLED)
        retry_killed(pool, job, result->cause);
    else if (result->verdict == KS_CRASHED && ++job->crashes < MOST_CRASHES)
        requeue(pool, job);
    else if (result->verdict == KS_BROKEN) {
        requeue(pool, job);
        ks_error_set(&err, EIO, "cannot go on compiling (scratch files are in %s): %s",
                     pool->scratch.path, result->log);
        fail(pool, &err);
    } else {
        if (!result->cached && pool->limit < pool->jobs &&
            ++pool->compiles_since_step % COMPILES_PER_STEP == 0)
            pool->limit++;
        /* First, so that no core waits for the owner. */
        start_jobs(pool);
        report(pool, job, result);
    }
    start_jobs(pool);
}

static void compile_or_park(struct process *process, const char *key)
{
    struct ks_pool *pool = process->pool;

    for (guint i = 0; i < pool->processes->len; i++) {
        struct ks_job *other = ((struct process *)pool->processes->pdata[i])->job;

        if (other && g_str_equal(other->key.hex, key)) {
            g_queue_push_tail(&other->twins, take_job(process));
            start_jobs(pool);
            return;
        }
    }
    g_strlcpy(process->job->key.hex, key, sizeof process->job->key.hex);
    send_message(process, KS_COMPILE_COMPILE, &process->job->unit);
}

static void on_frame(void *owner, const void *data, size_t size)
{
    struct process *process = owner;
    g_autoptr(ks_message) message =
        ks_decode(ks_compile_layouts, KS_COMPILE_KINDS, data, size, NULL);

    g_assert(message && message->kind >= KS_COMPILE_KEYED && process->job);
    const struct ks_compile_result *result = message->body;
    if (message->kind == KS_COMPILE_KEYED)
        compile_or_park(process, result->artifact.id);
    else
        settle(process, result);
}

/* A run-time compiler takes its process with it. */
static void on_process_exit(void *owner, int wait_status)
{
    struct process *process = owner;
    g_autofree char *output = ks_child_output(process->child);
    g_autofree char *end = ks_child_describe_exit(wait_status);
    g_autofree char *cause = g_strconcat("the compiler ", end, NULL);
    g_autofree char *log = g_strconcat(cause, "\n", output, NULL);
    struct ks_compile_result result = {MAX(ks_verdict_of(wait_status, output), KS_CRASHED), cause,
                                       log, .is_spent = true};

    if (process->job)
        settle(process, &result);
    else
        g_ptr_array_remove(process->pool->processes, process);
}

static gboolean on_deadline(void *data)
{
    struct process *process = data;
    g_autofree char *cause =
        g_strdup_printf("the compiler took over %g s (KSWEEP_COMPILE_TIMEOUT sets the limit)",
                        process->pool->timeout_s);

    process->deadline = 0;
    settle(process, &(struct ks_compile_result){KS_REFUSED, cause, cause, .is_spent = true});
    return G_SOURCE_REMOVE;
}

static struct process *spawn_process(struct ks_pool *pool, struct ks_error *err)
{
    static const struct ks_child_options options = {.role = KS_COMPILER_ROLE};
    static const struct ks_child_events events = {on_frame, on_process_exit};
    g_autofree struct process *process = g_new0(struct process, 1);

    process->pool = pool;
    process->child = ks_child_spawn(&options, &events, process, err);
    if (!process->child)
        return NULL;
    g_ptr_array_add(pool->processes, process);
    return g_steal_pointer(&process);
}

/* A process that is free to take `job`, or NULL if the job must wait. */
static struct process *find_process(struct ks_pool *pool, const struct ks_job *job)
{
    int limit = job->kills >= KILLS_BEFORE_ALONE ? 1 : pool->limit;
    struct process *idle = NULL;
    struct ks_error err;

    if (ks_pool_running(pool) >= limit)
        return NULL;
    for (guint i = 0; i < pool->processes->len; i++) {
        struct process *process = pool->processes->pdata[i];

        if (process->job && process->job->kills >= KILLS_BEFORE_ALONE)
            return NULL;
        if (!process->job && (!idle || process->plan_frame == job->plan->frame))
            idle = process;
    }
    if (!idle && !(idle = spawn_process(pool, &err)) && !pool->processes->len)
        fail(pool, &err);
    return idle;
}

/* While one process probes a plan, the others get ready for its units. */
static void warm_up(struct ks_pool *pool, const struct ks_plan *plan)
{
    struct ks_compile_warm warm = {plan->body->arch};
    struct process *process;

    while ((int)pool->processes->len < pool->limit && (process = spawn_process(pool, NULL)))
        send_message(process, KS_COMPILE_WARM, &warm);
}

static void start_job(struct process *process, struct ks_job *job)
{
    struct ks_pool *pool = process->pool;

    process->job = job;
    process->deadline = g_timeout_add((guint)(pool->timeout_s * 1000), on_deadline, process);
    job->cuts = pool->cuts;
    if (process->plan_frame != job->plan->frame) {
        g_clear_pointer(&process->plan_frame, g_bytes_unref);
        process->plan_frame = g_bytes_ref(job->plan->frame);
        send_frame(process, process->plan_frame);
    }
    send_message(process, job->is_probe ? KS_COMPILE_PROBE : KS_COMPILE_UNIT, &job->unit);
    if (job->is_probe)
        warm_up(pool, job->plan);
}

static void start_jobs(struct ks_pool *pool)
{
    while (!pool->is_held && !pool->has_failed) {
        GQueue *queue = pool->probes.length ? &pool->probes : &pool->units;
        struct process *process = queue->length ? find_process(pool, queue->head->data) : NULL;

        if (!process)
            break;
        start_job(process, g_queue_pop_head(queue));
    }
}

static gboolean on_start(void *data)
{
    struct ks_pool *pool = data;

    pool->starter = 0;
    start_jobs(pool);
    return G_SOURCE_REMOVE;
}

/* Starting can fail, and no callback may come from within a call to the pool. */
static void start_soon(struct ks_pool *pool)
{
    if (!pool->starter)
        pool->starter = g_idle_add_full(G_PRIORITY_DEFAULT, on_start, pool, NULL);
}

static void add_job(struct ks_pool *pool, struct ks_job *job)
{
    job->cancels = pool->cancels;
    g_queue_push_tail(job->is_probe ? &pool->probes : &pool->units, job);
    start_soon(pool);
}

static void drop_unwanted_from(struct ks_pool *pool, GQueue *queue)
{
    for (guint left = queue->length; left; left--) {
        struct ks_job *job = g_queue_pop_head(queue);

        if (is_wanted(pool, job))
            g_queue_push_tail(queue, job);
        else
            ks_job_destroy(job);
    }
}

static void drop_unwanted(struct ks_pool *pool)
{
    drop_unwanted_from(pool, &pool->probes);
    drop_unwanted_from(pool, &pool->units);
}

static int read_timeout(double *timeout_s, struct ks_error *err)
{
    const char *text = g_getenv("KSWEEP_COMPILE_TIMEOUT");
    char *end = "";

    *timeout_s = text && *text ? g_ascii_strtod(text, &end) : DEFAULT_TIMEOUT_S;
    if (*end || !(*timeout_s > 0))
        return ks_fail(err, EINVAL, "KSWEEP_COMPILE_TIMEOUT must be seconds above 0, not '%s'",
                       text);
    *timeout_s = MIN(*timeout_s, G_MAXINT / 1000.0);
    return 0;
}

struct ks_pool *ks_pool_create(int jobs, const struct ks_pool_events *events, void *owner,
                               struct ks_error *err)
{
    g_autofree struct ks_pool *pool = g_new0(struct ks_pool, 1);

    if (read_timeout(&pool->timeout_s, err) < 0 || ks_scratch_open(&pool->scratch, err) < 0)
        return NULL;
    pool->events = events;
    pool->owner = owner;
    pool->jobs = pool->limit = MAX(jobs, 1);
    pool->plans = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, ks_plan_release);
    pool->processes = g_ptr_array_new_with_free_func(free_process);
    return g_steal_pointer(&pool);
}

void ks_pool_destroy(struct ks_pool *pool)
{
    if (!pool)
        return;
    g_clear_handle_id(&pool->starter, g_source_remove);
    g_ptr_array_unref(pool->processes);
    g_queue_clear_full(&pool->probes, ks_job_destroy);
    g_queue_clear_full(&pool->units, ks_job_destroy);
    g_hash_table_unref(pool->plans);
    ks_scratch_close(&pool->scratch);
    g_free(pool);
}

void ks_pool_add_plan(struct ks_pool *pool, int64_t plan, const struct ks_spec *spec,
                      const char *arch)
{
    g_autofree char *folder = g_strdup_printf("%s/%u", pool->scratch.path, ++pool->plans_added);
    struct ks_plan *old = g_hash_table_lookup(pool->plans, &plan);
    struct ks_plan *added = ks_plan_create(plan, &(struct ks_compile_plan){folder, arch, *spec});

    if (old) {
        old->is_replaced = true;
        drop_unwanted(pool);
    }
    g_hash_table_replace(pool->plans, &added->number, added);
    add_job(pool, ks_job_create(added, true, 0));
}

void ks_pool_submit(struct ks_pool *pool, int64_t plan, int64_t unit)
{
    struct ks_plan *found = g_hash_table_lookup(pool->plans, &plan);

    g_assert(found);
    add_job(pool, ks_job_create(found, false, unit));
}

void ks_pool_cancel(struct ks_pool *pool)
{
    pool->cancels++;
    drop_unwanted(pool);
}

void ks_pool_hold(struct ks_pool *pool, bool held)
{
    pool->is_held = held;
    start_soon(pool);
}

int ks_pool_running(const struct ks_pool *pool)
{
    int count = 0;

    for (guint i = 0; i < pool->processes->len; i++)
        count += ((struct process *)pool->processes->pdata[i])->job != NULL;
    return count;
}

int ks_pool_waiting(const struct ks_pool *pool)
{
    return (int)pool->units.length;
}
