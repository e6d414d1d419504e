/* Pairing the rankings of two runs. The later run is read first, so that only its failures need be
 * held while the earlier is read. */
#include "report/compare.h"

#include <inttypes.h>

#include "report/json_parts.h"
#include "util/intern.h"

/* A ranking of the later run that has no partner yet. */
struct waiting {
    struct ks_compared *compared;
    const char *sweep_hash; /* interned */
    struct ks_provenance provenance;
    GHashTable *failures; /* struct ks_broken, by name */
};

struct comparer {
    struct ks_comparison *comparison;
    int side;
    GHashTable *waiting; /* an array of struct waiting, by identity */
    struct ks_error *err;
};

static void destroy_broken(void *item)
{
    struct ks_broken *broken = item;

    g_free(broken->name);
    g_free(broken->cause);
    g_free(broken->reproduce);
    g_free(broken);
}

static void destroy_compared(void *item)
{
    struct ks_compared *compared = item;

    g_free(compared->title);
    cJSON_Delete(compared->subject);
    g_free(compared->sides[KS_BEFORE].winner);
    g_free(compared->sides[KS_AFTER].winner);
    g_ptr_array_unref(compared->broken);
    g_free(compared);
}

static void destroy_waiting(void *item)
{
    g_hash_table_unref(((struct waiting *)item)->failures);
    g_free(item);
}

static struct ks_compared *add_compared(struct ks_comparison *comparison, const ks_subject *subject)
{
    struct ks_compared compared = {.title = ks_subject_title(subject),
                                   .subject = ks_json_subject(subject),
                                   .model = subject->model,
                                   .weight = subject->stored->weight,
                                   .broken = g_ptr_array_new_with_free_func(destroy_broken)};

    g_ptr_array_add(comparison->shapes, g_memdup2(&compared, sizeof compared));
    return comparison->shapes->pdata[comparison->shapes->len - 1];
}

static struct ks_compared_side side_of(const struct ks_ranked *ranked)
{
    struct ks_compared_side side = {true, ranked->provisional != NULL};

    if (ranked->winner) {
        side.winner = ks_ranked_name(ranked, ranked->winner);
        side.timing = ranked->winner->result.outcome.timing;
    }
    return side;
}

static int trace(struct ks_store *store, const struct ks_ranked *ranked,
                 struct ks_provenance *provenance, struct ks_error *err)
{
    const struct ks_stored_ranking *stored = ranked->subject->stored;

    *provenance = (struct ks_provenance){ks_store_spec(store, stored->sweep, err),
                                         ranked->subject->model->backend,
                                         ks_pin_intern(&stored->pin), "", ""};
    if (!provenance->spec || !ranked->winner || !ranked->winner->result.device)
        return provenance->spec ? 0 : -1;
    const struct ks_stored_device *device =
        ks_store_device(store, ranked->winner->result.device, err);
    if (!device)
        return -1;
    g_autofree char *place = g_strconcat(device->worker, " ", device->address, NULL);

    provenance->driver = ks_intern(device->driver);
    provenance->device = ks_intern(place);
    return 0;
}

static GHashTable *failures_of(const struct ks_ranked *ranked)
{
    GHashTable *failures = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, destroy_broken);

    for (size_t i = ranked->counts[KS_OK]; i < ranked->row_count; i++) {
        const struct ks_outcome *outcome = &ranked->rows[i]->result.outcome;

        if (outcome->status == KS_UNSUPPORTED || outcome->status == KS_SKIPPED)
            continue;
        struct ks_broken broken = {ks_ranked_name(ranked, ranked->rows[i]),
                                   g_strdup(outcome->cause),
                                   ks_ranked_reproduce(ranked, ranked->rows[i]), outcome->status};

        g_hash_table_replace(failures, broken.name, g_memdup2(&broken, sizeof broken));
    }
    return failures;
}

static void hold(struct comparer *comparer, const char *identity, const struct ks_ranked *ranked,
                 const struct ks_provenance *provenance)
{
    GPtrArray *alike = g_hash_table_lookup(comparer->waiting, identity);
    struct waiting waiting = {add_compared(comparer->comparison, ranked->subject),
                              ks_intern(ranked->subject->stored->sweep_hash), *provenance,
                              failures_of(ranked)};

    if (!alike) {
        alike = g_ptr_array_new_with_free_func(destroy_waiting);
        g_hash_table_insert(comparer->waiting, g_strdup(identity), alike);
    }
    waiting.compared->sides[KS_AFTER] = side_of(ranked);
    g_ptr_array_add(alike, g_memdup2(&waiting, sizeof waiting));
}

