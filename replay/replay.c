#include "replay/replay.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "coordinator/search/search.h"

struct replay {
    const struct ks_replay_options *options;
    struct ks_store *store;
    const char *note; /* in place of a compiler's name */
    struct ks_hash hash;
    int64_t position; /* of the next ranking in reports */
};

/* A real search would have read this from the constraints. */
static bool supports(const void *series, size_t shape, int64_t index)
{
    return !ks_outcome_is_left_out(ks_recorded_outcome(series, index, shape));
}

/* Returns the indexes tried, in order. */
static GArray *search_series(const struct replay *replay, const struct ks_recorded_series *series)
{
    const struct ks_replay_options *options = replay->options;
    const struct ks_domain domain = {ks_family_space(series->family),
                                     (const int64_t *)(void *)series->instances->data,
                                     series->instances->len};
    size_t shapes = series->shapes->len;
    size_t goal = MIN((size_t)options->budget, domain.count);
    const struct ks_sweep sweep = {.name = ks_family_facts(series->family)->name,
                                   .shapes = (void *)series->shapes->data,
                                   .shape_count = shapes};
    g_autoptr(ks_search) search = ks_search_create(
        &domain, &(struct ks_shapes){sweep.shapes, shapes, supports, series},
        ks_lore_create(options->earlier, &sweep, &domain, (int64_t)goal), options->seed);
    g_autofree double *times = g_new(double, shapes);
    GArray *tried = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (size_t reported = 0; reported < goal;) {
        while (tried->len < MIN(reported + (size_t)options->jobs, goal)) {
            int64_t index = ks_search_next(search);

            g_array_append_val(tried, index);
        }
        for (; reported < tried->len; reported++) {
            int64_t index = g_array_index(tried, int64_t, reported);

            for (size_t shape = 0; shape < shapes; shape++)
                times[shape] = ks_recorded_us(series, index, shape);
            ks_search_report(search, index, times);
        }
    }
    return tried;
}

static int write_ranking(struct replay *replay, const struct ks_recorded_series *series,
                         const GArray *tried, struct ks_stored_ranking *ranking, size_t shape,
                         struct ks_error *err)
{
    const struct ks_standing standing = {KS_STAGE_SETTLED, tried->len, .anchor = -1, .failure = ""};

    ranking->shape = g_array_index(series->shapes, struct ks_sweep_shape, shape).json;
    ranking->weight = g_array_index(series->shapes, struct ks_sweep_shape, shape).weight;
    int64_t id = ks_store_add_ranking(replay->store, ranking, replay->position++, err);
    for (guint i = 0; id >= 0 && i < tried->len; i++) {
        int64_t index = g_array_index(tried, int64_t, i);
        struct ks_measurement result = {*ks_recorded_outcome(series, index, shape), .order = i + 1};

        result.outcome.instance = index;
        if (ks_store_append(replay->store, id, &result, err) < 0)
            return -1;
    }
    if (id < 0 || ks_store_set_standing(replay->store, id, &standing, err) < 0)
        return -1;
    return ks_store_keep(replay->store, err);
}

static int write_series(struct replay *replay, const struct ks_recorded_series *series,
                        const GArray *tried, struct ks_error *err)
{
    g_autofree char *identity = g_strdup_printf("%s %" PRId64, replay->hash.hex, replay->position);
    struct ks_stored_ranking ranking = {.pin = {replay->note, "", ""}};
    g_autofree char *text =
        g_strdup_printf("%s on %s: tried %u of %u recorded instances; nothing was run",
                        ks_family_facts(series->family)->name, series->model.name, tried->len,
                        series->instances->len);

    ranking.sweep = ks_store_add_sweep(replay->store, ks_hash_of(identity, strlen(identity)).hex,
                                       &series->spec, err);
    if (ranking.sweep < 0 ||
        (ranking.model = ks_store_add_model(replay->store, &series->model, err)) < 0)
        return -1;
    for (size_t shape = 0; shape < series->shapes->len; shape++)
        if (write_ranking(replay, series, tried, &ranking, shape, err) < 0)
            return -1;
    replay->options->say(text);
    return 0;
}

static bool is_read_from(const struct ks_recording *recording, const char *folder)
{
    struct stat source, other;

    return recording->store && stat(*ks_store_folders(recording->store), &source) == 0 &&
           stat(folder, &other) == 0 && source.st_dev == other.st_dev &&
           source.st_ino == other.st_ino;
}

/* The store is opened last, as it has to be kept alive while it is open. */
struct ks_store *ks_replay(const struct ks_recording *recording,
                           const struct ks_replay_options *options, struct ks_error *err)
{
    g_autofree char *name = g_path_get_basename(options->path);
    g_autofree char *note = g_strconcat(KS_RECORDED_PREFIX, name, NULL);
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    /* Each replay is a campaign of its own, so that two in one store never mix. */
    struct replay replay = {options, NULL, note, ks_hash_random()};

    if (is_read_from(recording, options->out)) {
        ks_error_set(err, EINVAL,
                     "a replay into %s would hide the campaign that it reads; choose another --out",
                     options->out);
        return NULL;
    }
    for (guint i = 0; i < recording->series->len; i++) {
        const struct ks_recorded_series *series = recording->series->pdata[i];

        g_ptr_array_add(orders, options->budget ? search_series(&replay, series)
                                                : g_array_ref(series->instances));
    }

    g_autoptr(ks_store) store = replay.store = ks_store_open(options->out, err);
    if (!store ||
        ks_store_begin_campaign(store, replay.hash.hex, options->path, options->seed, err) < 0)
        return NULL;
    for (guint i = 0; i < recording->series->len; i++)
        if (write_series(&replay, recording->series->pdata[i], orders->pdata[i], err) < 0)
            return NULL;
    return ks_store_commit(store, err) < 0 ? NULL : g_steal_pointer(&store);
}
