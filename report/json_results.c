#include "report/json_results.h"

static cJSON *json_interval(const struct ks_outcome *outcome)
{
    const double ends[] = {outcome->timing.low_us, outcome->timing.high_us};

    return outcome->status == KS_OK ? cJSON_CreateDoubleArray(ends, 2) : cJSON_CreateNull();
}

static cJSON *json_facts(const struct ks_ranked *ranked, const ks_result_facts *facts)
{
    const struct ks_outcome *outcome = &facts->row->result.outcome;
    g_autofree char *reproduce = ks_ranked_reproduce(ranked, facts->row);
    cJSON *object = ks_json_fields(ks_result_fields(facts));

    ks_json_add(object, "parameters", ks_json_parameters(facts->space, facts->parameters));
    ks_json_add(object, "interval_us", json_interval(outcome));
    ks_json_add(object, "detail", ks_json_value(ks_text_field(outcome->detail)));
    ks_json_add(object, "reproduce", ks_json_value(ks_text_field(reproduce)));
    return object;
}

cJSON *ks_json_result(struct ks_store *store, const struct ks_ranked *ranked,
                      const struct ks_ranked_row *row, struct ks_error *err)
{
    g_auto(ks_result_facts) facts = {0};

    return ks_result_facts_gather(&facts, store, ranked, row, err) < 0 ? NULL
                                                                       : json_facts(ranked, &facts);
}

cJSON *ks_json_with_baselines(struct ks_store *store, const struct ks_ranked *ranked,
                              struct ks_error *err)
{
    cJSON *object = ks_json_ranking(ranked), *all = cJSON_CreateArray(), *best = NULL;

    ks_json_add(object, "baselines", all);
    for (size_t i = 0; i < ranked->baseline_count; i++) {
        cJSON *one = ks_json_result(store, ranked, ranked->baselines[i], err);

        if (!one) {
            cJSON_Delete(object);
            return NULL;
        }
        cJSON_AddItemToArray(all, one);
        best = ranked->baselines[i] == ranked->baseline ? one : best;
    }
    ks_json_add(object, "baseline", best ? cJSON_Duplicate(best, true) : cJSON_CreateNull());
    return object;
}

/* `first` is the position of the model's first ranking in the report. */
static cJSON *json_sum(const struct ks_weighted *sum, int64_t first)
{
    bool has_winner = sum->without_winner < sum->shapes->len;
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"device", ks_text_field(sum->model->name)},
        {"arch", ks_text_field(sum->model->arch)},
        {"units", ks_value_int(sum->model->units)},
        {"time_us", has_winner ? ks_value_float(sum->total_us) : KS_NO_VALUE},
        {"without_winner", ks_value_int((int64_t)sum->without_winner)},
        {"provisional", ks_value_int((int64_t)sum->provisional)},
        {"compared", ks_value_int((int64_t)sum->compared)},
        {"slower", ks_value_int((int64_t)sum->slower)},
        {"speedup", ks_value_float(ks_weighted_speedup(sum))},
    }});
    cJSON *shapes = cJSON_CreateArray();

    ks_json_add(object, "shapes", shapes);
    for (guint i = 0; i < sum->shapes->len; i++) {
        const struct ks_weighted_shape *shape =
            &g_array_index(sum->shapes, struct ks_weighted_shape, i);

        cJSON *one = ks_json_fields((struct ks_fields){{
            {"ranking", ks_value_int(first + i)},
            {"title", ks_text_field(shape->title)},
            {"weight", ks_value_float(shape->weight)},
            {"time_us", ks_value_float(shape->time_us)},
            {"share", ks_value_float(ks_weighted_share(sum, shape))},
            {"baseline_us", ks_value_float(shape->baseline_us)},
            {"slower", ks_value_bool(shape->is_slower)},
        }});
        cJSON_AddItemToArray(shapes, one);
    }
    return object;
}

cJSON *ks_json_weighted(const GPtrArray *sums)
{
    cJSON *list = cJSON_CreateArray();
    int64_t first = 0;

    for (guint i = 0; i < sums->len; i++) {
        const struct ks_weighted *sum = sums->pdata[i];

        cJSON_AddItemToArray(list, json_sum(sum, first));
        first += sum->shapes->len;
    }
    return list;
}
