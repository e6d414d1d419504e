/* The verdicts on shapes that have been paired, and on their weighted totals. */
#include <math.h>

#include "report/compare.h"
#include "report/noise.h"

const char *ks_change_name(enum ks_change change)
{
    static const char *const names[KS_CHANGE_COUNT] = {"lost", "slower",    "faster",  "mended",
                                                       "same", "no_winner", "removed", "added"};

    return names[change];
}

static struct ks_judgement judge_times(double before_us, double after_us, double limit)
{
    enum ks_change change = after_us > before_us * (1 + limit)   ? KS_CHANGE_SLOWER
                            : before_us > after_us * (1 + limit) ? KS_CHANGE_FASTER
                                                                 : KS_CHANGE_SAME;

    return (struct ks_judgement){change, after_us / before_us - 1, limit};
}

static bool has_both_times(const struct ks_compared *compared)
{
    return compared->sides[KS_BEFORE].winner && compared->sides[KS_AFTER].winner;
}

static double variance_of(const struct ks_compared *compared)
{
    return ks_noise_variance(&compared->sides[KS_BEFORE].timing) +
           ks_noise_variance(&compared->sides[KS_AFTER].timing);
}

static struct ks_judgement judge_shape(const struct ks_compared *compared, double noise,
                                       size_t timed)
{
    const struct ks_compared_side *before = compared->sides, *after = before + KS_AFTER;

    if (has_both_times(compared)) {
        double before_us = before->timing.median_us, after_us = after->timing.median_us;
        double launch = ks_noise_launch_variance(compared->model, fmin(before_us, after_us));

        return judge_times(before_us, after_us,
                           ks_noise_limit(noise, variance_of(compared) + launch, timed));
    }
    enum ks_change change = !before->is_present  ? KS_CHANGE_ADDED
                            : !after->is_present ? KS_CHANGE_REMOVED
                            : before->winner     ? KS_CHANGE_LOST
                            : after->winner      ? KS_CHANGE_MENDED
                                                 : KS_CHANGE_NO_WINNER;
    return (struct ks_judgement){change, NAN, NAN};
}

/* What differs between runs may be common to all shapes, so only the samples' part averages out. */
static struct ks_compared_total add_up(const GPtrArray *shapes, const struct ks_model *model,
                                       double noise)
{
    struct ks_compared_total total = {model, .judgement = {KS_CHANGE_NO_WINNER, NAN, NAN}};
    double *total_us = total.total_us, variance = 0, calls = 0;

    for (guint i = 0; i < shapes->len; i++) {
        const struct ks_compared *compared = shapes->pdata[i];

        if (!has_both_times(compared) || !ks_model_equal(compared->model, model))
            continue;
        for (int side = 0; side < KS_SIDES; side++)
            total_us[side] += compared->weight * compared->sides[side].timing.median_us;
        variance += pow(compared->weight * compared->sides[KS_AFTER].timing.median_us, 2) *
                    variance_of(compared);
        calls += compared->weight;
        total.shapes++;
    }
    if (calls == 0)
        return total;
    variance =
        variance / pow(total_us[KS_AFTER], 2) +
        ks_noise_launch_variance(model, fmin(total_us[KS_BEFORE], total_us[KS_AFTER]) / calls);
    total.judgement =
        judge_times(total_us[KS_BEFORE], total_us[KS_AFTER], ks_noise_limit(noise, variance, 1));
    return total;
}

static bool has_total(const GArray *totals, const struct ks_model *model)
{
    for (guint i = 0; i < totals->len; i++)
        if (ks_model_equal(g_array_index(totals, struct ks_compared_total, i).model, model))
            return true;
    return false;
}

void ks_comparison_judge(struct ks_comparison *comparison, double noise)
{
    size_t timed = 0;

    for (guint i = 0; i < comparison->shapes->len; i++)
        timed += has_both_times(comparison->shapes->pdata[i]);
    for (guint i = 0; i < comparison->shapes->len; i++) {
        struct ks_compared *compared = comparison->shapes->pdata[i];

        compared->judgement = judge_shape(compared, noise, timed);
        comparison->counts[compared->judgement.change]++;
        comparison->broken += compared->broken->len;
        if (has_total(comparison->totals, compared->model))
            continue;
        struct ks_compared_total total = add_up(comparison->shapes, compared->model, noise);

        g_array_append_val(comparison->totals, total);
        comparison->has_regression |= total.judgement.change == KS_CHANGE_SLOWER;
    }
    comparison->has_regression |= comparison->counts[KS_CHANGE_LOST] ||
                                  comparison->counts[KS_CHANGE_SLOWER] || comparison->broken;
}
