/* The functions of store.h that change rows. */
#include <inttypes.h>

#include "store/private.h"

static int change(struct ks_store *store, const char *sql, const struct ks_sql_value *values,
                  struct ks_error *err)
{
    return ks_db_write(store->db, sql, values, err) < 0 ? -1 : 0;
}

/* Run an UPDATE of the `what` whose id is the first value. */
static int update(struct ks_store *store, const char *what, const char *sql,
                  const struct ks_sql_value *values, struct ks_error *err)
{
    int changed = ks_db_write(store->db, sql, values, err);
    struct ks_error cause;

    if (changed != 0)
        return changed < 0 ? -1 : 0;
    ks_error_set(&cause, ENOENT, "the store holds no %s %" PRId64, what, values[0].integer);
    return ks_db_abandon(store->db, &cause, err);
}

/* Run `insert`, which allows for the row being there, and return the id that `find` gives. */
static int64_t add(struct ks_store *store, const char *insert, const char *find,
                   const struct ks_sql_value *values, struct ks_error *err)
{
    struct ks_error cause;
    int64_t id;

    if (change(store, insert, values, err) < 0)
        return -1;
    if (ks_db_read_int(store->db, find, values, &id, &cause) < 0)
        return ks_db_abandon(store->db, &cause, err);
    return id;
}

int64_t ks_store_begin_campaign(struct ks_store *store, const char *hash, const char *path,
                                int64_t seed, struct ks_error *err)
{
    int64_t id = add(store, "INSERT OR IGNORE INTO campaigns (hash, turn) VALUES (?1, 0)",
                     "SELECT id FROM campaigns WHERE hash = ?1", SQL_VALUES(SQL_TEXT(hash)), err);

    /* `turn` orders campaigns, since the clocks of two hosts may disagree. */
    if (id < 0 || change(store,
                         "UPDATE campaigns SET path = ?2, seed = ?3,"
                         " begun = strftime('%Y-%m-%dT%H:%M:%SZ', 'now'),"
                         " turn = (SELECT max(turn) + 1 FROM campaigns) WHERE id = ?1",
                         SQL_VALUES(SQL_INT(id), SQL_TEXT(path), SQL_INT(seed)), err) < 0)
        return -1;
    store->campaign = id;
    return id;
}

/* What a hash names never changes, so any other text there is damage. */
static int check_spec(struct ks_store *store, int64_t sweep, const struct ks_spec *spec,
                      struct ks_error *err)
{
    int64_t same = 0;

    if (ks_db_read_int(store->db, "SELECT document IS ?2 FROM sweeps WHERE id = ?1",
                       SQL_VALUES(SQL_INT(sweep), SQL_TEXT(spec->document)), &same, err) < 0)
        return -1;
    for (size_t i = 0; same && i < spec->file_count; i++)
        if (ks_db_read_int(store->db,
                           "SELECT content IS ?3 FROM files WHERE sweep = ?1 AND position = ?2",
                           SQL_VALUES(SQL_INT(sweep), SQL_INT(i), SQL_BLOB(spec->files[i].content)),
                           &same, err) < 0)
            return -1;
    return same ? 0 : ks_db_fail_damaged(store->db, err, "a family in it has changed");
}

int64_t ks_store_add_sweep(struct ks_store *store, const char *hash, const struct ks_spec *spec,
                           struct ks_error *err)
{
    int64_t id = add(store, "INSERT OR IGNORE INTO sweeps (hash, document) VALUES (?1, ?2)",
                     "SELECT id FROM sweeps WHERE hash = ?1",
                     SQL_VALUES(SQL_TEXT(hash), SQL_TEXT(spec->document)), err);

    for (size_t i = 0; id > 0 && i < spec->file_count; i++)
        if (change(store, "INSERT OR IGNORE INTO files VALUES (?1, ?2, ?3, ?4)",
                   SQL_VALUES(SQL_INT(id), SQL_INT(i), SQL_TEXT(spec->files[i].path),
                              SQL_BLOB(spec->files[i].content)),
                   err) < 0)
            return -1;
    return id < 0 || check_spec(store, id, spec, err) < 0 ? -1 : id;
}

int64_t ks_store_add_model(struct ks_store *store, const struct ks_model *model,
                           struct ks_error *err)
{
    return add(
        store,
        "INSERT OR IGNORE INTO models"
        " VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
        "SELECT id FROM models WHERE name = ?1 AND backend = ?2 AND arch = ?3 AND units = ?4",
        SQL_VALUES(SQL_TEXT(model->name), SQL_TEXT(model->backend), SQL_TEXT(model->arch),
                   SQL_INT(model->units), SQL_INT(model->memory_bytes),
                   SQL_REAL(model->peak_flops_32), SQL_REAL(model->peak_flops_16),
                   SQL_REAL(model->peak_flops_8), SQL_REAL(model->peak_bytes),
                   SQL_REAL(model->peak_margin), SQL_REAL(model->clock_mhz),
                   SQL_REAL(model->memory_clock_mhz)),
        err);
}

