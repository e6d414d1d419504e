#include "report/subject.h"

#include <inttypes.h>

#include "util/hash.h"
#include "util/quote.h"

#define MOST_COUNTED 10000000

struct ks_subjects {
    struct ks_store *store;
    GHashTable *families; /* struct opened, by "SWEEP MODEL" */
};

struct opened {
    struct ks_family *family;
    int64_t instance_count; /* -1 until it is asked for */
};

static void destroy_opened(void *opened)
{
    ks_family_destroy(((struct opened *)opened)->family);
    g_free(opened);
}

struct ks_subjects *ks_subjects_create(struct ks_store *store)
{
    struct ks_subjects *subjects = g_new(struct ks_subjects, 1);

    subjects->store = store;
    subjects->families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_opened);
    return subjects;
}

void ks_subjects_destroy(struct ks_subjects *subjects)
{
    if (!subjects)
        return;
    g_hash_table_destroy(subjects->families);
    g_free(subjects);
}

int64_t ks_subject_instance_count(const ks_subject *subject)
{
    if (subject->counted && *subject->counted < 0) {
        int64_t count = ks_space_count(subject->space, MOST_COUNTED, NULL);

        *subject->counted =
            count == KS_WALK_GAVE_UP || count > MOST_COUNTED ? KS_TOO_MANY : MAX(count, 0);
    }
    return subject->counted ? *subject->counted : 0;
}

static struct opened *find_family(struct ks_subjects *subjects,
                                  const struct ks_stored_ranking *stored,
                                  const struct ks_model *model, struct ks_error *err)
{
    g_autofree char *key = g_strdup_printf("%" PRId64 " %" PRId64, stored->sweep, stored->model);
    struct opened *opened = g_hash_table_lookup(subjects->families, key);
    struct ks_target target;

    if (opened)
        return opened;
    const struct ks_spec *spec = ks_store_spec(subjects->store, stored->sweep, err);

    if (!spec || ks_target_parse(model->arch, &target, err) < 0)
        return NULL;
    struct ks_family *family = ks_family_open(spec, &target, err);
    if (!family)
        return NULL;
    opened = g_memdup2(&(struct opened){family, -1}, sizeof *opened);
    g_hash_table_insert(subjects->families, g_steal_pointer(&key), opened);
    return opened;
}

static void set_key(ks_subject *subject)
{
    const struct ks_stored_ranking *stored = subject->stored;
    g_autofree char *identity = g_strdup_printf(
        "%s\n%s\n%s\n%" PRId64 "\n%s\n%s\n%s\n%s", stored->sweep_hash, subject->model->name,
        subject->model->arch, subject->model->units, stored->shape, stored->pin.compiler,
        stored->pin.flags, stored->pin.headers);

    g_strlcpy(subject->key, ks_hash_of(identity, strlen(identity)).hex, sizeof subject->key);
}

static char *reproduce_command(const struct ks_store *store, const char *key)
{
    GString *command = g_string_new("ksweep reproduce");

    for (const char *const *folder = ks_store_folders(store); *folder; folder++) {
        g_autofree char *operand = g_strconcat(**folder == '-' ? "./" : "", *folder, NULL);

        ks_quote(command, operand);
    }
    g_string_append_printf(command, " --row %s:", key);
    return g_string_free(command, FALSE);
}

static int open_subject(struct ks_subjects *subjects, const struct ks_stored_ranking *stored,
                        ks_subject *subject, struct ks_error *err)
{
    subject->stored = stored;
    subject->model = ks_store_model(subjects->store, stored->model, err);
    if (!subject->model)
        return -1;
    struct opened *opened = find_family(subjects, stored, subject->model, err);
    if (!opened)
        return ks_fail_within(err, "cannot open a stored family for %s", subject->model->name);
    subject->family = opened->family;
    subject->is_recorded = g_str_has_prefix(stored->pin.compiler, KS_RECORDED_PREFIX);
    /* A record's family has its parameters but not its constraints. */
    subject->counted = subject->is_recorded ? NULL : &opened->instance_count;
    subject->family_facts = ks_family_facts(subject->family);
    subject->space = ks_family_space(subject->family);
    subject->parameters = ks_space_parameters(subject->space, &subject->parameter_count);
    subject->problem = ks_problem_open(subject->family, stored->shape, subject->model->units, err);
    if (!subject->problem)
        return ks_fail_within(err, "cannot open the stored shape %s", stored->shape);
    subject->problem_facts = ks_problem_facts(subject->problem);
    set_key(subject);
    if (!subject->is_recorded)
        subject->reproduce = reproduce_command(subjects->store, subject->key);
    return 0;
}

static void clear_subject(ks_subject *subject)
{
    g_clear_pointer(&subject->problem, ks_problem_destroy);
    g_clear_pointer(&subject->reproduce, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_subject, clear_subject)

struct tour {
    struct ks_subjects *subjects;
    int (*visit)(void *context, const ks_subject *subject);
    void *context;
    struct ks_error *err;
};

static int visit_ranking(void *context, const struct ks_stored_ranking *stored)
{
    struct tour *tour = context;
    g_auto(ks_subject) subject = {0};

    if (open_subject(tour->subjects, stored, &subject, tour->err) < 0)
        return -1;
    return tour->visit(tour->context, &subject);
}

int ks_subjects_each(struct ks_subjects *subjects, int64_t campaign,
                     int (*visit)(void *context, const ks_subject *subject), void *context,
                     struct ks_error *err)
{
    return ks_store_each_ranking(subjects->store, campaign, visit_ranking,
                                 &(struct tour){subjects, visit, context, err}, err);
}

char *ks_family_title(const struct ks_family_facts *family)
{
    GString *title = g_string_new(family->name);

    for (size_t i = 0; i < family->option_count; i++) {
        g_string_append_printf(title, " %s=", family->options[i].name);
        ks_value_append(title, family->options[i].value);
    }
    return g_string_free(title, FALSE);
}

char *ks_subject_title(const ks_subject *subject)
{
    g_autofree char *family = ks_family_title(subject->family_facts);
    const char *label = subject->problem_facts->label;

    return g_strconcat(family, *label ? ": " : "", label, NULL);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_settings(GPtrArray *words, const struct ks_setting *settings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *value = ks_value_text(settings[i].value);

        g_ptr_array_add(words, g_strconcat(settings[i].name, "=", value, NULL));
    }
}

char *ks_subject_identity(const ks_subject *subject)
{
    const struct ks_family_facts *family = subject->family_facts;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    add_settings(words, family->options, family->option_count);
    add_settings(words, subject->problem_facts->named_dims, subject->problem_facts->named_count);
    g_ptr_array_sort(words, compare_texts);
    g_ptr_array_add(words, g_strdup_printf("%s\n%s\n%s\n%" PRId64 " %d", family->name,
                                           subject->model->name, subject->model->arch,
                                           subject->model->units, family->warm_cache));
    g_ptr_array_add(words, NULL);
    return g_strjoinv("\n", (char **)words->pdata);
}
