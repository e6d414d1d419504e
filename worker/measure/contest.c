#include "worker/measure/contest.h"

#include <math.h>

#include "worker/measure/verify.h"

#define LONGEST_REST_S 0.1
/* A baseline that is this many times slower would only take rounds from the instances. */
#define DISTANT 3

/* Verify, and then time one call to learn how long it takes. */
static int qualify(struct ks_entrant *entrant, double limit_s, struct ks_verdict *verdict)
{
    if (ks_verify(entrant, verdict) < 0)
        return -1;
    entrant->limit_s = limit_s;
    return ks_entrant_sample(entrant, 1, 1, verdict);
}

/* A kernel that keeps state, or has a race, can be right at first and wrong later. */
static int verify_again(struct ks_entrant *entrant, struct ks_verdict *verdict)
{
    if (ks_verify(entrant, verdict) == 0)
        return 0;
    g_strlcat(verdict->detail, *verdict->detail ? "; " : "", sizeof verdict->detail);
    g_strlcat(verdict->detail, "its first call was right", sizeof verdict->detail);
    return -1;
}

int ks_contest_heat(struct ks_entrant *entrant, double limit_s, double best_us,
                    struct ks_verdict *verdict)
{
    if (qualify(entrant, limit_s, verdict) < 0)
        return -1;

    double call_us = entrant->samples.us[0];
    int calls = ks_entrant_calls_per_sample(entrant, call_us);
    struct ks_heat heat = {.best_us = best_us,
                           .cost_us = call_us * calls,
                           .least_samples = entrant->rig->device->least_samples};
    if (calls > 1)
        entrant->samples.count = 0;
    for (int wanted; (wanted = ks_heat_wants(&heat, &entrant->samples)) > 0;)
        if (ks_entrant_sample(entrant, wanted, calls, verdict) < 0)
            return -1;
    return verify_again(entrant, verdict);
}

/* A new order for each round, so that no finalist always follows the same other. */
static void shuffle(size_t *order, size_t count, GRand *random)
{
    for (size_t i = 1; i < count; i++) {
        size_t other = (size_t)g_rand_int_range(random, 0, (gint32)i + 1), moved = order[i];

        order[i] = order[other];
        order[other] = moved;
    }
}

static int sample_and_rest(struct ks_entrant *entrant, int calls, struct ks_verdict *verdict)
{
    double start_s = ks_now_s();
    int result = ks_entrant_sample(entrant, 1, calls, verdict);
    double rest_s = entrant->rig->device->rest * (ks_now_s() - start_s);

    if (rest_s > 0)
        g_usleep((gulong)(1e6 * fmin(rest_s, LONGEST_REST_S)));
    return result;
}

/* A baseline has no say in which instances go on, or for how long. Returns the new `racing`. */
static size_t add_baselines(struct ks_entrant *const *finalists, size_t instances, size_t count,
                            size_t *order, size_t racing)
{
    for (size_t i = instances; i < count; i++)
        if (finalists[i]->samples.count < KS_FINALS_OPEN_ROUNDS ||
            finalists[i]->samples.us[0] < DISTANT * finalists[order[0]]->samples.us[0])
            order[racing++] = i;
    return racing;
}

size_t ks_contest_finals(struct ks_entrant *const *finalists, size_t count, double limit_s,
                         struct ks_verdict *verdicts)
{
    g_autofree const struct ks_samples **samples = g_new(const struct ks_samples *, count);
    g_autofree size_t *order = g_new0(size_t, count);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)finalists[0]->rig->seed);
    double fastest_us = INFINITY;
    size_t instances = 0;

    for (size_t i = 0; i < count; i++) {
        if (qualify(finalists[i], limit_s, &verdicts[i]) < 0)
            return i;
        fastest_us = fmin(fastest_us, finalists[i]->samples.us[0]);
        finalists[i]->samples.count = 0;
        samples[i] = &finalists[i]->samples;
        instances += !i || !ks_is_baseline(finalists[i]->instance);
    }

    int calls = ks_entrant_calls_per_sample(finalists[0], fastest_us);
    double start_s = ks_now_s();
    size_t racing;
    for (int rounds = 0;
         (racing = ks_finals_next_round(samples, instances, rounds, ks_now_s() - start_s, order));
         rounds++) {
        racing = add_baselines(finalists, instances, count, order, racing);
        shuffle(order, racing, random);
        for (size_t i = 0; i < racing; i++)
            if (sample_and_rest(finalists[order[i]], calls, &verdicts[order[i]]) < 0)
                return order[i];
    }
    for (size_t i = 0; i < count; i++)
        if (verify_again(finalists[i], &verdicts[i]) < 0)
            return i;
    return count;
}
