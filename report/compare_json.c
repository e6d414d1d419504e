/* A comparison as one JSON document, written a shape at a time. */
#include "report/compare.h"
#include "report/json_parts.h"

static const char *const side_names[KS_SIDES] = {"before", "after"};

static cJSON *add_judgement(cJSON *object, const struct ks_model *model,
                            const struct ks_judgement *judgement)
{
    const struct ks_setting settings[] = {
        {"device", ks_text_field(model->name)},
        {"arch", ks_text_field(model->arch)},
        {"verdict", ks_text_field(ks_change_name(judgement->change))},
        {"change", ks_value_float(judgement->share)},
        {"noise", ks_value_float(judgement->limit)}};

    return ks_json_add_settings(object, settings, G_N_ELEMENTS(settings));
}

static cJSON *json_side(const struct ks_compared_side *side)
{
    const struct ks_timing *timing = &side->timing;

    if (!side->is_present)
        return cJSON_CreateNull();
    return ks_json_fields((struct ks_fields){{
        {"winner", ks_text_field(side->winner)},
        {"time_us", side->winner ? ks_value_float(timing->median_us) : KS_NO_VALUE},
        {"low_us", side->winner ? ks_value_float(timing->low_us) : KS_NO_VALUE},
        {"high_us", side->winner ? ks_value_float(timing->high_us) : KS_NO_VALUE},
        {"provisional", ks_value_bool(side->is_provisional)},
    }});
}

static cJSON *json_shape(const struct ks_compared *compared)
{
    cJSON *object = cJSON_Duplicate(compared->subject, true), *list = cJSON_CreateArray();

    add_judgement(object, compared->model, &compared->judgement);
    ks_json_add(object, "weight", cJSON_CreateNumber(compared->weight));
    for (int side = 0; side < KS_SIDES; side++)
        ks_json_add(object, side_names[side], json_side(&compared->sides[side]));
    for (guint i = 0; i < compared->broken->len; i++) {
        const struct ks_broken *broken = compared->broken->pdata[i];

        cJSON_AddItemToArray(list, ks_json_fields((struct ks_fields){{
                                       {"name", ks_text_field(broken->name)},
                                       {"status", ks_text_field(ks_status_name(broken->status))},
                                       {"cause", ks_text_field(broken->cause)},
                                       {"reproduce", ks_text_field(broken->reproduce)},
                                   }}));
    }
    ks_json_add(object, "broken", list);
    return object;
}

static cJSON *json_differences(const GPtrArray *differences)
{
    cJSON *list = cJSON_CreateArray();

    for (guint i = 0; i < differences->len; i++) {
        const struct ks_difference *difference = differences->pdata[i];

        cJSON_AddItemToArray(list, ks_json_fields((struct ks_fields){{
                                       {"what", ks_text_field(difference->what)},
                                       {"before", ks_text_field(difference->before)},
                                       {"after", ks_text_field(difference->after)},
                                       {"shapes", ks_value_int(difference->shapes)},
                                   }}));
    }
    return list;
}

static cJSON *json_totals(const GArray *totals)
{
    cJSON *list = cJSON_CreateArray();

    for (guint i = 0; i < totals->len; i++) {
        const struct ks_compared_total *total = &g_array_index(totals, struct ks_compared_total, i);
        cJSON *object = ks_json_fields((struct ks_fields){{
            {"shapes", ks_value_int((int64_t)total->shapes)},
            {"before_us", ks_value_float(total->total_us[KS_BEFORE])},
            {"after_us", ks_value_float(total->total_us[KS_AFTER])},
        }});

        cJSON_AddItemToArray(list, add_judgement(object, total->model, &total->judgement));
    }
    return list;
}

void ks_comparison_write_json(const struct ks_comparison *comparison, FILE *out)
{
    cJSON *head = cJSON_CreateObject(), *counts = cJSON_CreateObject();

    ks_json_add(head, "regression", cJSON_CreateBool(comparison->has_regression));
    for (enum ks_change change = 0; change < KS_CHANGE_COUNT; change++)
        ks_json_add(counts, ks_change_name(change),
                    ks_json_value(ks_value_int(comparison->counts[change])));
    ks_json_add(counts, "broken", ks_json_value(ks_value_int(comparison->broken)));
    ks_json_add(head, "counts", counts);
    for (int side = 0; side < KS_SIDES; side++)
        ks_json_add(head, side_names[side], ks_json_campaign(&comparison->campaigns[side]));
    ks_json_add(head, "differences",
                json_differences(ks_differences_list(comparison->differences)));
    ks_json_add(head, "weighted", json_totals(comparison->totals));
    ks_json_write_members(out, "{", head, ",\n\"shapes\":[");
    for (guint i = 0; i < comparison->shapes->len; i++)
        ks_json_write_members(out, i ? ",\n {" : "\n {", json_shape(comparison->shapes->pdata[i]),
                              "}");
    (void)fputs("]}\n", out);
}
