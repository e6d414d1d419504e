#include "report/json_parts.h"

#include <inttypes.h>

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

cJSON *ks_json_value(struct ks_value value)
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

void ks_json_add(cJSON *object, const char *name, cJSON *item)
{
    if (!cJSON_AddItemToObjectCS(object, name, item))
        g_error("out of memory");
}

cJSON *ks_json_add_settings(cJSON *object, const struct ks_setting *settings, size_t count)
{
    for (size_t i = 0; i < count && settings[i].name; i++)
        ks_json_add(object, settings[i].name, ks_json_value(settings[i].value));
    return object;
}

cJSON *ks_json_fields(struct ks_fields fields)
{
    return ks_json_add_settings(cJSON_CreateObject(), fields.at, G_N_ELEMENTS(fields.at));
}

cJSON *ks_json_counts(const int64_t *counts)
{
    cJSON *object = cJSON_CreateObject();

    for (int status = 0; status < KS_STATUS_COUNT; status++)
        ks_json_add(object, ks_status_name(status), json_integer(counts[status]));
    return object;
}

char *ks_json_print(cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);

    if (!text)
        g_error("out of memory");
    cJSON_Delete(json);
    return text;
}

cJSON *ks_json_freeze(cJSON *json)
{
    g_autofree char *text = ks_json_print(json);

    return cJSON_CreateRaw(text);
}

void ks_json_write_members(FILE *out, const char *before, cJSON *object, const char *after)
{
    g_autofree char *text = ks_json_print(object);

    text[strlen(text) - 1] = '\0';
    (void)fprintf(out, "%s%s%s", before, text + 1, after);
}

cJSON *ks_json_campaign(const struct ks_stored_campaign *campaign)
{
    if (!campaign)
        return cJSON_CreateNull();
    return ks_json_fields((struct ks_fields){{
        {"id", ks_value_int(campaign->id)},
        {"path", ks_text_field(campaign->path)},
        {"hash", ks_text_field(campaign->hash)},
        {"seed", ks_value_int(campaign->seed)},
        {"begun", ks_text_field(campaign->begun)},
    }});
}

static cJSON *add_options_and_shape(cJSON *object, const ks_subject *subject)
{
    const struct ks_family_facts *family = subject->family_facts;
    const struct ks_problem_facts *problem = subject->problem_facts;

    ks_json_add(object, "options",
                ks_json_add_settings(cJSON_CreateObject(), family->options, family->option_count));
    ks_json_add(
        object, "shape",
        ks_json_add_settings(cJSON_CreateObject(), problem->named_dims, problem->named_count));
    return object;
}

cJSON *ks_json_subject(const ks_subject *subject)
{
    return add_options_and_shape(ks_json_fields((struct ks_fields){
                                     {{"family", ks_text_field(subject->family_facts->name)}}}),
                                 subject);
}

cJSON *ks_json_ranking(const struct ks_ranked *ranked)
{
    g_autofree char *winner = ranked->winner ? ks_ranked_name(ranked, ranked->winner) : NULL;
    cJSON *object =
        add_options_and_shape(ks_json_fields(ks_ranking_fields(ranked)), ranked->subject);

    ks_json_add(object, "winner", ks_json_value(ks_text_field(winner)));
    ks_json_add(object, "counts", ks_json_counts(ranked->counts));
    return object;
}

cJSON *ks_json_parameters(const struct ks_space *space, const struct ks_value *values)
{
    cJSON *object = cJSON_CreateObject();
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++)
        ks_json_add(object, parameters[i].name, ks_json_value(values[i]));
    return object;
}
