/* Random campaigns on random fleets under random faults. KS_SIM_SEED=N runs one of them alone, and
 * KS_SIM_RUNS=N more of them than the usual thousand. */
#include <math.h>

#include "tests/coordinator/sim.h"

#define RUNS 1000
#define PRELUDE_EVERY 5
#define UNFIT_SUM 7 /* a variant does not support the shape that brings it to this sum */

static guint32 seed;

/* How often the things that the runs are meant to cover came about. */
static struct {
    int restarts, retirements, culprits, elections, unnoticed, bystanders, results;
} seen;

static int between(GRand *random, int low, int high)
{
    return g_rand_int_range(random, low, high + 1);
}

static bool one_in(GRand *random, int count)
{
    return between(random, 1, count) == 1;
}

static struct sim *draw_campaign(int *shapes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
    struct puppet_family first = {.name = "first", .first = 1};

    first.variants = between(random, 8, 20);
    first.splits = between(random, 1, 2);
    first.shapes = between(random, 1, 5);
    first.has_no_reference = one_in(random, 3);
    first.extra = "constraints: ['variant + n != " G_STRINGIFY(UNFIT_SUM) "']";

    struct puppet_family second = first;
    second.name = "second";
    second.first = first.shapes + 1;
    second.shapes = one_in(random, 4) ? 2 : 0;
    second.has_no_reference = one_in(random, 2);
    *shapes = first.shapes + second.shapes;

    struct sim *sim = sim_create(seed, &first, second.shapes ? &second : NULL);
    /* Searches: one with time for everything, and one with a budget. Among a budget's few instances
     * the right answer need not be the most common, so that one has references. */
    if (one_in(random, 4))
        sim->limits.time_limit_s = 100 * SIM_PATIENCE_S;
    else if (one_in(random, 3) && !first.has_no_reference && !second.has_no_reference)
        sim->limits.budget = between(random, 4, sim->instances);
    return sim;
}

/* Few enough that the right answer stays the most common. */
static void draw_flaws(struct sim *sim)
{
    for (int left = between(sim->random, 0, sim->instances / sim->splits / 3); left > 0; left--) {
        int instance = between(sim->random, 0, one_in(sim->random, 3) ? 1 : sim->instances - 1);

        if (one_in(sim->random, 3))
            sim->answers[instance] = between(sim->random, 1, 2);
        else
            sim->flaws[instance] = between(sim->random, CRASHES, KILLS_ITS_BUILDER);
    }
}

static void draw_fleet(struct sim *sim)
{
    GRand *random = sim->random;
    int models = one_in(random, 3) ? between(random, 2, SIM_MODELS) : 1;
    int count = between(random, models, 6);

    for (int i = 0; i < count; i++) {
        /* Each model keeps a sound node that can build for it, under either pin. */
        bool is_sound = i < models;
        int jobs = between(random, is_sound, 4);
        struct sim_node *node =
            sim_add_node(sim, jobs, between(random, is_sound || !jobs, SIM_DEVICES));

        node->model = i % models;
        node->down_until_s = one_in(random, 3) ? g_rand_double_range(random, 0, 10) : 0;
        if (!is_sound && one_in(random, 5))
            node->compiler = "cc 2";
        for (int at = 0; at < node->device_count; at++) {
            bool is_slow = !is_sound && one_in(random, 12);

            node->devices[at].bias = is_slow ? 1.45 : g_rand_double_range(random, 0.97, 1.03);
            node->devices[at].slowness = one_in(random, 12) ? 20 : 1;
        }
    }
    sim->item_s = g_rand_double_range(random, 0.02, 0.5);
    sim->setup_s = g_rand_double_range(random, 0, 1.5);
    sim->compile_s = g_rand_double_range(random, 0.01, 1);
    sim->commit_every_s = g_rand_double_range(random, 0.2, 2);
    sim->restart_s = g_rand_double_range(random, 0.5, 8);
    sim->has_slow_network = true;
}

static void strike(struct sim *sim)
{
    GRand *random = sim->random;
    int place = between(random, 0, sim->node_count - 1);
    struct sim_node *node = &sim->nodes[place];
    struct sim_device *device = &node->devices[between(random, 0, SIM_DEVICES - 1)];
    double span_s = g_rand_double_range(random, 0, 2 * SIM_SILENCE_S);
    bool is_spare = place > node->model;

    switch (between(random, 0, 6)) {
    case 0:
        sim_kill(node, span_s);
        break;
    case 1:
        sim_cut(node, span_s);
        break;
    case 2:
        node->frozen_until_s = sim->now_s + span_s;
        break;
    case 3:
        sim_lose_blobs(sim, g_rand_double(random));
        break;
    case 4:
        *(one_in(random, 3) ? &device->breaks_references : &device->is_bad) |= is_spare;
        break;
    default:
        sim_kill_coordinator(sim, span_s / 3);
        seen.restarts++;
    }
}

