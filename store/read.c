/* The functions of store.h that read rows. */
#include "store/private.h"

#define STANDING_COLUMNS "stage, planned, finals, anchor, failure"

static struct ks_standing standing_at(const ks_query *query, int first)
{
    return (struct ks_standing){
        .stage = ks_query_int(query, first),
        .planned = ks_query_int(query, first + 1),
        .finals = ks_query_int(query, first + 2),
        .anchor = ks_query_int(query, first + 3),
        .failure = ks_query_text(query, first + 4),
    };
}

static struct ks_resources resources_at(const ks_query *query, int first)
{
    return (struct ks_resources){
        .registers = ks_query_int(query, first),
        .shared_bytes = ks_query_int(query, first + 1),
        .spill_bytes = ks_query_int(query, first + 2),
    };
}

int ks_store_each_campaign(struct ks_store *store,
                           int (*visit)(void *context, const struct ks_stored_campaign *campaign),
                           void *context, struct ks_error *err)
{
    g_auto(ks_query) query =
        ks_db_query(store->db,
                    "SELECT id, hash, path, begun, seed,"
                    " (SELECT count(*) FROM campaign_rankings WHERE campaign = campaigns.id)"
                    " FROM campaigns ORDER BY turn DESC, id DESC",
                    NULL);

    while (ks_query_next(&query)) {
        struct ks_stored_campaign campaign = {
            .id = ks_query_int(&query, 0),
            .hash = ks_query_text(&query, 1),
            .path = ks_query_text(&query, 2),
            .begun = ks_query_text(&query, 3),
            .seed = ks_query_int(&query, 4),
            .ranking_count = ks_query_int(&query, 5),
        };

        if (visit(context, &campaign) < 0)
            return -1;
    }
    return ks_query_status(&query, err);
}

int ks_store_each_ranking(struct ks_store *store, int64_t campaign,
                          int (*visit)(void *context, const struct ks_stored_ranking *ranking),
                          void *context, struct ks_error *err)
{
    g_auto(ks_query) query = ks_db_query(
        store->db,
        "SELECT ranking, sweep, model, shape, compiler, flags, headers, weight, " STANDING_COLUMNS
        ", (SELECT hash FROM sweeps WHERE sweeps.id = sweep)"
        " FROM campaign_rankings JOIN rankings ON rankings.id = ranking JOIN pins ON pins.id = pin"
        " WHERE campaign = ?1 ORDER BY model, position, ranking",
        SQL_VALUES(SQL_INT(campaign)));

    while (ks_query_next(&query)) {
        struct ks_stored_ranking ranking = {
            .id = ks_query_int(&query, 0),
            .sweep = ks_query_int(&query, 1),
            .model = ks_query_int(&query, 2),
            .shape = ks_query_text(&query, 3),
            .pin = {ks_query_text(&query, 4), ks_query_text(&query, 5), ks_query_text(&query, 6)},
            .standing = standing_at(&query, 8),
            .weight = ks_query_real(&query, 7),
            .sweep_hash = ks_query_text(&query, 13),
        };

        /* Readers add these up. */
        if (ranking.standing.planned < 0 || ranking.standing.planned > INT32_MAX)
            return ks_db_fail_damaged(store->db, err, "a ranking's size is impossible");
        if (visit(context, &ranking) < 0)
            return -1;
    }
    return ks_query_status(&query, err);
}

