/* invent-store CAMPAIGN DIR MODELS: a store for a campaign that is never run, with invented results
 * of a realistic form on 1 or 2 device models. The same arguments give the same results. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "generator/campaign.h"
#include "generator/problem.h"
#include "store/store.h"

#define DEVICES 4 /* of each model, two to a worker */
#define FINALISTS 6
#define BEGUN_MS 1767225600000

static const struct ks_model models[] = {
    {"Invented GPU", "cuda", "sm_90a", 132, 80LL << 30, 6e13, 9e14, 18e14, 3e12, 1, 1980, 2619},
    {"Other GPU", "cuda", "sm_80", 108, 40LL << 30, 2e13, 3e14, 6e14, 15e11, 1, 1410, 1215},
};

/* What befalls the shapes at these positions of a sweep. */
enum { BEATEN = 1, LEVEL, NOISY, UNFINISHED, FAILED, ALL_WRONG };

struct invention {
    struct ks_store *store;
    const struct ks_model *model;
    int64_t devices[DEVICES], device_ms[DEVICES], position;
    struct ks_stored_ranking ranking;
    const struct ks_family *family;
    GArray *instances;
    GRand *random;
    struct ks_error err;
};

static int64_t must(const struct invention *invention, int64_t result)
{
    if (result >= 0)
        return result;
    (void)fprintf(stderr, "invent-store: %s\n", invention->err.text);
    exit(1);
}

/* From 0 to 1, and the same for the same two numbers. */
static double scatter(int64_t a, int64_t b)
{
    return fabs(fmod(sin((double)a * 12.9898 + (double)b * 78.233) * 43758.5453, 1));
}

/* Each parameter has a best value, which depends on the shape's size, and the first matter most. */
static double slowdown(const struct ks_space *space, int64_t instance, double bytes)
{
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);
    double factor = 1.12;

    for (size_t i = count; i-- > 0; instance /= (int64_t)parameters[i].count) {
        double place = (double)(instance % (int64_t)parameters[i].count);
        double best = scatter((int64_t)i, (int64_t)log2(bytes + 1) / 2);

        factor *= 1 + pow(place / (double)parameters[i].count - best, 2) * 2 / pow(2, (double)i);
    }
    return factor;
}

static void append(struct invention *invention, size_t shape, struct ks_measurement result)
{
    size_t device = shape % DEVICES;

    result.device = result.outcome.status == KS_COMPILE_ERROR ? 0 : invention->devices[device];
    result.recorded_ms = invention->device_ms[device] += g_rand_int_range(invention->random, 1, 40);
    must(invention,
         ks_store_append(invention->store, invention->ranking.id, &result, &invention->err));
}

static void invent_failure(struct ks_outcome *outcome, size_t shape, GString *log)
{
    double luck = scatter(outcome->instance, 1);

    if (luck < 0.03) {
        outcome->status = KS_COMPILE_ERROR;
        outcome->cause = "static assertion failed: the tile does not fit";
        g_string_printf(log, "In instantiation of Tile<%" PRId64 ">:\ntiles.cu(41): error: %s\n",
                        outcome->instance, outcome->cause);
    } else if (luck < 0.07) {
        outcome->status = KS_UNSUPPORTED;
        outcome->cause = luck < 0.05 ? "it needs more shared memory than the device has"
                                     : KS_CAUSE_OFF_SHORTLIST "the tile suits the shape";
    } else if (shape == ALL_WRONG || scatter(outcome->instance, (int64_t)shape + 2) < 0.01) {
        outcome->status = KS_WRONG;
        outcome->cause = "c differs from the reference";
        g_string_printf(log, "c[%zu, %" PRId64 "] is 0, not %g", shape, outcome->instance, luck);
    }
    outcome->detail = log->str;
}

static int by_time(const void *left, const void *right)
{
    double a = ((const struct ks_measurement *)left)->outcome.timing.median_us;
    double b = ((const struct ks_measurement *)right)->outcome.timing.median_us;

    return (a > b) - (a < b);
}

static void hold_finals(struct invention *invention, size_t shape, GArray *passed)
{
    double width = shape == NOISY ? 0.03 : 0.001;

    g_array_sort(passed, by_time);
    for (guint i = 0; i < MIN(passed->len, FINALISTS); i++) {
        struct ks_measurement result = g_array_index(passed, struct ks_measurement, i);
        double us = result.outcome.timing.median_us;

        result.outcome.timing = (struct ks_timing){us, us * (1 - width), us * (1 + width), 60};
        result.finals = 1;
        append(invention, shape, result);
    }
    if (passed->len && ks_family_facts(invention->family)->baseline_count) {
        struct ks_measurement result = g_array_index(passed, struct ks_measurement, 0);
        double gain = shape % 20 == BEATEN  ? 0.92
                      : shape % 20 == LEVEL ? 1
                                            : 1.02 + scatter((int64_t)shape, 0) / 3;
        double us = gain * result.outcome.timing.median_us;

        result.outcome.instance = KS_FIRST_BASELINE;
        result.outcome.timing = (struct ks_timing){us, us * (1 - width), us * (1 + width), 60};
        result.finals = 1;
        append(invention, shape, result);
    }
}

