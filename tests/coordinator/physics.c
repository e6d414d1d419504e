#include <math.h>

#include "tests/coordinator/sim.h"

/* The first two share an architecture, and so their builds. */
const struct ks_model sim_models[SIM_MODELS] = {
    {"big", "hip", "gfx942", 304, (int64_t)1 << 36},
    {"small", "hip", "gfx942", 228, (int64_t)1 << 36},
    {"other", "cuda", "sm_90a", 132, (int64_t)1 << 36},
};

enum sim_flaw sim_flaw_of(const struct sim *sim, int instance)
{
    enum sim_flaw own = sim->flaws[instance], units = sim->flaws[instance - instance % sim->splits];

    return units >= DOES_NOT_COMPILE ? units : own >= DOES_NOT_COMPILE ? HONEST : own;
}

double sim_true_us(const struct sim *sim, int shape, int instance)
{
    /* The prime is above any count of instances, so this is a permutation. */
    int place = (instance * 4099 + shape * 7) % sim->instances;
    bool is_cheat = sim_flaw_of(sim, instance) != HONEST || sim->answers[instance];

    return (is_cheat ? 10 : 100) * (place < 100 ? pow(1.01, place) : 0.03 * place);
}

const char *sim_blob(struct sim *sim, const struct ks_plan_notice *plan, int64_t unit)
{
    guint plan_hash = g_str_hash(plan->spec.document) ^ g_str_hash(plan->arch);
    struct ks_hash blob;

    g_snprintf(blob.hex, sizeof blob.hex, "%032x%08x", plan_hash, (guint)unit);
    return g_string_chunk_insert_const(sim->texts, blob.hex);
}

static double compile(void *data, const struct ks_plan_notice *plan, struct ks_built *built)
{
    struct sim_node *node = data;
    struct sim *sim = node->sim;
    enum sim_flaw flaw = built->unit < 0 ? HONEST : sim->flaws[built->unit];

    sim->compiles++;
    node->is_doomed |= flaw == KILLS_ITS_BUILDER;
    if (flaw == DOES_NOT_COMPILE) {
        built->status = KS_COMPILE_ERROR;
        built->cause = "no such type";
    } else {
        built->artifact.blob = sim_blob(sim, plan, built->unit);
    }
    built->compile_s = sim->compile_s * g_rand_double_range(sim->random, 0.5, 1.5) *
                       (built->unit >= 0 && sim->is_slow_to_compile[built->unit] ? 20 : 1);
    return built->compile_s;
}

static const char *check(void *data, const struct ks_measure_lease *lease, struct ks_health *health)
{
    struct sim_node *node = data;
    const struct sim_device *device = &node->devices[lease->device];
    const char *tools[] = {lease->support.blob, lease->reference.artifact.blob};

    health->time_us = 50 * device->bias;
    if (device->has_lied) {
        health->fault = "a known-good kernel gives a wrong answer";
        health->suspect = true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tools) + lease->entry_count; i++) {
        const char *blob = i < G_N_ELEMENTS(tools)
                               ? tools[i]
                               : lease->entries[i - G_N_ELEMENTS(tools)].artifact.blob;

        if (!sim_has_blob(node->sim, blob))
            return blob;
    }
    return "";
}

static double fail_as(struct ks_outcome *outcome, enum ks_status status, const char *cause,
                      double span_s)
{
    outcome->status = status;
    outcome->cause = cause;
    return span_s;
}

/* Returns how long the call took to fail, or 0 if it came back. */
static double call(struct sim_node *node, const struct ks_measure_lease *lease,
                   struct ks_outcome *outcome)
{
    enum sim_flaw flaw = sim_flaw_of(node->sim, (int)outcome->instance);

    if (flaw == KILLS_ITS_WORKER) {
        node->is_doomed = true;
        return INFINITY;
    }
    if (flaw == CRASHES || (flaw == CRASHES_IN_FINALS && lease->finals))
        return fail_as(outcome, KS_CRASH, "segmentation fault", node->sim->item_s);
    return flaw == HANGS ? fail_as(outcome, KS_TIMEOUT, "does not return", lease->timeout_s) : 0;
}

static double set_up(void *data, const struct ks_measure_lease *lease, struct ks_outcome *outcome)
{
    struct sim_node *node = data;
    struct sim *sim = node->sim;
    struct sim_device *device = &node->devices[lease->device];
    double span_s = sim->setup_s * device->slowness;

    ++*(lease->finals ? &sim->finals : &sim->set_ups);
    if (outcome->instance >= 0)
        return span_s + call(node, lease, outcome);
    device->has_lied |= device->breaks_references;
    if (sim->reference_crashes || device->breaks_references)
        return fail_as(outcome, KS_CRASH, "segmentation fault", span_s);
    return span_s;
}

static double run(void *data, const struct ks_measure_lease *lease, struct ks_outcome *outcome)
{
    struct sim_node *node = data;
    struct sim *sim = node->sim;
    struct sim_device *device = &node->devices[lease->device];
    int instance = (int)outcome->instance, anchor = (int)lease->reference.instance;
    double us = sim_true_us(sim, puppet_shape(lease), instance) * device->bias *
                g_rand_double_range(sim->random, 0.997, 1.003);
    double span_s = device->slowness * (lease->finals ? 0.5 / lease->entry_count : sim->item_s);
    double failed_s = device->is_bad ? 0 : call(node, lease, outcome);

    sim->runs[instance] += !lease->finals;
    if (failed_s)
        return failed_s;
    if (device->is_bad) {
        device->has_lied = true;
        if (g_rand_boolean(sim->random))
            return fail_as(outcome, KS_CRASH, "memory error", span_s);
        us /= 20;
    } else if (sim_flaw_of(sim, instance) == ERRATIC ||
               (anchor >= 0 && sim_flaw_of(sim, anchor) == ERRATIC) ||
               sim->answers[instance] != (anchor < 0 ? 0 : sim->answers[anchor])) {
        return fail_as(outcome, KS_WRONG, anchor < 0 ? "wrong values" : KS_CAUSE_DISAGREES, span_s);
    }
    outcome->timing = (struct ks_timing){us, us, us, MIN(6, (int)(1e6 * span_s / us))};
    return span_s;
}

const struct puppet_hooks sim_physics = {sim_send_up, compile, check, set_up, run};
