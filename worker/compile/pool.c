#include "worker/compile/pool.h"

#include <signal.h>

#include "util/child.h"
#include "util/host.h"
#include "worker/compile/backlog.h"
#include "worker/compile/process.h"
#include "worker/compile/scratch.h"

#define DEFAULT_TIMEOUT_S 1800
#define MOST_CRASHES 2
/* A job that has been killed this often runs alone, and at twice that the pool gives up. */
#define KILLS_BEFORE_ALONE 3
/* After a kill, the number of jobs grows by one for each so many compiles. */
#define COMPILES_PER_STEP 4
/* The part of the memory that batches are sized for. Runners and the page cache need the rest. */
#define MEMORY_SHARE 0.75

struct ks_pool {
    const struct ks_pool_events *events;
    void *owner;
    struct ks_scratch scratch;
    double timeout_s;
    int jobs, limit; /* how many processes may work: at most, and at present */
    int compiles_since_step;
    int64_t share_bytes; /* the memory for each job */
    unsigned cuts, plans_added;
    bool is_held, has_failed;
    GHashTable *plans; /* by number */
    struct ks_backlog backlog;
    GPtrArray *processes;
    guint starter;
};

static void start_jobs(struct ks_pool *pool);

static void fail(struct ks_pool *pool, const struct ks_error *err)
{
    if (pool->has_failed)
        return;
    pool->has_failed = true;
    pool->events->on_failure(pool->owner, err);
}

static void report_plan(struct ks_pool *pool, struct ks_plan *plan,
                        const struct ks_compile_result *result)
{
    bool is_ready = result->verdict == KS_COMPILED;

    ks_plan_set_toolchain(plan, &result->toolchain);
    pool->events->on_plan(pool->owner, plan->number, is_ready ? &result->toolchain.pin : NULL,
                          is_ready ? NULL : result->log);
}

static void report_build(struct ks_pool *pool, const struct ks_job *job,
                         const struct ks_compile_result *result, bool is_twin)
{
    struct ks_built build = {.plan = job->plan->number,
                             .unit = job->unit,
                             .status = KS_OK,
                             .artifact = result->artifact,
                             .cause = result->cause,
                             .log = result->log,
                             .cached = result->cached || is_twin,
                             .compile_s = is_twin ? 0 : result->compile_s};

    if (result->verdict != KS_COMPILED) {
        build.status = KS_COMPILE_ERROR;
        build.artifact = (struct ks_artifact){"", "", "", {-1, -1, -1}};
    }
    if (ks_backlog_wants(&pool->backlog, job))
        pool->events->on_build(pool->owner, &build);
}

