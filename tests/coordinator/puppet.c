#include "tests/coordinator/puppet.h"

#include <math.h>

#define FLUSH_S 0.1

struct queued {
    struct ks_message *message;
    const struct ks_measure_lease *lease;
    double arrived_s;
};

struct lane {
    GQueue leases; /* struct queued; while busy, the first is being measured */
    bool is_busy, is_cut_short, reference_failed;
    size_t next;   /* entry */
    double free_s; /* when the step in hand ends, or the last one ended */
    double flushed_s;
    GArray *outcomes;
    guint finished;                /* of them; the rest are of the step in hand */
    int64_t ranking, anchor, seed; /* what is set up */
    struct ks_health health;       /* its fault is NULL before the first check */
};

struct build {
    struct ks_built built;
    double ends_s;
};

struct puppet {
    const struct puppet_hooks *hooks;
    void *owner;
    const char *compiler;
    int64_t jobs, serial;
    GHashTable *plans;
    GArray *builds; /* in order; the first `running` have begun */
    guint running;
    GQueue outbox;
    size_t lane_count;
    struct lane lanes[];
};

struct puppet *puppet_create(int64_t jobs, size_t devices, const char *compiler,
                             const struct puppet_hooks *hooks, void *owner)
{
    struct puppet *puppet = g_malloc0(sizeof *puppet + devices * sizeof(struct lane));

    puppet->hooks = hooks;
    puppet->owner = owner;
    puppet->compiler = compiler;
    puppet->jobs = jobs;
    puppet->plans = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ks_message_destroy);
    puppet->builds = g_array_new(FALSE, FALSE, sizeof(struct build));
    puppet->lane_count = devices;
    for (size_t i = 0; i < devices; i++)
        puppet->lanes[i].outcomes = g_array_new(FALSE, FALSE, sizeof(struct ks_outcome));
    return puppet;
}

static void free_queued(void *queued)
{
    ks_message_destroy(((struct queued *)queued)->message);
    g_free(queued);
}

void puppet_destroy(struct puppet *puppet)
{
    if (!puppet)
        return;
    for (size_t i = 0; i < puppet->lane_count; i++) {
        g_queue_clear_full(&puppet->lanes[i].leases, free_queued);
        g_array_unref(puppet->lanes[i].outcomes);
    }
    g_queue_clear_full(&puppet->outbox, (GDestroyNotify)ks_message_destroy);
    g_hash_table_unref(puppet->plans);
    g_array_unref(puppet->builds);
    g_free(puppet);
}

static void deliver(struct puppet *puppet, const struct queued *queued, struct ks_results results)
{
    results.serial = ++puppet->serial;
    results.lease = queued->lease->lease;
    results.device = queued->lease->device;
    results.ranking = queued->lease->ranking;
    results.finals = queued->lease->finals;
    results.anchor = queued->lease->reference.instance;
    g_queue_push_tail(&puppet->outbox, ks_message_copy(ks_layouts[KS_RESULTS], &results));
    puppet->hooks->send(puppet->owner, KS_RESULTS, &results);
}

static void flush(struct puppet *puppet, struct lane *lane, struct ks_results results)
{
    if (!lane->finished && !results.last)
        return;
    results.outcomes = (const struct ks_outcome *)(void *)lane->outcomes->data;
    results.outcome_count = lane->finished;
    deliver(puppet, g_queue_peek_head(&lane->leases), results);
    if (lane->finished)
        g_array_remove_range(lane->outcomes, 0, lane->finished);
    lane->finished = 0;
}

static void end_lease(struct puppet *puppet, struct lane *lane, const char *lost_blob)
{
    flush(puppet, lane,
          (struct ks_results){
              .last = true, .reference_failed = lane->reference_failed, .lost_blob = lost_blob});
    free_queued(g_queue_pop_head(&lane->leases));
    lane->is_busy = lane->reference_failed = false;
}

static struct ks_outcome blank_outcome(int64_t instance)
{
    return (struct ks_outcome){.instance = instance, .cause = "", .detail = ""};
}

