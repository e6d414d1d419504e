/* T4, the results format of Kernel Tuner and KTT: one flat list, in the order of trial. */
#include <stdlib.h>

#include "report/format.h"
#include "report/json_parts.h"
#include "util/order.h"

struct t4 {
    int64_t ranking_count;
    bool has_results;
    cJSON *rankings;
    GHashTable *compile_s; /* of the ranking being written: a double for each unit */
};

static const struct failure {
    const char *invalidity;
    const char *time; /* what Kernel Tuner has in a time's place */
} failures[KS_STATUS_COUNT] = {
    [KS_OK] = {"correct"},
    [KS_WRONG] = {"correctness", "ErrorConfig"},
    [KS_COMPILE_ERROR] = {"compile", "CompilationFailedConfig"},
    [KS_UNSUPPORTED] = {"runtime", "RuntimeFailedConfig"},
    [KS_CRASH] = {"runtime", "RuntimeFailedConfig"},
    [KS_TIMEOUT] = {"timeout", "RuntimeFailedConfig"},
    [KS_SKIPPED] = {"runtime", "RuntimeFailedConfig"},
};

static struct failure failure_of(const struct ks_measurement *result)
{
    if (result->outcome.status == KS_UNSUPPORTED && !result->device)
        return (struct failure){"constraints", "InvalidConfig"};
    return failures[result->outcome.status];
}

static void *create_state(void)
{
    struct t4 *t4 = g_new0(struct t4, 1);

    t4->rankings = cJSON_CreateArray();
    t4->compile_s = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return t4;
}

static void destroy_state(void *state)
{
    struct t4 *t4 = state;

    cJSON_Delete(t4->rankings);
    g_hash_table_unref(t4->compile_s);
    g_free(t4);
}

static void survey(struct ks_report *report, const ks_subject *subject)
{
    ((struct t4 *)report->state)->ranking_count++;
}

static void begin(struct ks_report *report)
{
    (void)fputs("{\"schema_version\":\"1.0.0\",\n\"results\":[", report->out);
}

static int note_build(void *compile_s, const struct ks_stored_build *build)
{
    g_hash_table_insert(compile_s, GSIZE_TO_POINTER(build->unit),
                        g_memdup2(&build->compile_s, sizeof build->compile_s));
    return 0;
}

static cJSON *configuration_of(const struct ks_report *report, const ks_subject *subject,
                               const ks_result_facts *facts)
{
    const struct ks_family_facts *family = subject->family_facts;
    cJSON *object = ks_json_parameters(facts->space, facts->parameters);

    /* Readers take a configuration for a result's key, so no two may be equal. */
    if (((const struct t4 *)report->state)->ranking_count > 1) {
        ks_json_add_settings(object, family->options, family->option_count);
        ks_json_add_settings(object, subject->problem_facts->dims,
                             subject->problem_facts->dim_count);
        ks_json_add(object, "ksweep.ranking",
                    ks_json_value(ks_value_int(report->summary.rankings)));
    }
    return object;
}

static cJSON *times_of(const struct t4 *t4, const ks_subject *subject,
                       const struct ks_outcome *outcome)
{
    const double *compile_s = g_hash_table_lookup(
        t4->compile_s, GSIZE_TO_POINTER(ks_space_unit(subject->space, outcome->instance)));
    struct ks_value compile_ms = ks_value_float(compile_s ? 1e3 * *compile_s : 0);
    double median_ms = outcome->timing.median_us / 1e3;
    /* The schema has the first name, and Kernel Tuner the second. */
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"compilation_time", compile_ms},
        {"compilation", compile_ms},
        {"framework", ks_value_int(0)},
        {"search_algorithm", ks_value_int(0)},
        {"validation", ks_value_int(0)},
    }});

    if (outcome->status == KS_OK)
        ks_json_add(object, "runtimes", cJSON_CreateDoubleArray(&median_ms, 1));
    return object;
}