int64_t ks_store_add_device(struct ks_store *store, const struct ks_stored_device *device,
                            struct ks_error *err)
{
    return add(
        store,
        "INSERT OR IGNORE INTO devices VALUES (NULL, ?1, ?2, ?3, ?4, ifnull((SELECT retired"
        " FROM devices WHERE model = ?1 AND worker = ?2 AND address = ?3 ORDER BY id DESC), ''))",
        "SELECT id FROM devices WHERE model = ?1 AND worker = ?2 AND address = ?3 AND driver = ?4",
        SQL_VALUES(SQL_INT(device->model), SQL_TEXT(device->worker), SQL_TEXT(device->address),
                   SQL_TEXT(device->driver)),
        err);
}

int ks_store_retire_device(struct ks_store *store, int64_t device, const char *reason,
                           struct ks_error *err)
{
    g_hash_table_remove(store->devices, GSIZE_TO_POINTER(device));
    return update(store, "device", "UPDATE devices SET retired = ?2 WHERE id = ?1",
                  SQL_VALUES(SQL_INT(device), SQL_TEXT(reason)), err);
}

static int64_t add_pin(struct ks_store *store, const struct ks_pin *pin, struct ks_error *err)
{
    return add(store, "INSERT OR IGNORE INTO pins VALUES (NULL, ?1, ?2, ?3)",
               "SELECT id FROM pins WHERE compiler = ?1 AND flags = ?2 AND headers = ?3",
               SQL_VALUES(SQL_TEXT(pin->compiler), SQL_TEXT(pin->flags), SQL_TEXT(pin->headers)),
               err);
}

/* With the values of ks_store_add_ranking: the campaign's ranking under another pin, and the hash
 * of the campaign that keeps those of a pin. */
#define REPLACED                                                                       \
    " FROM rankings JOIN campaign_rankings ON campaign = ?5 AND ranking = rankings.id" \
    " JOIN campaigns ON campaigns.id = ?5"                                             \
    " WHERE sweep = ?1 AND model = ?2 AND shape = ?3 AND pin != ?4"
#define KEEPER(pin) "(SELECT hash FROM campaigns WHERE id = ?5) || '-' || " pin

/* Reports show campaigns, so a ranking that is in none could no longer be read. */
static int change_pin(struct ks_store *store, const struct ks_sql_value *key, struct ks_error *err)
{
    /* clang-format off */
    static const char *const steps[] = {
        "INSERT OR IGNORE INTO campaigns (hash, path, seed, begun, turn)"
        " SELECT " KEEPER("pin") ", path, seed, coalesce((SELECT"
        " strftime('%Y-%m-%dT%H:%M:%SZ', min(recorded_ms) / 1000, 'unixepoch') FROM measurements"
        " WHERE ranking = rankings.id), begun), turn - 1" REPLACED,

        "INSERT OR REPLACE INTO campaign_rankings SELECT (SELECT id FROM campaigns AS keepers"
        " WHERE keepers.hash = " KEEPER("pin") "), ranking, position, weight" REPLACED,

        "DELETE FROM campaign_rankings WHERE campaign = ?5"
        " AND ranking IN (SELECT ranking" REPLACED ")",

        "DELETE FROM campaign_rankings WHERE campaign = (SELECT id FROM campaigns"
        " WHERE hash = " KEEPER("?4") ") AND ranking = (SELECT id FROM rankings"
        " WHERE sweep = ?1 AND model = ?2 AND shape = ?3 AND pin = ?4)",

        "DELETE FROM campaigns WHERE hash = " KEEPER("?4")
        " AND NOT EXISTS (SELECT 1 FROM campaign_rankings WHERE campaign = campaigns.id)"};
    /* clang-format on */

    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (change(store, steps[i], key, err) < 0)
            return -1;
    return 0;
}

