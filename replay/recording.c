#include "replay/recording.h"

#include "coordinator/search/earlier.h"
#include "store/merge.h"
#include "util/order.h"

static void destroy_series(void *data)
{
    struct ks_recorded_series *series = data;

    ks_family_destroy(series->family);
    g_array_unref(series->shapes);
    g_array_unref(series->instances);
    g_ptr_array_unref(series->outcomes);
    g_free(series);
}

struct ks_recorded_series *ks_recording_add_series(struct ks_recording *recording,
                                                   const struct ks_spec *spec,
                                                   const struct ks_model *model,
                                                   struct ks_error *err)
{
    struct ks_target target;
    struct ks_family *family =
        ks_target_parse(model->arch, &target, err) < 0 ? NULL : ks_family_open(spec, &target, err);

    if (!family)
        return NULL;
    struct ks_recorded_series *series = g_new(struct ks_recorded_series, 1);
    *series = (struct ks_recorded_series){
        *spec,
        *model,
        family,
        g_array_new(FALSE, FALSE, sizeof(struct ks_sweep_shape)),
        g_array_new(FALSE, FALSE, sizeof(int64_t)),
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
    g_ptr_array_add(recording->series, series);
    return series;
}

void ks_recording_add_shape(struct ks_recording *recording, struct ks_recorded_series *series,
                            const char *json, double weight)
{
    struct ks_sweep_shape shape = {g_string_chunk_insert(recording->texts, json), .weight = weight};

    g_array_append_val(series->shapes, shape);
    g_ptr_array_add(series->outcomes, g_hash_table_new_full(NULL, NULL, NULL, g_free));
}

void ks_recording_add_outcome(struct ks_recording *recording, struct ks_recorded_series *series,
                              const struct ks_outcome *outcome)
{
    struct ks_outcome *copy = g_memdup2(outcome, sizeof *outcome);

    copy->cause = g_string_chunk_insert_const(recording->texts, outcome->cause);
    copy->detail = g_string_chunk_insert_const(recording->texts, outcome->detail);
    g_hash_table_insert(series->outcomes->pdata[series->outcomes->len - 1],
                        GSIZE_TO_POINTER(outcome->instance), copy);
    g_array_append_val(series->instances, outcome->instance);
}

const struct ks_outcome *ks_recorded_outcome(const struct ks_recorded_series *series, int64_t index,
                                             size_t shape)
{
    static const struct ks_outcome missing = {.status = KS_SKIPPED,
                                              .cause = "the recording has no result for it",
                                              .detail = "",
                                              .resources = {-1, -1, -1}};
    const struct ks_outcome *outcome =
        g_hash_table_lookup(series->outcomes->pdata[shape], GSIZE_TO_POINTER(index));

    return outcome ? outcome : &missing;
}

double ks_recorded_us(const struct ks_recorded_series *series, int64_t index, size_t shape)
{
    const struct ks_outcome *outcome = ks_recorded_outcome(series, index, shape);

    return outcome->status == KS_OK ? outcome->timing.median_us : 0;
}

struct reading {
    struct ks_recording *recording;
    struct ks_error *err;
    struct ks_recorded_series *series;
    int64_t sweep, model;               /* the series' */
    const struct ks_standing *standing; /* of the ranking */
};

static int read_result(void *context, const struct ks_measurement *result)
{
    struct reading *reading = context;
    struct ks_outcome outcome = result->outcome;

    if (outcome.instance < 0 ||
        outcome.instance >= ks_space_size(ks_family_space(reading->series->family)))
        return ks_fail(reading->err, EINVAL, "a result is of no instance of its family");
    ks_discount(&outcome, reading->standing, reading->recording->texts);
    ks_recording_add_outcome(reading->recording, reading->series, &outcome);
    return 0;
}

static int read_ranking(void *context, const struct ks_stored_ranking *ranking)
{
    struct reading *reading = context;
    struct ks_store *store = reading->recording->store;

    if (!reading->series || ranking->sweep != reading->sweep || ranking->model != reading->model) {
        const struct ks_spec *spec = ks_store_spec(store, ranking->sweep, reading->err);
        const struct ks_model *model =
            spec ? ks_store_model(store, ranking->model, reading->err) : NULL;

        if (!model || !(reading->series =
                            ks_recording_add_series(reading->recording, spec, model, reading->err)))
            return -1;
        reading->sweep = ranking->sweep;
        reading->model = ranking->model;
    }
    reading->standing = &ranking->standing;
    ks_recording_add_shape(reading->recording, reading->series, ranking->shape, ranking->weight);
    return ks_store_each_result(store, ranking->id, read_result, reading, reading->err);
}

static int read_store(struct ks_recording *recording, const char *folder, struct ks_error *err)
{
    struct reading reading = {recording, err};
    struct ks_stored_campaign latest;

    recording->store = ks_store_snapshot(folder, err);
    if (!recording->store || ks_store_choose_campaign(recording->store, 0, &latest, NULL, err) < 0)
        return -1;
    return ks_store_each_ranking(recording->store, latest.id, read_ranking, &reading, err);
}

static void sort_and_drop_repeats(GArray *indexes)
{
    int64_t *items = (int64_t *)(void *)indexes->data;
    guint kept = 0;

    g_array_sort(indexes, ks_order_integers);
    for (guint i = 0; i < indexes->len; i++)
        if (!kept || items[i] != items[kept - 1])
            items[kept++] = items[i];
    g_array_set_size(indexes, kept);
}

struct ks_recording *ks_recording_read(const char *path, struct ks_error *err)
{
    g_autoptr(ks_recording) recording = g_new0(struct ks_recording, 1);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder =
        g_str_equal(name, "ksweep.db") ? g_path_get_dirname(path) : g_strdup(path);