/* A device whose lies no check has yet exposed, as the campaign ended first. */
static bool has_unnoticed_liar(struct sim *sim)
{
    struct ks_error err;

    for (int i = 0; i < sim->node_count; i++) {
        const struct sim_node *node = &sim->nodes[i];

        for (int at = 0; at < node->device_count; at++) {
            if (!node->devices[at].has_lied)
                continue;
            struct ks_stored_device device = {
                .model = ks_store_add_model(sim->store, &sim_models[node->model], &err),
                .worker = node->name,
                .address = test_format("gpu%d", at)};
            int64_t id = ks_store_add_device(sim->store, &device, &err);

            if (!*ks_store_device(sim->store, id, &err)->retired)
                return true;
        }
    }
    return false;
}

static bool is_right(const struct sim *sim, int shape, int instance,
                     const struct sim_result *result)
{
    enum sim_flaw flaw = sim_flaw_of(sim, instance);
    int status = result->status;

    if (instance / sim->splits + shape == UNFIT_SUM)
        return status == KS_UNSUPPORTED;
    if (strstr(result->cause, "set aside")) {
        bool is_culprit = flaw == KILLS_ITS_WORKER || flaw == KILLS_ITS_BUILDER;

        ++*(is_culprit ? &seen.culprits : &seen.bystanders);
        return (status == KS_CRASH || status == KS_SKIPPED) && sim->losses[instance] >= 4;
    }
    switch (flaw) {
    case HONEST:
        return status == (sim->answers[instance] ? KS_WRONG : KS_OK);
    case CRASHES:
        return status == KS_CRASH || status == KS_SKIPPED;
    case CRASHES_IN_FINALS:
        return status == KS_CRASH || status == KS_SKIPPED ||
               (status == KS_WRONG && sim->answers[instance]);
    case HANGS:
        return status == KS_TIMEOUT || status == KS_SKIPPED;
    case ERRATIC:
        return status == KS_WRONG;
    case DOES_NOT_COMPILE:
        return status == KS_COMPILE_ERROR;
    default:
        return status == KS_SKIPPED;
    }
}

static void check_ranking(struct sim *sim, const struct sim_ranking *ranking, int shape,
                          bool is_trusted)
{
    /* A search stops choosing once every shape has failed. */
    bool may_end_early =
        sim->limits.budget || (sim->limits.time_limit_s > 0 && *ranking->standing.failure);
    int tried = 0;

    assert_int_equal(ranking->standing.stage, KS_STAGE_SETTLED);
    for (int i = 0; i < sim->instances; i++) {
        const struct sim_result *result = &ranking->results[i];

        if (may_end_early && result->status == KS_WITHDRAWN)
            continue;
        tried++;
        seen.results++;
        if (result->status == KS_WITHDRAWN || result->is_from_retired ||
            (is_trusted && !is_right(sim, shape, i, result)))
            fail_msg("n=%d: instance %d with flaw %d is %s%s: %s", shape, i, sim_flaw_of(sim, i),
                     ks_status_name(result->status),
                     result->is_from_retired ? " by a retired device" : "", result->cause);
    }
    if (!is_trusted)
        return;
    assert_int_equal(tried, sim->limits.budget ? sim->limits.budget : sim->instances);
    assert_int_equal(tried, ranking->standing.planned);
    seen.elections += ranking->standing.anchor >= 0 && ranking->counts[KS_WRONG];
    assert_string_equal(ranking->standing.failure, "");
    assert_int_equal(ranking->winner, sim_true_best(sim, ranking, shape));
}