int64_t ks_store_add_ranking(struct ks_store *store, const struct ks_stored_ranking *ranking,
                             int64_t position, struct ks_error *err)
{
    int64_t pin = add_pin(store, &ranking->pin, err);

    if (pin < 0)
        return -1;
    g_assert(store->campaign > 0);
    const struct ks_sql_value *key =
        SQL_VALUES(SQL_INT(ranking->sweep), SQL_INT(ranking->model), SQL_TEXT(ranking->shape),
                   SQL_INT(pin), SQL_INT(store->campaign));
    int64_t id = add(
        store, "INSERT OR IGNORE INTO rankings (sweep, model, shape, pin) VALUES (?1, ?2, ?3, ?4)",
        "SELECT id FROM rankings WHERE sweep = ?1 AND model = ?2 AND shape = ?3 AND pin = ?4", key,
        err);
    int64_t pins = 0;
    struct ks_error cause;

    if (id < 0)
        return -1;
    if (ks_db_read_int(
            store->db,
            "SELECT count(*) FROM rankings WHERE sweep = ?1 AND model = ?2 AND shape = ?3", key,
            &pins, &cause) < 0)
        return ks_db_abandon(store->db, &cause, err);
    if ((pins > 1 && store->owner && change_pin(store, key, err) < 0) ||
        change(store, "INSERT OR REPLACE INTO campaign_rankings VALUES (?1, ?2, ?3, ?4)",
               SQL_VALUES(SQL_INT(store->campaign), SQL_INT(id), SQL_INT(position),
                          SQL_REAL(ranking->weight)),
               err) < 0)
        return -1;
    return id;
}

int ks_store_set_standing(struct ks_store *store, int64_t ranking,
                          const struct ks_standing *standing, struct ks_error *err)
{
    return update(store, "ranking",
                  "UPDATE rankings SET stage = ?2, planned = ?3, finals = ?4, anchor = ?5,"
                  " failure = ?6 WHERE id = ?1",
                  SQL_VALUES(SQL_INT(ranking), SQL_INT(standing->stage), SQL_INT(standing->planned),
                             SQL_INT(standing->finals), SQL_INT(standing->anchor),
                             SQL_TEXT(standing->failure)),
                  err);
}

#define SQL_RESOURCES(resources)                                       \
    SQL_INT((resources).registers), SQL_INT((resources).shared_bytes), \
        SQL_INT((resources).spill_bytes)

static int64_t or_now(int64_t time_ms)
{
    return time_ms ? time_ms : g_get_real_time() / 1000;
}

int ks_store_append(struct ks_store *store, int64_t ranking,
                    const struct ks_measurement *measurement, struct ks_error *err)
{
    const struct ks_outcome *outcome = &measurement->outcome;
    const struct ks_timing *timing = &outcome->timing;

    if (ks_db_check_writable(store->db, err) < 0)
        return -1;
    int64_t cause = ks_texts_intern(store->texts, outcome->cause, err);
    int64_t detail = ks_texts_intern(store->texts, outcome->detail, err);

    if (cause < 0 || detail < 0)
        return -1;
    store->sequence++;
    return change(
        store,
        "INSERT INTO measurements VALUES (?1, ?2, ?3, ?4, nullif(?5, 0), nullif(?6, 0), ?7, ?8, ?9,"
        " ?10, ?11, ?12, ?13, ?14, nullif(?15, 0), ?16, ?17, ?18, ?19)",
        SQL_VALUES(SQL_INT(ranking), SQL_INT(outcome->instance), SQL_INT(store->sequence),
                   SQL_INT(outcome->status), SQL_INT(cause), SQL_INT(detail),
                   SQL_REAL(timing->median_us), SQL_REAL(timing->low_us), SQL_REAL(timing->high_us),
                   SQL_INT(timing->samples), SQL_REAL(outcome->error),
                   SQL_RESOURCES(outcome->resources), SQL_INT(measurement->device),
                   SQL_INT(measurement->order), SQL_INT(measurement->finals),
                   SQL_REAL(measurement->limit_s), SQL_INT(or_now(measurement->recorded_ms))),
        err);
}

int ks_store_withdraw(struct ks_store *store, int64_t ranking, int64_t instance, const char *reason,
                      struct ks_error *err)
{
    return ks_store_append(store, ranking,
                           &(struct ks_measurement){{instance, KS_WITHDRAWN, reason, ""}}, err);
}

int ks_store_add_build(struct ks_store *store, const struct ks_stored_build *build,
                       struct ks_error *err)
{
    const struct ks_artifact *artifact = &build->artifact;
    int64_t pin = add_pin(store, &build->pin, err);

    if (pin < 0)
        return -1;
    return change(store,
                  "INSERT OR REPLACE INTO builds"
                  " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
                  SQL_VALUES(SQL_INT(build->sweep), SQL_TEXT(build->arch), SQL_INT(pin),
                             SQL_INT(build->unit), SQL_TEXT(artifact->blob), SQL_TEXT(artifact->id),
                             SQL_TEXT(artifact->symbol), SQL_RESOURCES(artifact->resources),
                             SQL_REAL(build->compile_s), SQL_TEXT(build->worker),
                             SQL_INT(or_now(build->recorded_ms))),
                  err);
}
