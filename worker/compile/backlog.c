#include "worker/compile/backlog.h"

#include "generator/unit.h"

/* For a plan's first batches. One Composable Kernel GEMM takes about this, and each further one in
 * its batch much less. */
#define GUESSED_UNIT_BYTES ((int64_t)512 << 20)

void ks_backlog_clear(struct ks_backlog *backlog)
{
    g_queue_clear_full(&backlog->probes, ks_job_destroy);
    g_queue_clear_full(&backlog->units, ks_job_destroy);
    g_queue_clear_full(&backlog->keyed, ks_job_destroy);
}

void ks_backlog_add(struct ks_backlog *backlog, struct ks_job *job)
{
    job->cancels = backlog->cancels;
    g_queue_push_tail(job->is_probe ? &backlog->probes : &backlog->units, job);
}

bool ks_backlog_wants(const struct ks_backlog *backlog, const struct ks_job *job)
{
    return !job->plan->is_replaced && (job->is_probe || job->cancels == backlog->cancels);
}

void ks_backlog_return(struct ks_backlog *backlog, struct ks_job *job)
{
    while (job->twins.length)
        ks_backlog_return(backlog, g_queue_pop_tail(&job->twins));
    job->key = (struct ks_hash){""};
    if (ks_backlog_wants(backlog, job))
        g_queue_push_head(job->is_probe ? &backlog->probes : &backlog->units, job);
    else
        ks_job_destroy(job);
}

void ks_backlog_drop_unwanted(struct ks_backlog *backlog)
{
    GQueue *queues[] = {&backlog->probes, &backlog->units, &backlog->keyed};

    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        GQueue old = *queues[i];

        g_queue_init(queues[i]);
        while (old.length)
            ks_backlog_return(backlog, g_queue_pop_tail(&old));
    }
}

int ks_backlog_units(const struct ks_backlog *backlog)
{
    return (int)(backlog->units.length + backlog->keyed.length);
}

/* Keys take next to no time where there is a prelude, so enough to fill every batch come first. */
static GQueue *next_queue(struct ks_backlog *backlog, int limit)
{
    const struct ks_job *unit = g_queue_peek_head(&backlog->units);
    bool is_gathering =
        unit && ks_job_batches(unit) && (int)backlog->keyed.length < limit * KS_MOST_BATCHED;

    if (backlog->probes.length)
        return &backlog->probes;
    return backlog->keyed.length && !is_gathering ? &backlog->keyed : &backlog->units;
}

struct ks_job *ks_backlog_peek(struct ks_backlog *backlog, int limit)
{
    return g_queue_peek_head(next_queue(backlog, limit));
}

static int divide_up(int total, int parts)
{
    return (total + parts - 1) / parts;
}

static int fitting(const struct ks_plan *plan, int64_t share_bytes)
{
    int64_t guess = share_bytes / GUESSED_UNIT_BYTES;

    return plan->fitting ? plan->fitting : (int)CLAMP(guess, 1, KS_MOST_BATCHED);
}

static int batch_size(const struct ks_job *first, int unstarted, const struct ks_load *load)
{
    int bounds[] = {first->most_batched, first->plan->most_batched,
                    fitting(first->plan, load->share_bytes),
                    /* Every free process gets some. */
                    divide_up(unstarted, MAX(load->limit - load->compiling, 1)),
                    /* None goes on long after the others have ended. */
                    divide_up(unstarted + load->compiled_units, load->limit)};
    int size = KS_MOST_BATCHED;

    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        size = MIN(size, bounds[i]);
    return size;
}

void ks_backlog_pop(struct ks_backlog *backlog, const struct ks_load *load, GQueue *jobs)
{
    GQueue *queue = next_queue(backlog, load->limit);
    int unstarted = ks_backlog_units(backlog) + load->keying_units;
    struct ks_job *first = g_queue_pop_head(queue);
    int size = queue == &backlog->keyed ? batch_size(first, unstarted, load) : 1;

    g_queue_push_tail(jobs, first);
    for (GList *link = queue->head, *next; link && (int)jobs->length < size; link = next) {
        struct ks_job *job = link->data;

        next = link->next;
        if (job->plan == first->plan && job->most_batched == first->most_batched) {
            g_queue_delete_link(queue, link);
            g_queue_push_tail(jobs, job);
        }
    }
}

void ks_backlog_note_memory(struct ks_plan *plan, int size, int64_t peak_bytes, int64_t share_bytes)
{
    /* Memory grows less than in proportion to the size, so a small batch understates what fits. */
    int64_t scaled = size * share_bytes / peak_bytes;
    int least = peak_bytes <= share_bytes ? fitting(plan, share_bytes) : 1;

    plan->fitting = (int)CLAMP(scaled, least, KS_MOST_BATCHED);
}

void ks_backlog_split(struct ks_backlog *backlog, struct ks_job *job, int size,
                      const struct ks_compile_result *result)
{
    int half = divide_up(size, 2);

    if (result->verdict == KS_KILLED)
        job->plan->most_batched = MIN(job->plan->most_batched, half);
    else if (result->blame == KS_BLAME_SUSPECT)
        job->most_batched = 1;
    else if (result->blame == KS_BLAME_UNKNOWN)
        job->most_batched = half;
    ks_backlog_return(backlog, job);
}