static int each_latest(struct ks_store *store, int64_t ranking, int64_t least, int64_t most,
                       int (*visit)(void *context, const struct ks_measurement *result),
                       void *context, struct ks_error *err)
{
    /* This is the table's own order, so nothing is sorted, and an instance's latest comes first. */
    g_auto(ks_query) query = ks_db_query(
        store->db,
        "SELECT instance, status, causes.text, details.text, median_us, low_us, high_us, samples,"
        " error, registers, shared_bytes, spill_bytes, device, chosen, finals, limit_s,"
        " recorded_ms"
        " FROM measurements LEFT JOIN texts AS causes ON causes.id = cause"
        " LEFT JOIN texts AS details ON details.id = detail"
        " WHERE ranking = ?1 AND instance BETWEEN ?2 AND ?3 ORDER BY instance, sequence DESC",
        SQL_VALUES(SQL_INT(ranking), SQL_INT(least), SQL_INT(most)));
    int64_t previous = INT64_MIN;

    while (ks_query_next(&query)) {
        int64_t instance = ks_query_int(&query, 0), status = ks_query_int(&query, 1);
        bool is_latest = instance != previous;

        previous = instance;
        if (!is_latest || status == KS_WITHDRAWN)
            continue;
        if (status < 0 || status >= KS_STATUS_COUNT)
            return ks_db_fail_damaged(store->db, err, "a measurement has an unknown status");
        struct ks_measurement result = {
            .outcome.instance = instance,
            .outcome.status = status,
            .outcome.cause = ks_query_text(&query, 2),
            .outcome.detail = ks_query_text(&query, 3),
            .outcome.timing = {ks_query_real(&query, 4), ks_query_real(&query, 5),
                               ks_query_real(&query, 6), ks_query_int(&query, 7)},
            .outcome.error = ks_query_real(&query, 8),
            .outcome.resources = resources_at(&query, 9),
            .device = ks_query_int(&query, 12),
            .order = ks_query_int(&query, 13),
            .finals = ks_query_int(&query, 14),
            .limit_s = ks_query_real(&query, 15),
            .recorded_ms = ks_query_int(&query, 16),
        };

        if (visit(context, &result) < 0)
            return -1;
    }
    return ks_query_status(&query, err);
}

int ks_store_each_result(struct ks_store *store, int64_t ranking,
                         int (*visit)(void *context, const struct ks_measurement *result),
                         void *context, struct ks_error *err)
{
    return each_latest(store, ranking, KS_FIRST_BASELINE + 1, INT64_MAX, visit, context, err);
}

int ks_store_each_baseline(struct ks_store *store, int64_t ranking,
                           int (*visit)(void *context, const struct ks_measurement *result),
                           void *context, struct ks_error *err)
{
    return each_latest(store, ranking, INT64_MIN, KS_FIRST_BASELINE, visit, context, err);
}

int ks_store_each_build(struct ks_store *store, const struct ks_stored_build *like,
                        int (*visit)(void *context, const struct ks_stored_build *build),
                        void *context, struct ks_error *err)
{
    g_auto(ks_query) query = ks_db_query(
        store->db,
        "SELECT unit, blob, id, symbol, registers, shared_bytes, spill_bytes, compile_s, worker,"
        " recorded_ms FROM builds"
        " WHERE sweep = ?1 AND arch = ?2 AND pin = (SELECT id FROM pins"
        " WHERE compiler = ?3 AND flags = ?4 AND headers = ?5) ORDER BY unit",
        SQL_VALUES(SQL_INT(like->sweep), SQL_TEXT(like->arch), SQL_TEXT(like->pin.compiler),
                   SQL_TEXT(like->pin.flags), SQL_TEXT(like->pin.headers)));

    while (ks_query_next(&query)) {
        struct ks_stored_build build = {
            .sweep = like->sweep,
            .arch = like->arch,
            .pin = like->pin,
            .unit = ks_query_int(&query, 0),
            .artifact = {ks_query_text(&query, 1), ks_query_text(&query, 2),
                         ks_query_text(&query, 3), resources_at(&query, 4)},
            .compile_s = ks_query_real(&query, 7),
            .worker = ks_query_text(&query, 8),
            .recorded_ms = ks_query_int(&query, 9),
        };

        if (visit(context, &build) < 0)
            return -1;
    }
    return ks_query_status(&query, err);
}

/* Copies that last until the store is closed. */

static const char *keep_text(struct ks_store *store, const ks_query *query, int column)
{
    return g_string_chunk_insert_const(store->strings, ks_query_text(query, column));
}

static void *keep_block(struct ks_store *store, const void *data, size_t size)
{
    void *copy = g_memdup2(data, size);

    g_ptr_array_add(store->blocks, copy);
    return copy;
}

/* A kind of record that is read once by its id, and then kept. */
struct kind {
    const char *name, *sql;
    /* Makes the record from a query that stands on its first row. */
    void *(*keep)(struct ks_store *store, ks_query *query);
};

static const void *look_up(struct ks_store *store, GHashTable *kept, const struct kind *kind,
                           int64_t id, struct ks_error *err)
{
    void *record = g_hash_table_lookup(kept, GSIZE_TO_POINTER(id));

    if (record)
        return record;
    g_auto(ks_query) query = ks_db_query(store->db, kind->sql, SQL_VALUES(SQL_INT(id)));

    if (ks_query_expect(&query, kind->name, err) < 0)
        return NULL;
    record = kind->keep(store, &query);
    if (ks_query_status(&query, err) < 0)
        return NULL;
    g_hash_table_insert(kept, GSIZE_TO_POINTER(id), record);
    return record;
}

