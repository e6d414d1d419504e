#include "worker/lane.h"

#include "util/blobs.h"

struct queued {
    struct ks_message *message;
    const struct ks_measure_lease *lease;
    GHashTable *awaited; /* blobs that have yet to arrive */
};

struct ks_lane {
    int index;
    const struct ks_lane_events *events;
    void *owner;
    struct ks_station *station;
    GQueue leases; /* struct queued; while busy, the first is being measured */
    bool is_busy, is_retired;
    GArray *outcomes; /* of the first lease, not yet passed on */
    GStringChunk *texts;
    struct ks_message *health;
};

static void free_queued(void *data)
{
    struct queued *queued = data;

    g_hash_table_unref(queued->awaited);
    ks_message_destroy(queued->message);
    g_free(queued);
}

static void pass_on(struct ks_lane *lane, const struct queued *queued, struct ks_results results)
{
    const struct ks_measure_lease *lease = queued->lease;

    results.lease = lease->lease;
    results.device = lane->index;
    results.ranking = lease->ranking;
    results.finals = lease->finals;
    results.anchor = lease->reference.instance;
    lane->events->on_results(lane->owner, &results);
}

static void flush(struct ks_lane *lane, struct ks_results results)
{
    results.outcomes = (const struct ks_outcome *)(void *)lane->outcomes->data;
    results.outcome_count = lane->outcomes->len;
    pass_on(lane, g_queue_peek_head(&lane->leases), results);
    g_array_set_size(lane->outcomes, 0);
    g_string_chunk_clear(lane->texts);
}

void ks_lane_flush(struct ks_lane *lane)
{
    if (lane->outcomes->len)
        flush(lane, (struct ks_results){0});
}

static void on_found(void *data, const struct ks_found *found)
{
    struct ks_lane *lane = data;

    lane->events->on_found(lane->owner, lane->index, found);
}

static void on_results(void *data, const struct ks_results *results)
{
    struct ks_lane *lane = data;

    for (size_t i = 0; i < results->outcome_count; i++) {
        struct ks_outcome outcome = results->outcomes[i];

        outcome.cause = g_string_chunk_insert(lane->texts, outcome.cause);
        outcome.detail = g_string_chunk_insert(lane->texts, outcome.detail);
        g_array_append_val(lane->outcomes, outcome);
    }
    if (results->last || results->reference_failed)
        flush(lane, *results);
    if (results->last) {
        lane->is_busy = false;
        free_queued(g_queue_pop_head(&lane->leases));
    }
}

static void on_health(void *data, const struct ks_health *reported)
{
    struct ks_lane *lane = data;
    struct ks_health health = *reported;

    health.device = lane->index;
    lane->is_retired = *health.fault;
    ks_message_destroy(lane->health);
    lane->health = ks_message_copy(ks_layouts[KS_HEALTH], &health);
    lane->events->on_health(lane->owner, &health);
}

struct ks_lane *ks_lane_create(enum ks_backend backend, int index,
                               const struct ks_lane_events *events, void *owner,
                               struct ks_error *err)
{
    static const struct ks_station_events station_events = {on_found, on_results, on_health};
    struct ks_lane *lane = g_new0(struct ks_lane, 1);

    lane->index = index;
    lane->events = events;
    lane->owner = owner;
    lane->outcomes = g_array_new(FALSE, FALSE, sizeof(struct ks_outcome));
    lane->texts = g_string_chunk_new(4096);
    lane->station = ks_station_create(backend, index, &station_events, lane, err);
    if (!lane->station)
        g_clear_pointer(&lane, ks_lane_destroy);
    return lane;
}

void ks_lane_destroy(struct ks_lane *lane)
{
    if (!lane)
        return;
    ks_station_destroy(lane->station);
    g_queue_clear_full(&lane->leases, free_queued);
    g_array_unref(lane->outcomes);
    g_string_chunk_free(lane->texts);
    ks_message_destroy(lane->health);
    g_free(lane);
}

void ks_lane_add_plan(struct ks_lane *lane, const struct ks_plan_notice *plan)
{
    ks_station_add_plan(lane->station, plan);
}

static void need(struct queued *queued, const char *blob, struct ks_downloads *downloads)
{
    if (*blob && !ks_blob_exists(blob)) {
        g_hash_table_add(queued->awaited, (char *)blob);
        ks_downloads_add(downloads, blob);
    }
}

void ks_lane_add_lease(struct ks_lane *lane, const struct ks_measure_lease *lease,
                       struct ks_downloads *downloads)
{
    struct queued *queued = g_new(struct queued, 1);

    queued->message = ks_message_copy(ks_layouts[KS_MEASURE], lease);
    queued->lease = lease = queued->message->body;
    queued->awaited = g_hash_table_new(g_str_hash, g_str_equal);
    g_queue_push_tail(&lane->leases, queued);
    need(queued, lease->support.blob, downloads);
    need(queued, lease->reference.artifact.blob, downloads);
    for (size_t i = 0; i < lease->entry_count; i++)
        need(queued, lease->entries[i].artifact.blob, downloads);
}

static void end_unbegun(struct ks_lane *lane, GList *link, const char *lost_blob)
{
    pass_on(lane, link->data, (struct ks_results){.last = true, .lost_blob = lost_blob});
    free_queued(link->data);
    g_queue_delete_link(&lane->leases, link);
}

void ks_lane_note_blob(struct ks_lane *lane, const char *blob, bool arrived)
{
    for (GList *link = lane->leases.head, *next; link; link = next) {
        next = link->next;
        if (g_hash_table_remove(((struct queued *)link->data)->awaited, blob) && !arrived)
            end_unbegun(lane, link, blob);
    }
}

void ks_lane_revoke(struct ks_lane *lane, int64_t lease)
{
    GList *link = lane->leases.head;

    while (link && ((struct queued *)link->data)->lease->lease != lease)
        link = link->next;
    if (link && link == lane->leases.head && lane->is_busy)
        ks_station_cut_short(lane->station);
    else if (link)
        end_unbegun(lane, link, "");
}

bool ks_lane_is_busy(const struct ks_lane *lane)
{
    return lane->is_busy;
}

bool ks_lane_can_start(const struct ks_lane *lane)
{
    const struct queued *first = lane->leases.head ? lane->leases.head->data : NULL;

    return first && !lane->is_busy && !lane->is_retired && !g_hash_table_size(first->awaited);
}

void ks_lane_start(struct ks_lane *lane)
{
    lane->is_busy = true;
    ks_station_measure(lane->station, ((struct queued *)g_queue_peek_head(&lane->leases))->lease);
}

void ks_lane_reset(struct ks_lane *lane)
{
    ks_lane_flush(lane);
    ks_station_reset(lane->station);
    g_queue_clear_full(&lane->leases, free_queued);
    lane->is_busy = false;
    if (lane->health)
        lane->events->on_health(lane->owner, lane->health->body);
}