static void begin_lease(struct puppet *puppet, struct lane *lane, const struct queued *queued)
{
    const struct ks_measure_lease *lease = queued->lease;
    struct ks_health health = {.device = lease->device, .fault = ""};
    struct ks_outcome outcome = blank_outcome(lease->reference.instance);
    const char *lost_blob = puppet->hooks->check(puppet->owner, lease, &health);

    if (!lane->health.fault || *health.fault || health.time_us != lane->health.time_us)
        puppet->hooks->send(puppet->owner, KS_HEALTH, &health);
    lane->health = health;
    if (*health.fault || *lost_blob) {
        end_lease(puppet, lane, lost_blob);
        return;
    }
    lane->is_busy = true;
    lane->is_cut_short = false;
    lane->next = 0;
    lane->free_s = fmax(lane->free_s, queued->arrived_s);
    if (lane->ranking == lease->ranking && lane->anchor == outcome.instance &&
        lane->seed == lease->seed)
        return;
    lane->free_s += puppet->hooks->set_up(puppet->owner, lease, &outcome);
    lane->reference_failed = outcome.status != KS_OK;
    lane->ranking = lane->reference_failed || lease->finals ? 0 : lease->ranking;
    lane->anchor = outcome.instance;
    lane->seed = lease->seed;
    if (lane->reference_failed)
        g_array_append_val(lane->outcomes, outcome);
}

/* Heats take a step for each entry. Finals take one, and report either all or one that failed. */
static void begin_step(struct puppet *puppet, struct lane *lane,
                       const struct ks_measure_lease *lease)
{
    do {
        struct ks_outcome outcome = blank_outcome(lease->entries[lane->next++].instance);

        lane->free_s += puppet->hooks->run(puppet->owner, lease, &outcome);
        if (lease->finals && outcome.status != KS_OK) {
            g_array_set_size(lane->outcomes, 0);
            lane->next = lease->entry_count;
        }
        g_array_append_val(lane->outcomes, outcome);
    } while (lease->finals && lane->next < lease->entry_count);
}

static double advance_lane(struct puppet *puppet, struct lane *lane, double now_s)
{
    for (const struct queued *queued; (queued = g_queue_peek_head(&lane->leases));) {
        if (!lane->is_busy && lane->health.fault && *lane->health.fault)
            break;
        if (!lane->is_busy) {
            begin_lease(puppet, lane, queued);
            continue;
        }
        if (lane->free_s > now_s) {
            if (now_s - lane->flushed_s >= FLUSH_S) {
                flush(puppet, lane, (struct ks_results){0});
                lane->flushed_s = now_s;
            }
            return lane->free_s;
        }
        lane->finished = lane->outcomes->len;
        if (lane->reference_failed || lane->next == queued->lease->entry_count ||
            (lane->is_cut_short && lane->next))
            end_lease(puppet, lane, "");
        else
            begin_step(puppet, lane, queued->lease);
    }
    return INFINITY;
}

static double advance_builds(struct puppet *puppet, double now_s)
{
    double next_s = INFINITY;

    for (guint i = 0; i < puppet->builds->len && i < puppet->jobs;) {
        struct build *build = &g_array_index(puppet->builds, struct build, i);

        if (i == puppet->running) {
            const struct ks_message *plan =
                g_hash_table_lookup(puppet->plans, GSIZE_TO_POINTER(build->built.plan));

            build->ends_s =
                now_s + puppet->hooks->compile(puppet->owner, plan->body, &build->built);
            puppet->running++;
        }
        if (build->ends_s > now_s) {
            next_s = fmin(next_s, build->ends_s);
            i++;
            continue;
        }
        puppet->hooks->send(puppet->owner, KS_BUILT, &build->built);
        g_array_remove_index(puppet->builds, i);
        puppet->running--;
    }
    return next_s;
}

double puppet_advance(struct puppet *puppet, double now_s)
{
    double next_s = advance_builds(puppet, now_s);

    for (size_t i = 0; i < puppet->lane_count; i++)
        next_s = fmin(next_s, advance_lane(puppet, &puppet->lanes[i], now_s));
    return next_s;
}

static void begin_session(struct puppet *puppet)
{
    for (GList *link = puppet->outbox.head; link; link = link->next)
        puppet->hooks->send(puppet->owner, KS_RESULTS, ((struct ks_message *)link->data)->body);
    for (struct lane *lane = puppet->lanes; lane < puppet->lanes + puppet->lane_count; lane++) {
        flush(puppet, lane, (struct ks_results){0});
        g_queue_clear_full(&lane->leases, free_queued);
        g_array_set_size(lane->outcomes, 0);
        *lane = (struct lane){.outcomes = lane->outcomes, .health = lane->health};
        if (lane->health.fault)
            puppet->hooks->send(puppet->owner, KS_HEALTH, &lane->health);
    }
    g_array_set_size(puppet->builds, 0);
    puppet->running = 0;
}

