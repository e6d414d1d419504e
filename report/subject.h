/* subject.h - what a stored ranking is of: its family and problem, opened for its device model. */
#ifndef KS_SUBJECT_H
#define KS_SUBJECT_H
#include "generator/problem.h"
#include "store/store.h"

#define KS_TOO_MANY INT64_MAX
#define KS_KEY_LENGTH 12

/* Opens each family once per model. */
struct ks_subjects;

struct ks_subjects *ks_subjects_create(struct ks_store *store);
void ks_subjects_destroy(struct ks_subjects *subjects);
typedef struct ks_subjects ks_subjects;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_subjects, ks_subjects_destroy)

typedef struct ks_subject {
    const struct ks_stored_ranking *stored;
    const struct ks_model *model;
    const struct ks_family *family;
    const struct ks_family_facts *family_facts;
    const struct ks_space *space;
    const struct ks_parameter *parameters;
    size_t parameter_count;
    int64_t *counted; /* for ks_subject_instance_count */
    bool is_recorded;
    struct ks_problem *problem;
    const struct ks_problem_facts *problem_facts;
    char key[KS_KEY_LENGTH + 1]; /* names the ranking, alike in every store that holds it */
    char *reproduce; /* with an instance's index after it, that row's command; NULL for a replay */
} ks_subject;

/* "gemm dtype=bf16", and with the shape "gemm dtype=bf16: m=16 n=64 k=64"; for g_free. */
char *ks_family_title(const struct ks_family_facts *family);
char *ks_subject_title(const ks_subject *subject);

/* What rankings share if they time the same call on the same model, whatever their sources,
 * parameters and compilers; for g_free. */
char *ks_subject_identity(const ks_subject *subject);

/* Of the space: KS_TOO_MANY past 10 million or the walk's steps, and 0 for a replay. The first call
 * walks the space. */
int64_t ks_subject_instance_count(const ks_subject *subject);

/* Open each ranking of a campaign in turn. `visit` returns -1, having set its error, to stop. */
int ks_subjects_each(struct ks_subjects *subjects, int64_t campaign,
                     int (*visit)(void *context, const ks_subject *subject), void *context,
                     struct ks_error *err);

static inline bool ks_subject_has_reference(const ks_subject *subject)
{
    return subject->family_facts->recipe.reference_entry != NULL;
}
#endif
