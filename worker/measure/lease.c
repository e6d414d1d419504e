#include "worker/measure/lease.h"

#include <math.h>

#include "generator/unit.h"
#include "worker/measure/contest.h"
#include "worker/measure/twin.h"
#include "worker/measure/verify.h"

/* A plain reference is often far slower than any instance. */
#define REFERENCE_TIMEOUTS 10
#define LEAST_START_S 10 /* to load a library, and for a vendor's to start */

struct job {
    struct ks_device *device;
    struct ks_shelf *shelf;
    const struct ks_measure_lease *lease;
    void (*report)(const struct ks_results *results);
    const struct ks_family *family;
    struct ks_rig *rig;
    double best_us, device_best_us;
    const char *lost_blob;
    bool out_of_memory;
};

static struct ks_outcome outcome_of(const struct ks_entry *entry, const struct ks_entrant *entrant,
                                    const struct ks_verdict *verdict)
{
    struct ks_outcome outcome = {.instance = entry->instance,
                                 .status = verdict->status,
                                 .cause = verdict->cause,
                                 .detail = verdict->detail,
                                 .error = verdict->error,
                                 .resources = entry->artifact.resources};

    for (size_t i = 0; entrant && i < entrant->call.launch_count; i++)
        if (entrant->call.launches[i].kernel == 0 && outcome.resources.shared_bytes >= 0)
            outcome.resources.shared_bytes += entrant->call.launches[i].shared_bytes;
    if (entrant && verdict->status == KS_OK)
        outcome.timing = ks_samples_timing(&entrant->samples);
    return outcome;
}

static void report_one(const struct job *job, const struct ks_entry *entry,
                       const struct ks_entrant *entrant, const struct ks_verdict *verdict)
{
    struct ks_outcome outcome = outcome_of(entry, entrant, verdict);

    if (!*job->lost_blob)
        job->report(&(struct ks_results){.outcomes = &outcome,
                                         .outcome_count = 1,
                                         .reference_failed = entry == &job->lease->reference});
    /* Only now: an instance that wrecks the process may not show it until we write. */
    ks_blame(job->device->watch, KS_PHASE_OWN, -1);
}

static double call_limit_s(const struct job *job)
{
    return ks_call_limit_s(job->lease->timeout_s, job->best_us, job->device->least_limit_s);
}

/* NULL with a verdict if the entry cannot be called, or with `lost_blob` set. */
static struct ks_entrant *enter(struct job *job, const struct ks_entry *entry,
                                struct ks_verdict *verdict)
{
    enum ks_phase phase = entry == &job->lease->reference ? KS_PHASE_REFERENCE : KS_PHASE_INSTANCE;
    struct ks_watch *watch = job->device->watch;
    struct ks_entrant *entrant = NULL;
    struct ks_kernel kernel;
    struct ks_error err;
    struct ks_recipe recipe = ks_unit_recipe(job->family, entry->instance);
    double timeout_s = job->lease->timeout_s, start_s = fmax(timeout_s, LEAST_START_S);
    /* The first call of a GPU library may have to start the vendor's runtime. */
    double limit_s = entry->instance == KS_UNIT_REFERENCE         ? REFERENCE_TIMEOUTS * timeout_s
                     : !recipe.is_library || !job->device->stream ? call_limit_s(job)
                     : recipe.is_foreign                          ? start_s
                                                                  : timeout_s;

    /* Loading a library runs its constructors. */
    ks_blame(watch, phase, entry->instance);
    ks_watch_allow(watch, start_s);
    int loaded = ks_shelf_kernel(job->shelf, &entry->artifact, recipe.is_library, &kernel, &err);
    ks_watch_allow(watch, KS_OWN_WORK_S);
    if (loaded < 0 && err.code == ENOENT)
        job->lost_blob = entry->artifact.blob;
    while (loaded == 0 &&
           !(entrant = ks_entrant_create(job->rig, entry->instance, phase, &kernel, limit_s, &err)))
        if (err.code != ENOMEM || !ks_shelf_make_room(job->shelf))
            break;
    job->out_of_memory = !entrant && err.code == ENOMEM;
    if (!entrant)
        (void)ks_verdict_fail(verdict, KS_UNSUPPORTED, "%s", err.text);
    return entrant;
}