static void take_plan(struct puppet *puppet, const struct ks_plan_notice *plan)
{
    g_hash_table_insert(puppet->plans, GSIZE_TO_POINTER(plan->plan),
                        ks_message_copy(ks_layouts[KS_PLAN], plan));
    if (puppet->jobs)
        puppet->hooks->send(puppet->owner, KS_OFFER,
                            &(struct ks_offer){plan->plan, {puppet->compiler, "-O3", ""}, ""});
}

static void take_builds(struct puppet *puppet, const struct ks_build_lease *lease)
{
    for (size_t i = 0; i < lease->unit_count; i++) {
        struct build build = {{.plan = lease->plan, .unit = lease->units[i]}};

        g_array_append_val(puppet->builds, build);
    }
}

static void take_lease(struct puppet *puppet, const struct ks_measure_lease *lease, double now_s)
{
    struct queued *queued = g_new(struct queued, 1);

    queued->message = ks_message_copy(ks_layouts[KS_MEASURE], lease);
    queued->lease = queued->message->body;
    queued->arrived_s = now_s;
    g_queue_push_tail(&puppet->lanes[lease->device].leases, queued);
}

static void revoke_lease(struct puppet *puppet, struct lane *lane, int64_t lease)
{
    GList *link = lane->leases.head;

    while (link && ((struct queued *)link->data)->lease->lease != lease)
        link = link->next;
    if (link && link == lane->leases.head && lane->is_busy) {
        lane->is_cut_short = true;
    } else if (link) {
        deliver(puppet, link->data, (struct ks_results){.last = true});
        free_queued(link->data);
        g_queue_delete_link(&lane->leases, link);
    }
}

static void take_receipt(struct puppet *puppet, int64_t receipt)
{
    const struct ks_message *oldest;

    while ((oldest = g_queue_peek_head(&puppet->outbox)) &&
           ((const struct ks_results *)oldest->body)->serial <= receipt)
        ks_message_destroy(g_queue_pop_head(&puppet->outbox));
}

void puppet_take(struct puppet *puppet, enum ks_kind kind, const void *body, double now_s)
{
    if (kind == KS_WELCOME)
        begin_session(puppet);
    else if (kind == KS_PLAN)
        take_plan(puppet, body);
    else if (kind == KS_BUILD)
        take_builds(puppet, body);
    else if (kind == KS_MEASURE)
        take_lease(puppet, body, now_s);
    else if (kind == KS_BEAT)
        take_receipt(puppet, ((const struct ks_beat *)body)->receipt);
    for (size_t i = 0; kind == KS_REVOKE && i < puppet->lane_count; i++)
        revoke_lease(puppet, &puppet->lanes[i], ((const struct ks_revoke *)body)->lease);
}

int puppet_shape(const struct ks_measure_lease *lease)
{
    return (int)g_ascii_strtoll(lease->shape + strlen("{\"n\":"), NULL, 10);
}

char *puppet_write_family(const char *folder, const struct puppet_family *family)
{
    g_autofree char *source = g_build_filename(folder, "puppet.c", NULL);
    g_autofree char *gpu_source = g_build_filename(folder, "puppet.cu", NULL);
    char *path = g_strdup_printf("%s/%s.yaml", folder, family->name);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text,
                    "name: %s\nentry: f\n%s"
                    "parameters: {variant: {min: 0, max: %d}}\n"
                    "runtime_parameters: {split: {min: 1, max: %d}}\n"
                    "arguments:\n"
                    "  - {name: y, type: fp32, shape: [n], role: out}\n"
                    "  - {name: parts, type: i32, value: split}\n"
                    "cpu: {source: puppet.c}\n"
                    "gpu: {source: puppet.cu, launch: {grid: [1], block: [64]}}\n"
                    "%s\nshapes:\n",
                    family->name, family->has_no_reference ? "" : "reference: g\n",
                    family->variants - 1, family->splits, family->extra ? family->extra : "");
    for (int n = family->first; n < family->first + family->shapes; n++)
        g_string_append_printf(text, "  - {n: %d, weight: %d}\n", n, MAX(family->weight, 1));
    if (!g_file_set_contents_full(source, "\n", -1, 0, 0666, NULL) ||
        !g_file_set_contents_full(gpu_source, "\n", -1, 0, 0666, NULL) ||
        !g_file_set_contents_full(path, text->str, -1, 0, 0666, NULL))
        g_error("cannot write in %s", folder);
    return path;
}
