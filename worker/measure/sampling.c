#include "worker/measure/sampling.h"

#include <glib.h>
#include <math.h>

#define HEAT_SAMPLES 24
#define HEAT_BUDGET_US 100e3
#define HEAT_PRECISION 0.02 /* the interval's width over the median; the finals do the rest */

#define FINALS_MARGIN 1.01
#define FINALS_ROUNDS 15
#define FINALS_PRECISION 0.004
#define FINALS_BUDGET_S 0.5
#define FINALS_LIMIT_S 10.0

#define LIMIT_FACTOR 100

void ks_samples_add(struct ks_samples *samples, double us)
{
    int at = samples->count++;

    g_assert(at < KS_MAX_SAMPLES);
    for (; at > 0 && samples->us[at - 1] > us; at--)
        samples->us[at] = samples->us[at - 1];
    samples->us[at] = us;
}

/* How many samples at each end lie outside the median's 95% interval. The number of samples below
 * the true median is binomial, whatever their distribution. */
static int outside_interval(int count)
{
    double term = ldexp(1, -count), tail = term;
    int outside = 0;

    for (int below = 1;; below++) {
        term *= (double)(count - below + 1) / below;
        tail += term;
        if (tail > 0.025)
            return outside;
        outside = below;
    }
}

struct ks_timing ks_samples_timing(const struct ks_samples *samples)
{
    int count = samples->count, outside = outside_interval(count);

    /* The lower of two middle samples, since a disturbance only ever adds time. */
    return (struct ks_timing){.median_us = samples->us[(count - 1) / 2],
                              .low_us = samples->us[outside],
                              .high_us = samples->us[count - 1 - outside],
                              .samples = count};
}

static bool is_precise(const struct ks_samples *samples, double precision)
{
    struct ks_timing timing = ks_samples_timing(samples);

    return timing.high_us - timing.low_us <= precision * timing.median_us;
}

/* Judged by its fastest sample, with a margin that narrows as the samples grow in number. */
static bool is_loser(const struct ks_samples *samples, double best_us)
{
    double margin = samples->count >= 6 ? 1.1 : samples->count >= 2 ? 1.3 : 2;

    return best_us > 0 && samples->us[0] > margin * best_us;
}

int ks_heat_wants(const struct ks_heat *heat, const struct ks_samples *samples)
{
    int affordable = (int)fmin(ceil(HEAT_BUDGET_US / heat->cost_us), HEAT_SAMPLES);
    int least = MIN(heat->least_samples, affordable), most = MAX(affordable, 3);

    if (samples->count < least)
        return least - samples->count;
    if (is_loser(samples, heat->best_us) ||
        (samples->count >= 6 && is_precise(samples, HEAT_PRECISION)))
        return 0;
    return MIN(6 - samples->count % 6, most - samples->count);
}

size_t ks_finals_next_round(const struct ks_samples *const *finalists, size_t count, int rounds,
                            double elapsed_s, size_t *next)
{
    double to_beat_us = INFINITY;
    bool is_settled = rounds >= FINALS_ROUNDS;
    size_t chosen = 0;

    if (rounds == KS_MAX_SAMPLES || (rounds >= 3 && elapsed_s > FINALS_LIMIT_S) ||
        (rounds >= 9 && elapsed_s > FINALS_BUDGET_S))
        return 0;
    for (size_t i = 0; i < count && rounds >= KS_FINALS_OPEN_ROUNDS; i++)
        to_beat_us = fmin(to_beat_us, FINALS_MARGIN * ks_samples_timing(finalists[i]).high_us);
    /* One that is clearly behind sits out, but comes back should the leader slow down. */
    for (size_t i = 0; i < count; i++) {
        if (rounds >= KS_FINALS_OPEN_ROUNDS && ks_samples_timing(finalists[i]).low_us > to_beat_us)
            continue;
        next[chosen++] = i;
        is_settled = is_settled && is_precise(finalists[i], FINALS_PRECISION);
    }
    return is_settled ? 0 : chosen;
}

double ks_call_limit_s(double timeout_s, double best_us, double least_s)
{
    return best_us > 0 ? fmin(timeout_s, fmax(least_s, LIMIT_FACTOR * 1e-6 * best_us)) : timeout_s;
}
