#include "report/rates.h"

#include <math.h>

/* What a kernel writes may still sit in cache when it ends. No device's cache holds more. */
#define UNFLUSHED_BYTES (256.0 * 1024 * 1024)
/* Peak bandwidth is derived from a nominal clock. */
#define BANDWIDTH_SLACK 1.05

/* An unknown figure is stored as 0. As NAN it fails every comparison, and fmax passes it over. */
static double known(double figure)
{
    return figure > 0 ? figure : NAN;
}

double ks_peak_flops(const struct ks_model *model, int operand_bits)
{
    if (operand_bits <= 8)
        return known(model->peak_flops_8);
    return known(operand_bits <= 16 ? model->peak_flops_16 : model->peak_flops_32);
}

/* Wide operands may be rounded and sent through the 16-bit units. Narrow ones may be faster than
 * those, so with no peak of their own they have no limit. */
static double flops_limit(const struct ks_model *model, int operand_bits)
{
    double peak = ks_peak_flops(model, operand_bits);

    if (operand_bits <= 8 && isnan(peak))
        return NAN;
    return known(model->peak_margin) * fmax(peak, known(model->peak_flops_16));
}

/* The bytes that must cross the memory bus within the time, starting from a cold cache. */
static double cold_traffic(const struct ks_problem_facts *problem)
{
    double read = fmin(problem->bytes, (double)problem->input_bytes);

    return read + fmax(0, problem->bytes - read - UNFLUSHED_BYTES);
}

struct ks_rates ks_rates_of(const struct ks_model *model, const struct ks_problem_facts *problem,
                            bool warm_cache, double time_us)
{
    double calls_per_s = 1e6 / known(time_us);
    double flops = known(problem->flops) * calls_per_s, bytes = known(problem->bytes) * calls_per_s;
    double bytes_limit = known(model->peak_margin * model->peak_bytes) * BANDWIDTH_SLACK;

    return (struct ks_rates){
        .tflops = flops / 1e12,
        .gbps = bytes / 1e9,
        .peak_share = fmax(flops / ks_peak_flops(model, problem->operand_bits),
                           bytes / known(model->peak_bytes)),
        .flagged = flops > flops_limit(model, problem->operand_bits) ||
                   (!warm_cache && cold_traffic(problem) * calls_per_s > bytes_limit),
    };
}