static void report(struct ks_pool *pool, struct ks_job *job, const struct ks_compile_result *result)
{
    if (!job->is_probe)
        report_build(pool, job, result, false);
    else if (ks_backlog_wants(&pool->backlog, job))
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

    ks_backlog_return(&pool->backlog, job);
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

/* A job that was compiled among `size` has ended, for now or for good. */
static void settle(struct ks_pool *pool, struct ks_job *job, int size,
                   const struct ks_compile_result *result)
{
    struct ks_error err;

    if (result->blame != KS_BLAME_FINAL)
        ks_backlog_split(&pool->backlog, job, size, result);
    else if (result->verdict == KS_KILLED)
        retry_killed(pool, job, result->cause);
    else if (result->verdict == KS_CRASHED && ++job->crashes < MOST_CRASHES)
        ks_backlog_return(&pool->backlog, job);
    else if (result->verdict == KS_BROKEN) {
        ks_backlog_return(&pool->backlog, job);
        ks_error_set(&err, EIO, "cannot go on compiling (scratch files are in %s): %s",
                     pool->scratch.path, result->log);
        fail(pool, &err);
    } else {
        if (!result->cached && pool->limit < pool->jobs &&
            ++pool->compiles_since_step % COMPILES_PER_STEP == 0)
            pool->limit++;
        if (result->peak_bytes && ks_job_batches(job))
            ks_backlog_note_memory(job->plan, size, result->peak_bytes, pool->share_bytes);
        /* First, so that no core waits for the owner. */
        start_jobs(pool);
        report(pool, job, result);
    }
}

static void on_done(void *owner, struct ks_process *process, const struct ks_compile_result *result)
{
    struct ks_pool *pool = owner;
    struct ks_job *job = ks_process_take(process);
    int size = process->batch_size;
    bool is_last = !process->jobs.length;

    if (is_last && (result->is_spent || (int)pool->processes->len > pool->limit))
        g_ptr_array_remove(pool->processes, process);
    settle(pool, job, size, result);
    if (is_last)
        start_jobs(pool);
}

static void on_lost(void *owner, struct ks_process *process, const struct ks_compile_result *result)
{
    struct ks_pool *pool = owner;
    GQueue jobs = process->jobs;
    int size = process->batch_size;

    g_queue_init(&process->jobs);
    g_ptr_array_remove(pool->processes, process);
    while (jobs.length)
        settle(pool, g_queue_pop_tail(&jobs), size, result);
    start_jobs(pool);
}

static struct ks_job *find_twin(const struct ks_pool *pool, const char *key)
{
    struct ks_job *twin = ks_jobs_find(&pool->backlog.keyed, key);

    for (guint i = 0; !twin && i < pool->processes->len; i++)
        twin = ks_jobs_find(&((struct ks_process *)pool->processes->pdata[i])->jobs, key);
    return twin;
}

static void on_keyed(void *owner, struct ks_process *process, const char *key)
{
    struct ks_pool *pool = owner;
    struct ks_job *job = process->jobs.head->data, *twin = find_twin(pool, key);

    g_strlcpy(job->key.hex, key, sizeof job->key.hex);
    if (twin)
        g_queue_push_tail(&twin->twins, ks_process_take(process));
    else if (!ks_job_batches(job))
        ks_process_start(process);
    else if (ks_backlog_wants(&pool->backlog, job))
        g_queue_push_tail(&pool->backlog.keyed, ks_process_take(process));
    else
        ks_job_destroy(ks_process_take(process));
    start_jobs(pool);
}

static struct ks_process *spawn_process(struct ks_pool *pool, struct ks_error *err)
{
    static const struct ks_process_events events = {on_keyed, on_done, on_lost};
    struct ks_process *process = ks_process_create(pool->timeout_s, &events, pool, err);

    if (process)
        g_ptr_array_add(pool->processes, process);
    return process;
}

/* A process that is free to take `job`, or NULL if the job must wait. */
static struct ks_process *find_process(struct ks_pool *pool, const struct ks_job *job)
{
    int limit = job->kills >= KILLS_BEFORE_ALONE ? 1 : pool->limit;
    struct ks_process *idle = NULL;
    struct ks_error err;

    if (ks_pool_running(pool) >= limit)
        return NULL;
    for (guint i = 0; i < pool->processes->len; i++) {
        struct ks_process *process = pool->processes->pdata[i];
        const struct ks_job *held = g_queue_peek_head(&process->jobs);

        if (held && held->kills >= KILLS_BEFORE_ALONE)
            return NULL;
        if (!held && (!idle || process->plan_frame == job->plan->frame))
            idle = process;
    }
    if (!idle && !(idle = spawn_process(pool, &err)) && !pool->processes->len)
        fail(pool, &err);
    return idle;
}

static void warm_up(struct ks_pool *pool, struct ks_compile_warm warm)
{
    struct ks_process *process;

    while ((int)pool->processes->len < pool->limit && (process = spawn_process(pool, NULL)))
        ks_process_warm(process, &warm);
}

void ks_pool_warm(struct ks_pool *pool, enum ks_backend backend)
{
    warm_up(pool, (struct ks_compile_warm){backend, .is_early = true});
}

static struct ks_load load_of(const struct ks_pool *pool)
{
    struct ks_load load = {.limit = pool->limit, .share_bytes = pool->share_bytes};

    for (guint i = 0; i < pool->processes->len; i++) {
        const struct ks_process *process = pool->processes->pdata[i];

        load.compiling += process->jobs.length && process->batch_size;
        *(process->batch_size ? &load.compiled_units : &load.keying_units) +=
            (int)process->jobs.length;
    }
    return load;
}

static void start_jobs(struct ks_pool *pool)
{
    while (!pool->is_held && !pool->has_failed) {
        struct ks_job *job = ks_backlog_peek(&pool->backlog, pool->limit);
        struct ks_process *process = job ? find_process(pool, job) : NULL;
        struct ks_target target;

        if (!process)
            break;
        struct ks_load load = load_of(pool);
        job->cuts = pool->cuts;
        ks_backlog_pop(&pool->backlog, &load, &process->jobs);
        ks_process_start(process);
        /* While one process probes a plan, the others get ready for its units. */
        if (job->is_probe && ks_target_parse(job->plan->body->arch, &target, NULL) == 0)
            warm_up(pool, (struct ks_compile_warm){target.backend});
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
    ks_backlog_add(&pool->backlog, job);
    start_soon(pool);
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
    pool->share_bytes = (int64_t)(MEMORY_SHARE * (double)ks_host_memory_bytes() / pool->jobs);
    pool->plans = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, ks_plan_release);
    pool->processes = g_ptr_array_new_with_free_func(ks_process_destroy);
    return g_steal_pointer(&pool);
}

void ks_pool_destroy(struct ks_pool *pool)
{
    if (!pool)
        return;
    g_clear_handle_id(&pool->starter, g_source_remove);
    /* All are killed first, so that they end side by side. */
    for (guint i = 0; i < pool->processes->len; i++)
        ks_child_signal(((struct ks_process *)pool->processes->pdata[i])->child, SIGKILL);
    for (guint i = 0; i < pool->processes->len; i++)
        ks_child_wait(((struct ks_process *)pool->processes->pdata[i])->child);
    g_ptr_array_unref(pool->processes);
    ks_backlog_clear(&pool->backlog);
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
        ks_backlog_drop_unwanted(&pool->backlog);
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
    pool->backlog.cancels++;
    ks_backlog_drop_unwanted(&pool->backlog);
}

void ks_pool_hold(struct ks_pool *pool, bool held)
{
    if (pool->is_held && !held)
        start_soon(pool);
    pool->is_held = held;
}

int ks_pool_running(const struct ks_pool *pool)
{
    int count = 0;

    for (guint i = 0; i < pool->processes->len; i++)
        count += ((struct ks_process *)pool->processes->pdata[i])->jobs.length > 0;
    return count;
}

int ks_pool_waiting(const struct ks_pool *pool)
{
    return ks_backlog_units(&pool->backlog);
}
