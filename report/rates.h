/* rates.h - what a time means, given the work that was done and the device's peaks. */
#ifndef KS_RATES_H
#define KS_RATES_H
#include "generator/problem.h"

/* Each number is NAN where it is unknown. */
struct ks_rates {
    double tflops, gbps;
    double peak_share; /* of whichever peak it comes closest to; 1 is the peak */
    bool flagged;      /* the device cannot be that fast */
};

/* Per second, or NAN if it is unknown. */
double ks_peak_flops(const struct ks_model *model, int operand_bits);

struct ks_rates ks_rates_of(const struct ks_model *model, const struct ks_problem_facts *problem,
                            bool warm_cache, double time_us);
#endif