static bool has_answer(struct job *job)
{
    const struct ks_measure_lease *lease = job->lease;
    struct ks_verdict verdict = {0};

    if (job->rig->has_answer && job->rig->seed == (uint64_t)lease->seed)
        return true;
    struct ks_entrant *reference = enter(job, &lease->reference, &verdict);
    if (!reference || ks_verify_set_answer(reference, (uint64_t)lease->seed, &verdict) < 0)
        report_one(job, &lease->reference, NULL, &verdict);
    ks_entrant_destroy(reference);
    return verdict.status == KS_OK;
}

static void hold_heat(struct job *job, const struct ks_entry *entry)
{
    struct ks_hash run = ks_twin_key(job->rig->problem, entry);
    const struct ks_outcome *twin = g_hash_table_lookup(job->rig->timed, run.hex);
    struct ks_verdict verdict = {0};

    if (twin) {
        struct ks_outcome outcome = *twin;

        outcome.instance = entry->instance;
        job->report(&(struct ks_results){.outcomes = &outcome, .outcome_count = 1});
        return;
    }
    struct ks_entrant *entrant = enter(job, entry, &verdict);
    if (entrant &&
        ks_contest_heat(entrant, call_limit_s(job), job->device_best_us, &verdict) == 0) {
        struct ks_outcome outcome = outcome_of(entry, entrant, &verdict);

        outcome.cause = outcome.detail = "";
        g_hash_table_insert(job->rig->timed, g_strdup(run.hex),
                            g_memdup2(&outcome, sizeof outcome));
        job->best_us = ks_least_known(job->best_us, outcome.timing.median_us);
        job->device_best_us = ks_least_known(job->device_best_us, outcome.timing.median_us);
    }
    report_one(job, entry, entrant, &verdict);
    ks_entrant_destroy(entrant);
}

static void hold_heats(struct job *job)
{
    for (size_t i = 0; i < job->lease->entry_count && !*job->lost_blob && has_answer(job); i++) {
        hold_heat(job, &job->lease->entries[i]);
        if (job->device->watch->cut_short)
            break;
    }
}

/* Who is to meet in the finals: the lease's instances, and each baseline's best variant. */
struct guests {
    const struct ks_entry **entries;
    size_t count;
    /* The baselines with no variant that passed: the first that failed, and why. */
    const struct ks_entry *absent[KS_MAX_BASELINES];
    struct ks_verdict excuses[KS_MAX_BASELINES];
};

/* A heat among the variants of one baseline. Returns the entry after them. */
static const struct ks_entry *invite_baseline(struct job *job, const struct ks_entry *entry,
                                              struct guests *guests)
{
    const struct ks_entry *end = job->lease->entries + job->lease->entry_count, *best = NULL;
    size_t place = ks_baseline_place(entry->instance);
    double best_us = 0;

    for (; entry < end && ks_is_baseline(entry->instance) &&
           ks_baseline_place(entry->instance) == place;
         entry++) {
        struct ks_verdict verdict = {0};

        if (*job->lost_blob || !has_answer(job))
            return NULL;
        struct ks_entrant *entrant = enter(job, entry, &verdict);
        if (entrant && ks_contest_heat(entrant, call_limit_s(job), best_us, &verdict) == 0) {
            double us = ks_samples_timing(&entrant->samples).median_us;

            best = best && best_us <= us ? best : entry;
            best_us = ks_least_known(best_us, us);
        } else if (!guests->absent[place]) {
            guests->absent[place] = entry;
            guests->excuses[place] = verdict;
        }
        ks_entrant_destroy(entrant);
    }
    if (best) {
        guests->absent[place] = NULL;
        guests->entries[guests->count++] = best;
    }
    return entry;
}

/* Returns false if the finals cannot be held. A baseline that comes first is there by itself. */
static bool invite(struct job *job, struct guests *guests)
{
    const struct ks_entry *entry = job->lease->entries, *end = entry + job->lease->entry_count;

    while (entry && entry < end)
        if (entry > job->lease->entries && ks_is_baseline(entry->instance))
            entry = invite_baseline(job, entry, guests);
        else
            guests->entries[guests->count++] = entry++;
    return entry && guests->count && !*job->lost_blob && has_answer(job);
}

