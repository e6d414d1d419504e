/* One JSON document, written a result at a time and a result to a line. */
#include "report/format.h"
#include "report/json_results.h"

static void begin(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();

    ks_json_add(object, "campaign", ks_json_campaign(report->campaign));
    ks_json_write_members(report->out, "{", object, ",\n\"rankings\":[");
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    cJSON *head = ks_json_with_baselines(report->store, ranked, err);

    if (!head)
        return -1;
    ks_json_write_members(report->out, report->summary.rankings ? ",\n {" : "\n {", head,
                          ",\"results\":[");
    for (size_t i = 0; i < ranked->row_count; i++) {
        cJSON *result = ks_json_result(report->store, ranked, ranked->rows[i], err);

        if (!result)
            return -1;
        ks_json_write_members(report->out, i ? ",\n  {" : "\n  {", result, "}");
    }
    (void)fputs("]}", report->out);
    return 0;
}

static void end(struct ks_report *report)
{
    cJSON *object = cJSON_CreateObject();

    ks_json_add(object, "weighted", ks_json_weighted(report->weighted));
    ks_json_add(object, "counts", ks_json_counts(report->counts));
    ks_json_write_members(report->out, "],\n", object, "}\n");
}

const struct ks_report_format ks_report_json = {
    .name = "json", .begin = begin, .ranking = write_ranking, .end = end};