/* Runs with other limits come first, and some are stopped early. */
static void run_preludes(struct sim *sim)
{
    const struct ks_limits limits = sim->limits;
    GRand *random = sim->random;

    for (int left = between(random, 1, 3); left > 0; left--) {
        int steps = one_in(random, 3) ? between(random, 1, 500) : INT_MAX;

        sim->limits.time_limit_s = one_in(random, 2) ? g_rand_double_range(random, 1, 30) : 0;
        sim->limits.budget = limits.budget       ? between(random, 1, (int)limits.budget)
                             : one_in(random, 2) ? between(random, 1, sim->instances)
                                                 : 0;
        while (steps-- && sim_step(sim))
            assert_true(sim->now_s < SIM_PATIENCE_S);
        assert_string_equal(sim->failure.text, "");
        sim_kill_coordinator(sim, 0);
        /* A budget that is full takes no result that workers have kept from before. */
        if (sim->limits.budget)
            g_hash_table_remove_all(sim->safe);
    }
    sim->limits = limits;
}

static void run_one(void)
{
    int shapes, rankings = 0;
    g_autoptr(sim_t) sim = draw_campaign(&shapes);
    bool goes_on = true;

    draw_flaws(sim);
    draw_fleet(sim);
    if (seed % PRELUDE_EVERY == 2)
        run_preludes(sim);
    int steps_per_fault = between(sim->random, 10, 200);
    for (int left = between(sim->random, 1, 12); left > 0 && (goes_on = sim_step(sim));) {
        if (one_in(sim->random, steps_per_fault)) {
            strike(sim);
            left--;
        }
    }
    assert_string_equal(sim->failure.text, "");
    if (goes_on)
        sim_finish(sim);

    bool is_trusted = !has_unnoticed_liar(sim);
    for (int model = 0; model < SIM_MODELS; model++) {
        for (int shape = 1; shape <= shapes; shape++) {
            const struct sim_ranking *ranking = sim_ranking(sim, model, shape);

            rankings += ranking->exists;
            if (ranking->exists)
                check_ranking(sim, ranking, shape, is_trusted);
        }
    }
    assert_true(rankings > 0);
    assert_int_equal(rankings % shapes, 0);
    assert_int_equal(sim_count_doubles(sim), 0);
    seen.unnoticed += !is_trusted;
    seen.retirements += strstr(sim->said->str, "is retired") != NULL;
}

static guint32 setting(const char *name, guint32 usual)
{
    return g_getenv(name) ? (guint32)g_ascii_strtoull(g_getenv(name), NULL, 10) : usual;
}

static void every_fault_schedule_ends_with_the_right_results(void **state)
{
    guint32 first = setting("KS_SIM_SEED", 1);
    guint32 runs = setting("KS_SIM_RUNS", g_getenv("KS_SIM_SEED") ? 1 : RUNS);

    for (seed = first; seed < first + runs; seed++)
        run_one();
    seed = 0;
    print_message(
        "%u runs: %d results, %d restarts, %d with a retirement, %d elections, %d results "
        "rightly set aside and %d wrongly, %d runs with a bad device unnoticed\n",
        runs, seen.results, seen.restarts, seen.retirements, seen.elections, seen.culprits,
        seen.bystanders, seen.unnoticed);
    if (runs < RUNS)
        return;
    assert_true(MIN(MIN(seen.restarts, seen.retirements), MIN(seen.elections, seen.culprits)) >
                100);
    assert_in_range(seen.unnoticed, 0, runs / 20);
    assert_in_range(seen.bystanders, 0, seen.results / 1000);
}

/* In these, the worker restarts before its lease expires, and is given a copy of it. */
static void an_instance_that_kills_quickly_restarted_workers_is_set_aside(void **state)
{
    static const guint32 seeds[] = {1679, 2186};

    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        int culprits = seen.culprits;

        seed = seeds[i];
        run_one();
        assert_true(seen.culprits > culprits);
    }
    seed = 0;
}

/* 1193: what was set aside for its builders is met again after a restart. 3168 and 3886: a result
 * arrives just after another device has failed its shape. 4020 and 5533: an anchor that has
 * no result yet fails, and a resumed search hears of it. */
static void rare_schedules_end_with_the_right_results(void **state)
{
    static const guint32 seeds[] = {1193, 3168, 3886, 4020, 5533};

    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        seed = seeds[i];
        run_one();
    }
    seed = 0;
}

static int name_the_seed(void **state)
{
    if (seed)
        print_error("repeat it with KS_SIM_SEED=%u\n", seed);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_fault_schedule_ends_with_the_right_results, name_the_seed),
        cmocka_unit_test_teardown(an_instance_that_kills_quickly_restarted_workers_is_set_aside,
                                  name_the_seed),
        cmocka_unit_test_teardown(rare_schedules_end_with_the_right_results, name_the_seed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