static void find_broken(const struct ks_ranked *before, struct waiting *after)
{
    for (int64_t i = 0; i < before->counts[KS_OK] && g_hash_table_size(after->failures); i++) {
        g_autofree char *name = ks_ranked_name(before, before->rows[i]);
        struct ks_broken *broken = g_hash_table_lookup(after->failures, name);

        if (!broken ||
            (broken->status == KS_TIMEOUT && ks_ranked_time_us(before->rows[i]) > KS_QUICK_US))
            continue;
        g_hash_table_steal(after->failures, name);
        g_ptr_array_add(after->compared->broken, broken);
    }
}

static void pair(struct comparer *comparer, const char *identity, const struct ks_ranked *ranked,
                 const struct ks_provenance *provenance)
{
    GPtrArray *alike = g_hash_table_lookup(comparer->waiting, identity);
    guint place = 0;

    if (!alike || !alike->len) {
        add_compared(comparer->comparison, ranked->subject)->sides[KS_BEFORE] = side_of(ranked);
        return;
    }
    /* Of several sweeps of one shape, the unchanged one; or else they pair in their order. */
    for (guint i = alike->len; i-- > 0;)
        if (g_str_equal(((struct waiting *)alike->pdata[i])->sweep_hash,
                        ranked->subject->stored->sweep_hash))
            place = i;
    struct waiting *after = alike->pdata[place];

    after->compared->sides[KS_BEFORE] = side_of(ranked);
    ks_differences_add(comparer->comparison->differences, provenance, &after->provenance);
    find_broken(ranked, after);
    g_ptr_array_remove_index(alike, place);
}

static int read_ranking(void *context, const ks_subject *subject)
{
    struct comparer *comparer = context;
    struct ks_store *store = comparer->comparison->stores[comparer->side];
    g_autoptr(ks_ranked) ranked = ks_ranked_load(store, subject, comparer->err);
    g_autofree char *identity = ks_subject_identity(subject);
    struct ks_provenance provenance;

    if (!ranked || trace(store, ranked, &provenance, comparer->err) < 0)
        return -1;
    (comparer->side == KS_AFTER ? hold : pair)(comparer, identity, ranked, &provenance);
    return 0;
}

/* A check that compared nothing must not pass. */
static int check_overlap(const struct ks_comparison *comparison, struct ks_error *err)
{
    g_autoptr(GString) examples = g_string_new(NULL);
    const int64_t *counts = comparison->counts;

    if (counts[KS_CHANGE_ADDED] + counts[KS_CHANGE_REMOVED] < comparison->shapes->len)
        return 0;
    for (int side = 0; side < KS_SIDES; side++) {
        const struct ks_compared *example = NULL;

        for (guint i = 0; i < comparison->shapes->len && !example; i++)
            if (((struct ks_compared *)comparison->shapes->pdata[i])->sides[side].is_present)
                example = comparison->shapes->pdata[i];
        g_string_append_printf(examples, "\n  %s has ",
                               *ks_store_folders(comparison->stores[side]));
        if (example)
            g_string_append_printf(examples, "%s on %s (%s, %" PRId64 " units)", example->title,
                                   example->model->name, example->model->arch,
                                   example->model->units);
        else
            g_string_append(examples, "no rankings");
    }
    return ks_fail(
        err, EINVAL,
        "no ranking has the same family, options, shape and device model in both runs:%s",
        examples->str);
}

struct ks_comparison *ks_compare(struct ks_store *const stores[KS_SIDES],
                                 const int64_t campaigns[KS_SIDES], double noise,
                                 struct ks_error *err)
{
    g_autoptr(ks_comparison) comparison = g_new0(struct ks_comparison, 1);
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

    comparison->shapes = g_ptr_array_new_with_free_func(destroy_compared);
    comparison->totals = g_array_new(FALSE, FALSE, sizeof(struct ks_compared_total));
    comparison->differences = ks_differences_create();
    for (int side = KS_AFTER; side >= KS_BEFORE; side--) {
        struct ks_subjects *subjects = comparison->subjects[side] =
            ks_subjects_create(stores[side]);
        struct ks_stored_campaign *campaign = &comparison->campaigns[side];
        struct comparer comparer = {comparison, side, waiting, err};

        comparison->stores[side] = stores[side];
        if (ks_store_choose_campaign(stores[side], campaigns[side], campaign, NULL, err) < 0 ||
            ks_subjects_each(subjects, campaign->id, read_ranking, &comparer, err) < 0) {
            ks_error_prefix(err, "%s", *ks_store_folders(stores[side]));
            return NULL;
        }
    }
    ks_comparison_judge(comparison, noise);
    return check_overlap(comparison, err) < 0 ? NULL : g_steal_pointer(&comparison);
}

void ks_comparison_destroy(struct ks_comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->shapes);
    g_array_unref(comparison->totals);
    ks_subjects_destroy(comparison->subjects[KS_BEFORE]);
    ks_subjects_destroy(comparison->subjects[KS_AFTER]);
    ks_differences_destroy(comparison->differences);
    g_free(comparison);
}
