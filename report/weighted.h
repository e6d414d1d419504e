/* weighted.h - what a campaign's winners add up to, with each shape counted by its weight. */
#ifndef KS_WEIGHTED_H
#define KS_WEIGHTED_H
#include "report/ranked.h"

struct ks_weighted_shape {
    char *title;        /* as ks_subject_title */
    double weight;      /* 0 where another ranking of the same call has a faster winner */
    double time_us;     /* of one call of the winner; NAN if there is none */
    double baseline_us; /* likewise, of the fastest baseline */
    bool is_provisional;
    bool is_slower; /* than that, and not tied with it */
};

/* The rankings of one device model. */
struct ks_weighted {
    const struct ks_model *model; /* the store's */
    GArray *shapes;               /* of struct ks_weighted_shape, in the order added */
    GHashTable *leaders; /* by ks_subject_identity: the place + 1 of the shape that counts */
    /* The rest is set by ks_weighted_add_up. */
    double total_us; /* weight times time, over the shapes that have a winner */
    size_t without_winner, provisional;
    size_t compared, slower; /* of the shapes that have a baseline */
    /* Like `total_us`, over those: the winners' and the baselines'. */
    double compared_us, baseline_us;
};

/* An empty list of struct ks_weighted, for g_ptr_array_unref. */
GPtrArray *ks_weighted_create(void);

/* Count a ranking in its model's sum. */
void ks_weighted_add(GPtrArray *sums, const struct ks_ranked *ranked);

/* Once, after the last of those. */
void ks_weighted_add_up(GPtrArray *sums);

/* The shape's part of `total_us`, from 0 to 1. NAN with no winner, or a total of 0. */
double ks_weighted_share(const struct ks_weighted *sum, const struct ks_weighted_shape *shape);

/* The baselines' total over the winners' on the same shapes; above 1 is a gain. NAN if no shape
 * with a weight has a baseline. */
double ks_weighted_speedup(const struct ks_weighted *sum);
#endif