static void *keep_spec(struct ks_store *store, ks_query *query)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct ks_file));
    struct ks_spec spec = {.document = keep_text(store, query, 0)};

    while (sqlite3_column_type(query->row, 1) != SQLITE_NULL) {
        /* As text, for the NUL that SQLite then puts after the content. */
        const char *content = ks_query_text(query, 2);
        size_t size = sqlite3_column_bytes(query->row, 2);
        struct ks_file file = {keep_text(store, query, 1),
                               {keep_block(store, content, size + 1), size}};

        g_array_append_val(files, file);
        if (!ks_query_next(query))
            break;
    }
    spec.files = keep_block(store, files->data, files->len * sizeof(struct ks_file));
    spec.file_count = files->len;
    return keep_block(store, &spec, sizeof spec);
}

const struct ks_spec *ks_store_spec(struct ks_store *store, int64_t sweep, struct ks_error *err)
{
    static const struct kind kind = {
        "sweep",
        "SELECT document, path, content FROM sweeps LEFT JOIN files ON sweep = id WHERE id = ?1"
        " ORDER BY position",
        keep_spec};

    return look_up(store, store->specs, &kind, sweep, err);
}

static void *keep_model(struct ks_store *store, ks_query *query)
{
    struct ks_model model = {
        .name = keep_text(store, query, 0),
        .backend = keep_text(store, query, 1),
        .arch = keep_text(store, query, 2),
        .units = ks_query_int(query, 3),
        .memory_bytes = ks_query_int(query, 4),
        .peak_flops_32 = ks_query_real(query, 5),
        .peak_flops_16 = ks_query_real(query, 6),
        .peak_flops_8 = ks_query_real(query, 7),
        .peak_bytes = ks_query_real(query, 8),
        .peak_margin = ks_query_real(query, 9),
        .clock_mhz = ks_query_real(query, 10),
        .memory_clock_mhz = ks_query_real(query, 11),
    };

    return keep_block(store, &model, sizeof model);
}

const struct ks_model *ks_store_model(struct ks_store *store, int64_t model, struct ks_error *err)
{
    static const struct kind kind = {
        "device model",
        "SELECT name, backend, arch, units, memory_bytes, peak_flops_32, peak_flops_16,"
        " peak_flops_8, peak_bytes, peak_margin, clock_mhz, memory_clock_mhz"
        " FROM models WHERE id = ?1",
        keep_model};

    return look_up(store, store->models, &kind, model, err);
}

static void *keep_device(struct ks_store *store, ks_query *query)
{
    struct ks_stored_device device = {
        .id = ks_query_int(query, 0),
        .model = ks_query_int(query, 1),
        .worker = keep_text(store, query, 2),
        .address = keep_text(store, query, 3),
        .driver = keep_text(store, query, 4),
        .retired = keep_text(store, query, 5),
    };

    return keep_block(store, &device, sizeof device);
}

const struct ks_stored_device *ks_store_device(struct ks_store *store, int64_t device,
                                               struct ks_error *err)
{
    static const struct kind kind = {
        "device", "SELECT id, model, worker, address, driver, retired FROM devices WHERE id = ?1",
        keep_device};

    return look_up(store, store->devices, &kind, device, err);
}

int ks_store_each_device(struct ks_store *store, int64_t model,
                         int (*visit)(void *context, const struct ks_stored_device *device),
                         void *context, struct ks_error *err)
{
    g_auto(ks_query) query =
        ks_db_query(store->db, "SELECT id FROM devices WHERE model = ?1 ORDER BY id",
                    SQL_VALUES(SQL_INT(model)));

    while (ks_query_next(&query)) {
        const struct ks_stored_device *device =
            ks_store_device(store, ks_query_int(&query, 0), err);

        if (!device || visit(context, device) < 0)
            return -1;
    }
    return ks_query_status(&query, err);
}

int ks_store_standing(struct ks_store *store, int64_t ranking, struct ks_standing *standing,
                      struct ks_error *err)
{
    g_auto(ks_query) query =
        ks_db_query(store->db, "SELECT " STANDING_COLUMNS " FROM rankings WHERE id = ?1",
                    SQL_VALUES(SQL_INT(ranking)));

    if (ks_query_expect(&query, "ranking", err) < 0)
        return -1;
    *standing = standing_at(&query, 0);
    standing->failure = g_string_chunk_insert_const(store->strings, standing->failure);
    return 0;
}