static void invent_results(struct invention *invention, size_t shape,
                           const struct ks_problem_facts *problem)
{
    g_autoptr(GArray) passed = g_array_new(FALSE, FALSE, sizeof(struct ks_measurement));
    double least_us = 2 + 1e6 * fmax(problem->flops / invention->model->peak_flops_16,
                                     problem->bytes / invention->model->peak_bytes);
    guint count = invention->instances->len / (shape == UNFINISHED ? 2 : 1);

    for (guint i = 0; i < count; i++) {
        g_autoptr(GString) log = g_string_new(NULL);
        int64_t instance = g_array_index(invention->instances, int64_t, i);
        double size = scatter(instance, 0), noise = g_rand_double(invention->random);
        double us = least_us * (1 + 0.04 * noise) *
                    slowdown(ks_family_space(invention->family), instance, problem->bytes);
        struct ks_measurement result = {
            .outcome = {instance, KS_OK, "", "", .error = noise / 2,
                        .resources = {32 + (int64_t)(size * 220), 4096 << (int)(size * 6), 0}},
            .order = i + 1,
            .limit_s = 30};

        invent_failure(&result.outcome, shape, log);
        if (result.outcome.status == KS_OK) {
            result.outcome.timing = (struct ks_timing){
                us, us * (1 - noise / 100), us * (1 + size / 80), 3 + (int64_t)(8 * noise)};
            result.outcome.detail = "";
            g_array_append_val(passed, result);
        }
        append(invention, shape, result);
    }
    if (shape != UNFINISHED)
        hold_finals(invention, shape, passed);
}

static void invent_ranking(struct invention *invention, const struct ks_sweep *sweep, size_t shape)
{
    struct ks_stored_ranking *ranking = &invention->ranking;
    g_autoptr(ks_problem) problem = ks_problem_open(invention->family, sweep->shapes[shape].json,
                                                    invention->model->units, &invention->err);
    struct ks_standing standing = {shape == UNFINISHED ? KS_STAGE_OPEN : KS_STAGE_SETTLED,
                                   invention->instances->len, shape != UNFINISHED, -1,
                                   shape == FAILED ? "the reference crashed" : ""};

    must(invention, problem ? 0 : -1);
    ranking->shape = sweep->shapes[shape].json;
    ranking->weight = sweep->shapes[shape].weight;
    ranking->id = must(invention, ks_store_add_ranking(invention->store, ranking,
                                                       invention->position++, &invention->err));
    if (shape != FAILED)
        invent_results(invention, shape, ks_problem_facts(problem));
    must(invention,
         ks_store_set_standing(invention->store, ranking->id, &standing, &invention->err));
    must(invention, ks_store_commit(invention->store, &invention->err));
}

static bool note_instance(void *instances, int64_t index)
{
    g_array_append_val(instances, index);
    return true;
}

static void invent_builds(struct invention *invention)
{
    struct ks_stored_build build = {invention->ranking.sweep, invention->model->arch,
                                    invention->ranking.pin, .worker = "builder"};

    for (guint i = 0; i < invention->instances->len; i++) {
        build.unit = ks_space_unit(ks_family_space(invention->family),
                                   g_array_index(invention->instances, int64_t, i));
        build.compile_s = 0.2 + scatter(build.unit, 0);
        build.recorded_ms = BEGUN_MS + 10 * (int64_t)i;
        must(invention, ks_store_add_build(invention->store, &build, &invention->err));
    }
}

static void invent_sweep(struct invention *invention, const struct ks_sweep *sweep)
{
    struct ks_error *err = &invention->err;
    struct ks_target target;

    must(invention, ks_target_parse(invention->model->arch, &target, err));
    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, err);
    must(invention, family ? 0 : -1);
    invention->family = family;
    invention->ranking.sweep =
        must(invention, ks_store_add_sweep(invention->store, sweep->hash.hex, &sweep->spec, err));
    g_array_set_size(invention->instances, 0);
    must(invention,
         ks_space_walk(ks_family_space(family), note_instance, invention->instances, err));
    invent_builds(invention);
    for (size_t shape = 0; shape < sweep->shape_count; shape++)
        invent_ranking(invention, sweep, shape);
}

static void invent_devices(struct invention *invention)
{
    int64_t model = invention->ranking.model =
        must(invention, ks_store_add_model(invention->store, invention->model, &invention->err));

    for (int i = 0; i < DEVICES; i++) {
        g_autofree char *worker = g_strdup_printf("node%" PRId64 "%d", model, i / 2);
        struct ks_stored_device device = {0, model, worker, i % 2 ? "GPU-1" : "GPU-0", "CUDA 12.8"};

        invention->devices[i] =
            must(invention, ks_store_add_device(invention->store, &device, &invention->err));
        invention->device_ms[i] = BEGUN_MS + 500 * (int64_t)(i + 1);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct invention invention = {
        .ranking.pin = {"nvrtc 12.8", "-std=c++17", ""}, .instances = instances, .random = random};
    guint64 model_count;

    if (argc != 4 ||
        !g_ascii_string_to_unsigned(argv[3], 10, 1, G_N_ELEMENTS(models), &model_count, NULL)) {
        (void)fputs("usage: invent-store CAMPAIGN DIR 1|2\n", stderr);
        return 2;
    }
    g_autoptr(ks_campaign) campaign = ks_campaign_load(argv[1], &invention.err);
    g_autoptr(ks_store) store = campaign ? ks_store_open(argv[2], &invention.err) : NULL;

    must(&invention,
         store ? ks_store_begin_campaign(store, campaign->hash.hex, argv[1], 1, &invention.err)
               : -1);
    invention.store = store;
    for (invention.model = models; invention.model < models + model_count; invention.model++) {
        invent_devices(&invention);
        for (size_t i = 0; i < campaign->sweep_count; i++)
            invent_sweep(&invention, &campaign->sweeps[i]);
    }
    return 0;
}
