/* One page that needs nothing else. Each ranking's rows are a block that is read only when it is
 * looked at. The block "index" has all that the first view needs. */
#include <inttypes.h>

#include "report/format.h"
#include "report/html_shell.h"
#include "report/html_sweep.h"
#include "report/json_results.h"

/* The rankings of one sweep, device model and pin. */
struct series {
    size_t number;
    struct ks_html_instances *instances;
};

struct page {
    cJSON *index;
    cJSON *models, *sweeps, *rankings; /* lists within it */
    int64_t model;                     /* of the last ranking */
    GHashTable *series, *built;        /* by texts that name them */
    struct ks_html_texts causes, logs, workers;
};

static void destroy_series(void *series)
{
    ks_html_instances_destroy(((struct series *)series)->instances);
    g_free(series);
}

static void *create_page(void)
{
    struct page *page = g_new0(struct page, 1);

    page->index = cJSON_CreateObject();
    ks_json_add(page->index, "models", page->models = cJSON_CreateArray());
    ks_json_add(page->index, "sweeps", page->sweeps = cJSON_CreateArray());
    ks_json_add(page->index, "rankings", page->rankings = cJSON_CreateArray());
    page->series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_series);
    page->built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ks_html_texts_init(&page->causes);
    ks_html_texts_init(&page->logs);
    ks_html_texts_init(&page->workers);
    return page;
}

static void destroy_page(void *state)
{
    struct page *page = state;

    cJSON_Delete(page->index);
    g_hash_table_destroy(page->series);
    g_hash_table_destroy(page->built);
    ks_html_texts_clear(&page->causes);
    ks_html_texts_clear(&page->logs);
    ks_html_texts_clear(&page->workers);
    g_free(page);
}

static void begin(struct ks_report *report)
{
    ks_html_write_start(report->out, report->options->edition > 0);
}

/* Rankings come by model. */
static int note_model(struct ks_report *report, const ks_subject *subject, struct ks_error *err)
{
    struct page *page = report->state;

    if (page->model == subject->stored->model)
        return 0;
    page->model = subject->stored->model;
    return cJSON_AddItemToArray(page->models, ks_html_model(report->store, subject, err)) ? 0 : -1;
}

/* Models of one architecture share their builds. */
static int write_builds(struct ks_report *report, const ks_subject *subject, const char *recipe,
                        struct ks_error *err)
{
    struct page *page = report->state;

    if (!g_hash_table_add(page->built, g_strdup(recipe)))
        return 0;
    cJSON *builds = ks_html_builds(report->store, subject, &page->workers, err);

    if (!builds)
        return -1;
    ks_html_write_block(report->out, "builds", g_hash_table_size(page->built) - 1, builds);
    return 0;
}

static struct series *find_series(struct ks_report *report, const ks_subject *subject,
                                  struct ks_error *err)
{
    struct page *page = report->state;
    const struct ks_stored_ranking *stored = subject->stored;
    g_autofree char *recipe =
        g_strdup_printf("%" PRId64 "\n%s\n%s\n%s\n%s", stored->sweep, subject->model->arch,
                        stored->pin.compiler, stored->pin.flags, stored->pin.headers);
    g_autofree char *key = g_strdup_printf("%" PRId64 "\n%s", stored->model, recipe);
    struct series *series = g_hash_table_lookup(page->series, key);

    if (series)
        return series;
    if (note_model(report, subject, err) < 0 || write_builds(report, subject, recipe, err) < 0)
        return NULL;
    cJSON *sweep = ks_html_sweep(report->store, subject, err);

    if (!sweep)
        return NULL;
    ks_json_add(sweep, "model", cJSON_CreateNumber(cJSON_GetArraySize(page->models) - 1));
    cJSON_AddItemToArray(page->sweeps, sweep);
    series = g_new(struct series, 1);
    *series = (struct series){g_hash_table_size(page->series), ks_html_instances_create()};
    g_hash_table_insert(page->series, g_steal_pointer(&key), series);
    return series;
}

/* Its name without its variant's, or NULL. */
static const char *baseline_family(const struct ks_ranked *ranked)
{
    if (!ranked->baseline)
        return NULL;
    int64_t variant = ranked->baseline->result.outcome.instance;

    return ks_family_facts(ks_family_resolve(ranked->subject->family, &variant))->name;
}

