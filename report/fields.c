#include "report/fields.h"

struct ks_value ks_text_field(const char *text)
{
    return text && *text ? (struct ks_value){KS_VALUE_STRING, .string = text} : KS_NO_VALUE;
}

static struct ks_value at_least(int64_t least, int64_t integer)
{
    return integer >= least ? ks_value_int(integer) : KS_NO_VALUE;
}

static struct ks_value only_if(bool applies, struct ks_value value)
{
    return applies ? value : KS_NO_VALUE;
}

static const char *state_of(const struct ks_ranked *ranked)
{
    if (*ranked->subject->stored->standing.failure)
        return "failed";
    return ranked->provisional ? "provisional" : "final";
}

static const char *verification_of(const ks_subject *subject)
{
    if (subject->is_recorded)
        return "recorded";
    return ks_subject_has_reference(subject) ? "reference" : "agreement";
}

static const char *standing_against_baseline(const struct ks_ranked *ranked)
{
    if (!ranked->baseline)
        return ranked->baseline_count ? "absent" : NULL;
    return ranked->baseline->tied ? "tied" : ks_ranked_speedup(ranked) > 1 ? "faster" : "slower";
}

struct ks_fields ks_ranking_fields(const struct ks_ranked *ranked)
{
    static const struct ks_stored_ranking blank_stored = {.standing.failure = ""};
    static const struct ks_model blank_model;
    static const struct ks_family_facts blank_family;
    static const ks_subject blank_subject = {
        .stored = &blank_stored, .model = &blank_model, .family_facts = &blank_family};
    static const struct ks_ranked blank = {.subject = &blank_subject};

    if (!ranked)
        ranked = &blank;
    const ks_subject *subject = ranked->subject;
    const struct ks_stored_ranking *stored = subject->stored;
    int64_t space = ks_subject_instance_count(subject);

    return (struct ks_fields){{
        {"family", ks_text_field(subject->family_facts->name)},
        {"device", ks_text_field(subject->model->name)},
        {"backend", ks_text_field(subject->model->backend)},
        {"arch", ks_text_field(subject->model->arch)},
        {"units", ks_value_int(subject->model->units)},
        {"compiler", ks_text_field(stored->pin.compiler)},
        {"flags", {KS_VALUE_STRING, .string = stored->pin.flags}},
        {"verification", ks_text_field(verification_of(subject))},
        {"cache", ks_text_field(subject->family_facts->warm_cache ? "warm" : "cold")},
        {"state", ks_text_field(state_of(ranked))},
        {"provisional", ks_text_field(ranked->provisional)},
        {"failure", ks_text_field(stored->standing.failure)},
        {"noisy", ks_value_bool(ks_ranked_noise(ranked) > 0)},
        {"weight", ks_value_float(stored->weight)},
        {"planned", ks_value_int(stored->standing.planned)},
        {"space", only_if(space != KS_TOO_MANY, at_least(1, space))},
        {"left_out", ks_value_int(ranked->left_out)},
        {"baseline_name", ks_text_field(ranked->baseline_name)},
        {"baseline_us", ks_value_float(ks_ranked_time_us(ranked->baseline))},
        {"speedup", ks_value_float(ks_ranked_speedup(ranked))},
        {"against_baseline", ks_text_field(standing_against_baseline(ranked))},
    }};
}

static char *reason_of(const struct ks_ranked_row *row)
{
    const char *cause = row->result.outcome.cause;
    g_autofree char *detail = ks_ranked_short_detail(row);

    if (!*cause && !*detail)
        return g_strdup(ks_status_name(row->result.outcome.status));
    return g_strconcat(cause, *cause && *detail ? ": " : "", detail, NULL);
}

int ks_result_facts_gather(ks_result_facts *facts, struct ks_store *store,
                           const struct ks_ranked *ranked, const struct ks_ranked_row *row,
                           struct ks_error *err)
{
    int64_t index = row->result.outcome.instance;

    facts->row = row;
    facts->space = ks_family_space(ks_family_resolve(ranked->subject->family, &index));
    facts->rates = ks_ranked_rates(ranked, row);
    facts->name = ks_ranked_name(ranked, row);
    facts->reason = row->result.outcome.status == KS_OK ? NULL : reason_of(row);
    ks_space_values(facts->space, index, facts->parameters);
    facts->device = row->result.device ? ks_store_device(store, row->result.device, err) : NULL;
    return row->result.device && !facts->device ? -1 : 0;
}

void ks_result_facts_clear(ks_result_facts *facts)
{
    g_clear_pointer(&facts->name, g_free);
    g_clear_pointer(&facts->reason, g_free);
}

struct ks_fields ks_result_fields(const ks_result_facts *facts)
{
    static const struct ks_ranked_row blank_row;
    static const ks_result_facts blank = {.row = &blank_row};

    if (!facts)
        facts = &blank;
    const struct ks_ranked_row *row = facts->row;
    const struct ks_outcome *outcome = &row->result.outcome;
    const struct ks_stored_device *device = facts->device;
    bool ok = outcome->status == KS_OK;
    bool was_compared = ok || (outcome->status == KS_WRONG && outcome->error > 0);

    return (struct ks_fields){{
        {"rank", at_least(1, row->rank)},
        {"name", ks_text_field(facts->name)},
        {"status", ks_text_field(ks_status_name(outcome->status))},
        {"time_us", only_if(ok, ks_value_float(outcome->timing.median_us))},
        {"low_us", only_if(ok, ks_value_float(outcome->timing.low_us))},
        {"high_us", only_if(ok, ks_value_float(outcome->timing.high_us))},
        {"samples", only_if(ok, ks_value_int(outcome->timing.samples))},
        {"finalist", ks_value_bool(row->finalist)},
        {"tied", ks_value_bool(row->tied)},
        {"tie_rank", at_least(1, row->tie_rank)},
        {"tflops", ks_value_float(facts->rates.tflops)},
        {"gbps", ks_value_float(facts->rates.gbps)},
        {"peak_share", ks_value_float(facts->rates.peak_share)},
        {"flagged", ks_value_bool(facts->rates.flagged)},
        {"registers", at_least(0, outcome->resources.registers)},
        {"shared_bytes", at_least(0, outcome->resources.shared_bytes)},
        {"spill_bytes", at_least(0, outcome->resources.spill_bytes)},
        {"error", only_if(was_compared, ks_value_float(outcome->error))},
        {"instance", ks_value_int(outcome->instance)},
        {"order", ks_value_int(row->result.order)},
        {"worker", ks_text_field(device ? device->worker : NULL)},
        {"address", ks_text_field(device ? device->address : NULL)},
        {"cause", ks_text_field(outcome->cause)},
        {"reason", ks_text_field(facts->reason)},
    }};
}
