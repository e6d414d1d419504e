/* sampling.h - how many samples to take, and what they say. No I/O. */
#ifndef KS_SAMPLING_H
#define KS_SAMPLING_H
#include "record/record.h"

/* Only noisy kernels come this far, and twice as many would narrow their intervals by just 30%. */
#define KS_MAX_SAMPLES 100
#define KS_FINALS_OPEN_ROUNDS 6 /* the fewest that give a 95% interval */

struct ks_samples {
    double us[KS_MAX_SAMPLES]; /* one call's time in each, ascending */
    int count;
};

void ks_samples_add(struct ks_samples *samples, double us);

/* There must be at least one. */
struct ks_timing ks_samples_timing(const struct ks_samples *samples);

struct ks_heat {
    double best_us;    /* the shape's best time on this device, or 0 */
    double cost_us;    /* about how long one sample takes */
    int least_samples; /* see struct ks_device */
};

/* How many more samples an instance needs before the finals; 0 when it has enough. */
int ks_heat_wants(const struct ks_heat *heat, const struct ks_samples *samples);

/* After `rounds` rounds that took `elapsed_s`: put the positions of the finalists for the next
 * round in `next`, and return how many there are. With none, the finals are over. */
size_t ks_finals_next_round(const struct ks_samples *const *finalists, size_t count, int rounds,
                            double elapsed_s, size_t *next);

/* How long one call may take: `timeout_s`, or as little as `least_s` once the shape has a best
 * time. */
double ks_call_limit_s(double timeout_s, double best_us, double least_s);
#endif