static void add_measurement(cJSON *list, const char *name, struct ks_value value, const char *unit)
{
    cJSON_AddItemToArray(list, ks_json_fields((struct ks_fields){{{"name", ks_text_field(name)},
                                                                  {"value", value},
                                                                  {"unit", ks_text_field(unit)}}}));
}

static cJSON *measurements_of(const ks_subject *subject, const struct ks_measurement *result)
{
    const struct ks_problem_facts *problem = subject->problem_facts;
    double ms = result->outcome.timing.median_us / 1e3;
    bool is_ok = result->outcome.status == KS_OK;
    cJSON *list = cJSON_CreateArray();

    add_measurement(list, "time",
                    is_ok ? ks_value_float(ms) : ks_text_field(failure_of(result).time), "ms");
    if (is_ok && problem->flops > 0)
        add_measurement(list, "GFLOP/s", ks_value_float(problem->flops / ms / 1e6), "GFLOP/s");
    if (is_ok && problem->bytes > 0)
        add_measurement(list, "GB/s", ks_value_float(problem->bytes / ms / 1e6), "GB/s");
    return list;
}

static cJSON *result_of(const struct ks_report *report, const ks_subject *subject,
                        const ks_result_facts *facts)
{
    static const char *const objectives[] = {"time"};
    const struct ks_measurement *result = &facts->row->result;
    cJSON *object = cJSON_CreateObject();

    ks_json_add(object, "configuration", configuration_of(report, subject, facts));
    ks_json_add(object, "objectives", cJSON_CreateStringArray(objectives, 1));
    ks_json_add(object, "times", times_of(report->state, subject, &result->outcome));
    ks_json_add(object, "invalidity", cJSON_CreateString(failure_of(result).invalidity));
    ks_json_add(object, "correctness", cJSON_CreateNumber(result->outcome.status == KS_OK));
    ks_json_add(object, "measurements", measurements_of(subject, result));
    if (facts->reason)
        ks_json_add(object, "reason", ks_json_value(ks_text_field(facts->reason)));
    return object;
}

static int by_order(const void *left, const void *right)
{
    const struct ks_measurement *a = &(*(struct ks_ranked_row *const *)left)->result;
    const struct ks_measurement *b = &(*(struct ks_ranked_row *const *)right)->result;

    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return KS_ORDER(a->outcome.instance, b->outcome.instance);
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    struct t4 *t4 = report->state;
    const ks_subject *subject = ranked->subject;
    struct ks_stored_build like = {subject->stored->sweep, subject->model->arch,
                                   subject->stored->pin};
    g_autofree struct ks_ranked_row **rows =
        g_memdup2(ranked->rows, ranked->row_count * sizeof(struct ks_ranked_row *));

    cJSON_AddItemToArray(t4->rankings, ks_json_freeze(ks_json_ranking(ranked)));
    if (!rows)
        return 0;
    qsort(rows, ranked->row_count, sizeof(struct ks_ranked_row *), by_order);
    g_hash_table_remove_all(t4->compile_s);
    if (ks_store_each_build(report->store, &like, note_build, t4->compile_s, err) < 0)
        return -1;
    for (size_t i = 0; i < ranked->row_count; i++) {
        g_auto(ks_result_facts) facts = {0};

        if (ks_result_facts_gather(&facts, report->store, ranked, rows[i], err) < 0)
            return -1;
        ks_json_write_members(report->out, t4->has_results ? ",\n {" : "\n {",
                              result_of(report, subject, &facts), "}");
        t4->has_results = true;
    }
    return 0;
}

static void end(struct ks_report *report)
{
    struct t4 *t4 = report->state;
    cJSON *metadata =
        ks_json_fields((struct ks_fields){{{"timeunit", ks_text_field("milliseconds")}}});

    ks_json_add(metadata, "rankings", g_steal_pointer(&t4->rankings));
    ks_json_write_members(report->out, "],\n\"metadata\":{", metadata, "}}\n");
}

const struct ks_report_format ks_report_t4 = {.name = "t4",
                                              .create_state = create_state,
                                              .survey = survey,
                                              .begin = begin,
                                              .ranking = write_ranking,
                                              .end = end,
                                              .destroy_state = destroy_state};