    recording->series = g_ptr_array_new_with_free_func(destroy_series);
    recording->texts = g_string_chunk_new(1 << 12);
    if ((g_file_test(folder, G_FILE_TEST_IS_DIR)
             ? read_store(recording, folder, err)
             : ks_recording_read_json(recording, path, err)) < 0)
        return NULL;
    for (guint i = recording->series->len; i-- > 0;) {
        struct ks_recorded_series *series = recording->series->pdata[i];

        sort_and_drop_repeats(series->instances);
        if (!series->instances->len)
            g_ptr_array_remove_index(recording->series, i);
    }
    if (recording->series->len)
        return g_steal_pointer(&recording);
    ks_error_set(err, EINVAL, "%s has no results", path);
    return NULL;
}

void ks_recording_destroy(struct ks_recording *recording)
{
    if (!recording)
        return;
    g_ptr_array_unref(recording->series);
    g_string_chunk_free(recording->texts);
    ks_store_close(recording->store);
    g_free(recording);
}

static void clear_ranking(void *ranking)
{
    g_free(((struct ks_earlier *)ranking)->times);
}

GArray *ks_recording_rankings(const struct ks_recording *recording)
{
    GArray *rankings = g_array_new(FALSE, FALSE, sizeof(struct ks_earlier));

    g_array_set_clear_func(rankings, clear_ranking);
    for (guint i = 0; i < recording->series->len; i++) {
        const struct ks_recorded_series *series = recording->series->pdata[i];

        for (size_t shape = 0; shape < series->shapes->len; shape++) {
            struct ks_earlier ranking = {
                .family = ks_family_facts(series->family)->name,
                .shape = g_array_index(series->shapes, struct ks_sweep_shape, shape).json,
                .space = ks_family_space(series->family),
                .instances = (const int64_t *)(void *)series->instances->data,
                .times = g_new(double, series->instances->len),
                .count = series->instances->len};

            for (size_t at = 0; at < ranking.count; at++)
                ranking.times[at] = ks_recorded_us(series, ranking.instances[at], shape);
            g_array_append_val(rankings, ranking);
        }
    }
    return rankings;
}
