#include "report/noise.h"

#include <math.h>
#include <string.h>

#define FALSE_ALARMS 0.01
#define INTERVAL_DEVIATIONS 3.92 /* in the width of a 95% interval */
/* Few shapes would give a limit so low that the distribution's tails mattered. */
#define LEAST_DEVIATIONS 3.0
/* On an H100, one gemm took from 9.32 to 9.71 us in 26 processes, and an empty kernel from 1.9 to
 * 2.15 us. Within a process, other streams, modules, buffers and events gave no such spread. */
#define LAUNCH_DEVIATION_US 0.12

double ks_noise_launch_variance(const struct ks_model *model, double call_us)
{
    return strcmp(model->backend, "cpu") == 0 ? 0 : pow(LAUNCH_DEVIATION_US / call_us, 2);
}

double ks_noise_variance(const struct ks_timing *timing)
{
    return pow((timing->high_us - timing->low_us) / timing->median_us / INTERVAL_DEVIATIONS, 2);
}

/* How many deviations a normal variable passes with this chance, or LEAST_DEVIATIONS. */
static double deviations_for(double chance)
{
    double low = LEAST_DEVIATIONS, high = 10;

    while (high - low > 1e-3) {
        double middle = (low + high) / 2;

        *(erfc(middle / M_SQRT2) / 2 > chance ? &low : &high) = middle;
    }
    return low;
}

double ks_noise_limit(double noise, double variance, size_t count)
{
    return expm1(deviations_for(FALSE_ALARMS / (double)count) * sqrt(noise * noise + variance));
}
