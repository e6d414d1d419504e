#include "report/subject.h"

#include <inttypes.h>

struct ks_subjects {
    struct ks_store *store;
    GHashTable *families; /* by "SWEEP MODEL" */
};

static void destroy_family(void *family)
{
    ks_family_destroy(family);
}

struct ks_subjects *ks_subjects_create(struct ks_store *store)
{
    struct ks_subjects *subjects = g_new(struct ks_subjects, 1);

    subjects->store = store;
    subjects->families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_family);
    return subjects;
}

void ks_subjects_destroy(struct ks_subjects *subjects)
{
    if (!subjects)
        return;
    g_hash_table_destroy(subjects->families);
    g_free(subjects);
}

static const struct ks_family *find_family(struct ks_subjects *subjects,
                                           const struct ks_stored_ranking *stored,
                                           const struct ks_model *model, struct ks_error *err)
{
    g_autofree char *key = g_strdup_printf("%" PRId64 " %" PRId64, stored->sweep, stored->model);
    struct ks_family *family = g_hash_table_lookup(subjects->families, key);
    struct ks_target target;

    if (family)
        return family;
    const struct ks_spec *spec = ks_store_spec(subjects->store, stored->sweep, err);

    if (!spec || ks_target_parse(model->arch, &target, err) < 0)
        return NULL;
    family = ks_family_open(spec, &target, err);
    if (family)
        g_hash_table_insert(subjects->families, g_steal_pointer(&key), family);
    return family;
}

int ks_subject_open(struct ks_subjects *subjects, const struct ks_stored_ranking *stored,
                    ks_subject *subject, struct ks_error *err)
{
    subject->stored = stored;
    subject->model = ks_store_model(subjects->store, stored->model, err);
    if (!subject->model)
        return -1;
    subject->family = find_family(subjects, stored, subject->model, err);
    if (!subject->family)
        return ks_fail_within(err, "cannot open a stored family for %s", subject->model->name);
    subject->family_facts = ks_family_facts(subject->family);
    subject->space = ks_family_space(subject->family);
    subject->parameters = ks_space_parameters(subject->space, &subject->parameter_count);
    subject->problem = ks_problem_open(subject->family, stored->shape, subject->model->units, err);
    if (!subject->problem)
        return ks_fail_within(err, "cannot open the stored shape %s", stored->shape);
    subject->problem_facts = ks_problem_facts(subject->problem);
    return 0;
}

void ks_subject_clear(ks_subject *subject)
{
    g_clear_pointer(&subject->problem, ks_problem_destroy);
}