/* Twins share one finalist. */
struct field {
    size_t count;
    struct ks_entrant **finalists;
    const struct ks_entry **entries;
    struct ks_verdict *verdicts;
    size_t entered; /* of the guests */
    size_t *places; /* for each of those, its finalist's */
};

/* Returns false if the last finalist could not be entered. */
static bool enter_field(struct job *job, const struct guests *guests, struct field *field)
{
    g_autofree struct ks_hash *runs = g_new(struct ks_hash, guests->count);

    for (; field->entered < guests->count; field->entered++) {
        const struct ks_entry *entry = guests->entries[field->entered];
        size_t place = 0;

        runs[field->count] = ks_twin_key(job->rig->problem, entry);
        while (!g_str_equal(runs[place].hex, runs[field->count].hex))
            place++;
        field->places[field->entered] = place;
        if (place < field->count)
            continue;
        field->entries[place] = entry;
        field->finalists[place] = enter(job, entry, &field->verdicts[place]);
        /* They come best first. Where their scratch does not fit at once, the last stay out. */
        if (!field->finalists[place])
            return place > 0 && job->out_of_memory;
        field->count++;
    }
    return true;
}

static void report_finals(struct job *job, const struct guests *guests, const struct field *field)
{
    static const struct ks_verdict crowded = {KS_UNSUPPORTED,
                                              "the device has no room for it beside the finalists"};
    g_autofree struct ks_outcome *outcomes = g_new(struct ks_outcome, job->lease->entry_count);
    size_t count = 0;

    for (size_t i = 0; i < guests->count; i++)
        if (i < field->entered)
            outcomes[count++] = outcome_of(guests->entries[i], field->finalists[field->places[i]],
                                           &field->verdicts[field->places[i]]);
        else if (ks_is_baseline(guests->entries[i]->instance))
            outcomes[count++] = outcome_of(guests->entries[i], NULL, &crowded);
    for (size_t i = 0; i < KS_MAX_BASELINES; i++)
        if (guests->absent[i])
            outcomes[count++] = outcome_of(guests->absent[i], NULL, &guests->excuses[i]);
    job->report(&(struct ks_results){.outcomes = outcomes, .outcome_count = count});
}

static void hold_finals(struct job *job)
{
    size_t most = job->lease->entry_count;
    g_autofree const struct ks_entry **invited = g_new(const struct ks_entry *, most);
    g_autofree struct ks_entrant **finalists = g_new0(struct ks_entrant *, most);
    g_autofree const struct ks_entry **entries = g_new(const struct ks_entry *, most);
    g_autofree struct ks_verdict *verdicts = g_new0(struct ks_verdict, most);
    g_autofree size_t *places = g_new(size_t, most);
    struct guests guests = {invited};
    struct field field = {0, finalists, entries, verdicts, 0, places};

    if (!invite(job, &guests))
        return;
    bool is_whole = enter_field(job, &guests, &field);
    size_t failed = is_whole
                        ? ks_contest_finals(finalists, field.count, call_limit_s(job), verdicts)
                        : field.count;
    if (!is_whole || failed < field.count)
        report_one(job, entries[failed], finalists[failed], &verdicts[failed]);
    else
        report_finals(job, &guests, &field);
    for (size_t i = 0; i < field.count; i++)
        ks_entrant_destroy(finalists[i]);
}

const char *ks_lease_measure(struct ks_device *device, struct ks_shelf *shelf,
                             const struct ks_measure_lease *lease,
                             void (*report)(const struct ks_results *results))
{
    const struct ks_family *family = ks_shelf_family(shelf, lease->plan);
    struct ks_error err;
    struct job job = {.device = device,
                      .shelf = shelf,
                      .lease = lease,
                      .report = report,
                      .family = family,
                      .rig = ks_shelf_rig(shelf, lease, &err),
                      .best_us = lease->best_us,
                      .device_best_us = lease->device_best_us,
                      .lost_blob = ""};

    /* The coordinator has seen that the shape fits an empty device. This one is not empty. */
    if (!job.rig)
        ks_device_fault(device, "%s", err.text);
    if (lease->finals)
        hold_finals(&job);
    else
        hold_heats(&job);
    ks_blame(device->watch, KS_PHASE_OWN, -1);
    if (lease->finals)
        ks_shelf_drop_rig(shelf);
    return job.lost_blob;
}
