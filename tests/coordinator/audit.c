#include <sqlite3.h>

#include "tests/coordinator/sim.h"
#include "util/intern.h"

struct sim_unit {
    int64_t id;
    const void *holder;
    enum { UNBUILT, FAILED, BUILT, COMMITTED } state;
    bool is_here; /* in the coordinator's cache */
};

static struct sim_unit *unit_of(struct sim *sim, const struct ks_plan_notice *plan, int64_t id)
{
    const char *blob = sim_blob(sim, plan, id);

    if (!g_hash_table_contains(sim->units, blob))
        g_hash_table_insert(sim->units, (char *)blob,
                            g_memdup2(&(struct sim_unit){id}, sizeof(struct sim_unit)));
    return g_hash_table_lookup(sim->units, blob);
}

static struct sim_unit *next_unit(GHashTableIter *iterator)
{
    gpointer unit;

    return g_hash_table_iter_next(iterator, NULL, &unit) ? unit : NULL;
}

#define EACH_UNIT(sim, unit)                         \
    GHashTableIter iterator;                         \
    g_hash_table_iter_init(&iterator, (sim)->units); \
    for (struct sim_unit *unit = next_unit(&iterator); unit; unit = next_unit(&iterator))

bool sim_has_blob(const struct sim *sim, const char *blob)
{
    const struct sim_unit *unit = g_hash_table_lookup(sim->units, blob);

    return unit && unit->is_here;
}

void sim_lose_blobs(struct sim *sim, double share)
{
    EACH_UNIT(sim, unit)
    {
        if (unit->is_here && g_rand_double(sim->random) < share)
            *unit = (struct sim_unit){unit->id, unit->holder};
    }
}

void audit_grant(struct sim *sim, const void *session, const struct ks_plan_notice *plan,
                 const struct ks_build_lease *lease)
{
    for (size_t i = 0; i < lease->unit_count; i++) {
        struct sim_unit *unit = unit_of(sim, plan, lease->units[i]);

        if (unit->holder || unit->state != UNBUILT)
            fail_msg("unit %d is compiled twice", (int)unit->id);
        unit->holder = session;
    }
}

void audit_built(struct sim *sim, const struct ks_plan_notice *plan, const struct ks_built *built)
{
    bool is_ok = built->status == KS_OK;

    *unit_of(sim, plan, built->unit) =
        (struct sim_unit){built->unit, NULL, is_ok ? BUILT : FAILED, is_ok};
}

void audit_leave(struct sim *sim, bool vanished, const void *session)
{
    EACH_UNIT(sim, unit)
    {
        if (unit->holder != session)
            continue;
        unit->holder = NULL;
        for (int i = 0; i < sim->splits && unit->id >= 0; i++)
            sim->losses[unit->id + i] += vanished;
    }
}

static gpointer key_of(int64_t ranking, int64_t instance)
{
    return GSIZE_TO_POINTER(ranking * SIM_INSTANCES + instance);
}

void audit_measure(struct sim *sim, const struct ks_measure_lease *lease)
{
    int size = (int)lease->entry_count;

    if (lease->finals)
        return;
    g_array_append_val(sim->lease_sizes, size);
    for (int i = 0; i < size; i++)
        if (g_hash_table_contains(sim->safe, key_of(lease->ranking, lease->entries[i].instance)))
            fail_msg("the acknowledged result of instance %d was lost",
                     (int)lease->entries[i].instance);
}

/* Left out are the results that may rightly be set aside: those against an anchor, those of a node
 * with a retired device, and those that a resume or a time limit has measured again. */
void audit_results(struct sim *sim, const struct sim_node *node, const struct ks_results *results)
{
    if (results->finals || results->anchor != KS_UNIT_REFERENCE || results->reference_failed ||
        sim->limits.time_limit_s || g_hash_table_contains(sim->doubted, node))
        return;
    for (size_t i = 0; i < results->outcome_count; i++) {
        gpointer key = key_of(results->ranking, results->outcomes[i].instance);

        if (results->outcomes[i].status != KS_TIMEOUT)
            g_array_append_val(sim->unsaved, key);
    }
}

void audit_notice(struct sim *sim, const struct sim_node *node, const char *text)
{
    if (!strstr(text, "is retired"))
        return;
    g_hash_table_add(sim->doubted, (gpointer)node);
    g_hash_table_remove_all(sim->safe);
    g_array_set_size(sim->unsaved, 0);
}

