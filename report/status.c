#include "report/status.h"

#include <inttypes.h>

#include "util/terminal.h"

struct count {
    int64_t model;
    int64_t results, failures, planned, settled, rankings;
};

struct counting {
    struct ks_store *store;
    FILE *out;
    struct ks_error *err;
    bool has_campaign;
    struct count count;
};

static int print_count(struct counting *counting)
{
    const struct count *count = &counting->count;
    const struct ks_model *model = ks_store_model(counting->store, count->model, counting->err);

    if (!model)
        return -1;
    ks_terminal_line(counting->out,
                     "  %s (%s): %" PRId64 "/%" PRId64 " results (%" PRId64 " not ok), %" PRId64
                     "/%" PRId64 " finals",
                     model->name, model->arch, count->results, count->planned, count->failures,
                     count->settled, count->rankings);
    return 0;
}

static int count_result(void *context, const struct ks_measurement *result)
{
    struct count *count = context;

    if (ks_outcome_is_left_out(&result->outcome)) {
        count->planned--;
    } else {
        count->results++;
        count->failures += result->outcome.status != KS_OK;
    }
    return 0;
}

static int count_ranking(void *context, const struct ks_stored_ranking *ranking)
{
    struct counting *counting = context;
    struct count *count = &counting->count;

    if (count->model != ranking->model) {
        if (count->model && print_count(counting) < 0)
            return -1;
        *count = (struct count){.model = ranking->model};
    }
    count->rankings++;
    count->settled += ranking->standing.stage == KS_STAGE_SETTLED;
    count->planned += ranking->standing.planned;
    return ks_store_each_result(counting->store, ranking->id, count_result, count, counting->err);
}

static int count_campaign(void *context, const struct ks_stored_campaign *campaign)
{
    struct counting *counting = context;

    if (counting->has_campaign)
        return 0;
    counting->has_campaign = true;
    ks_terminal_line(counting->out, "%s, begun %s:", campaign->path, campaign->begun);
    if (ks_store_each_ranking(counting->store, campaign->id, count_ranking, counting,
                              counting->err) < 0)
        return -1;
    if (counting->count.model)
        return print_count(counting);
    ks_terminal_line(counting->out,
                     "  waiting for a worker with a device, and for one that can compile for it");
    return 0;
}

int ks_report_status(struct ks_store *store, FILE *out, struct ks_error *err)
{
    struct counting counting = {.store = store, .out = out, .err = err};

    if (ks_store_each_campaign(store, count_campaign, &counting, err) < 0)
        return -1;
    if (!counting.has_campaign)
        ks_terminal_line(out, "no campaign has begun");
    return 0;
}
