#include "export/row.h"

#include <inttypes.h>

#include "export/sources.h"
#include "store/merge.h"

/* The search in one store, and what it has found. */
struct finding {
    struct ks_found_row row; /* its family is NULL until then */
    struct ks_store *store;
    struct ks_subjects *subjects;
    int64_t campaign_seed;
    struct ks_error *err;
};

static int take_result(void *context, const struct ks_measurement *result)
{
    struct ks_found_row *row = context;

    if (result->outcome.instance != row->instance)
        return 0;
    row->outcome = result->outcome;
    row->outcome.cause = ks_intern(result->outcome.cause);
    row->outcome.detail = "";
    row->seed = ks_finals_seed(row->seed, result->finals);
    return 0;
}

static int64_t unit_of(const ks_subject *subject, int64_t index)
{
    return ks_is_baseline(index) ? ks_baseline_index(ks_baseline_place(index), 0)
                                 : ks_space_unit(subject->space, index);
}

static bool has_index(const ks_subject *subject, int64_t index)
{
    return ks_family_resolve(subject->family, &index) != subject->family ||
           (index >= 0 && index < ks_space_size(subject->space));
}

static int take_id(struct finding *finding)
{
    struct ks_found_row *row = &finding->row;
    g_autoptr(GHashTable) artifacts = ks_artifacts_read(finding->store, &row->build, finding->err);

    if (!artifacts)
        return -1;
    const struct ks_artifact *built =
        g_hash_table_lookup(artifacts, GSIZE_TO_POINTER(row->build.unit));

    row->was_built = built != NULL;
    /* One that did not compile has no id, and any will do. */
    row->build.artifact.id = built ? built->id : "unit";
    return 0;
}

static int consider_ranking(void *context, const ks_subject *subject)
{
    struct finding *finding = context;
    const struct ks_stored_ranking *stored = subject->stored;
    struct ks_found_row *row = &finding->row;

    if (row->family || !g_str_has_prefix(row->label, subject->key))
        return 0;
    if (subject->is_recorded)
        return ks_fail(finding->err, EINVAL, "that row is of a replay, which has no kernels");
    if (!has_index(subject, row->instance))
        return ks_fail(finding->err, EINVAL, "%s has no instance %" PRId64,
                       subject->family_facts->name, row->instance);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autofree char *title = ks_subject_title(subject);
    int64_t anchor = stored->standing.anchor < 0 ? row->instance : stored->standing.anchor;

    ks_family_instance_name(subject->family, row->instance, name);
    *row = (struct ks_found_row){
        .label = row->label,
        .instance = row->instance,
        .seed = finding->campaign_seed,
        .anchor = anchor,
        .anchor_unit = unit_of(subject, anchor),
        .name = ks_intern(name->str),
        .title = ks_intern(title),
        .shape = ks_intern(stored->shape),
        .spec = ks_store_spec(finding->store, stored->sweep, NULL), /* the subject has read it */
        .family = subject->family,
        .model = subject->model,
        .build = {stored->sweep, subject->model->arch, ks_pin_intern(&stored->pin),
                  unit_of(subject, row->instance)},
        .outcome.status = KS_WITHDRAWN};
    if ((row->instance < 0 ? ks_store_each_baseline : ks_store_each_result)(
            finding->store, stored->id, take_result, row, finding->err) < 0)
        return -1;
    return take_id(finding);
}

static int consider_campaign(void *context, const struct ks_stored_campaign *campaign)
{
    struct finding *finding = context;

    finding->campaign_seed = campaign->seed;
    return finding->row.family ? 0
                               : ks_subjects_each(finding->subjects, campaign->id, consider_ranking,
                                                  finding, finding->err);
}

static int precedence_of(const struct ks_found_row *row)
{
    if (!row || !row->family)
        return -2;
    return row->outcome.status == KS_WITHDRAWN ? -1 : ks_status_precedence(row->outcome.status);
}

struct ks_found_row *ks_row_find(const char *const *folders, const char *label,
                                 struct ks_error *err)
{
    g_autoptr(ks_found_row) best = NULL;
    int64_t instance;

    if (strspn(label, "0123456789abcdef") != KS_KEY_LENGTH || label[KS_KEY_LENGTH] != ':' ||
        !g_ascii_string_to_signed(label + KS_KEY_LENGTH + 1, 10, INT64_MIN, INT64_MAX, &instance,
                                  NULL)) {
        ks_error_set(err, EINVAL, "--row takes KEY:INSTANCE as a report gives it, not '%s'", label);
        return NULL;
    }
    for (; *folders; folders++) {
        struct finding *finding = g_new(struct finding, 1);
        g_autoptr(ks_found_row) row = &finding->row;

        *finding =
            (struct finding){{label, instance}, ks_store_snapshot(*folders, err), .err = err};
        if (!finding->store)
            return NULL;
        finding->subjects = ks_subjects_create(finding->store);
        if (ks_store_each_campaign(finding->store, consider_campaign, finding, err) < 0)
            return NULL;
        if (precedence_of(row) > precedence_of(best)) {
            ks_found_row_destroy(best);
            best = g_steal_pointer(&row);
        }
    }
    if (!best)
        ks_error_set(err, EINVAL,
                     "no ranking there has the key %.*s; `ksweep report --format json` "
                     "gives each row's command",
                     KS_KEY_LENGTH, label);
    return g_steal_pointer(&best);
}

void ks_found_row_destroy(struct ks_found_row *row)
{
    struct finding *finding = (struct finding *)row;

    if (!row)
        return;
    ks_subjects_destroy(finding->subjects);
    ks_store_close(finding->store);
    g_free(finding);
}
