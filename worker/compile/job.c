#include "worker/compile/job.h"

#include "generator/unit.h"
#include "util/file.h"

struct ks_plan *ks_plan_create(int64_t number, const struct ks_compile_plan *body)
{
    struct ks_plan *plan = g_rc_box_new0(struct ks_plan);

    plan->number = number;
    plan->most_batched = KS_MOST_BATCHED;
    plan->message = ks_message_copy(ks_compile_layouts[KS_COMPILE_PLAN], body);
    plan->body = plan->message->body;
    plan->frame = ks_compile_encode(KS_COMPILE_PLAN, body);
    return plan;
}

static void clear_plan(void *data)
{
    struct ks_plan *plan = data;

    ks_file_remove_tree(plan->body->folder);
    ks_message_destroy(plan->message);
    g_bytes_unref(plan->frame);
}

void ks_plan_release(void *plan)
{
    g_rc_box_release_full(plan, clear_plan);
}

void ks_plan_set_toolchain(struct ks_plan *plan, const struct ks_toolchain *toolchain)
{
    struct ks_compile_plan probed = *plan->body;

    probed.toolchain = *toolchain;
    plan->has_prelude = toolchain->prelude && *toolchain->prelude;
    g_bytes_unref(plan->frame);
    plan->frame = ks_compile_encode(KS_COMPILE_PLAN, &probed);
}

struct ks_job *ks_job_create(struct ks_plan *plan, bool is_probe, int64_t unit)
{
    struct ks_job *job = g_new(struct ks_job, 1);

    *job = (struct ks_job){g_rc_box_acquire(plan), is_probe, unit, .most_batched = KS_MOST_BATCHED};
    return job;
}

void ks_job_destroy(void *job)
{
    struct ks_job *ended = job;

    g_queue_clear_full(&ended->twins, ks_job_destroy);
    ks_plan_release(ended->plan);
    g_free(ended);
}

bool ks_job_batches(const struct ks_job *job)
{
    return job->plan->has_prelude && !job->is_probe && job->unit >= 0;
}

struct ks_job *ks_jobs_find(const GQueue *jobs, const char *key)
{
    for (GList *link = jobs->head; link; link = link->next)
        if (g_str_equal(((struct ks_job *)link->data)->key.hex, key))
            return link->data;
    return NULL;
}
