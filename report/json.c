/* One JSON document, written a result at a time and a result to a line. */
#include <cJSON.h>
#include <inttypes.h>

#include "report/fields.h"
#include "report/format.h"

/* cJSON passes bytes that are not UTF-8 through, and no strict parser would take them. */
static cJSON *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return cJSON_CreateString(valid);
}

/* As raw digits, since cJSON's own numbers are doubles. */
static cJSON *json_integer(int64_t integer)
{
    char digits[24];

    g_snprintf(digits, sizeof digits, "%" PRId64, integer);
    return cJSON_CreateRaw(digits);
}

static cJSON *json_value(struct ks_value value)
{
    switch (value.kind) {
    case KS_VALUE_INT:
        return json_integer(value.integer);
    case KS_VALUE_FLOAT:
        return isfinite(value.real) ? cJSON_CreateNumber(value.real) : cJSON_CreateNull();
    case KS_VALUE_BOOL:
        return cJSON_CreateBool(value.integer != 0);
    case KS_VALUE_STRING:
        return json_text(value.string);
    default: {
        g_autofree char *text = ks_value_text(value);

        return json_text(text);
    }
    }
}

/* `name` must outlive `object`. */
static void add(cJSON *object, const char *name, cJSON *item)
{
    if (!cJSON_AddItemToObjectCS(object, name, item))
        g_error("out of memory");
}

static cJSON *json_settings(const struct ks_setting *settings, size_t count)
{
    cJSON *object = cJSON_CreateObject();

    for (size_t i = 0; i < count && settings[i].name; i++)
        add(object, settings[i].name, json_value(settings[i].value));
    return object;
}

static cJSON *json_fields(struct ks_fields fields)
{
    return json_settings(fields.at, G_N_ELEMENTS(fields.at));
}

static cJSON *json_counts(const int64_t *counts)
{
    cJSON *object = cJSON_CreateObject();

    for (int status = 0; status < KS_STATUS_COUNT; status++)
        add(object, ks_status_name(status), json_integer(counts[status]));
    return object;
}

/* Write an object's members without its braces, so that more can follow, and delete it. */
static void write_members(FILE *out, const char *before, cJSON *object, const char *after)
{
    char *text = cJSON_PrintUnformatted(object);

    if (!text)
        g_error("out of memory");
    text[strlen(text) - 1] = '\0';
    (void)fprintf(out, "%s%s%s", before, text + 1, after);
    cJSON_free(text);
    cJSON_Delete(object);
}

static cJSON *json_campaign(const struct ks_stored_campaign *campaign)
{
    if (!campaign)
        return cJSON_CreateNull();
    return json_fields((struct ks_fields){{
        {"id", ks_int_field(campaign->id)},
        {"path", ks_text_field(campaign->path)},
        {"hash", ks_text_field(campaign->hash)},
        {"seed", ks_int_field(campaign->seed)},
        {"begun", ks_text_field(campaign->begun)},
    }});
}

static void begin(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();

    add(object, "campaign", json_campaign(report->campaign));
    write_members(report->out, "{", object, ",\n\"rankings\":[");
}

static cJSON *json_interval(const struct ks_outcome *outcome)
{
    const double ends[] = {outcome->timing.low_us, outcome->timing.high_us};

    return outcome->status == KS_OK ? cJSON_CreateDoubleArray(ends, 2) : cJSON_CreateNull();
}

static cJSON *json_result(const ks_subject *subject, const ks_result_facts *facts)
{
    const struct ks_outcome *outcome = &facts->row->result.outcome;
    cJSON *object = json_fields(ks_result_fields(facts));
    cJSON *parameters = cJSON_CreateObject();

    for (size_t i = 0; i < subject->parameter_count; i++)
        add(parameters, subject->parameters[i].name, json_value(facts->parameters[i]));
    add(object, "parameters", parameters);
    add(object, "interval_us", json_interval(outcome));
    add(object, "detail", json_value(ks_text_field(outcome->detail)));
    return object;
}

static cJSON *json_ranking(const struct ks_ranked *ranked)
{
    const struct ks_family_facts *family = ranked->subject->family_facts;
    const struct ks_problem_facts *problem = ranked->subject->problem_facts;
    g_autofree char *winner = ranked->winner ? ks_ranked_name(ranked, ranked->winner) : NULL;
    cJSON *object = json_fields(ks_ranking_fields(ranked));

    add(object, "options", json_settings(family->options, family->option_count));
    add(object, "shape", json_settings(problem->dims, problem->dim_count));
    add(object, "winner", json_value(ks_text_field(winner)));
    add(object, "counts", json_counts(ranked->counts));
    return object;
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    write_members(report->out, report->summary.rankings ? ",\n {" : "\n {", json_ranking(ranked),
                  ",\"results\":[");
    for (size_t i = 0; i < ranked->row_count; i++) {
        g_auto(ks_result_facts) facts = {0};

        if (ks_result_facts_gather(&facts, report->store, ranked, ranked->rows[i], err) < 0)
            return -1;
        write_members(report->out, i ? ",\n  {" : "\n  {", json_result(ranked->subject, &facts),
                      "}");
    }
    (void)fputs("]}", report->out);
    return 0;
}

static void end(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();

    add(object, "counts", json_counts(report->counts));
    write_members(report->out, "],\n", object, "}\n");
}

const struct ks_report_format ks_report_json = {
    .name = "json", .begin = begin, .ranking = write_ranking, .end = end};