/* Make strings of the object's integers, which JavaScript would round past 53 bits. */
static cJSON *spelled_out(cJSON *object)
{
    for (cJSON *item = object ? object->child : NULL; item; item = item->next)
        if (cJSON_IsRaw(item))
            item->type ^= cJSON_Raw | cJSON_String;
    return object;
}

/* As in the JSON format, with what else the first view needs to read no rows. NULL on failure. */
static cJSON *json_ranking(struct ks_store *store, const struct ks_ranked *ranked,
                           const struct series *series, struct ks_error *err)
{
    const ks_subject *subject = ranked->subject;
    const struct ks_problem_facts *problem = subject->problem_facts;
    cJSON *best =
        ranked->winner ? ks_json_result(store, ranked, ranked->winner, err) : cJSON_CreateNull();
    cJSON *object = best ? ks_json_with_baselines(store, ranked, err) : NULL;
    struct ks_fields more = {{
        {"key", ks_text_field(subject->key)},
        {"sweep", ks_value_int((int64_t)series->number)},
        {"label", ks_text_field(problem->label)},
        {"reproduce", ks_text_field(subject->reproduce)},
        {"flops", ks_value_float(problem->flops)},
        {"bytes", ks_value_float(problem->bytes)},
        {"peak_flops", ks_value_float(ks_peak_flops(subject->model, problem->operand_bits))},
        {"baseline_family", ks_text_field(baseline_family(ranked))},
        {"noise", ks_value_float(ks_ranked_noise(ranked))},
        {"is_vast", ks_value_bool(ks_subject_instance_count(subject) == KS_TOO_MANY)},
        {"ties", ks_value_int((int64_t)ks_ranked_winner_ties(ranked))},
    }};

    if (!object) {
        cJSON_Delete(best);
        return NULL;
    }
    spelled_out(cJSON_GetObjectItem(object, "options"));
    spelled_out(cJSON_GetObjectItem(object, "shape"));
    spelled_out(cJSON_GetObjectItem(best, "parameters"));
    ks_json_add(object, "best", best);
    return ks_json_freeze(ks_json_add_settings(object, more.at, G_N_ELEMENTS(more.at)));
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    struct page *page = report->state;
    struct series *series = find_series(report, ranked->subject, err);
    cJSON *ranking = series ? json_ranking(report->store, ranked, series, err) : NULL;

    if (!ranking)
        return -1;
    cJSON_AddItemToArray(page->rankings, ranking);
    ks_html_instances_add(series->instances, ranked);
    ks_html_write_block(report->out, "rows", report->summary.rankings,
                        ks_html_rows(ranked, series->instances, &page->causes, &page->logs));
    return 0;
}

static void write_instances(void *key, void *value, void *out)
{
    struct series *series = value;

    ks_html_write_block(out, "instances", series->number,
                        ks_html_instances_finish(series->instances));
}

static void end(struct ks_report *report)
{
    struct page *page = report->state;
    struct ks_fields more = {{
        {"version", ks_text_field(KS_VERSION)},
        {"edition", ks_value_int(report->options->edition)},
        {"other_campaigns", ks_text_field(report->other_campaigns)},
        {"logs_left_out", ks_value_int(page->logs.left_out)},
        {"build_blocks", ks_value_int(g_hash_table_size(page->built))},
    }};

    g_hash_table_foreach(page->series, write_instances, report->out);
    ks_html_write_block(report->out, "causes", 0, g_steal_pointer(&page->causes.list));
    ks_html_write_block(report->out, "logs", 0, g_steal_pointer(&page->logs.list));
    ks_json_add_settings(page->index, more.at, G_N_ELEMENTS(more.at));
    ks_json_add(page->index, "campaign", spelled_out(ks_json_campaign(report->campaign)));
    ks_json_add(page->index, "counts", ks_json_counts(report->counts));
    ks_json_add(page->index, "weighted", ks_json_weighted(report->weighted));
    ks_json_add(page->index, "builders", g_steal_pointer(&page->workers.list));
    ks_html_write_block(report->out, "index", 0, g_steal_pointer(&page->index));
    ks_html_write_end(report->out);
}

const struct ks_report_format ks_report_html = {.name = "html",
                                                .create_state = create_page,
                                                .begin = begin,
                                                .ranking = write_ranking,
                                                .end = end,
                                                .destroy_state = destroy_page};
