/* One JSON document, written a result at a time and a result to a line. */
#include "report/format.h"
#include "report/json_parts.h"

static void begin(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();

    ks_json_add(object, "campaign", ks_json_campaign(report->campaign));
    ks_json_write_members(report->out, "{", object, ",\n\"rankings\":[");
}

static cJSON *json_interval(const struct ks_outcome *outcome)
{
    const double ends[] = {outcome->timing.low_us, outcome->timing.high_us};

    return outcome->status == KS_OK ? cJSON_CreateDoubleArray(ends, 2) : cJSON_CreateNull();
}

static cJSON *json_result(const struct ks_ranked *ranked, const ks_result_facts *facts)
{
    const struct ks_outcome *outcome = &facts->row->result.outcome;
    g_autofree char *reproduce = ks_ranked_reproduce(ranked, facts->row);
    cJSON *object = ks_json_fields(ks_result_fields(facts));

    ks_json_add(object, "parameters", ks_json_parameters(facts));
    ks_json_add(object, "interval_us", json_interval(outcome));
    ks_json_add(object, "detail", ks_json_value(ks_text_field(outcome->detail)));
    ks_json_add(object, "reproduce", ks_json_value(ks_text_field(reproduce)));
    return object;
}

/* The ranking's own members. NULL on failure. */
static cJSON *json_with_baselines(struct ks_report *report, const struct ks_ranked *ranked,
                                  struct ks_error *err)
{
    cJSON *object = ks_json_ranking(ranked), *all = cJSON_CreateArray(), *best = NULL;

    ks_json_add(object, "baselines", all);
    for (size_t i = 0; i < ranked->baseline_count; i++) {
        g_auto(ks_result_facts) facts = {0};

        if (ks_result_facts_gather(&facts, report->store, ranked, ranked->baselines[i], err) < 0) {
            cJSON_Delete(object);
            return NULL;
        }
        cJSON *one = json_result(ranked, &facts);
        cJSON_AddItemToArray(all, one);
        best = ranked->baselines[i] == ranked->baseline ? one : best;
    }
    ks_json_add(object, "baseline", best ? cJSON_Duplicate(best, true) : cJSON_CreateNull());
    return object;
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    cJSON *head = json_with_baselines(report, ranked, err);

    if (!head)
        return -1;
    ks_json_write_members(report->out, report->summary.rankings ? ",\n {" : "\n {", head,
                          ",\"results\":[");
    for (size_t i = 0; i < ranked->row_count; i++) {
        g_auto(ks_result_facts) facts = {0};

        if (ks_result_facts_gather(&facts, report->store, ranked, ranked->rows[i], err) < 0)
            return -1;
        ks_json_write_members(report->out, i ? ",\n  {" : "\n  {", json_result(ranked, &facts),
                              "}");
    }
    (void)fputs("]}", report->out);
    return 0;
}

/* `first` is the position of the model's first ranking in the report. */
static void write_weighted(const struct ks_weighted *sum, int64_t first, FILE *out)
{
    bool has_winner = sum->without_winner < sum->shapes->len;
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"device", ks_text_field(sum->model->name)},
        {"arch", ks_text_field(sum->model->arch)},
        {"units", ks_int_field(sum->model->units)},
        {"time_us", has_winner ? ks_value_float(sum->total_us) : KS_NO_VALUE},
        {"without_winner", ks_int_field((int64_t)sum->without_winner)},
        {"provisional", ks_int_field((int64_t)sum->provisional)},
        {"compared", ks_int_field((int64_t)sum->compared)},
        {"slower", ks_int_field((int64_t)sum->slower)},
        {"speedup", ks_value_float(ks_weighted_speedup(sum))},
    }});

    ks_json_write_members(out, first ? ",\n {" : "\n {", object, ",\"shapes\":[");
    for (guint i = 0; i < sum->shapes->len; i++) {
        const struct ks_weighted_shape *shape =
            &g_array_index(sum->shapes, struct ks_weighted_shape, i);

        object = ks_json_fields((struct ks_fields){{
            {"ranking", ks_int_field(first + i)},
            {"title", ks_text_field(shape->title)},
            {"weight", ks_value_float(shape->weight)},
            {"time_us", ks_value_float(shape->time_us)},
            {"share", ks_value_float(ks_weighted_share(sum, shape))},
            {"baseline_us", ks_value_float(shape->baseline_us)},
            {"slower", ks_value_bool(shape->is_slower)},
        }});
        ks_json_write_members(out, i ? ",\n  {" : "\n  {", object, "}");
    }
    (void)fputs("]}", out);
}

static void end(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();
    int64_t first = 0;

    (void)fputs("],\n\"weighted\":[", report->out);
    for (guint i = 0; i < report->weighted->len; i++) {
        const struct ks_weighted *sum = report->weighted->pdata[i];

        write_weighted(sum, first, report->out);
        first += sum->shapes->len;
    }
    ks_json_add(object, "counts", ks_json_counts(report->counts));
    ks_json_write_members(report->out, "],\n", object, "}\n");
}

const struct ks_report_format ks_report_json = {
    .name = "json", .begin = begin, .ranking = write_ranking, .end = end};