void audit_commit(struct sim *sim)
{
    EACH_UNIT(sim, unit)
    {
        if (unit->state == BUILT)
            unit->state = COMMITTED;
    }
    for (guint i = 0; i < sim->unsaved->len; i++)
        g_hash_table_add(sim->safe, g_array_index(sim->unsaved, gpointer, i));
    g_array_set_size(sim->unsaved, 0);
}

void audit_kill(struct sim *sim)
{
    EACH_UNIT(sim, unit)
    {
        unit->holder = NULL;
        if (unit->state != COMMITTED)
            unit->state = UNBUILT;
    }
    g_array_set_size(sim->unsaved, 0);
}

struct reading {
    struct sim *sim;
    const char *model, *shape;
    struct sim_ranking *ranking;
    struct ks_error err;
};

static int read_result(void *context, const struct ks_measurement *stored)
{
    struct reading *reading = context;
    struct sim_ranking *ranking = reading->ranking;
    const struct ks_outcome *outcome = &stored->outcome;
    struct sim_result *result = &ranking->results[outcome->instance];

    *result = (struct sim_result){
        .status = (int)outcome->status,
        .cause = ks_intern(outcome->cause),
        .us = outcome->timing.median_us,
        .order = stored->order,
        .is_finalist = stored->finals && stored->finals == ranking->standing.finals,
        .is_from_retired =
            stored->device &&
            *ks_store_device(reading->sim->store, stored->device, &reading->err)->retired};
    ranking->counts[outcome->status]++;
    if (result->is_finalist &&
        (ranking->winner < 0 || result->us < ranking->results[ranking->winner].us))
        ranking->winner = (int)outcome->instance;
    return 0;
}

static int read_ranking(void *context, const struct ks_stored_ranking *stored)
{
    struct reading *reading = context;
    struct ks_store *store = reading->sim->store;

    if (!g_str_equal(stored->shape, reading->shape) ||
        !g_str_equal(ks_store_model(store, stored->model, &reading->err)->name, reading->model))
        return 0;
    assert_false(reading->ranking->exists);
    reading->ranking->exists = true;
    reading->ranking->standing = stored->standing;
    reading->ranking->standing.failure = ks_intern(stored->standing.failure);
    return ks_store_each_result(store, stored->id, read_result, reading, &reading->err);
}

const struct sim_ranking *sim_ranking(struct sim *sim, int model, int shape)
{
    static struct sim_ranking ranking;
    struct reading reading = {sim, sim_models[model].name, test_format("{\"n\":%d}", shape),
                              &ranking};

    memset(&ranking, 0, offsetof(struct sim_ranking, results));
    ranking.winner = -1;
    for (int i = 0; i < sim->instances; i++)
        ranking.results[i] = (struct sim_result){.status = KS_WITHDRAWN, .cause = ""};
    assert_succeeds(ks_store_each_ranking(sim->store, 1, read_ranking, &reading, &reading.err),
                    reading.err);
    return &ranking;
}

int sim_true_best(const struct sim *sim, const struct sim_ranking *ranking, int shape)
{
    int best = -1;

    for (int i = 0; i < sim->instances; i++)
        if (ranking->results[i].status == KS_OK &&
            (best < 0 || sim_true_us(sim, shape, i) < sim_true_us(sim, shape, best)))
            best = i;
    return best;
}

void sim_assert_won(struct sim *sim, int model, int shape, int ok_count)
{
    const struct sim_ranking *ranking = sim_ranking(sim, model, shape);

    assert_true(ranking->exists);
    assert_string_equal(ranking->standing.failure, "");
    assert_int_equal(ranking->standing.stage, KS_STAGE_SETTLED);
    assert_int_equal(ranking->counts[KS_OK], ok_count);
    assert_int_equal(ranking->winner, sim_true_best(sim, ranking, shape));
}

struct ks_progress sim_progress(const struct sim *sim)
{
    struct ks_progress progress = {0};

    if (sim->scheduler)
        ks_scheduler_progress(sim->scheduler, &progress);
    return progress;
}

int sim_count_doubles(struct sim *sim)
{
    /* Outside the finals, a device's `ok` may only follow nothing, a withdrawal, a retry or the
     * skip of a failed shape. */
    static const char sql[] =
        "SELECT count(*) FROM (SELECT status, finals, lag(status) OVER (PARTITION BY ranking,"
        " instance ORDER BY sequence) AS earlier FROM measurements)"
        " WHERE status = 0 AND finals = 0 AND earlier NOT IN (-1, 2, 6)";
    g_autofree char *path = g_build_filename(sim->folder, "ksweep.db", NULL);
    sqlite3_stmt *query;
    sqlite3 *db;

    sim_kill_coordinator(sim, 0);
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    int count = sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(db);
    return count;
}
